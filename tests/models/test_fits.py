import dataclasses
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC, SVR

import pystructsvm as ssvm
from pystructsvm import RBF, Anova, Linear, Polynomial, Spline

CORRECTED = {"C": 2, "correction": RBF(width=1.5), "correction_penalty": 0.5, "tol": 1e-8}


@pytest.mark.parametrize(
    ("scale", "scaler"), [("standard", StandardScaler()), ("range", MinMaxScaler())]
)
@pytest.mark.parametrize(
    ("kernel", "theirs"),
    [
        (Linear(), {"kernel": "linear"}),
        (RBF(width=2), {"gamma": 1 / 8}),
        (Polynomial(2, 0.1), {"kernel": "poly", "degree": 2, "gamma": 0.1, "coef0": 1}),
    ],
)
def test_svm_is_libsvm_on_scaled_inputs(heart, scale, scaler, kernel, theirs):
    fit = ssvm.svm("heart_disease ~ .", heart[:200], C=1, kernel=kernel, scale=scale, tol=1e-8)
    x, y = heart.drop(columns="heart_disease"), heart["heart_disease"]
    peer = make_pipeline(scaler, SVC(tol=1e-8, **theirs)).fit(x[:200], y[:200])
    assert_allclose(fit.decision_function(heart), peer.decision_function(x), atol=1e-3)
    assert (fit.predict(heart) == peer.predict(x)).all()
    assert fit.duality_gap <= 1e-8


def test_regression_and_class_weights_are_libsvms(trial):
    x, shared = trial[["u", "scan"]], {"C": 3, "tol": 1e-8}
    ours = {"kernel": RBF(gamma=0.5), "scale": False, **shared}
    fit = ssvm.svm("amount ~ u + scan", trial, epsilon=0.2, **ours)
    peer = SVR(gamma=0.5, epsilon=0.2, **shared).fit(x, trial["amount"])
    assert_allclose(fit.fitted, peer.predict(x), atol=1e-4)
    for class_weight in ("balanced", {"yes": 4}):
        fit = ssvm.svm("label ~ u + scan", trial, class_weight=class_weight, **ours)
        peer = SVC(gamma=0.5, class_weight=class_weight, **shared).fit(x, trial["label"])
        assert_allclose(fit.decision_function(), peer.decision_function(x), atol=1e-4)


def test_many_classes_go_one_against_one(iris):
    fit = ssvm.svm("species ~ .", iris, C=1, kernel=RBF(gamma=0.5), scale=False, tol=1e-8)
    x = iris[list("abcd")]
    peer = SVC(gamma=0.5, tol=1e-8, decision_function_shape="ovo").fit(x, iris["species"])
    pairs = fit.decision_function(iris, pairwise=True)
    assert pairs.columns[0] == "versicolor vs setosa"
    assert_allclose(pairs, -peer.decision_function(x), atol=1e-4)
    assert (fit.decision_function(iris).idxmax(axis=1) == peer.predict(x)).all()


def test_positive_turns_the_decision_round(trial):
    usual, turned = (
        ssvm.svm("label ~ u", trial, C=1, kernel=Linear(), tol=1e-8, positive=positive)
        for positive in (None, "no")
    )
    assert ((usual.decision_function() > 0) == (usual.fitted == "yes")).all()
    assert_allclose(turned.decision_function(), -usual.decision_function(), atol=1e-6)
    assert turned.fitted.equals(usual.fitted)


def test_by_group_is_one_tuned_svm_in_each_group(trial):
    fit = ssvm.svm_by_group("label ~ u + v | arm", trial)
    alone = {arm: ssvm.svm("label ~ u + v", part) for arm, part in trial.groupby("arm")}
    expected = pd.concat(each.decision_function() for each in alone.values())
    assert_allclose(fit.decision_function(trial), expected[trial.index])
    assert fit.params["C"] == {arm: each.params["C"] for arm, each in alone.items()}
    assert fit.objective == pytest.approx(sum(each.objective for each in alone.values()))
    assert fit.tuning.query("chosen")["group"].tolist() == ["control", "drug"]


def test_grouped_models_are_the_estimators_on_scaled_inputs(trial):
    x = StandardScaler().fit_transform(trial[["u", "v"]])
    y, arm = trial["label"].to_numpy(), trial["arm"].to_numpy()
    asked = {**CORRECTED, "kernel": Linear()}
    plus = ssvm.SVMPlusClassifier(**asked).fit(x, y, groups=arm)
    fit = ssvm.svm_plus("label ~ u + v | arm", trial, **asked)
    assert_allclose(fit.decision_function(trial[["u", "v"]]), plus.decision_function(x), atol=1e-5)
    asked["correction"] = {"drug": RBF(width=1), "control": Linear()}
    mtl = ssvm.MultiTaskSVMClassifier(**asked).fit(x, y, groups=arm)
    fit = ssvm.svm_mtl("label ~ u + v | arm", trial, **asked)
    assert_allclose(fit.decision_function(trial), mtl.decision_function(x, groups=arm), atol=1e-5)
    assert fit.params["correction"] == asked["correction"]


def test_a_spline_is_summed_over_the_formulas_terms(trial):
    x = np.column_stack([trial[["u", "v"]], pd.factorize(trial["centre"])[0]])
    anova = Anova(Spline(), terms=[[0], [1], [2], [0, 2]], levels=[0, 0, 3])
    formula = "label ~ u + v + centre + u:centre"
    fit = ssvm.svm(formula, trial, C=20, kernel=Spline(), tol=1e-8)
    on_arrays = ssvm.SVMClassifier(C=20, kernel=anova, tol=1e-8).fit(x, trial["label"])
    assert_allclose(fit.decision_function(trial), on_arrays.decision_function(x), atol=1e-5)

    def errors(*kernels):
        tuned = ssvm.svm_mtl(f"{formula} | arm", trial, C=[1, 20], kernel=kernels, **shared)
        return tuned.tuning["error"].to_numpy().reshape(2, -1)

    shared = {"correction": Spline(), "correction_penalty": 1, "metric": "hinge", "tol": 1e-8}
    apart = np.hstack([errors(Spline()), errors(Linear())])
    assert_allclose(errors(Spline(), Linear()), apart, rtol=1e-5)


def test_privileged_columns_feed_the_correction_and_are_not_needed_later(trial):
    trial = trial.assign(u_again=3 * trial["u"], v_again=trial["v"] - 7)

    def fit(side, privileged=None):
        return ssvm.svm_plus(f"label ~ u + v {side}", trial, privileged=privileged, **CORRECTED)

    assert fit("| arm", "~ u_again + v_again").objective == pytest.approx(fit("| arm").objective)
    assert fit("| arm", "~ scan").objective != pytest.approx(fit("| arm").objective, rel=1e-3)
    alone = fit("", "~ scan")
    assert alone.predict(trial[["u", "v"]]).equals(alone.fitted)


def test_unseen_groups_are_named_or_get_the_shared_function(trial):
    new = trial.assign(arm="placebo")
    mtl = ssvm.svm_mtl("label ~ u + v | arm", trial, **CORRECTED)
    separate = ssvm.svm_by_group("label ~ u + v | arm", trial, C=1, kernel=Linear())
    for fit in (mtl, separate):
        with pytest.raises(ValueError, match="placebo"):
            fit.predict(new)
    with pytest.raises(ValueError, match="share no function"):
        separate.predict(new, unseen_groups="shared")
    shared = mtl.decision_function(new, unseen_groups="shared")
    plane = np.column_stack([np.ones(90), trial[["u", "v"]]])
    assert_allclose(plane @ np.linalg.lstsq(plane, shared)[0], shared, atol=1e-6)
    assert shared.std() > 0.1


@pytest.mark.parametrize("function", [ssvm.svm_by_group, ssvm.svm_mtl])
def test_one_class_groups_are_named(trial, function):
    trial.loc[trial["centre"] == "Lund", "label"] = "no"
    fit = function("label ~ u + v | centre", trial, C=1, kernel=Linear())
    assert fit.one_class_groups == ("Lund",)
    assert (fit.fitted[trial["centre"] == "Lund"] == "no").all()


def test_msvm_with_two_classes_is_the_svm(trial):
    shared = {"kernel": RBF(width=1), "tol": 1e-8}
    multi = ssvm.msvm("label ~ u + v", trial, lam=0.01, **shared)
    single = ssvm.svm("label ~ u + v", trial, C=1 / (2 * 90 * 0.01), **shared)
    assert_allclose(multi.decision_function(), single.decision_function(), atol=1e-5)


def test_costs_go_by_label_with_true_classes_in_rows(iris):
    def fit(cost):
        return ssvm.msvm("species ~ a + b", iris, lam=0.01, kernel=RBF(width=1), cost=cost)

    def missed(fit):
        return ((iris["species"] == "virginica") & (fit.fitted == "versicolor")).sum()

    names = sorted(set(iris["species"]))
    table = pd.DataFrame(1 - np.eye(3), names, names)
    table.loc["virginica", "versicolor"] = 8
    wary = fit({"virginica": {"versicolor": 8}})
    assert missed(wary) < missed(fit(None)) / 2
    assert fit(table.iloc[[2, 0, 1], ::-1]).objective == wary.objective
    assert fit(table.to_numpy()).objective == wary.objective


def test_predictions_keep_the_index_and_mark_incomplete_rows(trial, fit_each):
    trial.loc["visit 4", "u"] = np.nan
    before = trial.copy()
    fit = fit_each(trial)
    assert fit.design.n_dropped == 1
    assert "89 rows, 1 incomplete" in repr(fit)
    assert fit.fitted.index[fit.fitted.isna()].tolist() == ["visit 4"]
    pd.testing.assert_series_equal(fit.predict(trial[::-1]), fit.fitted[::-1])
    assert fit.predict(trial.loc[["visit 4"]]).isna().tolist() == [True]
    pd.testing.assert_frame_equal(trial, before)


def assert_plain(value):
    if dataclasses.is_dataclass(value):
        assert value.__dataclass_params__.frozen
        for field in dataclasses.fields(value):
            if field.metadata.get("saved", True):
                assert_plain(getattr(value, field.name))
    elif isinstance(value, tuple):
        for item in value:
            assert_plain(item)
    elif isinstance(value, dict):
        assert all(isinstance(key, str) for key in value)
        assert_plain(tuple(value.values()))
    elif isinstance(value, np.ndarray):
        assert value.dtype != object
    else:
        assert value is None or isinstance(value, str | int | float | pd.Index)


def test_results_are_plain_data_and_pickle(trial, fit_each):
    fit = fit_each(trial, folds=KFold(3))
    assert_plain(fit)
    assert_plain(ssvm.cross_validate(fit_each(trial, **fit.params)))
    assert pickle.loads(pickle.dumps(fit)).predict(trial).equals(fit.predict(trial))


@pytest.mark.parametrize("left", ["band", "factor(band)"])
@pytest.mark.parametrize(
    "cut",
    [
        lambda y: pd.cut(y, 3),
        lambda y: pd.cut(y, [-np.inf, 1e-7, np.inf]),
        lambda y: pd.cut(y, [-9, 0, 1, 9], right=False),
    ],
)
def test_interval_classes_come_back_as_intervals(trial, tmp_path, left, cut):
    data = trial.assign(band=cut(trial["amount"]))
    heavier = {data["band"].iloc[0]: 2}
    fit = ssvm.svm(f"{left} ~ amount", data, class_weight=heavier, probability=True)
    assert (fit.predict(data) == data["band"]).mean() > 0.9
    assert fit.predict_proba().columns.tolist() == data["band"].cat.categories.tolist()
    fit.save(tmp_path / "fit.ssvm")
    assert ssvm.load(tmp_path / "fit.ssvm").predict(data).equals(fit.predict(data))
    data.iloc[0, data.columns.get_loc("amount")] = np.nan
    assert fit.predict(data).isna().sum() == 1


@pytest.mark.parametrize("function", [ssvm.svm, ssvm.structured_svm, ssvm.theta_path])
def test_warnings_point_at_the_callers_line(trial, function):
    with pytest.warns(UserWarning, match="undefined|incomplete|intercept") as caught:
        function("label ~ log(u) - 1", trial)
    assert [each.filename for each in caught] == [__file__] * 3
