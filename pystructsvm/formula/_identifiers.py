"""Refusals of row numbers and numeric IDs that only a dot has put among the inputs.

They measure nothing, and give the response away whenever the rows were once sorted by it. Their
values look like those of a year, a dose or a rank, so the name must say what they are.
"""

import re
from collections.abc import Sequence

import numpy as np

from .._arrays import Floats
from .._checks import show
from ._syntax import quote
from ._table import Table

# What pandas, polars and readr call a column without a heading.
_NO_HEADING = re.compile(r"Unnamed: 0(\.\d+)?|\.\.\.1|")
_CALLED_ID = re.compile(r"(?i:(.*[ ._])?id|id[ ._].*)|.*[a-z]I[Dd]")
# `row_number` and `Sl. No.` count rows, but `day_number` and `time_index` measure something.
_CALLED_COUNTER = re.compile(
    r"(index|idx|level_0|row(id|names?)?|key|no|nr|#|serial|case|record|obs|observation|sample"
    r"|subject|patient|participant|respondent|s[lr]?(?=[ ._]*no))"
    r"[ ._]*(no|nr|num|number|index|#)?\.?",
    re.I,
)
_MOST_CODES = 10  # an ID with so few values is a code, like any other small whole number


def check_identifiers(
    variables: Floats, names: Sequence[str], swept_in: list[int], table: Table
) -> None:
    """Look at the columns `swept_in` of `variables`."""
    for v in swept_in:
        name, values = names[v], variables[:, v]
        if _NO_HEADING.fullmatch(name) or (name == "X" and _is_from_read_csv(values, table)):
            raise ValueError(
                f"{quote(name)} looks like row numbers saved with the file. Read it with "
                f"index_col=0, leave it out with '. - {quote(name)}', or use it with "
                f"'. + {quote(name)}'."
            )
        if _is_identifier(name, values):
            first = show(list(map(int, values[:3])))
            raise ValueError(
                f"{name!r} looks like an ID or a row number ({first}, ...), which can give the "
                f"response away. Leave it out with '. - {quote(name)}', or use it with "
                f"'. + {quote(name)}'."
            )


def _is_from_read_csv(values: Floats, table: Table) -> bool:
    """R calls a first column without a heading X, which is also a common name for an input."""
    leads = table.positions["X"] == 0 and len(table.positions) > 2
    return leads and _count_whole(values) > 0 and bool((np.diff(values) > 0).all())


def _is_identifier(name: str, values: Floats) -> bool:
    if _CALLED_ID.fullmatch(name):
        return _count_whole(values) > _MOST_CODES
    if _CALLED_COUNTER.fullmatch(name):
        return _count_whole(values) == len(values) > _MOST_CODES
    return False


def _count_whole(values: Floats) -> int:
    """The number of different values if all are whole, and otherwise 0."""
    return len(np.unique(values)) if (values == np.rint(values)).all() else 0
