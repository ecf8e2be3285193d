"""What the benchmarks share: data, timing, the check of the objective, and the command line."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

import pystructsvm as ssvm

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))  # for the reference solvers

Row = dict[str, Any]
FROM_R = {
    "spam": ("kernlab", "spam"),
    "satellite": ("mlbench", "Satellite"),
    "letter": ("mlbench", "LetterRecognition"),
    "shuttle": ("mlbench", "Shuttle"),
    "dna": ("mlbench", "DNA"),
    "chem97": ("mlmRev", "Chem97"),
}


@cache
def frame(name: str) -> pd.DataFrame:
    """A bundled data set, or one from an R package."""
    if name not in FROM_R:
        return ssvm.datasets.load(name).dropna()
    path = ROOT / "build" / "data" / f"{name}.csv"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        code = (
            "a <- commandArgs(TRUE); data(list = a[2], package = a[1]);"
            "write.csv(get(a[2]), a[3], row.names = FALSE)"
        )
        subprocess.run(["Rscript", "-e", code, *FROM_R[name], path], check=True)
    return pd.read_csv(path)


def arrays(name: str, rows: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Standardised inputs, and class codes or amounts."""
    data = frame(name) if rows is None else frame(name).sample(rows, random_state=0)
    response = {"letter": "lettr", "chem97": "score"}.get(name, data.columns[-1])
    inputs = data.drop(columns=[response, "lea", "school", "student"], errors="ignore")
    x, y = np.ascontiguousarray(scale(pd.get_dummies(inputs, dtype=float))), data[response]
    if pd.api.types.is_numeric_dtype(y):
        return x, y.to_numpy(float)
    return x, pd.factorize(y, sort=True)[0]


def simulated(rows: int, classes: int = 2, columns: int = 20, groups: int = 3) -> pd.DataFrame:
    """Inputs, of which eight matter, the class `y` and the group `g`."""
    x, y = make_classification(rows, columns, n_informative=8, n_classes=classes, random_state=0)
    labels = np.array([f"class {code:02}" for code in range(classes)])
    added = pd.DataFrame({"y": labels[y], "g": np.arange(rows) % groups})
    return pd.concat([pd.DataFrame(x).add_prefix("x"), added], axis=1)


def timed(work: Callable[[], Any], repeats: int = 30, budget: float = 1.0) -> tuple[Any, float]:
    """The result, and the least wall time of the runs that start within `budget` seconds."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < budget:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return result, min(times)


def race(work: str, fit: Callable[[float], float], objective: float, seconds: float) -> Row:
    """Time `fit(tol)` at the loosest tol, from the default down, that reaches a peer's objective.

    Objectives that agree to six digits count as equal.
    """
    for tol in (1e-4, 1e-5, 1e-6):
        if fit(tol) <= objective * (1 + 1e-6):
            return compared(work, timed(lambda tol=tol: fit(tol))[1], seconds) | {"tol": f"{tol:g}"}
    raise SystemExit(f"{work}: the peer's objective, {objective}, is below ours.")


def compared(work: str, ours: float, theirs: float) -> Row:
    return {"work": work, "ours, s": ours, "peer, s": theirs, "ratio": theirs / ours}


def main(description: str | None, tables: dict[str, Callable[[int], Iterable[Row] | None]]) -> None:
    """Run the tables named on the command line, or all. Each is given the number of threads."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("tables", nargs="*", default=list(tables), help=", ".join(tables))
    parser.add_argument("--threads", type=int, default=1, help="for both sides")
    arguments = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = str(arguments.threads)  # for calls that take no n_jobs
    for name in arguments.tables:
        print(f"\n== {name} ({arguments.threads} thread(s)) ==", flush=True)
        with threadpool_limits(arguments.threads):
            table = pd.DataFrame(tables[name](arguments.threads))
        if len(table):
            print(table.to_string(index=False, float_format="{:.3g}".format, na_rep=""))
        if "ratio" in table:
            print(f"geometric mean ratio: {np.exp(np.log(table['ratio']).mean()):.1f}", flush=True)
