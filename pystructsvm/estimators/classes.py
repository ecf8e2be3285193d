"""The estimators that follow scikit-learn's protocol, and so have to import it."""

from ._msvm import MSVMClassifier
from ._multi_task import MultiTaskSVMClassifier, MultiTaskSVMRegressor
from ._structured import StructuredSVMClassifier, StructuredSVMRegressor
from ._svm import SVMClassifier, SVMRegressor
from ._svm_plus import SVMPlusClassifier, SVMPlusRegressor

__all__ = [
    "MSVMClassifier",
    "MultiTaskSVMClassifier",
    "MultiTaskSVMRegressor",
    "SVMClassifier",
    "SVMPlusClassifier",
    "SVMPlusRegressor",
    "SVMRegressor",
    "StructuredSVMClassifier",
    "StructuredSVMRegressor",
]
