"""The multicategory SVM, as a scikit-learn estimator."""

from typing import Self

import pandas as pd
from numpy.typing import ArrayLike

from .._arrays import Codes
from ..kernels import RBF, Kernel
from ._base import Classifier
from ._decisions import labelled_cost
from ._inputs import Sample, Setting
from ._limits import check_msvm_size
from ._svm import Ungrouped
from ._weights import ClassWeight


class MSVMClassifier(Classifier, Ungrouped):
    """The multicategory SVM of Lee, Lin and Wahba: one function for each class, summing to zero.

    Parameters
    ----------
    lam : float, default 0.001
        The weight of sum_j |h^j|^2 / 2 against the mean loss.
    cost : DataFrame or array of shape (k, k), optional
        The cost of each mistake, with the true class in the rows and the predicted one in the
        columns. A DataFrame is matched by its labels; an array follows `classes_`.
    kernel, class_weight, tol, solver, n_jobs
        As in `SVMClassifier`.

    Attributes
    ----------
    intercept_ : ndarray of shape (k,)
    classes_, objective_, duality_gap_, support_
        As in `SVMClassifier`.
    """

    _model = "msvm"

    def __init__(
        self,
        lam: float = 1e-3,
        *,
        kernel: Kernel | None = None,
        cost: pd.DataFrame | ArrayLike | None = None,
        class_weight: ClassWeight = None,
        tol: float = 1e-4,
        solver: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.lam = lam
        self.kernel = kernel
        self.cost = cost
        self.class_weight = class_weight
        self.tol = tol
        self.solver = solver
        self.n_jobs = n_jobs

    def _fit(self, sample: Sample, kept: Codes) -> Self:
        check_msvm_size(len(sample.y), sample.n_classes)
        return super()._fit(sample, kept)

    def _setting(self) -> Setting:
        cost = labelled_cost(self.cost, self.classes_.tolist())
        return Setting(self.kernel or RBF(), lam=self.lam, cost=cost)
