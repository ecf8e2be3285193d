import numpy as np
import pandas as pd
import pytest
from sklearn.svm import SVC

import pystructsvm as ssvm

LINEAR = ssvm.Linear()
MTL = {"C": 1, "correction": LINEAR, "correction_penalty": 1}
STRUCTURED = {"lam": 2**-6, "lam_theta": 2**-10}


def by_hand(data, coef):
    columns = {"(Intercept)": 1.0, "u": data["u"], "v": data["v"], "u:v": data["u"] * data["v"]}
    columns |= {f"centre[{name}]": data["centre"] == name for name in data["centre"].unique()}
    return pd.DataFrame(columns).astype(float)[coef.index] @ coef


def test_weights_are_libsvms(data):
    x = data[["u", "scan"]]
    peer = SVC(kernel="linear", tol=1e-9).fit((x - x.mean()) / x.std(ddof=0), data["label"])
    fit = ssvm.svm("label ~ u + scan", data, C=1, kernel=LINEAR, tol=1e-10)
    assert fit.coef[["u", "scan"]].tolist() == pytest.approx(
        (peer.coef_[0] / x.std(ddof=0)).tolist(), abs=1e-4
    )


@pytest.mark.parametrize("scale", ["standard", "range"])
@pytest.mark.parametrize(
    ("function", "formula", "keywords"),
    [
        (ssvm.svm, "label ~ u * v + centre", {"C": 1}),
        (ssvm.svm, "amount ~ u + v", {"C": 1, "epsilon": 0.1}),
        (ssvm.svm, "grade ~ u + v", {"C": 1}),
        (ssvm.msvm, "label ~ u + v", {"lam": 0.01}),
        (ssvm.msvm, "grade ~ u + v + centre", {"lam": 0.01}),
        (ssvm.svm_plus, "label ~ u + v | arm", MTL),
        (ssvm.structured_svm, "grade ~ u + v + centre", STRUCTURED),
        (ssvm.structured_svm, "amount ~ u + v + centre", STRUCTURED),
    ],
)
def test_weights_give_the_decision_values(data, function, formula, keywords, scale):
    fit = function(formula, data, kernel=LINEAR, scale=scale, **keywords)
    expected = fit.decision_function(data, pairwise=function is ssvm.svm)
    np.testing.assert_allclose(by_hand(data, fit.coef), expected, atol=1e-9)
    if expected.ndim == 2:
        assert list(fit.coef.columns) == list(expected.columns)


@pytest.mark.parametrize("response", ["label", "grade", "amount"])
@pytest.mark.parametrize(
    "make",
    [
        lambda *args: ssvm.svm_by_group(*args, C=1, kernel=LINEAR),
        lambda *args: ssvm.svm_mtl(*args, kernel=LINEAR, **MTL),
        lambda *args: ssvm.svm_mtl(*args, kernel=LINEAR, intercepts="shrunk", **MTL),
        lambda *args: ssvm.thin(ssvm.svm_mtl(*args, kernel=LINEAR, **MTL), 20),
    ],
)
def test_each_group_has_its_whole_function(data, make, response):
    fit = make(f"{response} ~ u + v + centre | arm", data)
    for arm, rows in data.groupby("arm"):
        expected = fit.decision_function(rows, pairwise=True)
        np.testing.assert_allclose(by_hand(rows, fit.coef[arm]), expected, atol=1e-9)


def test_a_curved_correction_leaves_the_shared_weights(data):
    fit = ssvm.svm_mtl("label ~ u + v | arm", data, **MTL | {"correction": ssvm.RBF(width=1)})
    expected = fit.decision_function(data.assign(arm="new"), unseen_groups="shared")
    assert list(fit.coef) == ["(shared)"]
    np.testing.assert_allclose(by_hand(data, fit.coef["(shared)"]), expected, atol=1e-9)


def test_a_curved_fit_has_no_weights(data):
    with pytest.raises(AttributeError, match=r"kernel=Linear\(\)"):
        _ = ssvm.svm("label ~ u", data).coef
    with pytest.raises(AttributeError, match="interactions"):
        _ = ssvm.structured_svm("label ~ u * v", data, kernel=LINEAR, **STRUCTURED).coef
