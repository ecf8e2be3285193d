"""The time of every feature through each interface, and of fits on data of other shapes."""

import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import main, simulated, timed
from in_r import rscript
from sklearn.preprocessing import scale

import pystructsvm as ssvm

SIZES = (200, 2000, 20_000)
MOST_PATH_ROWS = 10_000  # a path in lam refuses more
REPEATS, BUDGET = 7, 1.0
FEATURES = [
    "Fit", "Default tuning", "Default tuning, SVM+MTL", "Predict one row", "Predict",
    "Path in lam", "Path in lam_theta", "Bootstrap, 10 samples", "Summary", "Report",
    "Save", "Load",
]  # fmt: skip
# The data, and C. The second of each pair has ten times the size, or a large C.
SHAPES = {
    "Wide, 200 x 2,000": ({"rows": 200, "columns": 2000}, 1),
    "Wide, 200 x 20,000": ({"rows": 200, "columns": 20_000}, 1),
    "Tall, 10,000 x 10": ({"rows": 10_000, "columns": 10}, 1),
    "Tall, 100,000 x 10": ({"rows": 100_000, "columns": 10}, 1),
    "SVM+MTL, 2,000 rows, 40 groups": ({"rows": 2000, "groups": 40}, 1),
    "SVM+MTL, 2,000 rows, 400 groups": ({"rows": 2000, "groups": 400}, 1),
    "2,000 rows, 3 classes": ({"rows": 2000, "classes": 3}, 1),
    "2,000 rows, 30 classes": ({"rows": 2000, "classes": 30}, 1),
    "20,000 rows, C = 0.01": ({"rows": 20_000}, 0.01),
    "20,000 rows, C = 1,000": ({"rows": 20_000}, 1000),
}

Jobs = dict[str, Callable[[], object]]

# The same jobs as `on_frames`, of which it times those that it is given.
FROM_R = f"""
asked <- list(n_jobs = threads, progress = FALSE, seed = 0)
run <- function(model, formula, ...) do.call(model, c(list(formula, quote(data), ...), asked))
kernel <- RBF(gamma = 1 / (ncol(data) - 2))
C <- as.numeric(arguments[1])
fit_once <- if (as.logical(arguments[2])) {{
  function() {{
    run(svm_mtl, y ~ . | g, C = C, kernel = kernel, correction = kernel, correction_penalty = 1)
  }}
}} else {{
  function() run(svm, y ~ . - g, C = C, kernel = kernel)
}}
fit <- fit_once()
one <- data[1, ]
new <- list2DF(lapply(data, rep_len, as.integer(arguments[3])))
file <- tempfile()
jobs <- alist(
  "Fit" = fit_once(),
  "Default tuning" = run(svm, y ~ . - g),
  "Default tuning, SVM+MTL" = run(svm_mtl, y ~ . | g),
  "Predict" = predict(fit, new),
  "Predict one row" = predict(fit, one),
  "Path in lam" = run(lambda_path, y ~ . - g, kernel = kernel, lam_min = 1 / nrow(data)),
  "Path in lam_theta" = run(theta_path, y ~ . - g, lam = 2^-8),
  "Bootstrap, 10 samples" =
    run(selection_frequency, y ~ . - g, lam = 2^-8, lam_theta = 2^-8, replicates = 10),
  "Summary" = summary(fit),
  "Report" = report(fit, tempfile(fileext = ".html")),
  "Save" = save_model(fit, file),
  "Load" = load_model(file)
)
seconds <- vapply(jobs[arguments[-(1:3)]], function(job) {{
  timed(function() eval(job, globalenv()), {REPEATS}, {BUDGET})
}}, 0)
write.csv(t(c(seconds, objective = fit$objective)), row.names = FALSE)
"""


def on_frames(
    data: pd.DataFrame, again: np.ndarray, C: float, grouped: bool, threads: int, file: Path
) -> Jobs:
    def run(model: Callable[..., object], formula: str = "y ~ . - g", **parameters: object):
        return partial(model, formula, data, n_jobs=threads, progress=False, **parameters)

    fixed = fixed_parameters(data, C, grouped)
    fit_once = run(ssvm.svm_mtl, "y ~ . | g", **fixed) if grouped else run(ssvm.svm, **fixed)
    fit, one, new = fit_once(), data.iloc[:1], data.iloc[again].reset_index(drop=True)
    return {
        "Fit": fit_once,
        "Default tuning": run(ssvm.svm),
        "Default tuning, SVM+MTL": run(ssvm.svm_mtl, "y ~ . | g"),
        "Predict": lambda: fit.predict(new),
        "Predict one row": lambda: fit.predict(one),
        "Path in lam": run(ssvm.lambda_path, kernel=fixed["kernel"], lam_min=1 / len(data)),
        "Path in lam_theta": run(ssvm.theta_path, lam=2**-8),
        "Bootstrap, 10 samples": run(
            ssvm.selection_frequency, lam=2**-8, lam_theta=2**-8, replicates=10
        ),
        "Summary": lambda: str(fit.summary()),
        "Report": lambda: fit.report(file.with_suffix(".html")),
        "Save": lambda: fit.save(file),
        "Load": lambda: ssvm.load(file),
    }


def on_arrays(
    data: pd.DataFrame, again: np.ndarray, C: float, grouped: bool, threads: int, file: Path
) -> Jobs:
    x, y = np.ascontiguousarray(scale(data.drop(columns=["y", "g"]))), data["y"].to_numpy(str)
    kind = ssvm.MultiTaskSVMClassifier if grouped else ssvm.SVMClassifier
    groups = {"groups": data["g"].to_numpy()} if grouped else {}
    model = kind(**fixed_parameters(data, C, grouped), n_jobs=threads).fit(x, y, **groups)
    new = x[again]
    return {
        "Fit": lambda: model.fit(x, y, **groups),
        "Predict": lambda: model.predict(new, **groups),
        "Predict one row": lambda: model.predict(x[:1]),
        "Save": lambda: file.write_bytes(pickle.dumps(model)),
        "Load": lambda: pickle.loads(file.read_bytes()),
    }


def fixed_parameters(data: pd.DataFrame, C: float, grouped: bool) -> dict[str, object]:
    kernel = ssvm.RBF(gamma=1 / (data.shape[1] - 2))
    correction = {"correction": kernel, "correction_penalty": 1} if grouped else {}
    return {"C": C, "kernel": kernel} | correction


def measure(
    data: pd.DataFrame,
    n_new: int,
    names: list[str],
    threads: int,
    C: float = 1,
    grouped: bool = False,
) -> pd.DataFrame:
    """Seconds, with a row for each job and a column for each interface. The fits must agree.

    "Predict" takes the rows over and over, `n_new` in all.
    """
    with tempfile.TemporaryDirectory() as folder:
        case = data, np.arange(n_new) % len(data), C, grouped, threads, Path(folder, "model")
        interfaces = {"Formula": on_frames(*case), "Estimator": on_arrays(*case)}
        seconds = {
            interface: {
                name: timed(jobs[name], REPEATS, BUDGET)[1] for name in names if name in jobs
            }
            for interface, jobs in interfaces.items()
        }
    seconds["R"] = rscript(FROM_R, data, threads, C, grouped, n_new, *names)
    others = [interfaces["Estimator"]["Fit"]().objective_, seconds["R"]["objective"]]
    np.testing.assert_allclose(others, interfaces["Formula"]["Fit"]().objective, rtol=2e-4)
    return pd.DataFrame(seconds, index=names)


def start_up(threads: int) -> dict[str, float]:
    """A new process, up to the point where it could fit."""

    def python(code: str) -> Callable[[], object]:
        return partial(subprocess.run, [sys.executable, "-c", code], check=True)

    jobs = {
        "Formula": python("from pystructsvm import svm"),
        "Estimator": python("from pystructsvm import SVMClassifier"),
        "R": partial(rscript, "write.csv(length(Linear()))", simulated(20), threads),
    }
    return {interface: timed(job, 3, 10)[1] for interface, job in jobs.items()}


def features(threads: int) -> None:
    """Two classes and 20 columns, with an RBF kernel and C = 1 unless tuned."""
    tables = {}
    for rows in SIZES:
        names = [name for name in FEATURES if name != "Path in lam" or rows <= MOST_PATH_ROWS]
        tables[f"{rows:,}"] = measure(simulated(rows), 10**6, names, threads).reindex(FEATURES)
    tables[f"{SIZES[0]:,}"].loc["Start and import"] = start_up(threads)
    table = pd.concat(tables, axis=1).swaplevel(axis=1)[["Formula", "Estimator", "R"]]
    show("Interface, rows", table.rename({"Predict": "Predict a million rows"}))


def shapes(threads: int) -> None:
    """20 columns unless stated. The rows predicted are those fitted."""
    rows = {}
    for shape, (size, C) in SHAPES.items():
        grouped = "groups" in size
        tuning = "Default tuning" + ", SVM+MTL" * grouped
        names = ["Fit", tuning, "Predict"] if C == 1 else ["Fit", "Predict"]
        table = measure(simulated(**size), size["rows"], names, threads, C, grouped)
        rows[shape] = table.rename({tuning: "Default tuning"}).stack().dropna()
    show("Data", pd.concat(rows, axis=1).T)


def show(corner: str, table: pd.DataFrame) -> None:
    """As Markdown, for docs/performance.md."""

    def cell(seconds: float) -> str:
        value, unit = (seconds, "s") if seconds >= 0.0995 else (1000 * seconds, "ms")
        return "" if np.isnan(seconds) else f"{float(f'{value:.2g}'):g} {unit}"

    lines = [[corner, *map(", ".join, table.columns)], ["---"] * (1 + table.shape[1])]
    lines += [[name, *map(cell, row)] for name, row in table.iterrows()]
    print("\n".join(f"| {' | '.join(line)} |" for line in lines), flush=True)


if __name__ == "__main__":
    main(__doc__, {"features": features, "shapes": shapes})
