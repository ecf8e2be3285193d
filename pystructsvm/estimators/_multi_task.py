"""SVM+MTL, as scikit-learn estimators."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils.validation import check_is_fitted

from .._arrays import Floats
from .._checks import check_choice
from ..kernels import RBF, Kernel, Linear
from ._base import Classifier, Regressor
from ._grouped import Correction, Grouped, group_labels
from ._inputs import Setting
from ._weights import ClassWeight

_GROUPS = {"groups": True}


class _MultiTask(Grouped):
    _model = "svm_mtl"
    # The model cannot do without its groups, so with metadata routing it asks for them by default.
    __metadata_request__fit = __metadata_request__predict = _GROUPS
    __metadata_request__score = _GROUPS
    C: float
    correction_penalty: float
    intercepts: str
    unseen_groups: str

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Fit to X of shape (n, d), and y and groups of shape (n,). No groups is one group."""
        check_choice("unseen_groups", self.unseen_groups, ("error", "shared"))
        sample, kept = self._sample(X, y, sample_weight)
        return self._fit(self._with_groups(sample, kept, X, groups), kept)

    def _setting_with(self, kernel: Kernel, epsilon: float) -> Setting:
        return Setting(
            kernel, self.C, epsilon, self._correction(), self.correction_penalty, self.intercepts
        )

    def _group_outputs(self, X: Any, groups: ArrayLike | None) -> Floats:
        check_is_fitted(self, "machine_")
        if self.groups_ is None and groups is not None:
            raise ValueError("This model was fitted without groups, so it cannot use them.")
        if self.groups_ is None:
            return self._outputs(X, np.zeros(np.asarray(X).shape[:1], np.int64))
        strict = self.unseen_groups == "error"
        remedy = 'Set unseen_groups="shared" to use the shared function instead.'
        if groups is None:
            if strict:
                raise ValueError(f"This model needs the groups of the rows. {remedy}")
            return self._outputs(X)
        labels = group_labels(groups, X)
        codes = pd.Index(self.groups_).get_indexer(pd.Index(labels)).astype(np.int64)
        if strict and (codes < 0).any():
            unseen = pd.unique(labels[codes < 0])[:5].tolist()
            raise ValueError(f"The groups {unseen} were not seen in fitting. {remedy}")
        return self._outputs(X, codes)


class MultiTaskSVMClassifier(Classifier, _MultiTask):
    """SVM+MTL: in each group, a shared decision function plus the group's own correction.

    Parameters
    ----------
    kernel : Kernel, default Linear()
    correction : Kernel or mapping from group to Kernel, default RBF()
    correction_penalty : float, default 1
        The weight of the corrections' squared norms; the paper's gamma.
    intercepts : {"free", "shrunk"}
        Whether the groups' offsets are unpenalised, as in the paper, or penalised.
    unseen_groups : {"error", "shared"}
        What prediction does for a group that was not in the training rows.
    C, class_weight, tol, solver, n_jobs
        As in `SVMClassifier`.

    Attributes
    ----------
    groups_ : ndarray or None
    classes_, objective_, duality_gap_, intercept_, support_
        As in `SVMClassifier`.
    """

    __metadata_request__decision_function = _GROUPS

    def __init__(
        self,
        C: float = 1.0,
        *,
        kernel: Kernel | None = None,
        correction: Correction = None,
        correction_penalty: float = 1.0,
        intercepts: str = "free",
        unseen_groups: str = "error",
        class_weight: ClassWeight = None,
        tol: float = 1e-4,
        solver: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.correction = correction
        self.correction_penalty = correction_penalty
        self.intercepts = intercepts
        self.unseen_groups = unseen_groups
        self.class_weight = class_weight
        self.tol = tol
        self.solver = solver
        self.n_jobs = n_jobs

    def decision_function(self, X: ArrayLike, groups: ArrayLike | None = None) -> Floats:
        """Shape (n,) for two classes, positive for `classes_[1]`; else a score for each class."""
        return self._scores(self._group_outputs(X, groups))

    def predict(self, X: ArrayLike, groups: ArrayLike | None = None) -> NDArray[Any]:
        """The predicted labels, of shape (n,)."""
        return self._labels(self._group_outputs(X, groups))

    def score(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> float:
        """The share of correct predictions."""
        return float(accuracy_score(y, self.predict(X, groups), sample_weight=sample_weight))

    def _setting(self) -> Setting:
        return self._setting_with(self.kernel or Linear(), 0.0)


class MultiTaskSVMRegressor(Regressor, _MultiTask):
    """SVM+MTL regression.

    Parameters
    ----------
    kernel : Kernel, default RBF()
    epsilon
        As in `SVMRegressor`.
    C, correction, correction_penalty, intercepts, unseen_groups, tol, solver, n_jobs
        As in `MultiTaskSVMClassifier`.

    Attributes
    ----------
    groups_, objective_, duality_gap_, intercept_, support_
        As in `MultiTaskSVMClassifier`.
    """

    def __init__(
        self,
        C: float = 1.0,
        *,
        epsilon: float = 0.1,
        kernel: Kernel | None = None,
        correction: Correction = None,
        correction_penalty: float = 1.0,
        intercepts: str = "free",
        unseen_groups: str = "error",
        tol: float = 1e-4,
        solver: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.C = C
        self.epsilon = epsilon
        self.kernel = kernel
        self.correction = correction
        self.correction_penalty = correction_penalty
        self.intercepts = intercepts
        self.unseen_groups = unseen_groups
        self.tol = tol
        self.solver = solver
        self.n_jobs = n_jobs

    def predict(self, X: ArrayLike, groups: ArrayLike | None = None) -> Floats:
        """The predicted amounts, of shape (n,)."""
        return self._group_outputs(X, groups)[:, 0]

    def score(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> float:
        """The coefficient of determination."""
        return float(r2_score(y, self.predict(X, groups), sample_weight=sample_weight))

    def _setting(self) -> Setting:
        return self._setting_with(self.kernel or RBF(), self.epsilon)
