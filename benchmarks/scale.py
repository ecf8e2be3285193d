"""Memory at the largest sizes, many groups, a formula's overhead, and the gain from threads."""

import resource
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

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
    main(__doc__, {f.__name__: f for f in (memory, groups, formula, two_threads)})
