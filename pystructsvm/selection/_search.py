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
from ._metrics import Cost, Tally, check_held_out, count_outputs, pool, standard_error, tally
from ._progress import tracked_map
from ._response import response
from ._tuning import Round, Tuning

FEWEST_RACED = 1000  # training rows in a race's first round
SPEED_UP = 3  # each round has this many times the rows of the one before
ENOUGH_HELD_OUT = 4000
FINALISTS = 2  # candidates that reach the last round; each earlier round admits twice as many
FAR_BEHIND = 1.25  # times the best error, in the round before the last
CHANCE_ERRORS = 0.005  # added to that for classes, where a few rows can make the difference
MOST_DECISIONS = 20_000_000  # values that one fold holds at a time
MOST_CANDIDATES = 100_000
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
    if (size := math.prod(len(axis.start) for axis in axes.values())) > MOST_CANDIDATES:
        raise ValueError(
            f"The lists make a grid of {size:,} candidates, and the limit is {MOST_CANDIDATES:,}. "
            "Shorten them, or leave parameters out to have them tuned over a default grid."
        )
    undecidable = (
        all(len(axis.values) == 1 for axis in axes.values()) or np.ptp(response(rows)) == 0
    )
    splits = [] if undecidable else setup.scorable_splits(rows)
    if not splits:
        middle = tuple(axis.start[(len(axis.start) - 1) // 2] for axis in axes.values())
        return grid.candidate(middle), Tuning()

    raced = any(axis.window for axis in axes.values())
    schedule = _race(splits, setup, rows) if raced else [splits]
    check_held_out(model, setup.n_classes, max(len(split.test) for split in schedule[-1]))
    values = {name: axis.values for name, axis in axes.items()}
    rounds: list[Round] = []
    pending = list(itertools.product(*(axis.start for axis in axes.values())))
    for to_come, folds in zip(reversed(range(len(schedule))), schedule, strict=True):
        settled = len(rounds) > 1 and not to_come
        hopeless = _far_behind(rounds, axes, setup) if settled else set()
        spread = partial(_neighbours, settled=settled, hopeless=hopeless)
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
        outputs = count_outputs(self.model, self.setup.n_classes)
        size = max(1, MOST_DECISIONS // (outputs * max(len(split.test) for split in splits)))
        points = sorted(points, key=lambda point: point[::-1])
        return [points[start : start + size] for start in range(0, len(points), size)]

    def score(self, points: list[Point], splits: list[Split]) -> Floats:
        """The error and its standard error, for each point."""
        candidates = [self.candidate(point) for point in points]
        setup, weights = self.setup, self.setup.weights(self.rows)

        def score_fold(split: Split) -> Tally:
            train, held_out = setup.divide(self.rows, split)
            decisions = self.decide(candidates, train, held_out)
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


def _far_behind(rounds: list[Round], axes: Mapping[str, Axis], setup: Setup) -> set[Point]:
    """The points that more rows will not rescue, which are often the slowest to fit.

    There are none while the best point is still on the move.
    """
    before, after = (each.points[_first_best(each.error)] for each in rounds[-2:])
    if np.any((before != after) & [not axis.settles for axis in axes.values()]):
        return set()
    last = rounds[-1]
    limit = FAR_BEHIND * last.error.min() + (CHANCE_ERRORS if setup.n_classes else 0.0)
    return set(map(tuple, last.points[last.error > limit].tolist()))


def _neighbours(
    axes: list[Axis], points: list[Point], best: Point, settled: bool, hopeless: set[Point]
) -> set[Point]:
    """The points one step from the best, which moves as the rows grow."""
    return {
        (*best[:index], at, *best[index + 1 :])
        for index, axis in enumerate(axes)
        for at in (best[index] - 1, best[index] + 1)
        if 0 <= at < len(axis.values) and not (settled and axis.settles)
    } - hopeless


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
