"""Cherkassky and Ma's C and epsilon for regression, with weights as counts."""

import numpy as np

from .._arrays import Floats

NEIGHBOURS = 5
MOST_RESIDUALS = 5000  # enough to estimate the noise; more would take quadratic time


def standard_deviation(y: Floats, weights: Floats) -> float:
    """The weighted standard deviation, dividing by the sum of the weights."""
    return float(np.sqrt(np.average((y - np.average(y, weights=weights)) ** 2, weights=weights)))


def analytic_c(y: Floats, weights: Floats) -> float:
    """max |mean(y) +- 3 sd(y)|."""
    return float(abs(np.average(y, weights=weights)) + 3 * standard_deviation(y, weights)) or 1.0


def analytic_epsilon(x: Floats, y: Floats, weights: Floats) -> float:
    """3 s sqrt(ln n / n), with the noise s estimated from each row's nearest other rows."""
    from scipy.spatial import KDTree  # slow to import

    # A copy of a row would be its nearest neighbour and hide the noise, so copies are merged.
    distinct, which = np.unique(np.column_stack([x, y]), axis=0, return_inverse=True)
    x, y = distinct[:, :-1], distinct[:, -1]
    weights = np.asarray(np.bincount(which.ravel(), weights), dtype=float)
    k = min(NEIGHBOURS, len(y) - 1)
    if k == 0:
        return 0.0
    rows = np.arange(0, len(y), -(-len(y) // MOST_RESIDUALS))
    near = np.asarray(KDTree(x).query(x[rows], k + 1)[1])
    # Among equal inputs a row need not come first in its own list, or be in it at all.
    others = np.take_along_axis(near, np.argsort(near == rows[:, None], stable=True)[:, :k], 1)
    residuals = y[rows] - np.average(y[others], axis=1, weights=weights[others])
    n = max(weights.sum(), len(y))
    q = k * n**0.2
    variance = q / (q - 1) * np.average(residuals**2, weights=weights[rows])
    return float(3 * np.sqrt(variance * np.log(n) / n))
