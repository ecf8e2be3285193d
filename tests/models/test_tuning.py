import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

import pystructsvm as ssvm
from pystructsvm import RBF, Linear


def test_tuning_is_a_grid_search_with_scaling_inside_each_fold(trial):
    # Scaling on all rows would let this one flatten u in the fold that holds it out.
    trial.loc["visit 0", "u"] = 50
    folds, cs, gammas = KFold(3), [0.3, 3, 30], [0.1, 1]
    fit = ssvm.svm(
        "amount ~ u + v", trial, C=cs, kernel=RBF(gamma=gammas), epsilon=0.1, folds=folds, tol=1e-8
    )
    peer = GridSearchCV(
        make_pipeline(StandardScaler(), SVR(tol=1e-8)),
        {"svr__C": cs, "svr__gamma": gammas},
        cv=folds,
        scoring="neg_mean_squared_error",
    ).fit(trial[["u", "v"]], trial["amount"])
    assert_allclose(fit.tuning["error"], -peer.cv_results_["mean_test_score"], rtol=1e-3)
    assert_allclose(fit.tuning["se"], peer.cv_results_["std_test_score"] / np.sqrt(2), rtol=1e-2)
    assert fit.tuning["chosen"].idxmax() == peer.best_index_
    assert fit.params["kernel"] == RBF(gamma=peer.best_params_["svr__gamma"])
    assert fit.tuning_error == fit.tuning["error"].min()


def test_params_repeat_a_tuned_fit(trial, fit_each):
    tuned = fit_each(trial)
    again = fit_each(trial, **tuned.params)
    assert len(tuned.tuning) > 1
    assert again.tuning.empty
    assert again.decision_function(trial).equals(tuned.decision_function(trial))


def test_threads_change_nothing(trial, fit_each):
    one, three = fit_each(trial, n_jobs=1), fit_each(trial, n_jobs=3)
    assert one.tuning.equals(three.tuning)
    assert one.decision_function().equals(three.decision_function())


def test_processes_change_nothing(trial):
    with joblib.parallel_config("loky"):
        remote = ssvm.svm("label ~ u + v", trial)
    assert remote.tuning.equals(ssvm.svm("label ~ u + v", trial).tuning)


def test_weight_two_is_a_repeated_row_and_zero_a_dropped_one(trial, fit_each):
    counts = np.random.default_rng(1).integers(3, size=90)
    shared = {"folds": "centre", "tol": 1e-8}
    weighted = fit_each(trial, weights=counts, **shared)
    repeated = fit_each(trial.iloc[np.repeat(np.arange(90), counts)], **shared)
    tables = (fit.tuning.drop(columns="n_rows") for fit in (weighted, repeated))
    pd.testing.assert_frame_equal(*tables, rtol=1e-4)
    assert weighted.objective == pytest.approx(repeated.objective, rel=1e-6)
    assert_allclose(weighted.decision_function(trial), repeated.decision_function(trial), atol=1e-4)


def test_the_unit_of_the_weights_does_not_matter_to_default_grids(trial):
    plain = ssvm.svm("label ~ u + v", trial, tol=1e-8)
    survey = ssvm.svm("label ~ u + v", trial, weights=np.full(90, 5000), tol=1e-8)
    assert_allclose(survey.decision_function(), plain.decision_function(), atol=1e-5)


@pytest.mark.parametrize(("unit", "origin"), [(1000, 1e6), (1e-4, -3)])
@pytest.mark.parametrize(
    ("function", "groups"), [(ssvm.svm, ""), (ssvm.svm_plus, "| arm"), (ssvm.svm_mtl, "| arm")]
)
def test_default_grids_ignore_the_responses_origin_and_units(trial, function, groups, unit, origin):
    formula = f"amount ~ u + v {groups}"
    plain = function(formula, trial)
    moved = function(formula, trial.assign(amount=origin + unit * trial["amount"]))
    assert moved.params["C"] == pytest.approx(unit * plain.params["C"])
    assert moved.params["epsilon"] == pytest.approx(unit * plain.params["epsilon"])
    assert_allclose((moved.fitted - origin) / unit, plain.fitted, atol=1e-2)


def test_a_default_grid_grows_to_a_fine_pattern():
    x = np.random.default_rng(0).uniform(size=300)
    fit = ssvm.svm("y ~ x", {"x": x, "y": np.sin(60 * x)}, epsilon=0.05)
    assert fit.tuning["width"].nunique() > 5
    assert fit.tuning_error < 0.02


def test_kernels_of_several_kinds_compete(trial):
    trial["ring"] = (trial["u"] ** 2 + trial["scan"] ** 2 > 1.4).astype(int)
    fit = ssvm.svm("ring ~ u + scan", trial, kernel=[Linear(), RBF()])
    assert set(fit.tuning["kernel"]) == {"Linear", "RBF"}
    assert isinstance(fit.params["kernel"], RBF)


def test_regression_takes_its_kernel_from_a_single_svm(trial):
    asked = {"C": [1, 10], "epsilon": 0.1, "kernel": RBF(width=[0.3, 1, 3])}
    single = ssvm.svm("amount ~ u + v", trial, folds="centre", **asked)
    fit = ssvm.svm_mtl("amount ~ u + v | arm", trial, folds="centre", **asked)
    first, second = (fit.tuning[fit.tuning["stage"] == stage] for stage in ("svm", "svm_mtl"))
    assert_allclose(first["error"], single.tuning["error"])
    assert set(second["width"]) == {single.params["kernel"].width}
    assert set(second["C"]) == {1, 10}


def test_analytic_c_brings_analytic_epsilon(trial):
    def params(**asked):
        return ssvm.svm("amount ~ u + v", trial, kernel=Linear(), **asked).params

    y = trial["amount"]
    assert params(C="analytic")["C"] == pytest.approx(abs(y.mean()) + 3 * y.std(ddof=0))
    assert params(C="analytic")["epsilon"] == params(C=1, epsilon="analytic")["epsilon"]


def test_class_weights_count_in_the_tuning_error(trial):
    trial["rare"] = trial["amount"] > 1.5
    shared = {"C": [1, 10], "kernel": Linear(), "class_weight": "balanced"}
    by_error = ssvm.svm("rare ~ u", trial, **shared)
    balanced = ssvm.svm("rare ~ u", trial, metric="balanced_error", **shared)
    assert_allclose(by_error.tuning["error"], balanced.tuning["error"])


@pytest.mark.parametrize("folds", [5, GroupKFold(5)])
def test_clusters_keep_copies_of_a_patient_from_flattering_the_error(folds):
    random = np.random.default_rng(0)
    people = pd.DataFrame(random.normal(size=(80, 4)), columns=list("abcd"))
    visits = people.assign(y=np.arange(80) % 2, patient=range(80)).loc[np.repeat(range(80), 4)]
    asked = {"C": [1, 10], "kernel": RBF(width=0.3)}
    assert ssvm.svm("y ~ . - patient", visits, **asked).tuning_error < 0.1
    assert ssvm.svm("y ~ .", visits, cluster="patient", folds=folds, **asked).tuning_error > 0.35


@pytest.mark.parametrize("metric", ["error", "balanced_error", "auc", "hinge"])
@pytest.mark.parametrize("function", [ssvm.svm_by_group, ssvm.svm_plus, ssvm.svm_mtl])
def test_rare_classes_and_tiny_groups_do_not_break_folds(trial, function, metric):
    trial.loc["visit 0", "label"] = "unsure"
    trial.loc[["visit 1", "visit 2", "visit 3"], "arm"] = ["alone", "pair", "pair"]
    own = {} if function is ssvm.svm_by_group else {"correction": RBF(width=1)}
    fit = function("label ~ u + v | arm", trial, C=[1, 10], kernel=Linear(), metric=metric, **own)
    result = ssvm.cross_validate(fit, 3, metric="error")
    assert np.isfinite(fit.tuning["error"]).all()
    assert result.predictions.notna().all()
    assert result.error < 0.35


def test_a_raced_grid_tests_as_well_as_the_whole_grid():
    random = np.random.default_rng(0)
    data = pd.DataFrame(random.uniform(-1, 1, (24_000, 2)), columns=["a", "b"])
    data["y"] = np.sin(5 * data["a"]) * np.cos(4 * data["b"]) + random.normal(0, 0.1, 24_000) > 0
    train, test = data[:4000], data[4000:]
    raced = ssvm.svm("y ~ .", train)
    first = raced.tuning[raced.tuning["n_rows"] < 2000]
    assert 0 < len(raced.tuning) - len(first) < len(first) / 2
    cs, widths = first["C"].unique()[:6], first["width"].unique()
    whole = ssvm.svm("y ~ .", train, C=cs, kernel=RBF(width=widths), folds=3)
    errors = [(fit.predict(test) != test["y"]).mean() for fit in (raced, whole)]
    assert errors[0] < errors[1] + 0.005


def test_progress_shows_on_request_only(trial, capsys):
    ssvm.svm("label ~ u", trial, C=[1, 2], kernel=Linear(), progress=False)
    assert capsys.readouterr().err == ""
    ssvm.svm("label ~ u", trial, C=[1, 2], kernel=Linear(), progress=True)
    assert "Fitting" in capsys.readouterr().err
