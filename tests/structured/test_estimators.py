"""The structured estimators against the primal oracle and HiGHS."""

from dataclasses import dataclass

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from reference import primal, structured
from reference.anova import term_grams
from sklearn.feature_selection import f_classif, f_regression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import pystructsvm as ssvm
from pystructsvm.estimators import Sample, f_ratios

TERMS = [(0,), (1,), (2,), (3,), (0, 1), (2, 3)]


@dataclass
class Case:
    x: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    kind: dict
    params: dict

    def fit(self, **changes):
        regression = "epsilon" in self.kind
        model = ssvm.StructuredSVMRegressor if regression else ssvm.StructuredSVMClassifier
        params = self.params | self.kind | changes
        return model(**params, tol=1e-8).fit(self.x, self.y, self.weights)

    @property
    def grams(self):
        return term_grams(self.params["kernel"], self.x, weights=self.weights)

    @property
    def penalties(self):
        return self.params["lam"], self.params["lam_theta"]


def case(seed):
    """Unbalanced classes or amounts, with and without costs, weights, repeats, ties and a cap."""
    rng = np.random.default_rng(seed)
    n, k = 40, [3, 2, 0, 4][seed % 4]
    x = rng.uniform(size=(n, 4))
    x[:, 3] = np.arange(n) % 3
    if rng.random() < 0.3:
        x[:, :3] = (4 * x[:, :3]).round()
    y = np.sin(4 * x[:, 0]) + x[:, 0] * x[:, 1] + 0.3 * rng.normal(size=n)
    kind = {"epsilon": 0.1}
    if k:
        y = np.digitize(y, np.quantile(y, [0.15, 0.4, 0.8][: k - 1]))
        kind = {"cost": (1 - np.eye(k)) * rng.uniform(0.5, 3, (k, k))} if seed % 3 else {}
    rows = np.r_[np.arange(n), rng.integers(0, n, rng.choice([0, 20]))]
    component = rng.choice([ssvm.Spline(), ssvm.Spline(split=True), ssvm.Linear(), ssvm.RBF()])
    params = {
        "kernel": ssvm.Anova(component, TERMS, [0, 0, 0, 3]),
        "lam": 10 ** rng.uniform(-4, -2),
        "lam_theta": 10 ** rng.uniform(-3, -1),
        "theta_max": rng.choice([1, np.inf]),
        "keep": [3] if rng.random() < 0.3 else [],
    }
    weights = rng.uniform(0.5, 2, len(rows)) if seed % 5 else np.ones(len(rows))
    return Case(x[rows], y[rows], weights, kind, params)


@pytest.mark.parametrize(("rows", "classes", "columns"), [(90, 6, 9), (200, 2, 2)])
def test_the_c_steps_shortcuts_reach_the_optimum(rows, classes, columns):
    """Many classes go straight to the active-set solver, and many rows store no matrix."""
    rng = np.random.default_rng(0)
    x = rng.uniform(size=(rows, columns))
    y = pd.qcut(x[:, 0] + x[:, 1] ** 2 + 0.1 * rng.normal(size=rows), classes, labels=False)
    fit = ssvm.StructuredSVMClassifier(1e-3, 1e-12, update=0, tol=1e-7).fit(x, y)
    optimum = primal.msvm(term_grams(ssvm.Spline(), x).sum(axis=0), y, 1e-3)
    assert fit.objective_ == pytest.approx(optimum.objective, rel=1e-6)


def kept_parts(fit):
    return np.flatnonzero(np.isin(fit.structured_.terms, fit.keep))


@pytest.mark.parametrize("seed", range(24))
def test_the_theta_step_matches_highs(seed):
    data = case(seed)
    first, fit, grams = data.fit(update=0), data.fit(), data.grams
    coef = np.zeros((len(data.y), len(first.intercept_)))
    coef[first.support_] = first.machine_.shared[0].coef
    theta = cp.Variable(len(grams), bounds=[0, fit.theta_max])
    objective = structured.theta_objective(
        grams, coef, first.intercept_, data.y, data.weights, *data.penalties, theta, **data.kind
    )
    kept = [theta[v] == 1 for v in kept_parts(fit)]
    best = cp.Problem(cp.Minimize(objective), kept).solve(solver=cp.SCIPY)
    theta.value = fit.theta_
    assert objective.value == pytest.approx(best, rel=1e-6)
    assert (fit.theta_[kept_parts(fit)] == 1).all()
    assert fit.objective_ <= best * (1 + 1e-7) <= first.objective_ * (1 + 2e-7)


@pytest.mark.parametrize("seed", range(24))
def test_the_optimal_update_matches_the_primal(seed):
    data = case(seed)
    fit = data.fit(update="optimal")
    best, theta = structured.joint(
        data.grams,
        data.y,
        data.weights,
        *data.penalties,
        fit.theta_max,
        kept_parts(fit),
        **data.kind,
    )
    assert fit.objective_ == pytest.approx(best, rel=1e-6)
    assert fit.duality_gap_ <= 1e-8
    assert fit.objective_ * (1 - fit.duality_gap_) <= best * (1 + 1e-7)
    assert (fit.theta_[theta < 1e-7] == 0).all()
    assert (fit.theta_[theta > 1e-4] > 0).all()
    assert fit.objective_ <= data.fit(update=5).objective_ * (1 + 1e-8)


@pytest.mark.parametrize("seed", range(4))
def test_the_objective_is_that_of_the_fitted_function(seed):
    data = case(seed)
    fit, (_, lam_theta) = data.fit(update=2, lam_final=0.002), data.penalties
    coef = np.zeros((len(data.y), len(fit.intercept_)))
    coef[fit.support_] = fit.machine_.shared[0].coef
    given = data.grams, coef, fit.intercept_, data.y, data.weights, 0.002, lam_theta
    value = structured.theta_objective(*given, cp.Constant(fit.theta_), **data.kind).value
    assert fit.objective_ == pytest.approx(value, rel=1e-7)
    expected = (fit.theta_[:, None, None] * data.grams @ coef)[fit.theta_ > 0]
    assert_allclose(fit.components(data.x), expected.transpose(1, 0, 2), atol=1e-9)


def test_the_last_c_step_is_the_msvm_on_the_weighted_kernel():
    data = case(0)
    fit = data.fit()
    best = primal.msvm(np.tensordot(fit.theta_, data.grams, 1), data.y, fit.lam).objective
    assert fit.objective_ == pytest.approx(best + fit.lam_theta * fit.theta_.sum(), rel=1e-6)


@pytest.mark.parametrize("update", ["one_step", 3, "optimal"])
@pytest.mark.parametrize("seed", [0, 1, 2])
def test_a_heavy_penalty_gives_the_constant_model(seed, update):
    data = case(seed)
    fit = data.fit(lam_theta=1e6, update=update, keep=[])
    assert not fit.theta_.any()
    assert len(set(fit.predict(data.x))) == 1
    assert fit.duality_gap_ <= 1e-8
    assert fit.components(data.x).shape[1] == 0


def test_f_ratios_match_scikit_learn():
    rng = np.random.default_rng(0)
    x, y, counts = rng.normal(size=(30, 6)), np.arange(30) % 3, rng.integers(1, 4, 30)
    rows, amounts = np.repeat(np.arange(30), counts), x[:, 0] + rng.normal(size=30)
    assert_allclose(f_ratios(Sample(x, y, 3, 1.0 * counts)), f_classif(x[rows], y[rows])[0])
    expected = f_regression(x[rows], amounts[rows])[0]
    assert_allclose(f_ratios(Sample(x, amounts, 0, 1.0 * counts)), expected)


def test_screening_equals_fitting_the_best_columns():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(40, 30)), np.arange(40) % 3
    best = np.sort(np.argsort(-f_classif(x, y)[0])[:5])
    fit = ssvm.StructuredSVMClassifier(screen=5).fit(x, y)
    assert_allclose(fit.theta_[best], ssvm.StructuredSVMClassifier().fit(x[:, best], y).theta_)
    assert not np.delete(fit.theta_, best).any()


def test_it_selects_features_in_a_pipeline():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.uniform(-1, 1, (150, 8)), columns=list("abcdefgh"))
    y = x.c**2 + x.f**2 > 0.6
    selector = ssvm.StructuredSVMClassifier(lam_theta=0.05)
    pipeline = make_pipeline(selector, ssvm.SVMClassifier(C=10)).fit(x, y)
    assert list(selector.get_feature_names_out()) == ["c", "f"]
    assert pipeline.score(x, y) > 0.9


@pytest.mark.filterwarnings("ignore:No features were selected")
@pytest.mark.parametrize("model", [ssvm.StructuredSVMClassifier, ssvm.StructuredSVMRegressor])
def test_scikit_learn_protocol(model):
    check_estimator(model(tol=1e-10), on_skip=None)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"lam_theta": -1}, "lam_theta must be a positive"),
        ({"theta_max": 0}, "theta_max"),
        ({"update": "best"}, "update, if not"),
        ({"keep": [6]}, "from 0 to 5"),
        ({"keep": [True, False]}, "not a mask"),
        ({"update": "optimal", "lam_final": 5}, "one lam"),
    ],
)
def test_wrong_parameters_are_refused(params, message):
    with pytest.raises(ValueError, match=message):
        case(0).fit(**params)


def test_the_optimal_update_refuses_too_many_rows():
    x = np.random.default_rng(0).normal(size=(4001, 2))
    with pytest.raises(ValueError, match="at most 4,000 rows"):
        ssvm.StructuredSVMRegressor(update="optimal").fit(x, x[:, 0])
