"""The path of one dual problem in its penalty: traced once, and read at any value."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .. import _core as core
from .._arrays import Codes, Flags, Floats
from ..kernels import Kernel, Linear
from ._assembly import assemble
from ._fitting import learn_settings, warn_unless_converged
from ._grams import MOST_STORED_ROWS
from ._inputs import Model, Options, Sample, Setting
from ._machine import Machine
from ._path_sweep import MOST_MARGINS, NO_STEP_LIMIT
from ._subproblem import Solved, Subproblem

SETS = ("lower", "elbow", "upper")
MOST_VALUES = 50_000_000  # in one table of a path
# Every step reads the elbow's columns of the kernel matrix, which takes 390 MB at this size.
_MOST_STORED_FOR_PATH = 7000
_VALUES_AT_ONCE = 1 << 21


@dataclass(frozen=True)
class LambdaEvents:
    """A path in the dual's C, which is inversely proportional to lam.

    A margin is a row and a wrong class, or a row and a side of the regression tube.

    Attributes
    ----------
    C, margin, place : ndarray of shape (events,)
        From `C` on, the margin is in the set `SETS[place % 4]`. Margins start in the lower set.
        With 4 added, it also fixes an intercept that the elbow leaves open.
    row, side : ndarray of shape (margins,)
        The side is the wrong class, or 0 above the tube and 1 below it.
    knots : ndarray
        The fit is linear in C between these, and below the first. The path ends at the last.
    stopped : {"lam_min", "complete", "max_steps", "validation"}
        A complete path has no more events, however large C grows.
    repairs : int
        How often the exact solver took over.
    """

    C: Floats
    margin: Codes
    place: Codes
    row: Codes
    side: Codes
    knots: Floats
    stopped: str
    repairs: int

    def sets_at(self, c: float) -> Codes:
        """Each margin's set on the segment that ends at or after `c`."""
        count = np.searchsorted(self.C, c)
        latest = np.full(len(self.row), -1)
        np.maximum.at(latest, self.margin[:count], np.arange(count))
        sets: Codes = np.append(self.place % 4, 0)[latest]
        return sets

    def moves(self) -> tuple[Floats, Codes, Codes, Codes]:
        """The C, the margin, and the sets before and after, for each change of set."""
        after, before = self.place % 4, np.zeros_like(self.place)
        order = np.argsort(self.margin, kind="stable")
        again: Flags = np.diff(self.margin[order]) == 0
        before[order[1:][again]] = after[order[:-1][again]]
        real = (before != after) & (self.C > 0)
        return self.C[real], self.margin[real], before[real], after[real]


def check_path_size(rows: int, n_classes: int) -> None:
    margins = rows * (n_classes - 1 if n_classes else 2)
    if margins > MOST_MARGINS:
        raise ValueError(
            f"A path can follow at most {MOST_MARGINS:,} margins, and these {rows:,} rows have "
            f"{margins:,}: one for each wrong class, or two each in regression. Use a sample of "
            "the rows, or tune over a list of penalties."
        )


class PathProblem(Subproblem):
    """A multicategory SVM, two classes or a regression, at every value of the dual's C.

    `once` says that it will be read at one value only, so that storing its kernel would not pay.
    """

    def __init__(
        self, model: Model, sample: Sample, setting: Setting, options: Options, once: bool = False
    ) -> None:
        pair = (0, 1) if sample.n_classes and model != "msvm" else None
        super().__init__(model, sample, pair, 1 if once else 2)
        (self._setting,) = learn_settings(model, sample, [setting])
        self._whole, self._options = sample, options
        self._constant = self._lossless_constant(self._setting)

    def trace(
        self,
        largest_c: float | None,
        max_steps: int | None = None,
        should_stop: Callable[[LambdaEvents], bool] | None = None,
    ) -> LambdaEvents:
        """Follow the path up to `largest_c`, or to a value that suits the kernel's scale."""
        row, side = self.rows[self._unit.row], np.array(self._unit.channel)
        if self._constant is not None:
            none = np.zeros(0, np.int64)
            knots = np.array([0.5, 1.0]) * (largest_c or 1.0)
            return LambdaEvents(np.zeros(0), none, none, row, side, knots, "complete", 0)

        def events(path: core.Path) -> LambdaEvents:
            stopped = "max_steps" if path.breakpoints == max_steps else "validation"
            if path.reached_end:
                stopped = "complete" if path.complete else "lam_min"
            steps = path.C, path.variable, path.place
            return LambdaEvents(*steps, row, side, path.knots, stopped, path.repairs)

        ask = None if should_stop is None else lambda path: should_stop(events(path))
        penalty = self._setting.correction_penalty
        limit = min(max_steps or NO_STEP_LIMIT, NO_STEP_LIMIT)
        return events(core.trace_path(self._unit, penalty, largest_c or 0.0, limit, ask))

    def machine(self, events: LambdaEvents, c: float) -> Machine:
        """The fit at one value."""
        machine = self._assemble(self._solved(events, np.array([c])))
        warn_unless_converged(machine.duality_gap, self._options)
        return machine

    def decisions(
        self, events: LambdaEvents, cs: Floats, x: Floats, groups: Codes | None, z: Floats | None
    ) -> Floats:
        """The outputs on new rows, of shape (values, rows, outputs), for ascending `cs`."""
        self._check_table(len(cs), len(x))
        blocks = [
            self._assemble(solved).decision(x, groups, z).reshape(len(x), *solved.intercept.shape)
            for solved in self._batches(events, cs)
        ]
        return np.concatenate(blocks, axis=2).transpose(2, 0, 1)

    def coefficients(self, events: LambdaEvents, cs: Floats) -> Floats:
        """The decision kernel's, of shape (values, rows, outputs), for ascending `cs`."""
        self._check_table(len(cs), len(self.rows))
        coef = np.concatenate([solved.coef for solved in self._batches(events, cs)], axis=2)
        return coef[np.argsort(self.rows)].transpose(2, 0, 1)

    @cached_property
    def _unit(self) -> core.Problem:
        return self.problem(self._setting)

    def _decision_gram(self, kernel: Kernel) -> core.Gram:
        gram = super()._decision_gram(kernel)
        has_columns = self.sample.basis is None and not isinstance(kernel, Linear)
        worth_storing = (
            self._fits > 1 and MOST_STORED_ROWS < len(self.rows) <= _MOST_STORED_FOR_PATH
        )
        return gram.stored() if has_columns and worth_storing else gram

    def _check_table(self, penalties: int, rows: int) -> None:
        if penalties * rows * max(1, self.sample.n_classes) > MOST_VALUES:
            raise ValueError(
                f"{penalties:,} values of lam for {rows:,} rows make a table of more than "
                f"{MOST_VALUES:,} numbers. Ask for fewer values with lam=, or for fewer rows."
            )

    def _batches(self, events: LambdaEvents, cs: Floats) -> Iterator[Solved]:
        size = max(1, _VALUES_AT_ONCE // (len(self.rows) * max(2, self.sample.n_classes)))
        for first in range(0, len(cs), size):
            yield self._solved(events, cs[first : first + size])

    def _solved(self, events: LambdaEvents, cs: Floats) -> Solved:
        if self._constant is not None:
            return self._constant_solution(self._constant, len(cs))
        steps = events.C, events.margin, events.place
        sweep = core.read_path(self._unit, self._setting.correction_penalty, *steps, cs)
        solved = self.read(sweep, [replace(self._setting, lam=1.0)] * len(cs))
        lams = 1 / (self.sample.weights.sum() * cs) if self.model == "msvm" else 1.0
        return replace(solved, objectives=lams * solved.objectives)

    def _assemble(self, solved: Solved) -> Machine:
        return assemble(self.model, self._whole, self._setting, [solved])
