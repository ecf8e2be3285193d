"""Validation losses, for a whole grid of candidates at once. Smaller is always better."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._arrays import Codes, Floats
from ..estimators import Model, class_scores, classify, hinge_loss

CLASS_METRICS = ("error", "balanced_error", "auc", "hinge")
AMOUNT_METRICS = ("mse", "mae")
METRIC_NAMES = {
    "error": "share misclassified",
    "balanced_error": "balanced error",
    "auc": "1 - AUC",
    "hinge": "hinge loss",
    "mse": "MSE",
    "mae": "MAE",
}
MOST_HELD_OUT = 100_000_000  # decision values

Cost = tuple[tuple[float, ...], ...]


class Tally(NamedTuple):
    """Summed losses, (..., strata), and the weight behind each sum, (strata,).

    A metric is the mean over strata of their ratio. Tallies add across folds, so a class that is
    missing from a fold does no harm. The strata are the classes, or else there is one.
    """

    losses: Floats
    mass: Floats

    def mean(self) -> Floats:
        """The metric, or NaN if the rows say nothing about it."""
        seen = self.mass > 0
        if not seen.any():
            return np.full(self.losses.shape[:-1], np.nan)
        return np.asarray(np.mean(self.losses[..., seen] / self.mass[seen], axis=-1))


def count_outputs(model: Model, n_classes: int) -> int:
    """The number of decision values that each row has."""
    return n_classes if model == "msvm" else max(1, math.comb(n_classes, 2))


def check_held_out(model: Model, n_classes: int, n_rows: int) -> None:
    """Refuse to hold more decision values of one model than fit in memory."""
    if n_rows * count_outputs(model, n_classes) > MOST_HELD_OUT:
        raise ValueError(
            f"{n_classes} classes are too many to cross-validate on {n_rows:,} held-out rows: rows "
            f"x pairs of classes may be at most {MOST_HELD_OUT:,}. Merge rare classes, use a "
            "sample of the rows, or fix every parameter."
        )


def pool(tallies: Sequence[Tally]) -> Tally:
    """The tally of several folds together."""
    losses, mass = zip(*tallies, strict=True)
    return Tally(np.sum(losses, axis=0), np.sum(mass, axis=0))


def standard_error(tallies: Sequence[Tally]) -> Floats:
    """Of the metric, from its spread between folds; NaN if there is only one."""
    by_fold = np.array([each.mean() for each in tallies])
    if len(by_fold) < 2:
        return np.full(by_fold.shape[1:], np.nan)
    return np.asarray(by_fold.std(axis=0, ddof=1) / np.sqrt(len(by_fold)))


def tally(
    metric: str,
    model: Model,
    decisions: Floats,
    y: Floats | Codes,
    weights: Floats,
    n_classes: int,
    cost: Cost | None = None,
) -> Tally:
    """Score `decisions`, of shape (..., rows, outputs). For "auc" the loss is 1 - AUC."""
    strata = weights[:, None]
    if metric in AMOUNT_METRICS:
        residuals = decisions[..., 0] - y
        losses = residuals**2 if metric == "mse" else np.abs(residuals)
        return Tally(losses @ strata, strata.sum(axis=0))

    y = np.asarray(y, dtype=np.int64)
    if metric in ("auc", "balanced_error"):
        strata = strata * (y[:, None] == np.arange(n_classes))
    if metric == "auc":
        scores = class_scores(model, decisions, n_classes)
        wrong = [_misranked(scores[..., j], own, weights - own) for j, own in enumerate(strata.T)]
        pairs = strata.sum(axis=0) * (weights[:, None] - strata).sum(axis=0)
        return Tally(np.stack(wrong, axis=-1), pairs)
    if metric == "hinge":
        losses = hinge_loss(model, decisions, y, n_classes, cost)
    else:
        costs = 1 - np.eye(n_classes) if cost is None else np.array(cost)
        losses = costs[y, classify(model, decisions, n_classes)]
    return Tally(losses @ strata, strata.sum(axis=0))


def _misranked(scores: Floats, positive: Floats, negative: Floats) -> Floats:
    """The weight of the pairs in which a negative row outscores a positive one; ties count half."""
    total = np.zeros(scores.shape[:-1])
    # Ties are all right when negatives sort first, and all wrong when they sort last.
    for first in (np.argsort(positive > 0), np.argsort(negative > 0)):
        order = first[np.argsort(scores[..., first], axis=-1, kind="stable")]
        total += np.sum(np.cumsum(positive[order], axis=-1) * negative[order], axis=-1)
    return total / 2
