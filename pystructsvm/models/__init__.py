"""The formula functions and their results."""

from ._comparison import Comparison, compare_methods
from ._fit import Fit
from ._functions import msvm, svm, svm_by_group, svm_mtl, svm_plus
from ._validation import CrossValidation, cross_validate

__all__ = [
    "Comparison",
    "CrossValidation",
    "Fit",
    "compare_methods",
    "cross_validate",
    "msvm",
    "svm",
    "svm_by_group",
    "svm_mtl",
    "svm_plus",
]
