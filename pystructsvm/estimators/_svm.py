"""The single SVM, as scikit-learn estimators."""

from typing import Any, Self

from numpy.typing import ArrayLike

from ..kernels import RBF, Kernel, Linear
from ._base import Classifier, KernelEstimator, Regressor
from ._inputs import Setting
from ._weights import ClassWeight


class Ungrouped(KernelEstimator):
    kernel: Kernel | None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = isinstance(self.kernel, Linear)
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to X of shape (n, d), perhaps sparse for a linear kernel, and y of shape (n,)."""
        return self._fit(*self._sample(X, y, sample_weight))


class SVMClassifier(Classifier, Ungrouped):
    """Support vector classification, one against one for more than two classes.

    Parameters
    ----------
    C : float, default 1
        The weight of the hinge loss against |w|^2 / 2.
    kernel : Kernel, default RBF()
    class_weight : "balanced" or mapping from class to weight, optional
    tol : float, default 1e-4
        The relative duality gap to reach.
    solver : {"auto", "coordinate", "active_set"}
    n_jobs : int, optional
        The number of threads: by default OMP_NUM_THREADS, or else all cores. It changes no result.

    Attributes
    ----------
    classes_ : ndarray of shape (k,)
    objective_, duality_gap_ : float
        The primal objective, and the relative gap that bounds its distance from the optimum.
    intercept_ : ndarray of shape (k (k - 1) / 2,)
    support_ : ndarray
        The rows of X that are support vectors.
    """

    _model = "svm"

    def __init__(
        self,
        C: float = 1.0,
        *,
        kernel: Kernel | None = None,
        class_weight: ClassWeight = None,
        tol: float = 1e-4,
        solver: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.class_weight = class_weight
        self.tol = tol
        self.solver = solver
        self.n_jobs = n_jobs

    def _setting(self) -> Setting:
        return Setting(self.kernel or RBF(), self.C)


class SVMRegressor(Regressor, Ungrouped):
    """Support vector regression.

    Parameters
    ----------
    epsilon : float, default 0.1
        The half-width of the tube within which an error costs nothing.
    C, kernel, tol, solver, n_jobs
        As in `SVMClassifier`.

    Attributes
    ----------
    objective_, duality_gap_, intercept_, support_
        As in `SVMClassifier`.
    """

    _model = "svm"

    def __init__(
        self,
        C: float = 1.0,
        *,
        epsilon: float = 0.1,
        kernel: Kernel | None = None,
        tol: float = 1e-4,
        solver: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.C = C
        self.epsilon = epsilon
        self.kernel = kernel
        self.tol = tol
        self.solver = solver
        self.n_jobs = n_jobs

    def _setting(self) -> Setting:
        return Setting(self.kernel or RBF(), self.C, self.epsilon)
