"""What must hold whichever language started first."""

import sys

import numpy as np
import pandas as pd
import pytest

import pystructsvm as ssvm
from pystructsvm import RBF, Linear, Polynomial, Spline

HEART, BOSTON, GENES = "heart_disease ~ .", "median_value ~ .", "tumor_type ~ ."
# The function, formula and data, then the same arguments in Python and in R.
MODELS = [
    ("svm", HEART, "heart", {}, ""),
    ("svm", "diagnosis ~ .", "wisconsin", {"kernel": Polynomial(2)}, "kernel = Polynomial(2)"),
    ("svm", "log(median_value) ~ rad + I(dis^2)", "boston", {"C": "analytic"}, "C = 'analytic'"),
    ("svm_by_group", f"{HEART} | sex", "heart", {"kernel": Spline()}, "kernel = Spline()"),
    ("svm_plus", HEART, "heart", {"privileged": "~ thal", "C": 1}, "privileged = ~thal, C = 1"),
    ("svm_mtl", f"{HEART} | bins(age, 3)", "heart", {"C": [0.1, 1]}, "C = c(0.1, 1)"),
    (
        "svm_mtl",
        f"{BOSTON} | bins(rad, c(5, 7.5))",
        "boston",
        {"C": "analytic", "kernel": Linear(), "correction": RBF(width=3)},
        "C = 'analytic', kernel = Linear(), correction = RBF(width = 3)",
    ),
    ("msvm", GENES, "srbct", {"kernel": Linear()}, "kernel = Linear()"),
    ("structured_svm", GENES, "srbct", {"lam": 2**-8}, "lam = 2^-8"),
    ("lambda_path", HEART, "heart", {"lam_min": 0.005}, "lam_min = 0.005"),
    ("theta_path", HEART, "heart", {}, ""),
]


@pytest.fixture(scope="module")
def fits():
    found = []
    for function, formula, name, keywords, _ in MODELS:
        data = ssvm.datasets.load(name, "train" if name == "srbct" else None)
        fit = getattr(ssvm, function)(formula, data, seed=3, **keywords)
        found.append((fit.at(0.01) if "path" in function else fit, data))
    return found


def test_decision_values_equal_pythons_and_files_open_in_both(host, fits, tmp_path):
    script = []
    for i, (function, formula, name, _, arguments) in enumerate(MODELS):
        fits[i][0].save(tmp_path / f"python{i}")
        script.append(f"""
            data <- dataset("{name}", {"'train'" if name == "srbct" else "NULL"})
            fit <- {function}({formula}, data, seed = 3{arguments and ", "}{arguments})
            fit <- fit{"$at(0.01)" if "path" in function else ""}
            save_model(fit, "r{i}")
            both <- lapply(list(fit, load_model("python{i}")), predict, data, "decision")
            writeBin(unname(unlist(both)), "values{i}")
        """)
    host("".join(script))
    for i, (fit, data) in enumerate(fits):
        expected = fit.decision_function(data).to_numpy().ravel("F")
        opened = ssvm.load(tmp_path / f"r{i}").decision_function(data).to_numpy().ravel("F")
        for values in [*np.fromfile(tmp_path / f"values{i}").reshape(2, -1), opened]:
            np.testing.assert_allclose(values, expected, rtol=0, atol=1e-10, err_msg=MODELS[i][0])


def test_a_new_process_predicts_from_rds(host, rscript, tmp_path):
    host("""
        cube <- function(x) x^3
        fit <- svm(Species ~ cube(Petal.Width) + poly(Sepal.Width, 2), iris, C = 1)
        saveRDS(list(fit, predict(fit, iris, "decision")), "fit.rds")
        suppressWarnings(save_model(fit, "fit.ssvm"))
    """)
    rscript("""
        saved <- readRDS("fit.rds")
        stopifnot(identical(predict(saved[[1]], iris, "decision"), saved[[2]]))
    """)
    with pytest.raises(ValueError, match=r"'cube\(Petal.Width\)', which only R code can compute"):
        ssvm.load(tmp_path / "fit.ssvm").predict(pd.DataFrame({"Petal.Width": [1.0]}))


def test_an_interrupt_leaves_r_usable(host):
    # Uninterrupted, this study would outlast the test's time limit.
    host("""
        heart <- dataset("heart")
        for (time in 1:2) {
          system(sprintf("(sleep 1; kill -INT %d)", Sys.getpid()), wait = FALSE)
          caught <- tryCatch(
            selection_frequency(heart_disease ~ .^2, heart, replicates = 20000, progress = FALSE),
            interrupt = function(condition) "interrupted"
          )
          stopifnot(identical(caught, "interrupted"), nobs(svm(heart_disease ~ ., heart)) == 270)
        }
    """)


def test_accents_survive_the_c_locale(rscript, tmp_path):
    rows = "".join(f"{size},{'sí' if size > 20 else 'no'}\n" for size in range(40))
    (tmp_path / "data.csv").write_text(f"größe,réponse\n{rows}", encoding="utf-8")
    code = """
        data <- read.csv("data.csv", check.names = FALSE)
        fit <- svm(`réponse` ~ `größe` + sqrt(`größe`), data, C = 100, kernel = Linear())
        stopifnot(all(predict(fit, data) == data[[2]]), all(residuals(fit) == 0))
    """
    rscript(code, LC_ALL="C")


SESSION = """
import os, signal, threading
import numpy as np, pandas as pd, pytest
import pystructsvm as ssvm
from pystructsvm.rbridge import RError, RSession, RWarning

r = RSession()
r["frame"] = frame = pd.DataFrame({
    "größe": [1.5, np.nan], "count": pd.array([None, 2], "Int64"),
    "flag": pd.array([True, None], "boolean"), "text": ["NA", None],
    "level": pd.Categorical([None, "é"], ["z", "é"], ordered=True),
})
assert r['''identical(frame, data.frame(größe = c(1.5, NA), count = c(NA, 2L), flag = c(TRUE, NA),
    text = c("NA", NA), level = ordered(c(NA, "é"), c("z", "é"))))''']
pd.testing.assert_frame_equal(r["frame"], frame)

r["heart"] = heart = ssvm.datasets.load("heart")
r["theirs"] = fit = ssvm.svm_mtl("heart_disease ~ . | sex", heart, C=1)
assert list(r["unname(predict(theirs, heart))"]) == list(fit.predict(heart))
r.run("ours <- svm_mtl(heart_disease ~ . | sex, heart, C = 1, seed = 0)")
pd.testing.assert_series_equal(r["ours"].decision_function(heart), fit.decision_function(heart))

with pytest.raises(RError, match="Did you mean age"):
    r.run("svm(heart_disease ~ agee, heart)")
with pytest.warns(RWarning, match="careful"):
    r.run("warning('careful')")
with pytest.raises(ValueError, match="Only data"):
    r["mean"]
threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
with pytest.raises(KeyboardInterrupt):
    r.run("for (i in 1:2e9) sqrt(2)")
assert r["i"] < 2e9
assert r["nobs(ours)"] == 270
"""


def test_a_session_passes_frames_models_and_conditions(run):
    run(sys.executable, "-c", SESSION)
