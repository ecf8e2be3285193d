"""One model for each group, scaled and tuned on that group alone."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from .._arrays import Codes, Floats
from .._parallel import Result
from ..estimators import Model
from ..formula import Design, Rows
from ._method import Predictor, Recipe, Setup
from ._progress import tracked_map
from ._response import response
from ._tuning import Tuning


@dataclass(frozen=True)
class ByGroupPredictor(Predictor):
    """A predictor for each group code. Its objective is the sum of theirs."""

    members: tuple[Predictor, ...]
    single_class: tuple[int, ...]

    def decision(self, rows: Rows) -> Floats:
        indices = _rows_by_group(rows, len(self.members))
        # The first member answers even for no rows, which gives an empty result its shape.
        blocks = [
            member.decision(rows.take(own))
            for code, (member, own) in enumerate(zip(self.members, indices, strict=True))
            if len(own) or code == 0
        ]
        return np.concatenate(blocks)[np.argsort(np.concatenate(indices))]

    @property
    def objective(self) -> float:
        return sum(member.objective for member in self.members)

    @property
    def duality_gap(self) -> float:
        return max(member.duality_gap for member in self.members)

    @property
    def one_class_groups(self) -> tuple[int, ...]:
        return self.single_class


@dataclass(frozen=True)
class ByGroupRecipe(Recipe):
    """A recipe for each group code.

    A fold can hold out all of a group. That group's model is then fitted to all the other rows.
    """

    members: tuple[Recipe, ...]

    @property
    def name(self) -> str:
        return f"By-group {self.members[0].name}"

    @property
    def reading(self) -> Model:
        return self.members[0].reading

    @property
    def needs_groups(self) -> bool:
        return True

    def tune(self, setup: Setup, rows: Rows) -> tuple[Self, Tuning]:
        members, tunings = zip(
            *self._each(lambda recipe, own: recipe.tune(setup, own), rows), strict=True
        )
        sizes = [rows.weights[own].sum() for own in _rows_by_group(rows, len(members))]
        tuned = [code for code, tuning in enumerate(tunings) if tuning.rounds and sizes[code]]
        rounds = tuple(replace(each, group=code) for code in tuned for each in tunings[code].rounds)
        errors = [tunings[code].error for code in tuned]
        error = float(np.average(errors, weights=np.take(sizes, tuned))) if tuned else np.nan
        return replace(self, members=members), Tuning(rounds, error)

    def fit(self, setup: Setup, rows: Rows) -> ByGroupPredictor:
        members = self._each(lambda recipe, own: recipe.fit(setup, own), rows)
        single_class = tuple(
            code
            for code, own in enumerate(_rows_by_group(rows, len(members)))
            if setup.n_classes and len(own) and np.ptp(response(rows)[own]) == 0
        )
        return ByGroupPredictor(tuple(members), single_class)

    def params(self, design: Design) -> dict[str, Any]:
        each = dict(zip(design.group_levels, (m.params(design) for m in self.members), strict=True))
        return {
            name: {level: params[name] for level, params in each.items()}
            for name in self.members[0].params(design)
        }

    def _each(self, work: Callable[[Recipe, Rows], Result], rows: Rows) -> list[Result]:
        """Run `work` for each group, and only once for absent groups that share a recipe."""
        indices = _rows_by_group(rows, len(self.members))
        keys = [
            (each, code if len(indices[code]) else -1) for code, each in enumerate(self.members)
        ]
        tasks = list(dict.fromkeys(keys))

        def run(task: tuple[Recipe, int]) -> Result:
            recipe, code = task
            return work(recipe, rows if code < 0 else rows.take(indices[code]))

        results = dict(zip(tasks, tracked_map(run, tasks), strict=True))
        return [results[key] for key in keys]


def _rows_by_group(rows: Rows, n_groups: int) -> list[Codes]:
    assert rows.groups is not None
    ends = np.cumsum(np.bincount(rows.groups, minlength=n_groups))
    return np.split(np.argsort(rows.groups, kind="stable"), ends[:-1])
