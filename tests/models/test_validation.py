from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import ShuffleSplit

import pystructsvm as ssvm
from pystructsvm import RBF, Linear
from pystructsvm.selection import Predictor, Recipe, Tuning


def test_nothing_held_out_reaches_scaling_grids_or_tuning(trial, fit_each):
    """Each fold must equal a fit that never had the held-out rows, which are made extreme."""
    lund = trial["centre"] == "Lund"
    trial.loc[lund, ["u", "scan", "amount"]] *= 5
    result = ssvm.cross_validate(fit_each(trial, folds=3), folds="centre")
    blind = fit_each(trial[~lund], folds=3)
    assert result.nested.assessments[0].chosen[1].params(blind.design) == blind.params
    assert_allclose(result.decision_values[lund], blind.decision_function(trial[lund]), atol=1e-9)


def test_analytic_parameters_and_class_weights_are_learnt_in_each_fold(trial):
    lund = trial["centre"] == "Lund"
    for formula, asked in [
        ("amount ~ u + v", {"C": "analytic"}),
        ("label ~ u + v", {"C": 1, "class_weight": "balanced"}),
    ]:
        whole, blind = (
            ssvm.svm(formula, data, kernel=RBF(width=1), **asked) for data in (trial, trial[~lund])
        )
        values = ssvm.cross_validate(whole, "centre").decision_values
        assert_allclose(values[lund], blind.decision_function(trial[lund]), atol=1e-9)


def test_errors_are_those_of_the_predictions(trial):
    trial.loc["visit 7", "u"] = np.nan
    fit = ssvm.svm("label ~ u + v", trial, C=[0.1, 1], kernel=Linear())
    result = ssvm.cross_validate(fit, folds="centre")
    assert result.predictions.index[result.predictions.isna()].tolist() == ["visit 7"]
    wrong = (result.predictions != trial["label"]).drop("visit 7")
    assert result.error == pytest.approx(wrong.mean())
    by_centre = wrong.groupby(trial["centre"]).mean()
    assert result.folds.loc[1, "error"].to_dict() == pytest.approx(by_centre.to_dict())
    assert result.sd == pytest.approx(by_centre.std())
    assert set(result.folds["C"]) <= {0.1, 1}
    assert f"{result.error:.4g}" in repr(result)


def test_any_column_or_a_vector_gives_the_folds(trial):
    fit = ssvm.svm("label ~ u + arm", trial, C=1, kernel=Linear())
    trial_before = trial.copy()
    trial["centre"] = "changed later"
    for name in ("arm", "centre"):
        named, listed = (ssvm.cross_validate(fit, folds) for folds in (name, trial_before[name]))
        assert named.folds.equals(listed.folds)
        assert named.folds.loc[1].index.tolist() == sorted(set(trial_before[name]))


def test_clusters_named_afterwards_equal_clusters_named_in_the_fit(trial):
    trial["pair"] = (np.arange(90)[::-1] * 2 // 3) * 10
    trial["notes"] = [["a list"]] * 90
    asked = {"C": [0.1, 1], "kernel": Linear()}
    early = ssvm.cross_validate(ssvm.svm("label ~ u + v", trial, cluster="pair", **asked))
    late = ssvm.cross_validate(ssvm.svm("label ~ u + v", trial, **asked), cluster="pair")
    assert late.decision_values.equals(early.decision_values)


def test_a_left_out_group_gets_the_shared_or_pooled_function(trial):
    lund, asked = trial["centre"] == "Lund", {"C": 1, "kernel": Linear()}
    formula = "label ~ u + v | centre"
    values = ssvm.cross_validate(ssvm.svm_by_group(formula, trial, **asked), "centre")
    pooled = ssvm.svm("label ~ u + v", trial[~lund], **asked)
    assert_allclose(values.decision_values[lund], pooled.decision_function(trial[lund]))

    asked |= {"correction": RBF(width=1), "correction_penalty": 1, "tol": 1e-8}
    values = ssvm.cross_validate(ssvm.svm_mtl(formula, trial, **asked), "centre")
    others = ssvm.svm_mtl(formula, trial[~lund], **asked)
    shared = others.decision_function(trial[lund], unseen_groups="shared")
    assert_allclose(values.decision_values[lund], shared, atol=1e-6)


def test_repeats_draw_new_folds_and_a_splitter_may_skip_rows(trial):
    fit = ssvm.svm("amount ~ u + v", trial, C=1, epsilon=0.1, kernel=Linear())
    errors = ssvm.cross_validate(fit, 3, repeats=2).folds["error"]
    assert errors[1].equals(ssvm.cross_validate(fit, 3).folds["error"][1])
    assert errors.nunique() == 6
    once = ssvm.cross_validate(fit, ShuffleSplit(1, test_size=20, random_state=0))
    assert once.predictions.notna().sum() == 20


@dataclass(frozen=True)
class Recall(Recipe, Predictor):
    """A method from outside, which predicts how many rows of a row's cluster it was fitted on."""

    seen: tuple = ()
    name, reading, objective, duality_gap = "Recall", "svm", 0.0, 0.0

    def tune(self, setup, rows):
        return self, Tuning()

    def fit(self, setup, rows):
        return Recall(tuple(rows.variables[:, 0]))

    def params(self, design):
        return {}

    def decision(self, rows):
        return np.equal(rows.variables, self.seen).sum(axis=1, keepdims=True).astype(float)


def test_a_new_method_can_be_rerun_and_clusters_stay_whole(trial):
    study = ssvm.svm("amount ~ I(patient + 0)", trial, C=1, epsilon=1, kernel=Linear()).study
    fit = ssvm.Fit.run(study, Recall(), {})
    assert ssvm.cross_validate(fit).predictions.mean() > 1
    assert (ssvm.cross_validate(fit, cluster="patient").predictions == 0).all()


def test_nested_error_on_noise_is_at_chance_where_tuning_error_is_not():
    tuning, nested = [], []
    for seed in range(12):
        data = pd.DataFrame(np.random.default_rng(seed).normal(size=(40, 3)), columns=list("abc"))
        fit = ssvm.svm("y ~ .", data.assign(y=np.arange(40) % 2))
        tuning.append(fit.tuning_error)
        nested.append(ssvm.cross_validate(fit).error)
    assert np.mean(nested) == pytest.approx(0.5, abs=0.07)
    assert np.mean(tuning) < np.mean(nested) - 0.05
