import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import pystructsvm as ssvm
from pystructsvm import RBF


def test_probabilities_are_scikit_learns_calibration(heart):
    asked = {"C": 1, "kernel": RBF(gamma=0.05), "folds": KFold(4), "tol": 1e-8}
    fit = ssvm.svm("heart_disease ~ .", heart, probability=True, **asked)
    x, y = heart.drop(columns="heart_disease"), heart["heart_disease"]
    model = make_pipeline(StandardScaler(), SVC(gamma=0.05, tol=1e-8))
    peer = CalibratedClassifierCV(model, cv=KFold(4), ensemble=False).fit(x, y)
    assert fit.predict_proba(heart).columns.tolist() == ["absent", "present"]
    assert_allclose(fit.predict_proba(heart), peer.predict_proba(x), atol=1e-3)


@pytest.mark.parametrize("function", [ssvm.svm, ssvm.msvm])
def test_many_classes_and_a_class_of_one_row(iris, function):
    iris.loc[0, "species"] = "hybrid"
    iris.loc[1, "a"] = np.nan
    probabilities = function("species ~ .", iris, probability=True).predict_proba(iris)
    assert probabilities.loc[1].isna().all()
    probabilities = probabilities.drop(1)
    assert_allclose(probabilities.sum(axis=1), 1)
    assert (probabilities.idxmax(axis=1) == iris["species"].drop(1)).mean() > 0.9
    assert probabilities["hybrid"].max() < 0.2


def test_calibration_keeps_clusters_whole():
    people = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 4)), columns=list("abcd"))
    people = people.assign(y=np.arange(80) % 2, patient=range(80))

    def sureness(**cluster):
        visits, asked = people.loc[np.repeat(range(80), 4)], {"C": 10, "kernel": RBF(width=1)}
        fit = ssvm.svm("y ~ a + b + c + d", visits, probability=True, **asked, **cluster)
        return fit.predict_proba().max(axis=1).mean()

    assert sureness() > 0.85
    assert sureness(cluster="patient") < 0.65
