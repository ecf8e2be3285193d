"""Support vector machines for grouped, multicategory and structured data."""

from . import datasets
from .estimators import (
    MSVMClassifier,
    MultiTaskSVMClassifier,
    MultiTaskSVMRegressor,
    StructuredSVMClassifier,
    StructuredSVMRegressor,
    SVMClassifier,
    SVMPlusClassifier,
    SVMPlusRegressor,
    SVMRegressor,
)
from .kernels import RBF, Anova, Linear, Polynomial, Spline
from .models import (
    Comparison,
    CrossValidation,
    Fit,
    SelectionStudy,
    StructuredFit,
    ThetaPath,
    compare_methods,
    cross_validate,
    msvm,
    selection_frequency,
    structured_svm,
    svm,
    svm_by_group,
    svm_mtl,
    svm_plus,
    theta_path,
)

__version__ = "0.1.0"

__all__ = [
    "RBF",
    "Anova",
    "Comparison",
    "CrossValidation",
    "Fit",
    "Linear",
    "MSVMClassifier",
    "MultiTaskSVMClassifier",
    "MultiTaskSVMRegressor",
    "Polynomial",
    "SVMClassifier",
    "SVMPlusClassifier",
    "SVMPlusRegressor",
    "SVMRegressor",
    "SelectionStudy",
    "Spline",
    "StructuredFit",
    "StructuredSVMClassifier",
    "StructuredSVMRegressor",
    "ThetaPath",
    "compare_methods",
    "cross_validate",
    "datasets",
    "msvm",
    "selection_frequency",
    "structured_svm",
    "svm",
    "svm_by_group",
    "svm_mtl",
    "svm_plus",
    "theta_path",
]
