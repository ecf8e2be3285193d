"""The cross-validated error at every lam, from the folds' paths.

Between the knots of a fold's path, its held-out decision values are linear in 1 / lam. A row's loss
changes form where they cross a threshold, and between all those points it is at most quadratic.
"""

from dataclasses import dataclass

import numpy as np

from .._arrays import Codes, Floats
from ..estimators import TIE, class_pairs
from ..formula import Rows
from ._folds import Split
from ._lambda_path import ScaledPath, lam_times_c
from ._method import Setup
from ._metrics import Tally, pool, standard_error
from ._progress import tracked_map
from ._response import response
from ._svm import SVMRecipe

STEPPED = ("error", "balanced_error")
_PROBES = np.array([0.25, 0.5, 0.75])
_VALUES_AT_ONCE = 1 << 21


@dataclass(frozen=True)
class _Pieces:
    """A fold's losses, (probes, intervals, strata), within intervals of 1 / lam from `edges`."""

    edges: Floats
    losses: Floats
    mass: Floats

    def at(self, points: Floats, inside: Floats) -> Tally:
        """The tally at `points`, each by the piece that holds the matching one of `inside`."""
        piece, share = _locate(self.edges, inside, points)
        if len(self.losses) == 1:
            return Tally(self.losses[0, piece], self.mass)
        (left, middle, right), step = self.losses[:, piece], 4 * share[:, None] - 2
        losses = middle + step * (right - left) / 2 + step**2 * (left + right - 2 * middle) / 2
        return Tally(losses, self.mass)


def lambda_curve(
    recipe: SVMRecipe, setup: Setup, rows: Rows, lam_min: float
) -> tuple[Floats, Floats, Floats, Floats]:
    """The ends of intervals, from infinity to `lam_min`; and in each a lam, its error and its se.

    The error is the least in the interval. A fold shares lam with the whole in the multicategory
    SVM, and C in the other models, as in their tuning.
    """
    splits, weights = setup.split(rows), setup.weights(rows)
    if not splits:
        raise ValueError("Cross-validation needs at least two rows.")
    probes = _PROBES[1:2] if setup.metric in STEPPED else _PROBES

    def follow(split: Split) -> _Pieces:
        train, held_out = setup.divide(rows, split)
        unit = lam_times_c(recipe, setup, train if recipe.model == "msvm" else rows)
        path = ScaledPath(recipe, setup, train)
        events = path.problem.trace(unit / lam_min)
        knots = np.r_[0, events.knots[1:-1] / unit, 1 / lam_min]
        size = max(2, _VALUES_AT_ONCE // (len(held_out) * max(1, setup.n_classes) ** 2))
        edges, losses = [np.zeros(1)], []
        for first in range(0, len(knots) - 1, size):
            run = slice(first, first + size + 1)
            values = path.decisions(events, events.knots[run], held_out)
            if first == 0:  # the first knot is inside a segment, whose line runs back to zero
                values[0] -= (values[1] - values[0]) * events.knots[0] / np.diff(events.knots[:2])
            crossings = _crossings(knots[run], _distances(values, recipe, setup, held_out))
            own = np.union1d(knots[run], crossings)
            points = (own[:-1, None] + probes * np.diff(own)[:, None]).ravel()
            for part in np.array_split(points, 1 + len(points) // size):
                scores = path.score(
                    _between(knots[run], values, part), held_out, weights[split.test]
                )
                losses.append(scores.losses)
            edges.append(own[1:])
        by_probe = np.concatenate(losses).reshape(-1, len(probes), len(scores.mass)).swapaxes(0, 1)
        return _Pieces(np.concatenate(edges), by_probe, scores.mass)

    folds = tracked_map(follow, splits)
    edges = _distinct(np.unique(np.concatenate([fold.edges for fold in folds])))
    middles = (edges[:-1] + edges[1:]) / 2
    points = middles if setup.metric in STEPPED else _lowest(folds, edges, middles)
    tallies = [fold.at(points, middles) for fold in folds]
    return (
        np.r_[np.inf, 1 / edges[1:-1], lam_min],
        1 / points,
        pool(tallies).mean(),
        standard_error(tallies),
    )


def _distances(values: Floats, recipe: SVMRecipe, setup: Setup, rows: Rows) -> Floats:
    """Functions of the decision values that change sign wherever a row's loss changes form."""
    k, y = setup.n_classes, response(rows)[:, None]
    if setup.metric == "mse":
        return values[..., :0]
    if setup.metric == "mae":
        return values - y
    if recipe.model != "msvm":
        return values if setup.metric in STEPPED else values - (2 * y - 1)
    if setup.metric == "hinge":
        return values + 1 / (k - 1)
    first, second = np.transpose(class_pairs(k))
    leads: Floats = values[..., second] - values[..., first] - TIE
    return leads


def _crossings(knots: Floats, distances: Floats) -> Floats:
    if knots[0] == 0:  # what tends to zero as lam grows does not cross it, whatever rounding says
        limit, later = distances[:2]
        limit = np.where(np.abs(limit) < 1e-6 * np.abs(later), later, limit)
        distances = np.concatenate([limit[None], distances[1:]])
    piece, *which = np.nonzero(np.diff(distances > 0, axis=0))
    before, after = distances[piece, *which], distances[piece + 1, *which]
    crossings: Floats = knots[piece] + np.diff(knots)[piece] * before / (before - after)
    return crossings.clip(max=knots[-1])


def _between(knots: Floats, values: Floats, points: Floats) -> Floats:
    piece, share = _locate(knots, points, points)
    between: Floats = values[piece] + share[:, None, None] * (values[piece + 1] - values[piece])
    return between


def _distinct(edges: Floats) -> Floats:
    """Without the slivers that rounding leaves where several rows cross together."""
    return edges[np.r_[np.diff(edges) > 1e-9 * edges[1:], True]]


def _locate(edges: Floats, inside: Floats, points: Floats) -> tuple[Codes, Floats]:
    """The interval that holds each of `inside`, and how far along it each of `points` is."""
    piece = np.clip(np.searchsorted(edges, inside) - 1, 0, len(edges) - 2)
    return piece, (points - edges[piece]) / np.diff(edges)[piece]


def _lowest(folds: list[_Pieces], edges: Floats, middles: Floats) -> Floats:
    """Where a convex quadratic is least in each interval, short of an infinite lam."""
    left, middle, right = (
        pool([fold.at(points, middles) for fold in folds]).mean()
        for points in (edges[:-1], middles, edges[1:])
    )
    bend = np.maximum(left + right - 2 * middle, 1e-300)
    step = np.clip((left - right) / 2, -bend, bend) / bend
    lowest: Floats = np.maximum(middles + step * np.diff(edges) / 2, middles[0] / 1e3)
    return lowest
