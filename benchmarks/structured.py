"""The structured SVM beside NumPy, PIQP and HiGHS: the gene studies, the theta path, and memory."""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd
from harness import main, timed
from reference import duals, genes
from reference.hinge_program import highs_optimum
from threadpoolctl import threadpool_limits

import pystructsvm as ssvm
from pystructsvm.selection._bootstrap import draw

LAM, LAM_THETA = genes.PENALTIES["lam"], genes.PENALTIES["lam_theta"]


def arrays(data):
    labels = sorted(set(data["tumor_type"]))
    codes = np.searchsorted(labels, data["tumor_type"].to_numpy(str))
    return data.drop(columns="tumor_type").to_numpy(), codes


def spline_grams(x, new_x):
    """Every gene's kernel matrix, as (genes, new rows, rows)."""
    low, span = x.min(axis=0), np.ptp(x, axis=0)
    s, t = ((np.clip((v - low) / span, 0, 1) - 0.5).T for v in (new_x, x))
    s, t = s[:, :, None], t[:, None, :]
    u = (np.abs(s - t) - 0.5) ** 2
    return s * t + (s * s - 1 / 12) * (t * t - 1 / 12) / 4 - (u * u - u / 2 + 7 / 240) / 24


def peer_c_step(gram, y):
    """The objective, the coefficients and the intercepts."""
    k = y.max() + 1
    objective, a, multipliers = duals.msvm(gram, y, LAM).solve()
    alpha = np.zeros((len(y), k))
    alpha[y[:, None] != np.arange(k)] = a
    coef = alpha.mean(axis=1, keepdims=True) - alpha
    return LAM * objective, coef, -multipliers @ (np.eye(k) - 1 / k)[:-1]


def peer_program(grams, y, coef, intercept):
    """The theta-step, as the arguments of `highs_optimum`."""
    n, k = coef.shape
    products, wrong = grams @ coef, y[:, None] != np.arange(k)
    offsets = np.broadcast_to(intercept + 1 / (k - 1), (n, k))[wrong]
    prices = LAM / 2 * np.sum(products * coef, axis=(1, 2))
    return products[:, wrong], offsets, np.full(len(offsets), 1 / n), prices, 1.0, LAM_THETA


def peer_replicate(x, y, test_x, test_y):
    """Which genes are selected, the two test errors, and the objective."""
    grams, test_grams = spline_grams(x, x), spline_grams(x, test_x)
    _, coef, intercept = peer_c_step(grams.sum(axis=0), y)
    full = np.mean((test_grams.sum(axis=0) @ coef + intercept).argmax(axis=1) != test_y)
    _, theta = highs_optimum(*peer_program(grams, y, coef, intercept))
    objective, coef, intercept = peer_c_step(np.tensordot(theta, grams, 1), y)
    predicted = (np.tensordot(theta, test_grams, 1) @ coef + intercept).argmax(axis=1)
    return theta > 1e-9, full, np.mean(predicted != test_y), objective + LAM_THETA * theta.sum()


def figures(selected, full, reduced):
    frequency = selected.mean(axis=0)
    return {
        "genes selected, quartiles": np.quantile(selected.sum(axis=1), [0.25, 0.5, 0.75]).tolist(),
        "in over 95% of runs": np.sum(frequency > 0.95),
        "in under 20%": np.sum(frequency < 0.2),
        "test error, all genes": round(full.mean(), 4),
        "test error, selected": round(reduced.mean(), 4),
        "se of the difference": round(np.std(full - reduced, ddof=1) / np.sqrt(len(full)), 4),
    }


def gene_study(threads):
    """Both sides fit the same 100 bootstrap samples."""
    train, test = genes.standardised("train"), genes.standardised("test")
    asked = genes.PENALTIES | {"n_jobs": threads, "progress": False}
    study, ours = timed(
        lambda: ssvm.selection_frequency(genes.FORMULA, train, test=test, **asked),
        repeats=3,
        budget=6,
    )
    copies = [draw(study.study.rows, np.random.default_rng([0, r, 1])) for r in range(100)]
    (x, y), held_out = arrays(train), arrays(test)

    def replicate(counts):
        return peer_replicate(x.repeat(counts, axis=0), y.repeat(counts), *held_out)

    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        outcomes, peer = timed(lambda: list(pool.map(replicate, copies)))
    selected, full, reduced, objectives = map(np.array, zip(*outcomes, strict=True))
    mine = [ssvm.structured_svm(genes.FORMULA, train, weights=c, **asked).objective for c in copies]
    excess = np.max(mine / objectives) - 1
    assert excess < 1e-4, f"an objective is {excess:.1e} above the peer's"

    results = study.results
    table = {
        "pystructsvm": figures(results.selected, results.error_full, results.error_selected),
        "peer": figures(selected, full, reduced),
    }
    print(pd.DataFrame(table))
    same = (selected == results.selected).all(axis=1).sum()
    print(f"The same genes in {same} of 100 samples; objectives at most {excess:.1e} above.")
    print(f"{ours:.2f} s against {peer:.1f} s: {peer / ours:.0f}x (target 20x)")


def miniature_study(threads):
    train, test = genes.miniature()
    for metric in ("error", "hinge"):
        asked = {"test": test, "folds": 10, "metric": metric, "n_jobs": threads, "progress": False}
        study, seconds = timed(lambda a=asked: ssvm.selection_frequency(genes.FORMULA, train, **a))
        print(f"Tuned on {metric}, in {seconds:.1f} s.\n{study}")
        rates = {"informative": study.frequency[:20], "jumbled": study.frequency[20:]}
        print(pd.DataFrame(rates).describe().T.round(3))


def theta_path(threads):
    train = genes.standardised("train")
    x, y = arrays(train)
    grams = spline_grams(x, x)
    program = peer_program(grams, y, *peer_c_step(grams.sum(axis=0), y)[1:])
    (best, _), peer = timed(lambda: highs_optimum(*program), repeats=5)
    path, ours = timed(lambda: ssvm.theta_path(genes.FORMULA, train, lam=LAM, n_jobs=threads), 5)
    columns, offsets, weights, prices = program[:4]
    theta = path.theta(LAM_THETA).to_numpy()[0]
    reached = weights @ np.maximum(theta @ columns + offsets, 0) + (prices + LAM_THETA) @ theta
    assert reached <= best * (1 + 1e-7), f"the path gives {reached}, and HiGHS {best}"
    print(
        f"{len(path.breakpoints):,} breakpoints in {ours:.3f} s; one HiGHS step in {peer:.3f} s: "
        f"{ours / peer:.1f} times as long (target at most 3)"
    )


def peak(rows, terms, asked):
    """Seconds, the process's peak in MB, and the terms selected, for one fit to three classes."""
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (rows, terms))
    score = np.cos(3 * x[:, 0]) + x[:, 1] + 0.3 * rng.normal(size=rows)
    data = pd.DataFrame(x).add_prefix("x").assign(y=pd.qcut(score, 3, list("abc")))
    fit, seconds = timed(lambda: ssvm.structured_svm("y ~ .", data, progress=False, **asked))
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return seconds, megabytes / (1024 if sys.platform == "darwin" else 1), len(fit.selected)


def memory(threads):
    for rows, terms in [(200, 20_000), (2000, 500)]:
        for name, asked in [("fixed penalties", genes.PENALTIES), ("default tuning", {})]:
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                outcome = fresh.submit(peak, rows, terms, asked | {"n_jobs": threads}).result()
            seconds, megabytes, selected = outcome
            print(
                f"{rows:,} rows x {terms:,} terms, {name}: {megabytes:.0f} MB (target 1,024), "
                f"{seconds:.1f} s, {selected} selected"
            )


STUDIES = {"memory": memory, "genes": gene_study, "miniature": miniature_study, "path": theta_path}

if __name__ == "__main__":
    main(__doc__, STUDIES)
