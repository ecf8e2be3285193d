"""The record of a search."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._arrays import Codes, Floats
from ..kernels import Kernel
from ._per_group import PerGroup

SCORES = ("error", "se", "n_rows", "chosen")


@dataclass(frozen=True)
class Round:
    """Candidates that were scored on the same folds and rows.

    Attributes
    ----------
    values : dict
        For each parameter, the values that it could take.
    points : ndarray of shape (candidates, parameters)
        Each candidate, as positions in `values`.
    error, se : ndarray of shape (candidates,)
        The metric over all held-out rows, and its standard error from the spread between folds.
    n_rows : int
        The most rows that a fold fitted.
    chosen : int
        The candidate that the search took, or -1 if it went on to more rows.
    stage : str
        What was being tuned, where a method tunes in stages.
    group : int
        The code of the group that was tuned alone, or -1.
    """

    values: dict[str, tuple[Any, ...]]
    points: Codes
    error: Floats
    se: Floats
    n_rows: int
    chosen: int
    stage: str = ""
    group: int = -1


@dataclass(frozen=True)
class Tuning:
    """Every round of a search, and the winner's error, which is NaN if nothing was tuned."""

    rounds: tuple[Round, ...] = ()
    error: float = np.nan

    def then(self, later: "Tuning") -> "Tuning":
        """This search followed by another."""
        return Tuning(self.rounds + later.rounds, later.error if later.rounds else self.error)

    def frame(self, group_levels: tuple[Any, ...]) -> pd.DataFrame:
        """One row for each candidate in each round."""
        staged = len({each.stage for each in self.rounds}) > 1
        records = []
        for each in self.rounds:
            where = {"group": group_levels[each.group]} if each.group >= 0 else {}
            where |= {"stage": each.stage} if staged else {}
            for row, point in enumerate(each.points):
                candidate = {
                    name: _by_label(values[at], group_levels)
                    for (name, values), at in zip(each.values.items(), point, strict=True)
                }
                score = (each.error[row], each.se[row], each.n_rows, row == each.chosen)
                records.append(where | flatten(candidate) | dict(zip(SCORES, score, strict=True)))
        names = dict.fromkeys(name for record in records for name in record if name not in SCORES)
        return pd.DataFrame(records, columns=[*names, *SCORES])


def _by_label(value: Any, group_levels: tuple[Any, ...]) -> Any:
    return value.by_label(group_levels) if isinstance(value, PerGroup) else value


def flatten(params: Mapping[str, Any]) -> dict[str, Any]:
    """Parameters as table cells: a kernel becomes its name and a cell for each of its numbers."""
    cells: dict[str, Any] = {}
    for name, value in params.items():
        if isinstance(value, Kernel):
            prefix = "" if name == "kernel" else f"{name}_"
            cells[name] = type(value).__name__
            cells |= {prefix + key: item for key, item in vars(value).items() if item is not None}
        elif isinstance(value, dict):
            for group, own in value.items():
                cells |= {f"{key}[{group}]": item for key, item in flatten({name: own}).items()}
        else:
            cells[name] = value
    return cells
