"""SVM+, as scikit-learn estimators."""

from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_array, check_consistent_length

from ..kernels import RBF, Kernel, Linear
from ._base import Classifier, Regressor
from ._grouped import Correction, Grouped
from ._inputs import Setting
from ._weights import ClassWeight


class _SVMPlus(Grouped):
    _model = "svm_plus"

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        privileged: ArrayLike | None = None,
    ) -> Self:
        """Fit the model. Prediction needs neither the groups nor the privileged columns.

        Parameters
        ----------
        X : array of shape (n, d)
        y, sample_weight : array of shape (n,)
        groups : array of shape (n,), optional
            Each group has its own correcting function. None is one group.
        privileged : array of shape (n, e), optional
            What the correcting kernel reads instead of X.
        """
        sample, kept = self._sample(X, y, sample_weight)
        if privileged is not None:
            z = check_array(privileged, dtype=np.float64, ensure_2d=False, input_name="privileged")
            check_consistent_length(X, z)
            sample = replace(sample, z=np.ascontiguousarray(z.reshape(len(z), -1)[kept]))
        return self._fit(self._with_groups(sample, kept, X, groups), kept)


class SVMPlusClassifier(Classifier, _SVMPlus):
    """Vapnik's SVM+: one decision function, whose slacks are smooth functions within each group.

    Parameters
    ----------
    kernel : Kernel, default Linear()
    correction : Kernel or mapping from group to Kernel, default RBF()
        The kernel of the slack functions.
    correction_penalty : float, default 1
        The weight of their squared norms; the paper's gamma.
    C, class_weight, tol, solver, n_jobs
        As in `SVMClassifier`.

    Attributes
    ----------
    groups_ : ndarray or None
    classes_, objective_, duality_gap_, intercept_, support_
        As in `SVMClassifier`.
    """

    def __init__(
        self,
        C: float = 1.0,
        *,
        kernel: Kernel | None = None,
        correction: Correction = None,
        correction_penalty: float = 1.0,
        class_weight: ClassWeight = None,
        tol: float = 1e-4,
        solver: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.correction = correction
        self.correction_penalty = correction_penalty
        self.class_weight = class_weight
        self.tol = tol
        self.solver = solver
        self.n_jobs = n_jobs

    def _setting(self) -> Setting:
        kernel = self.kernel or Linear()
        return Setting(kernel, self.C, 0.0, self._correction(), self.correction_penalty)


class SVMPlusRegressor(Regressor, _SVMPlus):
    """SVM+ regression, with a slack function in each group for each side of the tube.

    Parameters
    ----------
    kernel : Kernel, default RBF()
    epsilon
        As in `SVMRegressor`.
    C, correction, correction_penalty, tol, solver, n_jobs
        As in `SVMPlusClassifier`.

    Attributes
    ----------
    groups_, objective_, duality_gap_, intercept_, support_
        As in `SVMPlusClassifier`.
    """

    def __init__(
        self,
        C: float = 1.0,
        *,
        epsilon: float = 0.1,
        kernel: Kernel | None = None,
        correction: Correction = None,
        correction_penalty: float = 1.0,
        tol: float = 1e-4,
        solver: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.C = C
        self.epsilon = epsilon
        self.kernel = kernel
        self.correction = correction
        self.correction_penalty = correction_penalty
        self.tol = tol
        self.solver = solver
        self.n_jobs = n_jobs

    def _setting(self) -> Setting:
        kernel = self.kernel or RBF()
        return Setting(kernel, self.C, self.epsilon, self._correction(), self.correction_penalty)
