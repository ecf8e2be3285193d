"""The complete rows of a table, as arrays."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import pandas as pd

from .._arrays import Codes, Flags, Floats
from ._column import Label
from ._table import Table

_PER_ROW = (
    "variables", "weights", "position", "privileged", "y", "groups", "group_order", "cluster",
    "fold",
)  # fmt: skip


@dataclass(frozen=True)
class Rows:
    """The n complete rows of some data. Parts that were not asked for are None.

    Attributes
    ----------
    variables : ndarray of shape (n, v)
        One unscaled column per variable, with factors as level codes.
    weights : ndarray of shape (n,)
        Positive; ones by default.
    position : ndarray of shape (n,)
        Where each row was among the `n_input` rows of the data.
    n_input : int
    privileged : ndarray of shape (n, v'), optional
    y : ndarray of shape (n,), optional
        Class codes or amounts.
    groups : ndarray of shape (n,), optional
        Positions in `Design.group_levels`; -1 for an unseen group.
    group_order : ndarray of shape (n,), optional
        A sort key: the underlying value of a binned group variable, else the group's code.
    cluster, fold : ndarray of shape (n,), optional
        Codes from 0. Those of `fold` are positions in `fold_levels`.
    fold_levels : tuple
    index : pandas.Index, optional
        Of all `n_input` rows. Without it, rows are numbered from 0.
    """

    variables: Floats
    weights: Floats
    position: Codes
    n_input: int
    privileged: Floats | None = None
    y: Floats | Codes | None = None
    groups: Codes | None = None
    group_order: Floats | None = None
    cluster: Codes | None = None
    fold: Codes | None = None
    fold_levels: tuple[Label, ...] = ()
    index: "pd.Index[Any] | None" = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.position)

    @property
    def input_index(self) -> "pd.Index[Any]":
        """The labels of all `n_input` rows."""
        return pd.RangeIndex(self.n_input) if self.index is None else self.index

    def beside(self, role: str, given: object) -> "pd.Series[Any]":
        """An argument, checked to have one value for each of the `n_input` rows."""
        return Table(pd.DataFrame(index=self.input_index)).per_row(role, given)[0]

    def take(self, indices: Codes | Flags | slice) -> Self:
        """The given rows. Codes keep their meaning."""
        parts = {name: getattr(self, name) for name in _PER_ROW}
        return replace(
            self, **{name: part[indices] for name, part in parts.items() if part is not None}
        )
