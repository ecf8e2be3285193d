"""The largest sizes, many groups and classes, a formula's overhead, racing, and threads."""

import resource
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from unittest.mock import patch

import pandas as pd
from harness import Row, arrays, frame, main, simulated, timed

import pystructsvm as ssvm


def peak(model: str, rows: int, threads: int) -> Row:
    data = simulated(rows, 3 if model == "msvm" else 2)
    kernel = ssvm.RBF(gamma=0.05)
    asked = {"kernel": kernel, "n_jobs": threads} | (
        {"lam": 1 / rows} if model == "msvm" else {"C": 1}
    )
    formula = "y ~ . - g"
    if model in ("svm_plus", "svm_mtl"):
        formula, asked = "y ~ . | g", asked | {"correction": kernel, "correction_penalty": 1}
    fit, seconds = timed(lambda: getattr(ssvm, model)(formula, data, **asked), 1)
    unit = 2**20 if sys.platform == "darwin" else 2**10
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // unit
    return {
        "model": model,
        "rows": rows,
        "s": seconds,
        "peak MB": megabytes,
        "gap": fit.duality_gap,
    }


def memory(threads: int) -> Iterator[Row]:
    for model, rows in {"svm": 10**5, "svm_mtl": 10**5, "svm_plus": 20_000, "msvm": 20_000}.items():
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            yield fresh.submit(peak, model, rows, threads).result()


def groups(threads: int) -> Iterator[Row]:
    (x, y), schools = arrays("chem97"), frame("chem97")["school"].to_numpy()
    _, single = timed(lambda: ssvm.SVMRegressor(n_jobs=threads).fit(x, y))
    _, multi = timed(lambda: ssvm.MultiTaskSVMRegressor(n_jobs=threads).fit(x, y, groups=schools))
    yield {
        "work": "Chem97, 2,410 schools",
        "SVM, s": single,
        "SVM+MTL, s": multi,
        "times": multi / single,
    }


def classes(threads: int) -> Iterator[Row]:
    """The MSVM on the 26 letters, which is too large for the peer."""
    for rows, lam in [(300, 1e-4), (1000, 1e-2), (1000, 1e-4), (3000, 1e-4)]:
        model = ssvm.MSVMClassifier(lam, kernel=ssvm.RBF(gamma=1 / 16), n_jobs=threads)
        fit, seconds = timed(partial(model.fit, *arrays("letter", rows)))
        yield {"rows": rows, "lam": lam, "s": seconds, "gap": fit.duality_gap_}


def racing(threads: int) -> Iterator[Row]:
    """Default tuning on 20,000 rows, beside the same grid searched on all of them."""
    x, y = arrays("shuttle", 30_000)
    shuttle = pd.DataFrame(x).add_prefix("x").assign(y=y == pd.Series(y).mode()[0])
    for name, data in {
        "simulated": simulated(30_000).drop(columns="g"),
        "shuttle": shuttle,
    }.items():
        test = data[20_000:]
        fit = partial(ssvm.svm, "y ~ .", data[:20_000], n_jobs=threads, progress=False)
        raced, seconds = timed(fit)
        _, single = timed(partial(fit, **raced.params))
        with patch("pystructsvm.selection._search.FEWEST_RACED", len(data)):
            full, unraced = timed(fit)
        yield {
            "data": name,
            "raced, s": seconds,
            "in single fits": seconds / single,
            "whole grid, s": unraced,
            "test error, raced": (raced.predict(test) != test["y"]).mean(),
            "whole grid": (full.predict(test) != test["y"]).mean(),
        }


def formula(threads: int) -> Iterator[Row]:
    for name, data in [
        ("heart", frame("heart")),
        ("genes", ssvm.datasets.load("srbct", split="train")),
    ]:
        response = "heart_disease" if name == "heart" else "tumor_type"
        x, y = data.drop(columns=response).to_numpy(float), pd.factorize(data[response])[0]
        x = (x - x.mean(0)) / x.std(0)
        asked = {"C": 1, "kernel": ssvm.RBF(gamma=1 / x.shape[1]), "n_jobs": threads}
        _, on_frame = timed(partial(ssvm.svm, f"{response} ~ .", data, **asked))
        _, on_arrays = timed(partial(ssvm.SVMClassifier(**asked).fit, x, y))
        yield {"data": name, "overhead, ms": 1000 * (on_frame - on_arrays)}


def two_threads(_: int) -> Iterator[Row]:
    large, medium, quiet = simulated(40_000), simulated(2000), {"progress": False}
    jobs: dict[str, Callable[..., object]] = {
        "one fit, 40,000 rows": partial(ssvm.svm, "y ~ .", large, C=1, kernel=ssvm.RBF(gamma=0.05)),
        "default tuning, 2,000 rows": partial(ssvm.svm, "y ~ .", medium, **quiet),
        "the comparison on heart": partial(
            ssvm.compare_methods,
            "heart_disease ~ . | sex",
            frame("heart"),
            protocol="cherkassky",
            **quiet,
        ),
    }
    for work, job in jobs.items():
        one, two = (timed(partial(job, n_jobs=n), budget=3)[1] for n in (1, 2))
        yield {"work": work, "1 thread, s": one, "2 threads, s": two, "gain": one / two}


if __name__ == "__main__":
    main(__doc__, {f.__name__: f for f in (memory, groups, classes, formula, racing, two_threads)})
