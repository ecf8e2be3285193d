"""Jobs that cannot fit are refused before they allocate."""

import resource
import tracemalloc
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import LeaveOneOut

import pystructsvm as ssvm
from pystructsvm import RBF, MSVMClassifier, SVMClassifier
from pystructsvm._parallel import thread_budget, threads
from pystructsvm.formula import read_training
from pystructsvm.models._room import within_memory
from pystructsvm.models._study import read_study
from pystructsvm.selection import SVMRecipe

LONG = np.geomspace(0.1, 10, 1000).tolist()
FIXED = {"C": 1, "kernel": RBF(width=1)}


def frame(n_rows, n_classes, n_columns=2):
    x = np.random.default_rng(0).normal(size=(n_rows, n_columns))
    return pd.DataFrame(x).add_prefix("x").assign(y=pd.Categorical(np.arange(n_rows) % n_classes))


def arrays(n_rows, n_classes):
    return np.zeros((n_rows, 1)), np.arange(n_rows) % n_classes


def peak_megabytes(job):
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


JOBS = {
    "3,000 classes": lambda: ssvm.svm("y ~ .", frame(9000, 3000)),
    "has 3,000 classes": lambda: SVMClassifier().fit(*arrays(9000, 3000)),
    "with 200,000 rows": lambda: ssvm.svm("y ~ .", frame(200_000, 400)),
    "with 5,000 groups": lambda: ssvm.svm_mtl(
        "y ~ . | g", frame(20_000, 200).assign(g=np.arange(20_000) // 4)
    ),
    "multicategory SVM": lambda: ssvm.msvm("y ~ .", frame(30_000, 400)),
    "for the multicategory": lambda: MSVMClassifier().fit(*arrays(30_000, 400)),
    "at most 5,000,000": lambda: ssvm.structured_svm("y ~ .", frame(30_000, 400)),
    "held-out rows": lambda: ssvm.svm("y ~ .", frame(20_000, 400)),
    "1,000,000 candidates": lambda: ssvm.svm("y ~ .", frame(50, 2), C=LONG, kernel=RBF(width=LONG)),
    "at most 2,000 folds": lambda: ssvm.svm("y ~ .", frame(50_000, 2), folds=50_000),
    "2,000 folds": lambda: ssvm.svm("y ~ .", frame(50_000, 2), folds=LeaveOneOut()),
    "column in cluster": lambda: ssvm.svm("y ~ .", frame(50_000, 2), folds=np.arange(50_000) // 2),
    "over all repeats": lambda: ssvm.cross_validate(
        ssvm.svm("y ~ .", frame(50, 2), **FIXED), repeats=10**8
    ),
    "replicates may be": lambda: ssvm.selection_frequency("y ~ .", frame(50, 2), replicates=10**9),
    "terms on 1,000 rows": lambda: ssvm.structured_svm(
        "y ~ .^4", frame(1000, 2, 25), kernel=ssvm.Spline(split=True)
    ),
}


@pytest.mark.parametrize("message", JOBS)
def test_a_job_that_cannot_fit_is_refused_in_little_memory(message):
    def refused():
        with pytest.raises(ValueError, match=message):
            JOBS[message]()

    assert peak_megabytes(refused) < 60


@contextmanager
def room_of(megabytes):
    """As after `ulimit -v`."""
    mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    before = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (mapped + megabytes * 10**6, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)


@pytest.mark.parametrize(
    ("function", "formula"), [(ssvm.svm, "y ~ (. - g)^2"), (ssvm.compare_methods, "y ~ .^2 | g")]
)
def test_a_matrix_within_the_limits_but_not_the_memory_is_refused(function, formula):
    data = frame(20_000, 2, 200).assign(g=np.arange(20_000) % 3)  # 402,000,000 cells

    def refused():
        with pytest.raises(ValueError, match=r"20,100 columns needs about \d+\.\d+ GB"):
            function(formula, data)

    with room_of(2000):
        assert peak_megabytes(refused) < 100


def test_so_is_a_path():
    data = frame(5000, 2, 200)
    with room_of(2000), pytest.raises(ValueError, match="20,100 columns needs about"):
        ssvm.lambda_path("y ~ .^2", data, kernel=ssvm.Linear())


def test_small_integers_that_would_not_fit_as_floats_are_refused():
    data = pd.DataFrame(np.zeros((50_000, 2000), np.int8), copy=False)
    with room_of(500), pytest.raises(ValueError, match="Reading 50,000 rows of 1,999 variables"):
        ssvm.svm("`0` ~ .", data)


def test_no_more_fits_run_at_once_than_there_is_room_for():
    study = read_study("y ~ .^2", frame(5000, 2, 70), {})  # a matrix of 99 MB
    linear, spline = (SVMRecipe("svm", (kernel,)) for kernel in (ssvm.Linear(), ssvm.Spline()))
    with room_of(1000), thread_budget(8):
        with within_memory(study, [linear]):
            assert threads() == 2
        with within_memory(study, [spline]):
            assert threads() == 8


def test_interactions_take_one_matrix():
    design, rows = read_training("y ~ .^2", frame(5000, 2, 70))
    found = []

    def build():
        encoding = design.inputs.learn(rows.variables, rows.weights, "standard")
        found.append(encoding.matrix(rows.variables))

    assert peak_megabytes(build) < 1.25 * found[0].nbytes / 1e6
    product = rows.variables[:, -1] * rows.variables[:, -2]
    np.testing.assert_allclose(found[0][:, -1], (product - product.mean()) / product.std())


def test_prediction_does_not_hold_the_whole_matrix():
    fit = ssvm.svm("y ~ .^2", frame(50, 2, 50), C=1, kernel=ssvm.Linear())
    new, found = frame(30_000, 2, 50), []  # a matrix of 306 MB
    assert peak_megabytes(lambda: found.append(fit.decision_function(new))) < 150
    pd.testing.assert_series_equal(found[0][::100], fit.decision_function(new[::100]))


def test_prediction_holds_classes_not_pairs():
    fit, new = ssvm.svm("y ~ .", frame(120, 60), **FIXED), frame(30_000, 60)
    found = []
    assert peak_megabytes(lambda: found.append(fit.decision_function(new))) < 250  # pairs take 425
    pd.testing.assert_frame_equal(found[0][-50:], fit.decision_function(new[-50:]))
    assert fit.predict(new[:6000]).tolist() == found[0][:6000].idxmax(axis=1).tolist()
