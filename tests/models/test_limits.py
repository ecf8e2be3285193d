"""Jobs that cannot fit are refused before they allocate."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import LeaveOneOut

import pystructsvm as ssvm
from pystructsvm import RBF, MSVMClassifier, SVMClassifier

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


def test_prediction_holds_classes_not_pairs():
    fit, new = ssvm.svm("y ~ .", frame(120, 60), **FIXED), frame(30_000, 60)
    found = []
    assert peak_megabytes(lambda: found.append(fit.decision_function(new))) < 250  # pairs take 425
    pd.testing.assert_frame_equal(found[0][-50:], fit.decision_function(new[-50:]))
    assert fit.predict(new[:6000]).tolist() == found[0][:6000].idxmax(axis=1).tolist()
