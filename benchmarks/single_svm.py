"""The single SVM beside LIBSVM, scikit-learn-intelex and LIBLINEAR."""

import importlib.util
import itertools
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import sklearn.svm
from harness import Row, arrays, compared, main, race, timed
from scipy import sparse
from sklearn.datasets import make_friedman1
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import normalize, scale

import pystructsvm as ssvm


def peers(regression: bool, threads: int, **params: Any) -> dict[str, Any]:
    name = "SVR" if regression else "SVC"
    found = {"LIBSVM": getattr(sklearn.svm, name)(**params)}
    if importlib.util.find_spec("sklearnex"):
        from sklearnex import svm

        found["intelex"] = getattr(svm, name)(n_jobs=threads, **params)
    return found


def peer_objective(peer: Any, x: np.ndarray, y: np.ndarray) -> float:
    """The primal objective of a fitted peer, summed over pairs of classes."""
    coef, intercept, support = peer.dual_coef_, peer.intercept_, np.asarray(peer.support_)
    if y.dtype.kind == "f":
        h = peer.predict(x) - intercept[0]
        loss = np.maximum(np.abs(y - h - intercept[0]) - peer.epsilon, 0).sum()
        return float(coef[0] @ h[support] / 2 + peer.C * loss)
    if y.max() == 1:
        f = peer.decision_function(x)
        loss = np.maximum(1 - (2 * y - 1) * f, 0).sum()
        return float(coef[0] @ (f[support] - intercept[0]) / 2 + peer.C * loss)
    values, total = peer.set_params(decision_function_shape="ovo").decision_function(x), 0.0
    for pair, (i, j) in enumerate(itertools.combinations(range(y.max() + 1), 2)):
        f, own = values[:, pair], y[support]
        weights = np.where(own == i, coef[j - 1], 0) + np.where(own == j, coef[i], 0)
        loss = np.maximum(1 - f[y == i], 0).sum() + np.maximum(1 + f[y == j], 0).sum()
        total += weights @ (f[support] - intercept[pair]) / 2 + peer.C * loss
    return total


def one_fit(work: str, x: np.ndarray, y: np.ndarray, C: float, linear: bool, threads: int) -> Row:
    regression, gamma = y.dtype.kind == "f", 1 / x.shape[1]
    rivals = peers(regression, threads, C=C, gamma=gamma, kernel="linear" if linear else "rbf")
    times = {name: timed(lambda peer=peer: peer.fit(x, y))[1] for name, peer in rivals.items()}
    fastest = min(times, key=times.__getitem__)
    model = ssvm.SVMRegressor if regression else ssvm.SVMClassifier
    kernel = ssvm.Linear() if linear else ssvm.RBF(gamma=gamma)

    def fit(tol: float) -> float:
        return model(C, kernel=kernel, tol=tol, n_jobs=threads).fit(x, y).objective_

    label = f"{work}, {len(x):,} x {x.shape[1]}, C = {C:g}"
    objective = peer_objective(rivals[fastest], x, y)
    return race(label, fit, objective, times[fastest]) | {"peer": fastest}


def two_classes(name: str) -> tuple[np.ndarray, np.ndarray]:
    x, y = arrays(name)
    return x, (y < 13 if name == "letter" else y == np.bincount(y).argmax()).astype(int)


def rbf(threads: int) -> Iterator[Row]:
    x, y = make_friedman1(8000, noise=1, random_state=0)
    for work, data, C in [
        ("heart", arrays("heart"), 1),
        ("Boston", arrays("boston"), 10),
        ("Wisconsin", arrays("wisconsin"), 1),
        ("DNA", two_classes("dna"), 1),
        ("exam", arrays("exam"), 1),
        ("spam", arrays("spam"), 1),
        ("spam", arrays("spam"), 100),
        ("satellite, 6 classes", arrays("satellite"), 1),
        ("Friedman's regression", (scale(x), y), 10),
        ("letter, A-M or N-Z", two_classes("letter"), 1),
        ("letter, 26 classes", arrays("letter"), 10),
        ("shuttle", two_classes("shuttle"), 1),
    ]:
        yield one_fit(work, *data, C, False, threads)


def linear(threads: int) -> Iterator[Row]:
    for work, data, C in [
        ("heart", arrays("heart"), 1),
        ("heart", arrays("heart"), 100),
        ("Boston", arrays("boston"), 10),
        ("exam", arrays("exam"), 1),
        ("spam", arrays("spam"), 1),
        ("letter, A-M or N-Z", two_classes("letter"), 1),
    ]:
        yield one_fit(work, *data, C, True, threads)


def liblinear(threads: int) -> Iterator[Row]:
    """LIBLINEAR penalises its intercept, so its solution is scored by our objective."""
    rng = np.random.default_rng(0)
    rows, words = np.repeat(np.arange(200_000), 60), 50_000 ** rng.random(12_000_000) - 1
    counts = sparse.csr_array((np.ones(len(rows)), (rows.astype("i4"), words.astype("i4"))))
    inputs = {
        "1,000,000 x 50": rng.normal(size=(10**6, 50)),
        "sparse 200,000 x 50,000": normalize(counts),
    }
    for work, x in inputs.items():
        score = scale(x @ rng.normal(size=x.shape[1]))
        y = np.sign(score + 0.5 * rng.normal(size=len(score)))
        with warnings.catch_warnings(action="ignore"):
            peer, seconds = timed(lambda x=x, y=y: sklearn.svm.LinearSVC(loss="hinge").fit(x, y))
        loss = np.maximum(1 - y * peer.decision_function(x), 0).sum()

        def fit(tol: float, x: Any = x, y: Any = y) -> float:
            ours = ssvm.SVMClassifier(kernel=ssvm.Linear(), tol=tol, n_jobs=threads)
            return ours.fit(x, y).objective_

        yield race(work, fit, np.sum(peer.coef_**2) / 2 + loss, seconds)


def prediction(threads: int) -> Iterator[Row]:
    for work, (x, y) in {
        "letter, A-M or N-Z": two_classes("letter"),
        "spam": arrays("spam"),
    }.items():
        gamma = 1 / x.shape[1]
        *_, (name, peer) = peers(False, threads, gamma=gamma).items()
        fits = ssvm.SVMClassifier(kernel=ssvm.RBF(gamma=gamma), n_jobs=threads), peer
        (mine, ours), (other, theirs) = (timed(partial(f.fit(x, y).predict, x)) for f in fits)
        assert np.mean(mine == other) > 0.998
        yield compared(work, ours, theirs) | {"peer": name}


def grid(threads: int) -> Iterator[Row]:
    """Ten values each of C and gamma, on five folds of 2,000 rows of spam."""
    x, y = arrays("spam", 2000)
    costs, gammas, folds = 2.0 ** np.arange(-2, 8), 2.0 ** np.arange(-10, 0), StratifiedKFold(5)

    def one_gamma(gram: np.ndarray) -> np.ndarray:
        mistakes = np.zeros(len(costs))
        for train, test in folds.split(x, y):
            fitted, held_out = gram[np.ix_(train, train)], gram[np.ix_(test, train)]
            for k, C in enumerate(costs):
                peer = sklearn.svm.SVC(C=C, kernel="precomputed").fit(fitted, y[train])
                mistakes[k] += np.sum(peer.predict(held_out) != y[test])
        return mistakes / len(y)

    def libsvm() -> float:
        distances = euclidean_distances(x, squared=True)
        with ThreadPoolExecutor(threads) as pool:
            return np.min(list(pool.map(lambda g: one_gamma(np.exp(-g * distances)), gammas)))

    data = pd.DataFrame(x).add_prefix("x").assign(y=y == 1)
    asked = {"folds": folds, "scale": False, "n_jobs": threads, "progress": False}
    fit, ours = timed(
        lambda: ssvm.svm("y ~ .", data, C=costs, kernel=ssvm.RBF(gamma=gammas), **asked)
    )
    error, theirs = timed(libsvm)
    assert abs(fit.tuning_error - error) <= 0.001
    yield compared("10 x 10 grid, 5 folds", ours, theirs)


if __name__ == "__main__":
    main(__doc__, {f.__name__: f for f in (rbf, linear, liblinear, prediction, grid)})
