"""Columns that R learnt from all rows, such as those of `poly(x, 2)`, learnt again in a fold."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from .._arrays import Codes, Flags, Floats
from ._bases import basis
from ._inputs import Inputs
from ._rows import Rows

_MARK = "\0"  # No name in R holds this, so a note cannot be taken for a column.


def learnt_note(call: str, **recipe: Any) -> str:
    """The entry that ends the sources of each column of a call that looks at other rows.

    Parameters
    ----------
    call : str
    **recipe
        Empty if the call cannot be learnt again. Otherwise the `kind`, `degree` and `knots` of its
        basis, and `line`, the intercept and weights that give its argument back from its columns.
    """
    return _MARK + json.dumps({"call": call} | recipe)


@dataclass(frozen=True)
class _FoldRows(Rows):
    """Rows that keep each call's argument, so that folds within a fold can learn from it too."""

    arguments: dict[str, Floats] = field(default_factory=dict)

    def take(self, indices: Codes | Flags | slice) -> Self:
        arguments = {note: x[indices] for note, x in self.arguments.items()}
        return replace(super().take(indices), arguments=arguments)


def learn_again(
    computed: Mapping[str, Sequence[str]],
    sides: Mapping[str, Inputs | None],
    train: Rows,
    held_out: Rows,
) -> tuple[Rows, Rows]:
    """Both parts as if R had seen only `train`. `sides` has the inputs of each array of a Rows."""
    calls = defaultdict(list)
    for name, sources in computed.items():
        if sources and sources[-1].startswith(_MARK):
            calls[sources[-1]].append(name)
    if not calls:
        return train, held_out
    parts = _copy(train), _copy(held_out)
    for side, inputs in sides.items():
        place = {name: v for v, name in enumerate(inputs.variable_names)} if inputs else {}
        for note, names in calls.items():
            if columns := [place[name] for name in names if name in place]:
                _learn(note, side, columns, parts)
    return parts


def _copy(rows: Rows) -> _FoldRows:
    written = ("variables", "privileged", "arguments")
    parts = {name: copy(part) if name in written else part for name, part in vars(rows).items()}
    return _FoldRows(**parts)


def _learn(note: str, side: str, columns: list[int], parts: tuple[_FoldRows, _FoldRows]) -> None:
    recipe = json.loads(note.removeprefix(_MARK))
    call, line = recipe.pop("call"), np.array(recipe.pop("line", ()))
    if len(line) != 1 + len(columns):
        raise ValueError(
            f"{call} gives a row a value that depends on the other rows, and cannot be learnt "
            "again in each fold, so held-out rows would shape the fit. Write it with fixed "
            "numbers, or use scale(x), poly(x, 2), ns(x, 3) or bs(x, 4), which can."
        )
    for part in parts:
        if note not in part.arguments:
            values = getattr(part, side)[:, columns]
            part.arguments[note] = line[0] + np.sum(values * line[1:], axis=1)
    x, n = np.concatenate([part.arguments[note] for part in parts]), len(parts[0])
    learnt = basis(x=x, n=n, width=len(columns), **recipe)
    for part, values in zip(parts, np.split(learnt, [n]), strict=True):
        getattr(part, side)[:, columns] = values
