"""Support vector machines for grouped, multicategory and structured data."""

from typing import TYPE_CHECKING

from . import datasets
from .kernels import RBF, Anova, Linear, Polynomial, Spline
from .models import (
    Comparison,
    CrossValidation,
    Fit,
    LambdaPath,
    SelectionStudy,
    StructuredFit,
    ThetaPath,
    ThinnedFit,
    compare_methods,
    cross_validate,
    lambda_path,
    msvm,
    selection_frequency,
    structured_svm,
    svm,
    svm_by_group,
    svm_mtl,
    svm_plus,
    theta_path,
    thin,
)
from .storage import load

if TYPE_CHECKING:
    from .estimators.classes import (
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
else:
    # scikit-learn would double the time to import, and formulas do not need it.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from .estimators import classes

        return getattr(classes, name)

    def __dir__():
        return sorted({*globals(), *__all__})


__version__ = "0.2.0"

__all__ = [
    "RBF",
    "Anova",
    "Comparison",
    "CrossValidation",
    "Fit",
    "LambdaPath",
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
    "ThinnedFit",
    "compare_methods",
    "cross_validate",
    "datasets",
    "lambda_path",
    "load",
    "msvm",
    "selection_frequency",
    "structured_svm",
    "svm",
    "svm_by_group",
    "svm_mtl",
    "svm_plus",
    "theta_path",
    "thin",
]
