"""The formula functions and their results."""

from . import _saved  # noqa: F401 (tells storage what a file may hold)
from ._comparison import Comparison, compare_methods
from ._fit import Fit
from ._frequency import SelectionStudy, selection_frequency
from ._functions import msvm, svm, svm_by_group, svm_mtl, svm_plus
from ._lambda_path import LambdaPath
from ._lambda_tracing import lambda_path
from ._result import Result
from ._structured import StructuredFit, structured_svm
from ._study import Study
from ._theta_path import ThetaPath, theta_path
from ._thinning import ThinnedFit, thin
from ._validation import CrossValidation, Nested, cross_validate

__all__ = [
    "Comparison",
    "CrossValidation",
    "Fit",
    "LambdaPath",
    "Nested",
    "Result",
    "SelectionStudy",
    "StructuredFit",
    "Study",
    "ThetaPath",
    "ThinnedFit",
    "compare_methods",
    "cross_validate",
    "lambda_path",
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
