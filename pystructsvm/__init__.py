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
    compare_methods,
    cross_validate,
    msvm,
    svm,
    svm_by_group,
    svm_mtl,
    svm_plus,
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
    "Spline",
    "StructuredSVMClassifier",
    "StructuredSVMRegressor",
    "compare_methods",
    "cross_validate",
    "datasets",
    "msvm",
    "svm",
    "svm_by_group",
    "svm_mtl",
    "svm_plus",
]
