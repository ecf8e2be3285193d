"""Columns to split by after the fit, such as the centre or the patient, kept as codes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arrays import Codes
from ._design import Design
from ._rows import Rows
from ._spelling import check_spelling
from ._table import Table

MOST_SPARE_COLUMNS = 50
# A column with more levels, or nearly one for each row, may name people: only its codes are kept.
MOST_LABELS = 50


@dataclass(frozen=True)
class Levels:
    """A code for each row, and the codes' labels, which may be left empty."""

    codes: Codes
    labels: tuple[Any, ...]


def spare_columns(data: Any, design: Design, rows: Rows) -> dict[str, Levels | str]:
    """The levels of each column outside the inputs, or the reason why it cannot divide rows."""
    table = Table(data)
    used = {design.response_name, *design.inputs.variable_names}
    names = [name for name in table.positions if name not in used]
    if len(names) > MOST_SPARE_COLUMNS:
        is_float = [dtype.kind == "f" for dtype in table.frame.dtypes]
        names.sort(key=lambda name: is_float[table.positions[name]])
    spare: dict[str, Levels | str] = {}
    for name in names[:MOST_SPARE_COLUMNS]:
        try:
            spare[name] = _read_levels(table, name, rows)
        except (TypeError, NotImplementedError, ValueError) as reason:  # the first two: lists
            spare[name] = f"Rows cannot be divided by {name!r}: {reason}"
    return spare


def find_levels(
    role: str, given: Any, design: Design, rows: Rows, spare: dict[str, Levels | str]
) -> Levels:
    """The levels of a column's name, or of one value for each row of the training data."""
    if not isinstance(given, str):
        return _read_levels(Table({role: rows.beside(role, given).array}), role, rows)
    inputs = design.inputs
    if given in inputs.variable_names:
        variable = inputs.variable_names.index(given)
        values, codes = np.unique(rows.variables[:, variable], return_inverse=True)
        return Levels(codes, inputs.level_names[variable] or tuple(values.tolist()))
    found = spare.get(given) or (
        f"The fit has kept no column {given!r}. Give {role} the name of a column of its data, or "
        "one value for each row."
    )
    if isinstance(found, str):
        raise ValueError(found)
    return found


def _read_levels(table: Table, name: str, rows: Rows) -> Levels:
    codes, found = table.series(name).array[rows.position].factorize()
    labels: tuple[Any, ...] = ()
    # Reading labels takes a step for each, which measurements and row names need not pay.
    if len(found) <= MOST_LABELS or not (table.is_numeric(name) or len(found) == len(rows)):
        codes, labels = table.column(name, as_labels=True).take(rows.position).factor()
        check_spelling(name, labels, exact=True)
    elif table.is_numeric(name):
        codes = np.where(codes < 0, -1, np.argsort(found.argsort())[codes])
    if missing := np.count_nonzero(codes < 0):
        raise ValueError(f"{name!r} is missing in {missing:,} of the fit's rows.")
    return Levels(codes, labels if len(labels) <= min(MOST_LABELS, len(rows) / 2) else ())
