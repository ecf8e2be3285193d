"""Every model against its primal, solved by a generic convex solver."""

from functools import cache

import numpy as np
import pytest
from reference import primal

import pystructsvm as ssvm

C, PENALTY, EPSILON, LAM = 3.0, 0.1, 0.1, 0.003
COST = np.array([[0, 1, 3], [1, 0, 1], [2, 0.5, 0]])
CASES = ["plain", "repeated rows", "singular linear", "one-row group", "one-class group"]
SOLVERS = [("auto", 1e-8, 1e-6), ("active_set", 1e-8, 1e-6), ("coordinate", 1e-4, 1e-4)]
ESTIMATORS = {
    "svm": (ssvm.SVMClassifier, ssvm.SVMRegressor),
    "svm_plus": (ssvm.SVMPlusClassifier, ssvm.SVMPlusRegressor),
    "svm_mtl": (ssvm.MultiTaskSVMClassifier, ssvm.MultiTaskSVMRegressor),
}


def gaussian(x, gamma):
    return np.exp(-gamma * ((x[:, None] - x) ** 2).sum(2))


@cache
def make_case(name):
    rng = np.random.default_rng(CASES.index(name))
    x = rng.uniform(size=(60, 4))
    groups = rng.integers(0, 3, 60)
    score = np.sin(4 * x[:, 0]) + x[:, 1] * groups - 0.8 + 0.3 * rng.normal(size=60)
    kernel, gram = ssvm.RBF(gamma=2), gaussian(x, 2)
    if name == "repeated rows":
        rows = rng.integers(0, 30, 60)
        x, groups, score, gram = x[rows], groups[rows], score[rows], gram[np.ix_(rows, rows)]
        score[:5] *= -1
    elif name == "singular linear":
        x[:, 3] = x[:, 0] - x[:, 1]
        kernel, gram = ssvm.Linear(), x @ x.T
    elif name == "one-row group":
        groups[7] = 3
    elif name == "one-class group":
        groups[np.flatnonzero(score > 0)[:6]] = 3
    return x, groups, score, kernel, gram


@cache
def oracle(model, regression, case):
    x, groups, score, _, gram = make_case(case)
    y, epsilon = (score, EPSILON) if regression else (np.sign(score), None)
    if model == "svm":
        return primal.svm(gram, y, C, epsilon)
    return getattr(primal, model)(gram, gaussian(x, 1), groups, y, C, PENALTY, epsilon)


def assert_optimal(estimator, optimum, tol, accuracy):
    assert estimator.duality_gap_ <= tol
    assert estimator.objective_ == pytest.approx(optimum.objective, rel=accuracy)
    # The gap is a true bound, up to the oracle's own accuracy.
    assert estimator.objective_ * (1 - estimator.duality_gap_) <= optimum.objective * (1 + 1e-7)
    assert estimator.objective_ >= optimum.objective * (1 - 1e-7)


@pytest.mark.parametrize(("solver", "tol", "accuracy"), SOLVERS)
@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("regression", [False, True])
@pytest.mark.parametrize("model", ESTIMATORS)
def test_objective_matches_the_primal(model, regression, case, solver, tol, accuracy):
    x, groups, score, kernel, _ = make_case(case)
    estimator = ESTIMATORS[model][regression](C, kernel=kernel, tol=tol, solver=solver)
    if regression:
        estimator.set_params(epsilon=EPSILON)
    extra = {}
    if model != "svm":
        estimator.set_params(correction=ssvm.RBF(gamma=1), correction_penalty=PENALTY)
        extra = {"groups": groups}
    estimator.fit(x, score if regression else np.sign(score), **extra)
    optimum = oracle(model, regression, case)
    assert_optimal(estimator, optimum, tol, accuracy)

    if tol < 1e-6 and case == "plain":
        decide = estimator.predict if regression else estimator.decision_function
        values = decide(x, groups) if model == "svm_mtl" else decide(x)
        np.testing.assert_allclose(values, optimum.decision, atol=1e-4)


@pytest.mark.parametrize(("solver", "tol", "accuracy"), SOLVERS)
@pytest.mark.parametrize("cost", [None, COST], ids=["equal costs", "unequal costs"])
@pytest.mark.parametrize("case", CASES[:3])
def test_msvm_matches_the_primal(case, cost, solver, tol, accuracy):
    x, _, score, kernel, gram = make_case(case)
    y = np.digitize(score, np.quantile(score, [0.15, 0.45]))
    fit = ssvm.MSVMClassifier(LAM, kernel=kernel, cost=cost, tol=tol, solver=solver).fit(x, y)
    optimum = primal.msvm(gram, y, LAM, cost)
    assert_optimal(fit, optimum, tol, accuracy)
    np.testing.assert_allclose(fit.decision_function(x).sum(1), 0, atol=1e-12)
    if tol < 1e-6 and case == "plain":
        np.testing.assert_allclose(fit.decision_function(x), optimum.decision, atol=1e-4)


def test_msvm_with_two_classes_is_the_svm():
    x, _, score, kernel, _ = make_case("plain")
    multi = ssvm.MSVMClassifier(LAM, kernel=kernel, tol=1e-10).fit(x, score > 0)
    C = 1 / (2 * len(x) * LAM)
    binary = ssvm.SVMClassifier(C, kernel=kernel, tol=1e-10).fit(x, score > 0)
    assert multi.objective_ == pytest.approx(binary.objective_ / (len(x) * C), rel=1e-9)
    np.testing.assert_allclose(multi.decision_function(x), binary.decision_function(x), atol=1e-7)


@pytest.mark.parametrize("regression", [False, True])
def test_privileged_columns_with_and_without_groups(regression):
    x, groups, score, _, _ = make_case("plain")
    y, epsilon = (score, EPSILON) if regression else (np.sign(score), None)
    seen, hidden = x[:, :2], x[:, 2:]
    for given in (groups, None):
        fit = ESTIMATORS["svm_plus"][regression](
            C, kernel=ssvm.Linear(), correction=ssvm.RBF(gamma=3), tol=1e-8
        ).fit(seen, y, groups=given, privileged=hidden)
        blocks = np.zeros(len(x), int) if given is None else given
        optimum = primal.svm_plus(seen @ seen.T, gaussian(hidden, 3), blocks, y, C, 1.0, epsilon)
        assert_optimal(fit, optimum, 1e-8, 1e-6)


@pytest.mark.parametrize("model", ["svm_plus", "svm_mtl"])
def test_a_correcting_kernel_for_each_group(model):
    x, groups, score, kernel, gram = make_case("plain")
    kernels = {0: ssvm.Linear(), 1: ssvm.RBF(width=0.5), 2: ssvm.Polynomial(2, 0.5, 1)}
    grams = np.array([x @ x.T, gaussian(x, 2), (0.5 * x @ x.T + 1) ** 2])
    correction = grams[groups, np.arange(len(x))]
    fit = ESTIMATORS[model][0](C, kernel=kernel, correction=kernels, tol=1e-8)
    fit.fit(x, np.sign(score), groups=groups)
    optimum = getattr(primal, model)(gram, correction, groups, np.sign(score), C, 1.0)
    assert_optimal(fit, optimum, 1e-8, 1e-6)
    values = fit.decision_function(x, *([groups] if model == "svm_mtl" else []))
    np.testing.assert_allclose(values, optimum.decision, atol=1e-4)


def test_shrunk_intercepts_are_an_svm_on_the_summed_kernel():
    x, groups, score, kernel, gram = make_case("one-class group")
    fit = ssvm.MultiTaskSVMClassifier(
        C, kernel=kernel, correction=ssvm.RBF(gamma=1), correction_penalty=2, tol=1e-8
    )
    fit.set_params(intercepts="shrunk").fit(x, np.sign(score), groups=groups)
    total = gram + (gaussian(x, 1) + 1) * (groups[:, None] == groups) / 2
    optimum = primal.svm(total, np.sign(score), C)
    assert_optimal(fit, optimum, 1e-8, 1e-6)
    np.testing.assert_allclose(fit.decision_function(x, groups), optimum.decision, atol=1e-4)
