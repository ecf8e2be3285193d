"""The part of a formula after the bar."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .._arrays import Codes, Floats
from . import _misreads
from ._column import Column, Label
from ._syntax import Node
from ._table import Table
from ._variable import Variable, learn_factor, refuse_unseen


@dataclass(frozen=True)
class Grouping:
    """Groups as combinations of factors: `cells[g]` holds group g's level code in each part."""

    parts: tuple[Variable, ...]
    cells: tuple[tuple[int, ...], ...]

    @property
    def name(self) -> str:
        return ":".join(part.source for part in self.parts)

    @property
    def levels(self) -> tuple[Label, ...]:
        return tuple(map(self._label, self.cells))

    @classmethod
    def learn(cls, nodes: list[Node], columns: list[Column], weights: Floats, table: Table) -> Self:
        learnt = [
            learn_factor(node, column, weights, table, codes_allowed=True)
            for node, column in zip(nodes, columns, strict=True)
        ]
        cells, _ = _combinations([codes for _, codes in learnt])
        grouping = cls(tuple(part for part, _ in learnt), cells)
        advice = "Groups need several rows each. To group by a measurement, write bins(x, 3)."
        _misreads.check_repeats(grouping.name, grouping.levels, len(weights), advice)
        return grouping

    def encode(self, columns: list[Column], *, allow_unseen: bool = False) -> tuple[Codes, Floats]:
        """Each row's group, -1 if it is unseen, and its key for sorting by the group variable."""
        cells, codes = _combinations(
            [
                part.encode(column, allow_unseen=allow_unseen).astype(np.int64)
                for part, column in zip(self.parts, columns, strict=True)
            ]
        )
        known = {cell: group for group, cell in enumerate(self.cells)}
        if not allow_unseen and (unseen := [cell for cell in cells if cell not in known]):
            refuse_unseen(self.name, list(map(self._label, unseen)), self.levels)
        groups = np.array([known.get(cell, -1) for cell in cells], np.int64)[codes]
        binned = len(self.parts) == 1 and self.parts[0].cuts
        return groups, columns[0].values if binned else groups.astype(np.float64)

    def _label(self, cell: tuple[int, ...]) -> Label:
        labels = [part.levels[code] for part, code in zip(self.parts, cell, strict=True)]
        return labels[0] if len(labels) == 1 else ":".join(map(str, labels))


def _combinations(parts: list[Codes]) -> tuple[tuple[tuple[int, ...], ...], Codes]:
    """The combinations of codes that occur, in order, and which of them each row has."""
    combined = np.zeros_like(parts[0])
    for codes in parts:
        key = combined * (codes.max(initial=0) + 2) + codes
        _, first, combined = np.unique(key, return_index=True, return_inverse=True)
    return tuple(zip(*(codes[first].tolist() for codes in parts), strict=True)), combined
