import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning

import pystructsvm as ssvm
from pystructsvm.estimators import Options, Sample, Setting, fit_machine, grid_decisions

GROUPED = [
    ssvm.SVMPlusClassifier,
    ssvm.SVMPlusRegressor,
    ssvm.MultiTaskSVMClassifier,
    ssvm.MultiTaskSVMRegressor,
]


@pytest.fixture
def data():
    rng = np.random.default_rng(1)
    x, groups = rng.normal(size=(90, 3)), np.repeat(["a", "b", "c"], 30)
    return x, (x[:, 0] + (groups == "b") + 0.5 * rng.normal(size=90) > 0).astype(int), groups


def outputs(fit, x, groups):
    decide = getattr(fit, "decision_function", fit.predict)
    return decide(x, groups) if "MultiTask" in type(fit).__name__ else decide(x)


@pytest.mark.parametrize("model", GROUPED)
def test_a_weight_repeats_or_drops_a_row(model, data):
    x, y, groups = data
    weights = np.random.default_rng(2).integers(0, 3, len(y))
    rows = np.repeat(np.arange(len(y)), weights)
    weighted = model(tol=1e-10).fit(x, y, weights, groups)
    repeated = model(tol=1e-10).fit(x[rows], y[rows], groups=groups[rows])
    assert weighted.objective_ == pytest.approx(repeated.objective_, rel=1e-9)
    np.testing.assert_allclose(
        outputs(weighted, x, groups), outputs(repeated, x, groups), atol=1e-6
    )


@pytest.mark.parametrize("kernel", [ssvm.Linear(), ssvm.RBF(gamma=0.5)])
def test_the_origin_of_inputs_and_response_does_not_matter(kernel, data):
    x, y, _ = data
    near = ssvm.SVMRegressor(kernel=kernel, tol=1e-9).fit(x, y + x[:, 1])
    far = ssvm.SVMRegressor(kernel=kernel, tol=1e-9).fit(x + 1e7, y + x[:, 1] + 1e8)
    np.testing.assert_allclose(far.predict(x + 1e7) - 1e8, near.predict(x), atol=1e-5)


def test_multi_task_prediction_needs_known_groups(data):
    x, y, groups = data
    fit = ssvm.MultiTaskSVMClassifier().fit(x, y, groups=groups)
    with pytest.raises(ValueError, match="needs the groups"):
        fit.predict(x)
    with pytest.raises(ValueError, match=r"\['z'\] were not seen"):
        fit.predict(x[:2], ["a", "z"])
    fit.set_params(unseen_groups="shared")
    mixed = fit.decision_function(x[:2], ["a", "z"])
    assert mixed[0] == pytest.approx(fit.decision_function(x, groups)[0])
    assert mixed[1] == pytest.approx(fit.decision_function(x)[1])


def test_the_shared_intercept_is_the_mean_over_groups_with_both_classes(data):
    x, y, groups = data
    groups[np.flatnonzero(y)[:4]] = "d"
    fit = ssvm.MultiTaskSVMClassifier(tol=1e-10).fit(x, y, groups=groups)
    sizes, offsets = np.unique(groups, return_counts=True)[1], fit.machine_.offsets[:, 0]
    assert fit.machine_.one_class_groups.tolist() == [3]
    assert sizes[:3] @ offsets[:3] == pytest.approx(0, abs=1e-9)
    # The one-class group moves from the shared intercept only as far as its margins demand.
    least = fit.decision_function(x[groups == "d"], ["d"] * 4).min()
    assert least >= 1 - 1e-9
    assert offsets[3] == 0 or least == pytest.approx(1)


def test_a_group_absent_from_a_pair_uses_the_shared_function():
    x, y = load_iris(return_X_y=True)
    groups = np.where((y == 2) & (np.arange(150) % 2 == 0), 1, 0)
    machine = ssvm.MultiTaskSVMClassifier().fit(x, y, groups=groups).machine_
    own, shared = machine.decision(x, np.ones(150, np.int64)), machine.decision(x)
    np.testing.assert_array_equal(own[:, 0], shared[:, 0])


def test_msvm_intercepts_that_are_not_unique_do_not_depend_on_the_solver():
    x, y = load_iris(return_X_y=True)
    fits = [
        ssvm.MSVMClassifier(10, tol=1e-10, solver=solver).fit(x[order], y[order])
        for solver, order in [("active_set", slice(None)), ("coordinate", slice(None, None, -1))]
    ]
    np.testing.assert_allclose(fits[0].intercept_, fits[1].intercept_, atol=1e-8)


def test_a_constant_function_predicts_one_class(data):
    x, y, _ = data
    # A slack that is the same for all rows can only be lowered by f = 0.
    fit = ssvm.SVMPlusClassifier().fit(x, y, privileged=np.ones(len(y)))
    assert np.abs(fit.decision_function(x)).max() < 1e-10
    assert set(fit.predict(x)) == {0}


def test_a_hard_margin_is_certified():
    x, y = load_iris(return_X_y=True)
    fit = ssvm.SVMClassifier(1e10, kernel=ssvm.Linear(), tol=1e-8).fit(x, y == 0)
    assert fit.duality_gap_ <= 1e-8
    assert np.abs(fit.decision_function(x)).min() == pytest.approx(1)


def test_an_unreachable_gap_is_reported(data):
    x, y, _ = data
    with pytest.warns(ConvergenceWarning, match="duality gap of"):
        fit = ssvm.SVMRegressor(100, tol=1e-30).fit(x, y + x[:, 1])
    assert 1e-30 < fit.duality_gap_ < 1e-10


@pytest.mark.parametrize("model", ["svm", "svm_plus", "svm_mtl", "msvm"])
def test_a_grid_equals_its_fits(model):
    x, y = load_iris(return_X_y=True)
    sample = Sample(x, y, 4, np.ones(150), np.arange(150) % 2, 3)  # a class and a group are absent
    settings = [
        Setting(kernel, C, correction=ssvm.RBF(width=width), correction_penalty=0.5, lam=0.003 / C)
        for C in (10, 0.7)
        for kernel in (ssvm.RBF(width=1), ssvm.Linear())
        for width in (2, 1)
    ]
    options = Options(1e-10)
    grid = grid_decisions(model, sample, settings, sample, options)
    for setting, decisions in zip(settings, grid, strict=True):
        single = fit_machine(model, sample, setting, options).decision(x, sample.groups)
        np.testing.assert_allclose(decisions, single, atol=1e-5)


def test_a_model_without_groups_checks_new_rows_once(data):
    x, y, _ = data
    fit = ssvm.MultiTaskSVMClassifier().fit(pd.DataFrame(x, columns=list("abc")), y)
    with pytest.warns(UserWarning, match="feature names") as caught:
        fit.predict(x)
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (ssvm.SVMClassifier(-1), "C must be a positive number"),
        (ssvm.SVMClassifier(solver="smo"), "solver must be one of"),
        (ssvm.SVMClassifier(kernel="rbf"), "must be an object such as"),
        (ssvm.SVMClassifier(kernel=ssvm.RBF(width=[1, 2])), "lists several values"),
        (ssvm.SVMClassifier(class_weight={7: 2}), r"names \[7\]"),
        (ssvm.SVMClassifier(kernel=ssvm.Polynomial(400, 1e3)), "too large"),
        (ssvm.SVMClassifier(kernel=ssvm.RBF(width=1e-9)), "scale the inputs"),
        (ssvm.MSVMClassifier(cost=10), "penalty is lam"),
        (ssvm.SVMPlusClassifier(correction={"a": ssvm.RBF()}), "no groups"),
    ],
)
def test_bad_parameters_are_named(estimator, message, data):
    with pytest.raises((ValueError, TypeError), match=message):
        estimator.fit(*data[:2])
