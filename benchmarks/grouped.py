"""SVM+, SVM+MTL, the MSVM and the paper's whole comparison, beside PIQP and LIBSVM."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial

import joblib
import numpy as np
from harness import Row, arrays, compared, frame, main, race, timed
from reference import duals
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

import pystructsvm as ssvm

COSTS, WIDTHS, PENALTIES = [0.1, 1, 10, 100], [0.25, 0.5, 1, 2, 4], [10, 1, 0.1, 0.01, 0.001]


def fits(threads: int) -> Iterator[Row]:
    x, y = arrays("spam", 2000)
    groups, kernel = np.random.default_rng(0).integers(0, 3, len(y)), ssvm.RBF(gamma=1 / 57)
    for work, dual, model, C, penalty in [
        ("SVM+", duals.svm_plus, ssvm.SVMPlusClassifier, 1, 1),
        ("SVM+", duals.svm_plus, ssvm.SVMPlusClassifier, 10, 0.01),
        ("SVM+MTL", duals.svm_mtl, ssvm.MultiTaskSVMClassifier, 1, 1),
    ]:
        gram = rbf_kernel(x, gamma=1 / 57)
        (objective, *_), seconds = timed(dual(gram, gram, groups, 2.0 * y - 1, C, penalty).solve)
        ours = model(
            C, kernel=kernel, correction=kernel, correction_penalty=penalty, n_jobs=threads
        )
        yield race(
            f"{work}, 2,000 rows of spam, C = {C}, penalty {penalty}",
            lambda tol, ours=ours: ours.set_params(tol=tol).fit(x, y, groups=groups).objective_,
            objective,
            seconds,
        )

    pixels, cover = arrays("satellite", 1000)
    (objective, *_), seconds = timed(duals.msvm(rbf_kernel(pixels), cover, 1e-4).solve)
    msvm = partial(ssvm.MSVMClassifier, 1e-4, kernel=ssvm.RBF(gamma=1 / 36), n_jobs=threads)
    yield race(
        "MSVM, 1,000 rows of satellite",
        lambda tol: msvm(tol=tol).fit(pixels, cover).objective_,
        1e-4 * objective,
        seconds,
    )


def peer_decisions(
    method: str, train: tuple, test: tuple, grid: list[tuple]
) -> Iterator[np.ndarray]:
    """Decision values on `test` for each (C, width, penalty), with one kernel for each width."""
    (x, y, groups), (new_x, _, new_groups) = train, test
    scaler = MinMaxScaler().fit(x)
    x, new_x = scaler.transform(x), scaler.transform(new_x)
    linear, new_linear = x @ x.T, new_x @ x.T
    distances = [euclidean_distances(rows, x, squared=True) for rows in (x, new_x)]
    gaussians = {w: [np.exp(-d / (2 * w * w)) for d in distances] for _, w, _ in grid if w}
    for C, width, penalty in grid:
        gram, new_gram = gaussians[width] if width else (linear, new_linear)
        if method == "svm":
            yield SVC(C=C, kernel="precomputed").fit(gram, y).decision_function(new_gram)
            continue
        dual = getattr(duals, method)(linear, gram, groups, y, C, penalty)
        _, a, intercepts = dual.solve(strict=False)  # a few Wisconsin fits hit PIQP's limit
        coef = a[: len(y)] * y
        if method == "svm_plus":
            yield new_linear @ coef + intercepts[0]
        else:
            own = new_gram * (new_groups[:, None] == groups) / penalty
            yield (new_linear + own) @ coef + intercepts[new_groups]


def dealt(rows: tuple) -> Iterator[tuple[tuple, tuple]]:
    folds = np.arange(len(rows[0])) % 5
    for fold in range(5):
        yield take(rows, folds != fold), take(rows, folds == fold)


def take(rows: tuple, mask: np.ndarray) -> tuple:
    return tuple(part[mask] for part in rows)


def peer_mistakes(method: str, grid: list[tuple], train: tuple, test: tuple) -> int:
    """Tune on `train`, and count the mistakes on `test`."""

    def mistakes(fitted: tuple, held_out: tuple, grid: list[tuple]) -> list[int]:
        decisions = peer_decisions(method, fitted, held_out, grid)
        return [np.sum((values > 0) != (held_out[1] > 0)) for values in decisions]

    best = np.sum([mistakes(*split, grid) for split in dealt(train)], axis=0).argmin()
    return mistakes(train, test, [grid[best]])[0]


def peer_comparison(rows: tuple, threads: int) -> np.ndarray:
    """The six errors, for rows sorted by their group variable."""
    linear, rbf, full = (
        list(itertools.product(COSTS, widths, penalties))
        for widths, penalties in [([None], [None]), (WIDTHS, [None]), (WIDTHS, PENALTIES)]
    )
    jobs: list[tuple[int, Callable[[], int]]] = []
    for train, test in dealt(rows):
        for row, method, grid in [
            (0, "svm", linear),
            (1, "svm", rbf),
            (4, "svm_plus", full),
            (5, "svm_mtl", full),
        ]:
            jobs.append((row, partial(peer_mistakes, method, grid, train, test)))
        for (row, grid), group in itertools.product([(2, linear), (3, rbf)], np.unique(rows[2])):
            own = take(train, train[2] == group), take(test, test[2] == group)
            jobs.append((row, partial(peer_mistakes, "svm", grid, *own)))
    counts = joblib.Parallel(threads)(joblib.delayed(job)() for _, job in jobs)
    return np.bincount([row for row, _ in jobs], counts) / len(rows[0])


def comparison(name: str, variable: str, cuts: list[int] | None, threads: int) -> Iterator[Row]:
    data = frame(name).sort_values(variable, kind="stable")
    response = data.columns[-1]
    x = data.drop(columns=[response] if cuts else [response, variable]).to_numpy(float)
    y = np.where(data[response] == data[response].max(), 1.0, -1.0)
    groups = np.digitize(data[variable], cuts or [1])
    formula = f"{response} ~ . | " + (f"bins({variable}, c{tuple(cuts)})" if cuts else variable)
    asked = {"protocol": "cherkassky", "n_jobs": threads, "progress": False}
    result, ours = timed(lambda: ssvm.compare_methods(formula, data, **asked), budget=5)
    errors, theirs = timed(lambda: peer_comparison((x, y, groups), threads))
    differ = np.abs(result.table["error"] - errors).max()
    assert differ < 0.01, (errors, ours, theirs)
    yield compared(f"the comparison on {name}", ours, theirs) | {"errors differ by": differ}


if __name__ == "__main__":
    heart = partial(comparison, "heart", "sex", None)
    wisconsin = partial(comparison, "wisconsin", "clump_thickness", [4, 6])
    main(__doc__, {"fits": fits, "heart": heart, "wisconsin": wisconsin})
