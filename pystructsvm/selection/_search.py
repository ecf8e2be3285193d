"""Cross-validated search of a grid, which grows at its edges and is raced when rows are many."""

import itertools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from .._arrays import Floats
from ..estimators import Model
from ..formula import Rows
from ._folds import Balanced, Split, thin
from ._method import Setup
from ._metrics import Cost, Tally, pool, standard_error, tally
from ._progress import tracked_map
from ._response import response
from ._tuning import Round, Tuning

FEWEST_RACED = 1000  # training rows in a race's first round
SPEED_UP = 3  # each round has this many times the rows of the one before
ENOUGH_HELD_OUT = 4000
FINALISTS = 2  # candidates that reach the last round; each earlier round admits twice as many
MOST_DECISIONS = 20_000_000  # values that one fold holds at a time
TIE = 1e-9  # errors this close, relatively, differ by rounding only

Candidate = dict[str, Any]
Point = tuple[int, ...]
Decide = Callable[[list[Candidate], Rows, Rows], Floats]


@dataclass(frozen=True)
class Axis:
    """The values of one parameter, in the order of preference for ties.

    A default axis has a `window`: the positions tried first, from which the search may spread.
    An axis `settles` if its best value hardly moves once there are several thousand rows.
    """

    values: tuple[Any, ...]
    window: range | None = None
    settles: bool = False

    @property
    def start(self) -> range:
        return self.window or range(len(self.values))


def search(
    axes: Mapping[str, Axis],
    decide: Decide,
    setup: Setup,
    rows: Rows,
    model: Model,
    *,
    cost: Cost | None = None,
    stage: str = "",
) -> tuple[Candidate, Tuning]:
    """Choose a value on each axis.

    `decide(candidates, train, held_out)` fits each candidate to `train` and returns its decision
    values on `held_out`, as (candidates, rows, outputs), to be read as those of `model`.
    """
    grid = _Grid(dict(axes), decide, setup, rows, model, cost)
    undecidable = (
        all(len(axis.values) == 1 for axis in axes.values()) or np.ptp(response(rows)) == 0
    )
    splits = [] if undecidable else setup.split(rows)
    if setup.metric == "auc":  # which needs two classes side by side
        splits = [split for split in splits if np.ptp(response(rows)[split.test]) > 0]
    if not splits:
        middle = tuple(axis.start[(len(axis.start) - 1) // 2] for axis in axes.values())
        return grid.candidate(middle), Tuning()

    raced = any(axis.window for axis in axes.values())
    schedule = _race(splits, setup, rows) if raced else [splits]
    values = {name: axis.values for name, axis in axes.items()}
    rounds: list[Round] = []
    pending = list(itertools.product(*(axis.start for axis in axes.values())))
    for to_come, folds in zip(reversed(range(len(schedule))), schedule, strict=True):
        spread = partial(_neighbours, settled=len(rounds) > 1 and not to_come)
        points, error, se = grid.explore(pending, folds, spread if rounds else _widened)
        best = _first_best(error)
        n_rows = max(len(split.train) for split in folds)
        chosen = -1 if to_come else best
        rounds.append(Round(values, np.array(points), error, se, n_rows, chosen, stage))
        admitted = FINALISTS * 2**to_come // 2
        pending = [points[at] for at in np.argsort(error, kind="stable")[:admitted]]
    return grid.candidate(points[best]), Tuning(tuple(rounds), float(error[best]))


@dataclass(frozen=True)
class _Grid:
    axes: dict[str, Axis]
    decide: Decide
    setup: Setup
    rows: Rows
    model: Model
    cost: Cost | None

    def candidate(self, point: Point) -> Candidate:
        pairs = zip(self.axes.items(), point, strict=True)
        return {name: axis.values[at] for (name, axis), at in pairs}

    def explore(
        self,
        pending: list[Point],
        splits: list[Split],
        spread: Callable[[list[Axis], list[Point], Point], set[Point]],
    ) -> tuple[list[Point], Floats, Floats]:
        """Score `pending`, then what `spread` adds around the best, until it adds nothing."""
        scores: dict[Point, Floats] = {}
        while pending:
            for batch in self.batches(pending, splits):
                scores.update(zip(batch, self.score(batch, splits), strict=True))
            points = sorted(scores)
            error, se = np.transpose([scores[point] for point in points])
            around = spread(list(self.axes.values()), points, points[_first_best(error)])
            pending = sorted(around - scores.keys())
        return points, error, se

    def batches(self, points: list[Point], splits: list[Split]) -> list[list[Point]]:
        """Runs of points whose decision values fit in memory, the first axis changing fastest."""
        outputs = max(1, math.comb(self.setup.n_classes, 2))
        size = max(1, MOST_DECISIONS // (outputs * max(len(split.test) for split in splits)))
        points = sorted(points, key=lambda point: point[::-1])
        return [points[start : start + size] for start in range(0, len(points), size)]

    def score(self, points: list[Point], splits: list[Split]) -> Floats:
        """The error and its standard error, for each point."""
        candidates = [self.candidate(point) for point in points]
        setup, weights = self.setup, self.setup.weights(self.rows)

        def score_fold(split: Split) -> Tally:
            held_out = self.rows.take(split.test)
            decisions = self.decide(candidates, self.rows.take(split.train), held_out)
            truth = (response(held_out), weights[split.test], setup.n_classes, self.cost)
            return tally(setup.metric, self.model, decisions, *truth)

        tallies = tracked_map(score_fold, splits)
        return np.column_stack([pool(tallies).mean(), standard_error(tallies)])


def _first_best(error: Floats) -> int:
    return int(np.argmax(error <= error.min() * (1 + TIE)))


def _widened(axes: list[Axis], points: list[Point], best: Point) -> set[Point]:
    """The box of `points`, one step longer wherever the best lies on its edge."""
    sides = [
        range(max(0, min(*seen, at - 1)), min(len(axis.values) - 1, max(*seen, at + 1)) + 1)
        for axis, seen, at in zip(axes, zip(*points, strict=True), best, strict=True)
    ]
    return set(itertools.product(*sides))


def _neighbours(axes: list[Axis], points: list[Point], best: Point, settled: bool) -> set[Point]:
    """The points one step from the best, which moves as the rows grow."""
    return {
        (*best[:index], at, *best[index + 1 :])
        for index, axis in enumerate(axes)
        for at in (best[index] - 1, best[index] + 1)
        if 0 <= at < len(axis.values) and not (settled and axis.settles)
    }


def _race(splits: list[Split], setup: Setup, rows: Rows) -> list[list[Split]]:
    """The folds of each round: thinned at first, and whole in the last."""
    sizes = [max(len(split.train) for split in splits)]
    while sizes[0] // SPEED_UP >= FEWEST_RACED:
        sizes.insert(0, sizes[0] // SPEED_UP)
    if len(sizes) == 1:
        return [splits]
    if isinstance(setup.folds, Balanced):  # random folds are alike, so a few stand for all
        splits = splits[: max(1, round(ENOUGH_HELD_OUT / len(splits[0].test)))]
    return [
        [
            Split(
                thin(rows, split.train, size, setup.seed),
                thin(rows, split.test, max(size, ENOUGH_HELD_OUT), setup.seed),
            )
            for split in splits
        ]
        for size in sizes
    ]
