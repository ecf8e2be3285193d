"""From a machine's outputs to classes and losses. Outputs lie along the last axis."""

import itertools
import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from .._arrays import Codes, Floats
from ._inputs import Model

Cost = Sequence[Sequence[float]] | Floats | None

# The optimal functions can be constant and tie exactly, and rounding must not decide.
TIE = 1e-10
_PAIR_VALUES_AT_ONCE = 10_000_000


def class_pairs(n_classes: int) -> list[tuple[int, int]]:
    """The pairs (i, j), i < j, of the one-against-one outputs. A positive output means j."""
    return list(itertools.combinations(range(n_classes), 2))


def pair_names(classes: Sequence[object]) -> list[str]:
    """The one-against-one outputs in words, with the class that a positive value means first."""
    return [f"{classes[j]} vs {classes[i]}" for i, j in class_pairs(len(classes))]


def class_scores(model: Model, decisions: Floats, n_classes: int) -> Floats:
    """A score for each class, of which the largest wins.

    One against one, it is the number of votes. The sum of the class's margins, squeezed to less
    than half a vote, breaks ties.
    """
    if model == "msvm":
        return decisions
    if n_classes == 2:
        return np.concatenate([-decisions, decisions], axis=-1)
    sides, by_pair = _sides(n_classes), decisions.reshape(-1, decisions.shape[-1]).T
    margins = np.asarray(sides @ by_pair).T
    votes = (sides @ (by_pair > TIE)).T + np.arange(n_classes)[::-1]
    scores: Floats = votes + margins / (3 * (1 + np.abs(margins)))
    return scores.reshape(*decisions.shape[:-1], n_classes)


def scores_in_pieces(decide: Callable[[Codes], Floats], n: int, n_classes: int) -> Floats:
    """One-against-one scores from `decide(rows)`, a few rows at a time: pairs outnumber classes."""
    step = max(1, _PAIR_VALUES_AT_ONCE // math.comb(n_classes, 2))
    pieces = np.split(np.arange(n), range(step, n, step))
    return np.concatenate([class_scores("svm", decide(rows), n_classes) for rows in pieces])


@lru_cache(maxsize=8)
def _sides(n_classes: int) -> "csr_array[np.float64]":
    """Classes by pairs: 1 for the class that a positive output means, and -1 for the other."""
    classes = np.ravel(class_pairs(n_classes))
    signs = np.resize([-1.0, 1.0], len(classes))
    return csr_array((signs, (classes, np.arange(len(classes)) // 2)))


def classify(model: Model, decisions: Floats, n_classes: int) -> Codes:
    """The predicted class codes. A tie goes to the first of the tied classes."""
    if model != "msvm" and n_classes == 2:
        return (decisions[..., 0] > TIE).astype(np.int64)
    scores = class_scores(model, decisions, n_classes)
    winners: Codes = np.argmax(scores >= scores.max(axis=-1, keepdims=True) - TIE, axis=-1)
    return winners


def hinge_loss(
    model: Model, decisions: Floats, y: Codes, n_classes: int, cost: Cost = None
) -> Floats:
    """Each row's hinge loss; one against one, its mean over the pairs that have the row's class."""
    if model == "msvm":
        losses = cost_matrix(cost, n_classes)[y] * np.maximum(decisions + 1 / (n_classes - 1), 0)
    else:
        lower, upper = np.transpose(class_pairs(n_classes))
        signs = (y[:, None] == upper).astype(np.float64) - (y[:, None] == lower)
        losses = np.maximum(np.abs(signs) - signs * decisions, 0) / (n_classes - 1)
    total: Floats = losses.sum(axis=-1)
    return total


def cost_matrix(cost: Cost, n_classes: int) -> Floats:
    """The checked costs [true, predicted]. None costs 1 for every mistake."""
    if cost is None:
        return 1 - np.eye(n_classes)
    matrix = np.asarray(cost, dtype=np.float64)
    if matrix.shape != (n_classes, n_classes):
        raise ValueError(
            f"cost must be a {n_classes} by {n_classes} matrix [true class, predicted class], "
            f"not of shape {matrix.shape}. The multicategory SVM's penalty is lam."
        )
    if not np.isfinite(matrix).all() or (matrix < 0).any() or matrix.diagonal().any():
        raise ValueError("cost must be finite and not negative, with zeros on its diagonal.")
    if not matrix.any():
        raise ValueError("cost is all zeros, so there is nothing to learn.")
    return matrix


def labelled_cost(cost: Any, classes: Sequence[Any]) -> tuple[tuple[float, ...], ...] | None:
    """A checked cost matrix, in the order of `classes`."""
    if cost is None:
        return None
    if isinstance(cost, pd.DataFrame):
        for axis, labels in (("rows", cost.index), ("columns", cost.columns)):
            if not labels.is_unique or not set(classes) <= set(labels):
                raise ValueError(
                    f"The {axis} of cost are labelled {list(labels)}, "
                    f"but the classes are {list(classes)}."
                )
        cost = cost.reindex(index=list(classes), columns=list(classes))
    return tuple(map(tuple, cost_matrix(cost, len(classes)).tolist()))
