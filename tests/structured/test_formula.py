"""structured_svm: reading a fit, and tuning it."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal, assert_series_equal
from sklearn.model_selection import KFold

import pystructsvm as ssvm

FIXED = {"lam": 1e-4, "lam_theta": 0.01}


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_defaults_find_the_true_terms(simulate, classes, seed):
    fit = ssvm.structured_svm("y ~ .^2", simulate(seed, 300, 12, classes))
    assert len(fit.theta) == 78
    assert set(fit.sizes.nlargest(2).index) == {"x0", "x1:x2"}
    assert len(fit.selected) <= 78 / 4


def test_the_nested_error_on_pure_noise_is_at_chance():
    errors = []
    for seed in range(6):
        x = np.random.default_rng(seed).normal(size=(60, 300))
        data = pd.DataFrame(x).add_prefix("g").assign(y=["a", "b"] * 30)
        fit = ssvm.structured_svm("y ~ .", data, screen=10 if seed % 2 else None)
        errors.append(ssvm.cross_validate(fit).error)
    # Three standard errors of 360 coin tosses.
    assert np.mean(errors) == pytest.approx(0.5, abs=0.08)
    assert min(errors) > 0.3


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("kernel", [ssvm.Spline(split=True), ssvm.RBF(width=1)], ids=repr)
def test_components_and_intercept_add_up(simulate, classes, kernel):
    data, new = (simulate(s, classes=classes).assign(g=list("uvw") * 40) for s in (0, 1))
    new.index += 500
    new.loc[503, "x0"] = np.nan
    fit = ssvm.structured_svm("y ~ x0 + x1 * x2 + g * x3", data, kernel=kernel, keep="g", **FIXED)
    parts = fit.components(new)
    assert list(parts.columns.unique("term")) == fit.selected
    if classes == 3:
        total = parts.T.groupby("class").sum(min_count=1).T
    else:
        total = parts.sum(axis=1, min_count=1)
    assert_allclose(total + fit.intercept, fit.decision_function(new), atol=1e-10)
    assert parts.loc[503].isna().all()
    spread = fit.components().var(ddof=0).groupby("term").mean() ** 0.5
    assert_allclose(fit.sizes[spread.index], spread)
    assert not fit.sizes.drop(fit.selected).any()


def test_the_formula_gives_the_estimators_fit(simulate):
    data = simulate(0, classes=3).assign(g=list("uvw") * 40, w=np.arange(120) % 4)
    cost = 1 - np.eye(3) + np.triu(np.ones((3, 3)), 1)
    shared = {"cost": cost, "tol": 1e-9, "class_weight": "balanced", **FIXED}
    fit = ssvm.structured_svm("y ~ x0 + g + x1:x2", data, weights="w", **shared)
    x = np.c_[data.x0, np.arange(120) % 3, data.x1, data.x2]
    kernel = ssvm.Anova(terms=[(0,), (1,), (2, 3)], levels=[0, 3, 0, 0])
    model = ssvm.StructuredSVMClassifier(kernel=kernel, **shared).fit(x, data.y, data.w)
    assert_allclose(fit.theta, model.theta_, atol=1e-6)
    assert fit.objective == pytest.approx(model.objective_, rel=1e-8)
    assert_allclose(fit.decision_function(data), model.decision_function(x), atol=1e-5)


def test_prediction_needs_only_the_selected_columns(simulate):
    data = simulate(0)
    fit = ssvm.structured_svm("y ~ . + x1:x2", data, lam=1e-4, lam_theta=0.05)
    assert fit.selected == ["x0", "x1:x2"]
    assert_series_equal(fit.predict(data[["x2", "x0", "x1"]]), fit.predict(data))
    assert_series_equal(fit.predict(data.assign(x5=np.nan)), fit.predict(data))
    empty = ssvm.structured_svm("y ~ .", data, lam=1e-4, lam_theta=1e3)
    assert empty.predict(data[[]]).nunique() == 1
    assert empty.components(data).shape == (120, 0)


def test_a_split_spline_tells_linear_from_curved():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.uniform(-1, 1, (200, 3)), columns=["line", "curve", "noise"])
    data["y"] = data.line + np.cos(np.pi * data.curve) + 0.2 * rng.normal(size=200)
    fit = ssvm.structured_svm("y ~ .", data, kernel=ssvm.Spline(split=True), one_se=True)
    assert fit.selected == ["line [linear]", "curve [smooth]"]


@pytest.mark.parametrize("update", ["one_step", 2, "optimal"])
def test_kept_terms_stay(simulate, update):
    asked = {"lam": 1e-3, "lam_theta": 1e3, "update": update, "screen": 1}
    fit = ssvm.structured_svm("y ~ .^2", simulate(0), keep=["x5", "x4:x3"], **asked)
    assert fit.theta[fit.theta > 0].to_dict() == {"x5": 1, "x3:x4": 1}


@pytest.mark.parametrize(
    ("classes", "asked"),
    [
        (0, {}),
        (3, {"metric": "hinge", "keep": "x4", "screen": [2, 4], "theta_max": np.inf}),
        (2, {"kernel": ssvm.RBF(), "update": 2}),
        (2, {"kernel": ssvm.Linear(), "update": "optimal", "folds": 2}),
    ],
)
def test_params_repeat_the_fit(simulate, classes, asked):
    data = simulate(0, 60, classes=classes)
    fit = ssvm.structured_svm("y ~ .", data, **asked)
    again = ssvm.structured_svm("y ~ .", data, **fit.params)
    assert again.tuning.empty
    assert_series_equal(again.theta, fit.theta)
    for other in (again, pickle.loads(pickle.dumps(fit))):
        assert_allclose(other.decision_function(data), fit.decision_function(data), atol=1e-12)


def test_every_stage_reruns_everything_inside_each_fold(simulate):
    """Each tuning error is that of fixed fits which never saw the held-out rows."""
    data, folds = simulate(0, 60, 12), KFold(3)
    shared = {"epsilon": 0.1, "screen": 4, "tol": 1e-10}
    lam_thetas = [0.1, 0.03, 0.01, 0.003, 0.001]
    fit = ssvm.structured_svm(
        "y ~ .", data, lam=[1e-4, 1e-2], lam_theta=lam_thetas, folds=folds, **shared
    )
    assert fit.tuning["stage"].tolist() == ["lam"] * 2 + ["lam_theta"] * 5 + ["lam_final"] * 2
    lam, lam_theta = fit.params["lam"], fit.params["lam_theta"]
    for row in fit.tuning.itertuples():
        fixed = {
            "lam": {"lam": row.lam, "lam_theta": 1, "update": 0},
            "lam_theta": {"lam": lam, "lam_theta": row.lam_theta},
            "lam_final": {"lam": lam, "lam_theta": lam_theta, "lam_final": row.lam_final},
        }[row.stage]
        predicted = pd.concat(
            ssvm.structured_svm("y ~ .", data.iloc[train], **fixed, **shared).predict(
                data.iloc[test]
            )
            for train, test in folds.split(data)
        )
        assert row.error == pytest.approx(((predicted - data.y) ** 2).mean(), rel=1e-5)


@pytest.mark.parametrize("signals", [2, 160])
def test_the_grids_dense_end_is_left_out_only_where_it_is_far_behind(signals, monkeypatch):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.uniform(-1, 1, (360, 160))).add_prefix("x")
    data["y"] = data.iloc[:, :signals].sum(axis=1) + rng.normal(size=360)
    asked = {"epsilon": 0.1, "folds": 3, "tol": 1e-9}
    fit = ssvm.structured_svm("y ~ .", data, **asked)
    monkeypatch.setattr("pystructsvm.selection._theta_search.DENSE", np.inf)
    whole = ssvm.structured_svm("y ~ .", data, **asked)
    assert fit.params == whole.params
    tried, grid = (each.tuning.query("stage == 'lam_theta'") for each in (fit, whole))
    assert (len(tried) < len(grid)) == (signals == 2)
    assert_frame_equal(tried, grid[: len(tried)], rtol=1e-5)


def test_ties_and_the_one_se_rule_favour_the_larger_penalty(simulate):
    data = simulate(1, classes=2)
    assert (
        ssvm.structured_svm("y ~ .", data, lam=1e-3, lam_theta=[50, 99]).params["lam_theta"] == 99
    )
    asked = {"lam": 1e-4, "metric": "hinge"}
    best = ssvm.structured_svm("y ~ .^2", data, **asked).tuning.query("chosen").iloc[0]
    fit = ssvm.structured_svm("y ~ .^2", data, one_se=True, **asked)
    close = fit.tuning[fit.tuning.error <= best.error + best.se]
    assert fit.params["lam_theta"] == close.lam_theta.max() > best.lam_theta


def test_defaults_ignore_units_and_threads(simulate):
    data = simulate(0)
    fit = ssvm.structured_svm("y ~ . + x1:x2", data, tol=1e-9, n_jobs=1)
    threaded = ssvm.structured_svm("y ~ . + x1:x2", data, tol=1e-9, n_jobs=2)
    assert_frame_equal(threaded.tuning, fit.tuning, check_exact=True)
    moved = ssvm.structured_svm("y ~ . + x1:x2", 1000 * data + 1e5, tol=1e-9)
    assert_allclose(moved.theta, fit.theta, atol=1e-5)
    assert_allclose((moved.fitted - 1e5) / 1000, fit.fitted, atol=1e-5)


def test_rare_classes_and_constant_columns_do_no_harm(simulate):
    data = simulate(0, 40, classes=2).assign(flat=3.0)
    data["y"] = ["rare", *data.y[1:]]
    fit = ssvm.structured_svm("y ~ . + flat:x0", data, probability=True)
    assert not {"flat", "x0:flat"} & set(fit.selected)
    assert np.isfinite(ssvm.cross_validate(fit).error)
    assert_allclose(fit.predict_proba(data).sum(axis=1), 1)


@pytest.mark.parametrize(
    ("formula", "asked", "message"),
    [
        ("y ~ .", {"keep": "x00"}, "not a term of the formula. Did you mean 'x0'"),
        ("y ~ . | bins(x0, 2)", {}, "does not use groups"),
        ("y ~ .", {"cost": np.ones((2, 2))}, "cost is for classes"),
        ("y ~ .", {"screen": 2.5}, "screen must be a whole number"),
        ("y ~ .", {"theta_max": [1, 2]}, "theta_max"),
        ("y ~ .", {"kernel": ssvm.Anova()}, "the formula has the terms"),
        ("y ~ .", {"update": "optimal", "lam_final": 1}, "one lam"),
    ],
)
def test_wrong_arguments_are_refused(simulate, formula, asked, message):
    with pytest.raises(ValueError, match=message):
        ssvm.structured_svm(formula, simulate(0), **asked)


def test_jobs_that_cannot_fit_are_refused(simulate):
    with pytest.raises(ValueError, match="45,150 terms on 3,000 rows are too many"):
        ssvm.structured_svm("y ~ .^2", simulate(0, 3000, 300))
    everything = ":".join(f"x{j}" for j in range(30))
    with pytest.raises(ValueError, match="Splitting gives more than"):
        ssvm.structured_svm(f"y ~ {everything}", simulate(0, 9, 30), kernel=ssvm.Spline(split=True))
