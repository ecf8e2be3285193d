"""What a fitted model keeps of its formula and its training data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._checks import check_choice
from ._column import Label, as_interval
from ._groups import Grouping
from ._inputs import Inputs, encode_inputs, read_inputs
from ._learnt import learn_again
from ._rows import Rows
from ._syntax import parse
from ._table import Table
from ._variable import Variable


@dataclass(frozen=True)
class Design:
    """The recipe that turns a frame into arrays, and arrays back into pandas objects.

    Attributes
    ----------
    formula : str
    response_name : str
    interval_classes : bool
        Whether the classes arrived as pandas intervals, as from `pd.cut`.
    inputs : Inputs
    privileged : Inputs or None
    n_dropped : int
        Incomplete training rows.
    dropped_by : dict
        How many of them lack each variable. One row can lack several.
    n_zero_weight : int
        Training rows left out for their zero weight, and not counted as incomplete.
    computed_in_r : dict
        The variables that R computed with its own functions, and the columns that each reads.
        A `learnt_note` follows them if it also looks at other rows.
    """

    formula: str
    response_name: str
    response: Variable
    interval_classes: bool
    inputs: Inputs
    privileged: Inputs | None
    grouping: Grouping | None
    n_dropped: int
    dropped_by: dict[str, int]
    n_zero_weight: int
    computed_in_r: dict[str, tuple[str, ...]]

    @property
    def task(self) -> Literal["classification", "regression"]:
        return "classification" if self.classes else "regression"

    @property
    def classes(self) -> tuple[Label, ...]:
        """The classes as plain values, the positive one second; empty in regression."""
        return self.response.levels

    @property
    def labels(self) -> tuple[Any, ...]:
        """The classes as the response held them, and as predictions do."""
        return tuple(map(as_interval, self.classes)) if self.interval_classes else self.classes

    @property
    def group_name(self) -> str | None:
        return self.grouping.name if self.grouping else None

    @property
    def group_levels(self) -> tuple[Label, ...]:
        return self.grouping.levels if self.grouping else ()

    def columns(self) -> list[str]:
        """The names that the inputs and the groups are read from."""
        named = zip(self.inputs.variable_names, self.inputs.recipes, strict=True)
        plain = [name for name, recipe in named if recipe is None]
        recipes = [*self.inputs.recipes, *(self.grouping.parts if self.grouping else ())]
        return plain + [name for each in recipes if each for name in parse(each.source).names()]

    def read(
        self,
        data: object,
        *,
        groups: bool,
        unseen_groups: str = "error",
        response: bool = False,
        terms: Sequence[int] | None = None,
    ) -> Rows:
        """Read new data. Only the columns that are asked for need to be there.

        Parameters
        ----------
        data : DataFrame or dict
        groups : bool
            Whether to read the groups, if the formula has any.
        unseen_groups : {"error", "allow"}
            An unseen group, if allowed, gets the code -1.
        response : bool
            Whether to read the response.
        terms : sequence of int, optional
            Read only these terms' variables, and set the others to zero.

        Returns
        -------
        Rows
            The complete rows, of which there may be none.
        """
        allow_unseen = check_choice("unseen_groups", unseen_groups, ("error", "allow")) == "allow"
        table = Table(data, self.computed_in_r)
        block = read_inputs(self.inputs, table, terms)
        grouping = self.grouping if groups else None
        parts = [part.read(table) for part in grouping.parts] if grouping else []
        outcome = [self.response.read(table)] if response else []

        incomplete = np.isnan(block.values).any(axis=1)
        for column in parts + outcome:
            incomplete |= column.missing()
        rows = np.flatnonzero(~incomplete)

        codes = order = y = None
        if grouping:
            parts = [column.take(rows) for column in parts]
            codes, order = grouping.encode(parts, allow_unseen=allow_unseen)
        if response:
            y = self.response.encode(outcome[0].take(rows))
        return Rows(
            variables=encode_inputs(self.inputs, block, rows),
            weights=np.ones(len(rows)),
            position=rows,
            n_input=table.n_rows,
            y=y.astype(np.int64) if y is not None and self.classes else y,
            groups=codes,
            group_order=order,
            index=table.frame.index,
        )

    def apart(self, train: Rows, held_out: Rows) -> tuple[Rows, Rows]:
        """The two parts of a fold, with whatever R learnt from all rows learnt from `train`."""
        sides = {"variables": self.inputs, "privileged": self.privileged}
        return learn_again(self.computed_in_r, sides, train, held_out)

    def spread(
        self,
        rows: Rows,
        values: NDArray[Any],
        *,
        labels: bool = False,
        columns: Sequence[Any] | None = None,
    ) -> "pd.Series[Any] | pd.DataFrame":
        """Put results back beside the rows that they came from.

        Parameters
        ----------
        rows : Rows
        values : ndarray of shape (n,) or (n, k)
        labels : bool
            Whether `values` are class codes, to be turned into the response's labels.
        columns : sequence, optional
            Names for the k columns.

        Returns
        -------
        Series or DataFrame
            With the input's index, and missing in the rows that are not in `rows`.
        """
        source = np.full(rows.n_input, -1)
        source[rows.position] = np.arange(len(rows))
        if labels:
            values = pd.Index(self.labels).to_numpy()[np.asarray(values, np.int64)]
        filled = pd.api.extensions.take(np.asarray(values), source, allow_fill=True)
        if filled.ndim == 1:
            return pd.Series(filled, index=rows.index, name=self.response_name)
        return pd.DataFrame(
            filled, index=rows.index, columns=None if columns is None else list(columns)
        )
