"""The response of training rows, which always have one."""

import numpy as np

from .._arrays import Codes, Floats
from ..formula import Rows


def response(rows: Rows) -> Floats | Codes:
    """Class codes or amounts."""
    assert rows.y is not None
    return rows.y


def classes_of(rows: Rows) -> Codes | None:
    """The class codes, or None in regression."""
    y = response(rows)
    return np.asarray(y, dtype=np.int64) if y.dtype.kind == "i" else None
