"""The structured SVM, as scikit-learn estimators that also select features."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from .._arrays import Codes, Flags, Floats
from .._parallel import thread_budget
from ..kernels import Kernel, Spline
from ._base import Classifier, Regressor
from ._decisions import labelled_cost
from ._inputs import Options, Sample, Setting
from ._structure import Structure
from ._structured_problem import StructuredProblem
from ._svm import Ungrouped
from ._weights import ClassWeight


class Structured(SelectorMixin, Ungrouped):
    lam_theta: float
    theta_max: float
    update: str | int
    lam_final: float | None
    keep: Sequence[int] | None
    screen: int | None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = False
        return tags

    def components(self, X: ArrayLike) -> Floats:
        """The functions whose theta is positive, with shape (n, selected, outputs).

        With `intercept_` they add up to the function of each class, or to the predicted amount.
        """
        x = self._inputs(X)
        with thread_budget(self.n_jobs):
            return self.structured_.components(x)

    def _fit(self, sample: Sample, kept: Codes) -> Self:
        keep = () if self.keep is None else tuple(np.ravel(self.keep).tolist())
        if any(isinstance(term, bool) for term in keep):
            raise ValueError("keep must hold the positions of terms, not a mask.")
        structure = Structure(self.theta_max, self.update, keep, self.screen)
        options = Options(self.tol, self.solver)
        with thread_budget(self.n_jobs):
            problem = StructuredProblem(sample, self._setting(), structure, options)
            self.structured_ = problem.fit(self.lam_theta, self.lam_final)
        self.theta_ = self.structured_.theta
        return self._keep(self.structured_.machine, kept)

    def _get_support_mask(self) -> Flags:
        check_is_fitted(self, "machine_")
        return self.structured_.selected_columns(self.n_features_in_)


class StructuredSVMClassifier(Classifier, Structured):
    """The multicategory SVM on a functional ANOVA kernel, with a weight theta on each term.

    A penalty on the sum of the weights sets many to zero. `transform` keeps the columns that the
    remaining terms read.

    Parameters
    ----------
    lam : float, default 1e-4
        The weight of the squared norms against the mean loss.
    lam_theta : float, default 1e-3
        The weight of the sum of theta. Larger values select fewer terms.
    kernel : Kernel, default Spline()
        The kernel of each column, or an `Anova` with interactions and factors.
    theta_max : float, default 1
        The cap on each theta. It may be infinite.
    update : "one_step", "optimal" or int, default "one_step"
        One theta-step between two c-steps, the joint optimum, or a number of theta-steps.
    lam_final : float, optional
        Replaces `lam` in the last c-step.
    keep : sequence of int, optional
        The positions of terms that stay in the model, with theta = 1.
    screen : int, optional
        Consider only this many numeric columns: those with the largest F-ratios.
    cost, class_weight, tol, solver, n_jobs
        As in `MSVMClassifier`.

    Attributes
    ----------
    theta_ : ndarray
        One weight for each term or, with a split spline, for each of its parts.
    duality_gap_ : float
        Of the last c-step or, under "optimal", of the joint problem.
    classes_, objective_, intercept_, support_
        As in `MSVMClassifier`. The selected columns are given by `get_support()`.
    """

    _model = "msvm"

    def __init__(
        self,
        lam: float = 1e-4,
        lam_theta: float = 1e-3,
        *,
        kernel: Kernel | None = None,
        theta_max: float = 1.0,
        update: str | int = "one_step",
        lam_final: float | None = None,
        keep: Sequence[int] | None = None,
        screen: int | None = None,
        cost: pd.DataFrame | ArrayLike | None = None,
        class_weight: ClassWeight = None,
        tol: float = 1e-4,
        solver: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.lam = lam
        self.lam_theta = lam_theta
        self.kernel = kernel
        self.theta_max = theta_max
        self.update = update
        self.lam_final = lam_final
        self.keep = keep
        self.screen = screen
        self.cost = cost
        self.class_weight = class_weight
        self.tol = tol
        self.solver = solver
        self.n_jobs = n_jobs

    def _setting(self) -> Setting:
        cost = labelled_cost(self.cost, self.classes_.tolist())
        return Setting(self.kernel or Spline(), lam=self.lam, cost=cost)


class StructuredSVMRegressor(Regressor, Structured):
    """Support vector regression on a functional ANOVA kernel, with a weight theta on each term.

    Parameters
    ----------
    epsilon : float, default 0.1
        The half-width of the tube within which an error costs nothing.
    lam, lam_theta, kernel, theta_max, update, lam_final, keep, screen, tol, solver, n_jobs
        As in `StructuredSVMClassifier`.

    Attributes
    ----------
    theta_, objective_, duality_gap_, intercept_, support_
        As in `StructuredSVMClassifier`.
    """

    _model = "svm"

    def __init__(
        self,
        lam: float = 1e-4,
        lam_theta: float = 1e-3,
        *,
        epsilon: float = 0.1,
        kernel: Kernel | None = None,
        theta_max: float = 1.0,
        update: str | int = "one_step",
        lam_final: float | None = None,
        keep: Sequence[int] | None = None,
        screen: int | None = None,
        tol: float = 1e-4,
        solver: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.lam = lam
        self.lam_theta = lam_theta
        self.epsilon = epsilon
        self.kernel = kernel
        self.theta_max = theta_max
        self.update = update
        self.lam_final = lam_final
        self.keep = keep
        self.screen = screen
        self.tol = tol
        self.solver = solver
        self.n_jobs = n_jobs

    def _setting(self) -> Setting:
        return Setting(self.kernel or Spline(), epsilon=self.epsilon, lam=self.lam)
