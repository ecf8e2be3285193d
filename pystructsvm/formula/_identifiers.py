"""Refusals of row numbers and numeric IDs that only a dot has put among the inputs.

They measure nothing, and give the response away whenever the rows were once sorted by it.
"""

import re
from collections.abc import Sequence

import numpy as np

from .._arrays import Codes, Floats
from .._checks import show
from ._syntax import quote

# What pandas, polars and readr call a column without a heading.
_NO_HEADING = re.compile(r"Unnamed: 0(\.\d+)?|\.\.\.1|")
_CALLED_ID = re.compile(r"(?i:(.*[ ._])?id|id[ ._].*)|.*[a-z]I[Dd]")
_MOST_CODES = 10  # an ID with so few values is a code, like any other small whole number
_LOG_CHANCE = np.log(1e-7)  # small enough for 20,000 columns of counts


def check_identifiers(variables: Floats, names: Sequence[str], swept_in: list[int]) -> None:
    """Look at the columns `swept_in` of `variables`."""
    counters = _counters(variables, np.array(swept_in, np.int64))
    if 2 * len(counters) > len(names):  # ranks, a design, or a lone x = 1, 2, 3...
        counters = []
    for v in swept_in:
        name = names[v]
        if _NO_HEADING.fullmatch(name) or (name == "X" and _is_from_read_csv(variables, v)):
            raise ValueError(
                f"{quote(name)} looks like row numbers saved with the file. Read it with "
                f"index_col=0, or leave it out with '. - {quote(name)}'."
            )
        if v in counters or (_CALLED_ID.fullmatch(name) and _many_whole_numbers(variables[:, v])):
            first = show(list(map(int, variables[:3, v])))
            raise ValueError(
                f"{name!r} looks like an ID or a row number ({first}, ...), which can give the "
                f"response away. Leave it out with '. - {quote(name)}', or use it with "
                f"'. + {quote(name)}'."
            )


def _is_from_read_csv(variables: Floats, v: int) -> bool:
    """R calls a column without a heading X, which is also a common name for an input."""
    first = variables[:, 0]
    return v == 0 and variables.shape[1] > 1 and all(np.diff(first) > 0) and all(first % 1 == 0)


def _many_whole_numbers(values: Floats) -> bool:
    return bool((values == np.rint(values)).all()) and len(np.unique(values)) > _MOST_CODES


def _counters(variables: Floats, columns: Codes) -> list[int]:
    """The columns of whole numbers that never repeat, in a range so narrow that some should.

    This holds in any order of the rows, and for a sample of them.
    """
    n = len(variables)
    for count in (2, 32, 1024, n):  # a few rows rule out most columns
        values = np.sort(variables[:count, columns], axis=0)
        kept = (values == np.rint(values)).all(axis=0) & (values[1:] > values[:-1]).all(axis=0)
        columns, span = columns[kept], values[-1, kept] - values[0, kept] + 1
        if not len(columns):
            return []
    # The chance that n draws from `span` equally likely values all differ.
    log_chance = np.log1p(-np.arange(n)[:, None] / span).sum(axis=0)
    return list(map(int, columns[log_chance < _LOG_CHANCE]))
