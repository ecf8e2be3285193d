"""Row weights and class weights."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .._arrays import Codes, Floats
from .._checks import check_number

ClassWeight = Mapping[Any, float] | str | None


def class_weights(
    class_weight: ClassWeight, classes: Sequence[Any], y: Codes, weights: Floats
) -> Floats:
    """The row weights times their classes' weights.

    "balanced" gives each class that is present the same total, and keeps the grand total.
    """
    if class_weight is None:
        return weights
    if isinstance(class_weight, Mapping):
        unknown = [label for label in class_weight if label not in classes]
        if unknown:
            raise ValueError(f"class_weight names {unknown}, but the classes are {list(classes)}.")
        factors = [
            check_number(f"The weight of class {label!r}", class_weight.get(label, 1.0))
            for label in classes
        ]
        return weights * np.array(factors, dtype=np.float64).take(y)
    if isinstance(class_weight, str) and class_weight == "balanced":
        totals = np.bincount(y, weights)
        balanced: Floats = weights * (totals.sum() / np.count_nonzero(totals) / totals[y])
        return balanced
    raise ValueError(
        f'class_weight must be "balanced" or a mapping from class to weight, not {class_weight!r}.'
    )


def row_weights(sample_weight: Any, n: int) -> Floats:
    """An estimator's checked `sample_weight`."""
    if sample_weight is None:
        return np.ones(n)
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.shape != (n,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but there are {n} rows.")
    if not np.isfinite(weights).all() or (weights < 0).any():
        raise ValueError("sample_weight must be finite and not negative.")
    if not weights.any():
        raise ValueError("Every sample weight is zero, so there are no rows to fit.")
    return weights
