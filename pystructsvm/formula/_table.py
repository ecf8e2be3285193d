"""Read-only access by name to the columns of the caller's data."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd

from .._arrays import Floats
from .._checks import show
from ._column import Column, read_column
from ._syntax import quote

# The key in a frame's `attrs` under which R lists the columns that it computed for a formula.
COMPUTED_IN_R = "computed_in_r"

_NOT_FRAMES = {
    "Series": "For one row, write data.iloc[[0]]; for one column, data[['x']].",
    "LazyFrame": "Call collect() first.",
    "str": "Read a file first, as with read_csv.",
}


class ComputedInRError(ValueError):
    """New data lack a column that R code made for the training data."""

    column: str


class Table:
    """A pandas or polars frame, an Arrow table, or a dict of columns.

    `computed` maps each column that R computed to the columns that it was computed from.
    """

    def __init__(self, data: object, computed: Mapping[str, Sequence[str]] | None = None) -> None:
        self.frame = _as_frame(data)
        self.computed = computed or self.frame.attrs.get(COMPUTED_IN_R, {})
        self.n_rows = len(self.frame)
        names = list(map(str, self.frame.columns.tolist()))
        self.positions = dict(zip(names, range(len(names)), strict=True))
        self._names = names
        self._repeated: set[str] = set()
        if len(self.positions) < len(names):
            self._repeated = {name for name, count in Counter(names).items() if count > 1}
        self._numeric = [dtype.kind in "iuf" for dtype in self.frame.dtypes.tolist()]

    def position(self, name: str) -> int:
        if name not in self.positions:
            if name in self.computed:
                error = ComputedInRError(
                    f"This model uses {name!r}, which only R code can compute, and a saved model "
                    "holds no code. Predict with the object that R fitted (saveRDS keeps it), or "
                    "add a column of that name to the data."
                )
                error.column = name
                raise error
            raise ValueError(f"The data have no column {name!r}. {self._suggest(name)}")
        if name in self._repeated:
            copies = [self.frame.iloc[:, i] for i, other in enumerate(self._names) if other == name]
            if not all(copies[0].equals(copy) for copy in copies):
                raise ValueError(f"The data have different columns named {name!r}. Rename them.")
        return self.positions[name]

    def require(self, names: Iterable[str]) -> None:
        for name in names:
            self.position(name)

    def is_numeric(self, name: str) -> bool:
        return self._numeric[self.position(name)]

    def series(self, name: str) -> "pd.Series[Any]":
        return self.frame.iloc[:, self.position(name)]

    def column(self, name: str, *, as_labels: bool = False) -> Column:
        return read_column(self.series(name), as_labels=as_labels)

    def numbers(self, names: Sequence[str]) -> Floats:
        """Numeric columns in one step: going through pandas for each is far slower."""
        block = self.frame.take([self.positions[name] for name in names], axis=1)
        return block.to_numpy(np.float64, na_value=np.nan)

    def per_row(self, role: str, given: object) -> tuple["pd.Series[Any]", str | None]:
        """An argument that names a column or has one value per row, and the column it is."""
        if isinstance(given, str):
            return self.series(given), given
        if np.ndim(given) != 1 or len(series := pd.Series(given)) != self.n_rows:  # type: ignore[arg-type]
            raise ValueError(
                f"{role} must name a column or have one value for each of the {self.n_rows:,} rows."
            )
        index = self.frame.index
        reordered = isinstance(given, pd.Series) and not series.index.equals(index)
        if reordered and set(series.index) == set(index):
            raise ValueError(
                f"{role} has the data's index in another order. Pass it as a column of the data."
            )
        name = str(series.name)
        return series, name if name in self.positions and series.equals(self.series(name)) else None

    def _suggest(self, name: str) -> str:
        if name in self.frame.index.names:
            return "It is in their index: call reset_index() first."
        if len(self._names) == 1 and any(mark in self._names[0] for mark in ";\t,|"):
            return f"Their only column is {show(self._names)}: was the file's separator right?"
        folded = {other.casefold().strip(): other for other in self._names}
        if nearest := get_close_matches(name.casefold(), folded, n=1):
            return f"Did you mean {quote(folded[nearest[0]])}?"
        return f"They have {show(self._names, 12) or 'no columns'}."


def _as_frame(data: Any) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, Mapping):
        one_row = all(map(pd.api.types.is_scalar, data.values()))
        return pd.DataFrame([data] if one_row else dict(data))
    if hasattr(data, "get_columns"):
        # Polars' own conversion needs pyarrow.
        return pd.DataFrame({column.name: _from_polars(column) for column in data.get_columns()})
    if hasattr(data, "column_names"):
        return pd.DataFrame(data.to_pandas(integer_object_nulls=True))
    kind = type(data).__name__
    advice = _NOT_FRAMES.get(kind, "For arrays, use the scikit-learn estimators.")
    raise ValueError(f"data must be a data frame or a dict of columns, not {kind}. {advice}")


def _from_polars(column: Any) -> Any:
    if type(column.dtype).__name__ == "Enum":
        return pd.Categorical(column.to_numpy(), column.dtype.categories.to_list())
    if column.dtype.is_integer() and column.null_count():  # as floats, long IDs would merge
        return pd.arrays.IntegerArray(column.fill_null(0).to_numpy(), column.is_null().to_numpy())
    values = column.to_numpy()
    return values if values.ndim == 1 else column.to_list()
