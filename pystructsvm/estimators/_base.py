"""What the scikit-learn estimators have in common."""

import inspect
from collections.abc import Callable
from dataclasses import fields, replace
from functools import cache
from typing import Any, ClassVar, Self, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array, issparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from .._arrays import Codes, Floats
from .._other_names import unknown_keyword
from .._parallel import thread_budget
from ..kernels import Kernel
from ._decisions import classify, scores_in_pieces
from ._fitting import fit_machine
from ._inputs import Model, Options, Sample, Setting
from ._machine import Machine
from ._weights import ClassWeight, class_weights, row_weights

_OTHER_NAMES = {"probability": "scikit-learn's CalibratedClassifierCV, or a formula function"}


class KernelEstimator(BaseEstimator):
    """Validates arrays, fits a machine and keeps it."""

    _model: ClassVar[Model]
    tol: float
    solver: str
    n_jobs: int | None
    machine_: Machine

    def __new__(cls, *_: Any, **keywords: Any) -> Self:
        """Explain other packages' keywords, since scikit-learn lets no `__init__` collect them."""
        own = _keywords_of(cls.__init__)
        for name in keywords:
            if own is not None and name not in own:
                raise unknown_keyword(cls.__name__, name, own, _OTHER_NAMES)
        return object.__new__(cls)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters; if `deep`, with the kernels' own, such as `kernel__gamma`."""
        params: dict[str, Any] = super().get_params(deep=False)
        for name, value in list(params.items()):
            if deep and isinstance(value, Kernel):
                params |= {f"{name}__{f.name}": getattr(value, f.name) for f in fields(value)}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters. Kernels are immutable, so `kernel__gamma=2` makes a new kernel."""
        super().set_params(**{key: value for key, value in params.items() if "__" not in key})
        for key, value in params.items():
            name, _, field = key.partition("__")
            if not field:
                continue
            if key not in self.get_params():
                raise ValueError(
                    f"Invalid parameter {key!r} for {self!r}. To set a kernel's parameter, "
                    "give the estimator that kernel, such as kernel=RBF()."
                )
            setattr(self, name, replace(getattr(self, name), **{field: value}))
        return self

    def _setting(self) -> Setting:
        raise NotImplementedError

    def _target(self, y: NDArray[Any], weights: Floats) -> tuple[Floats | Codes, int, Floats]:
        """The response as the machine reads it, the number of classes, and the final weights."""
        raise NotImplementedError

    def _sample(self, X: ArrayLike, y: ArrayLike, sample_weight: Any) -> tuple[Sample, Codes]:
        """The rows that have weight, and their positions in X."""
        if _is_clean(X, 2, "f") and _is_clean(y, 1, "fiub") and np.shape(X)[0] == np.size(y):
            x, target, self.n_features_in_ = X, np.asarray(y), np.shape(X)[1]
            self.__dict__.pop("feature_names_in_", None)
        else:
            x, target = validate_data(self, X, y, **self._accepted(X))
        x = _by_rows(x)
        weights = row_weights(sample_weight, len(target))
        kept = np.flatnonzero(weights)
        if len(kept) < len(target):
            x, target, weights = x[kept], target[kept], weights[kept]
        return Sample(x, *self._target(target, weights)), kept

    def _fit(self, sample: Sample, kept: Codes) -> Self:
        options = Options(self.tol, self.solver)
        with thread_budget(self.n_jobs):
            return self._keep(fit_machine(self._model, sample, self._setting(), options), kept)

    def _keep(self, machine: Machine, kept: Codes) -> Self:
        self.machine_ = machine
        self.objective_ = machine.objective
        self.duality_gap_ = machine.duality_gap
        self.intercept_ = machine.intercept
        self.support_ = kept[machine.support]
        return self

    def _inputs(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "machine_")
        clean = _is_clean(X, 2, "f")
        return _by_rows(
            validate_data(self, X, reset=False, skip_check_array=clean, **self._accepted(X))
        )

    def _accepted(self, X: ArrayLike) -> dict[str, Any]:
        if issparse(X) and not self.__sklearn_tags__().input_tags.sparse:
            raise TypeError(
                "Sparse input needs kernel=Linear() in SVMClassifier, SVMRegressor or "
                "MSVMClassifier. Otherwise pass X.toarray()."
            )
        return {"accept_sparse": "csr", "dtype": np.float64}

    def _outputs(self, X: ArrayLike, groups: Codes | None = None) -> Floats:
        x = self._inputs(X)
        with thread_budget(self.n_jobs):
            return self.machine_.decision(x, groups)


class Classifier(ClassifierMixin, KernelEstimator):
    class_weight: ClassWeight

    def decision_function(self, X: ArrayLike) -> Floats:
        """Shape (n,) for two classes, positive for `classes_[1]`; else a score for each class."""
        return self._scores(self._outputs(X))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The predicted labels, of shape (n,)."""
        return self._labels(self._outputs(X))

    def _target(self, y: NDArray[Any], weights: Floats) -> tuple[Codes, int, Floats]:
        if y.dtype.kind not in "iubU" and not (y.dtype.kind == "f" and (y == np.rint(y)).all()):
            check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        labels = self.classes_.tolist()
        if len(labels) < 2:
            raise ValueError(f"y has only one class, {labels[0]!r}; a classifier needs two.")
        return codes, len(labels), class_weights(self.class_weight, labels, codes, weights)

    def _outputs(self, X: ArrayLike, groups: Codes | None = None) -> Floats:
        """The machine's outputs; but one against one, the score of each class."""
        check_is_fitted(self, "machine_")
        machine = self.machine_
        if machine.model == "msvm" or machine.n_classes == 2:
            return super()._outputs(X, groups)
        x = self._inputs(X)

        def decide(rows: Codes) -> Floats:
            return machine.decision(x[rows], None if groups is None else groups[rows])

        with thread_budget(self.n_jobs):
            return scores_in_pieces(decide, x.shape[0], machine.n_classes)

    def _scores(self, outputs: Floats) -> Floats:
        return outputs[:, -1] if len(self.classes_) == 2 else outputs

    def _labels(self, outputs: Floats) -> NDArray[Any]:
        reading: Model = "svm" if outputs.shape[1] == 1 else "msvm"
        labels: NDArray[Any] = self.classes_[classify(reading, outputs, len(self.classes_))]
        return labels


class Regressor(RegressorMixin, KernelEstimator):
    def predict(self, X: ArrayLike) -> Floats:
        """The predicted amounts, of shape (n,)."""
        return self._outputs(X)[:, 0]

    def _target(self, y: NDArray[Any], weights: Floats) -> tuple[Floats, int, Floats]:
        amounts = np.asarray(y, dtype=np.float64)
        if not np.isfinite(amounts).all():
            raise ValueError("y has missing or infinite values.")
        return amounts, 0, weights


@cache
def _keywords_of(constructor: Callable[..., None]) -> list[str] | None:
    """Those that the constructor takes, or None for a subclass that takes any."""
    spec = inspect.getfullargspec(constructor)
    return None if spec.varkw else spec.args[1:] + spec.kwonlyargs


def _by_rows(x: Any) -> Floats:
    if not issparse(x):
        return np.ascontiguousarray(x, dtype=np.float64)
    rows = csr_array(cast(Any, x))
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return cast(Floats, rows)


def _is_clean(values: object, ndim: int, kinds: str) -> bool:
    """Whether scikit-learn's checks, which take longer than a small fit, would pass it as it is."""
    return (
        type(values) is np.ndarray
        and values.ndim == ndim
        and values.size > 0
        and values.dtype.kind in kinds
        and bool(np.isfinite(values).all())
    )
