"""Marginal F-ratios, by which columns are ranked and screened."""

import numpy as np

from .._arrays import Flags, Floats
from ._inputs import Sample


def f_ratios(sample: Sample) -> Floats:
    """Each column's F statistic: between classes, or of its straight-line fit to an amount.

    Weights count as repeated rows. A constant column gets 0.
    """
    weights, total = sample.weights, sample.weights.sum()
    x = sample.x - sample.x[0]  # exact zeros in a constant column
    x -= np.einsum("i,ij->j", weights / total, x)
    if sample.n_classes:
        directions = (sample.y == np.unique(sample.y)[:, None]).astype(np.float64)
        freedom = len(directions) - 1
    else:
        directions, freedom = (sample.y - np.average(sample.y, weights=weights))[None], 1
    lengths = np.einsum("ki,ki,i->k", directions, directions, weights)
    sums = np.einsum("ki,ij->kj", directions * weights, x)[lengths > 0]
    explained = np.sum(sums**2 / lengths[lengths > 0, None], axis=0)
    residual = np.maximum(np.einsum("ij,ij,i->j", x, x, weights) - explained, 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = explained / max(freedom, 1) / (residual / max(total - freedom - 1, 1))
    return np.where(explained > 0, ratios, 0.0)


def screened(sample: Sample, count: int, exempt: Flags) -> Flags:
    """The `exempt` columns, and the `count` others of largest F-ratio."""
    ranked = np.argsort(-f_ratios(sample), kind="stable")
    passed = exempt.copy()
    passed[ranked[~exempt[ranked]][:count]] = True
    return passed
