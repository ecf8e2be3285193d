"""One small result of every kind, and what each says about its data."""

from functools import cache

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold

import pystructsvm as ssvm

RBF = ssvm.RBF(width=2)
CORRECTED = {"C": 1, "correction": RBF, "correction_penalty": 1}
STRUCTURED = {"lam": 2**-8, "lam_theta": 2**-10}


def trial(n=36):
    random = np.random.default_rng(0)
    u, v, noise = random.normal(size=(3, n))
    arm = np.arange(n) % 2
    amount = u + np.sin(2 * v) + arm * v + 0.4 * noise
    columns = {
        "u": np.where(np.arange(n) == 4, np.nan, u),
        "v": 100 + 20 * v,
        "scan": noise,
        "arm": np.array(["control", "drug"])[arm],
        "centre": np.array(["Graz", "Lund", "Pisa"])[np.arange(n) % 3],
        "amount": amount,
        "label": np.where(amount > 0, "yes", "no"),
        "grade": np.array(["low", "mid", "top"])[np.digitize(amount, [-0.5, 0.5])],
    }
    return pd.DataFrame(columns, index=[f"visit {i}" for i in range(n)])


MAKERS = {
    "svm": lambda d: ssvm.svm("label ~ u + log(v) + centre", d, probability=True, folds=KFold(3)),
    "svm_three_classes": lambda d: ssvm.svm("grade ~ u * v", d, C=[1, 10], kernel=ssvm.Linear()),
    "svm_regression": lambda d: ssvm.svm(
        "amount ~ u + v", d, C="analytic", kernel=ssvm.Polynomial(2), folds="centre"
    ),
    "svm_spline": lambda d: ssvm.svm("label ~ u", d, C=10, kernel=ssvm.Spline()),
    "svm_by_group": lambda d: ssvm.svm_by_group("label ~ u + v | arm", d, kernel=ssvm.Linear()),
    "svm_plus": lambda d: ssvm.svm_plus("label ~ u + v | bins(v, 2)", d, **CORRECTED),
    "svm_plus_privileged": lambda d: ssvm.svm_plus(
        "amount ~ u + v", d, privileged="~ scan", kernel=RBF, epsilon=0.1, **CORRECTED
    ),
    "svm_mtl": lambda d: ssvm.svm_mtl(
        "label ~ u + v | arm", d, C=1, correction={"control": RBF, "drug": ssvm.Linear()}
    ),
    "svm_mtl_regression": lambda d: ssvm.svm_mtl(
        "amount ~ u + v + arm | centre", d, kernel=RBF, epsilon=0.1, **CORRECTED
    ),
    "msvm": lambda d: ssvm.msvm("grade ~ u + v", d, lam=0.01, class_weight="balanced"),
    "thinned": lambda d: ssvm.thin(ssvm.msvm("grade ~ u + v", d, lam=0.01, kernel=RBF), 8),
    "structured": lambda d: ssvm.structured_svm("grade ~ u * v + arm", d, lam=2**-8),
    "structured_regression": lambda d: ssvm.structured_svm(
        "amount ~ (u + v + arm)^2", d, kernel=RBF, epsilon=0.1, **STRUCTURED
    ),
    "cross_validation": lambda d: ssvm.cross_validate(
        ssvm.svm_mtl("label ~ u + v | arm", d, **CORRECTED), folds="centre"
    ),
    "comparison": lambda d: ssvm.compare_methods(
        "label ~ u + v | arm", d, protocol="cherkassky", folds=3
    ),
    "selection_study": lambda d: ssvm.selection_frequency(
        "grade ~ u + v + scan + arm", d, replicates=5, **STRUCTURED
    ),
    "lambda_path": lambda d: ssvm.lambda_path("grade ~ u + v", d, kernel=RBF, lam_min=1e-3),
    "lambda_path_regression": lambda d: ssvm.lambda_path(
        "amount ~ u + v", d, kernel=ssvm.Linear(), epsilon=0.1, lam_min=1e-3, validation=d
    ),
    "theta_path": lambda d: ssvm.theta_path("label ~ u + v + scan", d, lam=2**-8),
}


@cache
def result(name):
    return MAKERS[name](trial())


def answers(result, data):
    """The tables that a user would take from a result, by name."""
    if isinstance(result, ssvm.Comparison):
        return {"table": result.table}
    if isinstance(result, ssvm.CrossValidation):
        return {"predictions": result.predictions, "decisions": result.decision_values}
    if isinstance(result, ssvm.SelectionStudy):
        return {"frequency": result.frequency, "replicates": result.replicates}
    if isinstance(result, ssvm.ThetaPath):  # its fits are solved afresh, and so only to tol
        return {"thetas": result.theta(result.breakpoints), "theta": result.at(0.01).theta}
    if isinstance(result, ssvm.LambdaPath):
        return {"breakpoints": pd.Series(result.breakpoints)} | answers(result.at(0.01), data)
    found = {"predictions": result.predict(data), "decisions": result.decision_function(data)}
    found |= {"probabilities": result.predict_proba(data)} if result.calibration else {}
    return found | {"fitted": result.fitted, "tuning_errors": result.tuning["error"]}


def as_plain(table):
    """A table's index as text, and its columns as lists in which None is missing."""
    frame = pd.DataFrame(table).astype(object)
    columns = frame.where(frame.notna(), None).items()
    return {"index": list(map(str, frame.index))} | {str(k): v.tolist() for k, v in columns}
