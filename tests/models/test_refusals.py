import numpy as np
import pytest
from sklearn.model_selection import KFold, LeaveOneOut, PredefinedSplit

import pystructsvm as ssvm
from pystructsvm import RBF, Linear, Spline

LABEL, AMOUNT, GROUPED = "label ~ u", "amount ~ u", "label ~ u | arm"


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"cost": 10}, "Use C="),
        ({"gamma": 0.1}, r"RBF\(gamma=.*correction_penalty"),
        ({"sigma": 2}, r"RBF\(width="),
        ({"cv": 5}, "folds="),
        ({"nu": 0.5}, "Use C="),
        ({"max_iter": 100}, "Use tol="),
        ({"kernal": Linear()}, "Use kernel="),
        ({"colour": 1}, r"svm\(\) has no argument 'colour'\.$"),
        ({"kernel": "radial"}, r"kernel object.*RBF\(width=2\).*'radial'"),
    ],
)
def test_other_packages_names_point_to_ours(trial, keywords, message):
    with pytest.raises(TypeError, match=message):
        ssvm.svm(LABEL, trial, **keywords)


@pytest.mark.parametrize(
    ("estimator", "name", "advice"),
    [
        ("SVMClassifier", "gamma", r"kernel=RBF\(gamma="),
        ("SVMRegressor", "epsilom", "epsilon="),
        ("MSVMClassifier", "C", "lam ="),
        ("SVMPlusClassifier", "probability", "scikit-learn's CalibratedClassifierCV"),
    ],
)
def test_so_do_the_estimators(estimator, name, advice):
    with pytest.raises(TypeError, match=f"{estimator}.*{name}.*Use {advice}"):
        getattr(ssvm, estimator)(**{name: 1})


@pytest.mark.parametrize(
    ("function", "formula", "keywords", "message"),
    [
        (ssvm.svm, LABEL, {"C": 0}, "C must be a positive number, not 0"),
        (ssvm.svm, LABEL, {"C": [1, np.inf]}, "C must be a positive number, not inf"),
        (ssvm.svm, LABEL, {"C": []}, "C is an empty list"),
        (ssvm.svm, LABEL, {"C": {"drug": 1}}, "cannot be given by group"),
        (ssvm.svm, LABEL, {"C": "analytic"}, "is for regression"),
        (ssvm.svm, LABEL, {"epsilon": 0.1}, "epsilon is for regression"),
        (ssvm.svm, AMOUNT, {"epsilon": -1}, "epsilon must be zero or a positive"),
        (ssvm.svm, AMOUNT, {"class_weight": "balanced"}, "class_weight is for classes"),
        (ssvm.svm, AMOUNT, {"probability": True}, "is for classes"),
        (ssvm.svm, AMOUNT, {"metric": "auc"}, "In regression, metric must be one of 'mse'"),
        (ssvm.svm, LABEL, {"class_weight": {"Yes": 2}}, "'Yes'.*'no', 'yes'"),
        (ssvm.svm, LABEL, {"class_weight": {"yes": -2}}, "class_weight must be a positive"),
        (ssvm.svm, LABEL, {"scale": "unit"}, "scale must be"),
        (ssvm.svm, LABEL, {"seed": -1}, "seed must be"),
        (ssvm.svm, LABEL, {"tol": 0}, "tol must be"),
        (ssvm.svm, LABEL, {"folds": 1}, "at least 2"),
        (ssvm.svm, LABEL, {"folds": "center"}, "Did you mean centre"),
        (ssvm.svm, LABEL, {"folds": np.zeros(90)}, "one level only"),
        (ssvm.svm, LABEL, {"cluster": np.zeros(90)}, "one level only"),
        (ssvm.svm, LABEL, {"folds": KFold(4), "cluster": "patient"}, "cluster on both sides"),
        (ssvm.svm, LABEL, {"folds": "centre", "cluster": "arm"}, "cluster on both sides"),
        (ssvm.svm, LABEL, {"folds": PredefinedSplit(np.arange(99) % 3)}, "the 90 complete rows"),
        (ssvm.svm, LABEL, {"folds": LeaveOneOut(), "metric": "auc"}, "holds out two classes"),
        (ssvm.svm, GROUPED, {}, "does not use groups"),
        (ssvm.svm_mtl, LABEL, {}, "needs groups"),
        (ssvm.svm_plus, LABEL, {}, "without privileged= needs groups"),
        (ssvm.svm_by_group, GROUPED, {"C": {"drug": 1}}, "no entry for these groups: 'control'"),
        (ssvm.svm_mtl, GROUPED, {"correction": {"drugs": RBF()}}, "correction names 'drugs'"),
        (ssvm.svm_mtl, GROUPED, {"correction": {"drug": RBF(), "control": Spline()}}, "or in none"),
        (ssvm.svm_mtl, GROUPED, {"intercepts": "none"}, "intercepts must be one of"),
        (ssvm.msvm, LABEL, {"cost": 10}, "penalty is lam"),
        (ssvm.msvm, LABEL, {"cost": np.ones((2, 2))}, "zeros on its diagonal"),
        (ssvm.msvm, LABEL, {"cost": {"yes": 2}}, "use class_weight"),
        (ssvm.msvm, LABEL, {"cost": [[0, 1], [2, 0]], "positive": "no"}, "by class: 'yes', 'no'"),
        (ssvm.compare_methods, GROUPED, {"methods": ["lasso"]}, "not 'lasso'"),
        (ssvm.compare_methods, GROUPED, {"folds": "centre", "repeats": 2}, "repeats needs"),
    ],
)
def test_bad_arguments_name_their_cause(trial, function, formula, keywords, message):
    with pytest.raises(ValueError, match=message):
        function(formula, trial, **keywords)


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: RBF(sigma=2), TypeError, "kernlab's sigma is gamma"),
        (lambda: RBF(2), TypeError, "width= and gamma=, by name"),
        (lambda: RBF(width=[1, 1e-200]), ValueError, "width must be from 1e-150"),
        (lambda: Spline(3), ValueError, "split must be True or False"),
    ],
)
def test_bad_kernels(make, error, message):
    with pytest.raises(error, match=message):
        make()


def test_an_overflow_is_not_a_class(trial):
    fit = ssvm.svm(LABEL, trial, C=1, kernel=ssvm.Polynomial())
    with pytest.raises(ValueError, match="too far from the training data"):
        fit.predict({"u": 1e200})


def test_a_fit_says_what_it_cannot_do(trial):
    trial["ward"] = ["a", "a ", "b"] * 30
    trial.loc["visit 3", "centre"] = None
    fit = ssvm.svm(LABEL, trial, C=1, kernel=Linear())
    with pytest.raises(ValueError, match="probability=True"):
        fit.predict_proba(trial)
    for folds, message in [("centre", "missing in 1"), ("ward", "'a '"), ("site", "no column")]:
        with pytest.raises(ValueError, match=message):
            ssvm.cross_validate(fit, folds)
