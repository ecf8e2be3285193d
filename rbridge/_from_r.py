"""R's values as Python's."""

from typing import Any

import numpy as np
import pandas as pd

from .. import kernels
from ..formula import COMPUTED_IN_R, learnt_note
from . import _results
from ._serial import DOUBLE, INTEGER, LIST, LOGICAL, NA_INTEGER, NULL, TEXT, RObject

_KERNELS = {kind.__name__: kind for kind in kernels.Kernel.__subclasses__()}
_MANY_COLUMNS = 100
_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86400, "weeks": 604800}


def from_r(item: RObject) -> Any:
    """Names make a dict, and one unnamed value is a scalar. A whole number is an int."""
    if item.type == NULL:
        return None
    classes, names = item.get("class"), item.get("names")
    if "data.frame" in classes:
        return _frame(item)
    if len(item.get("dim")) > 1:
        return _matrix(item)
    if item.type == LIST:
        values = [from_r(element) for element in item.values]
        if "structsvm_result" in classes:
            return _results.find(values[0], bytes(item.values[1].values))
        if "structsvm_kernel" in classes:
            return _KERNELS[classes[0]](**dict(zip(names, values, strict=True)))
        return _mapping(names, values) if names else values
    if "dimnames" in item.attributes:  # a table of one variable
        names = item.get("dimnames")[0].values
    column = _column(item)
    if names:
        return _mapping(names, list(map(_scalar, column)))
    return _scalar(column[0]) if len(column) == 1 else column


def _mapping(names: list[str], values: list[Any]) -> dict[str, Any]:
    if len(set(names)) < len(names) or not all(names):
        raise ValueError(f"Give each value a name of its own, not {names!r:.80}.")
    return dict(zip(names, values, strict=True))


def _scalar(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and value.is_integer() and abs(value) <= 2**53:
        return int(value)
    # None would ask for an argument's default.
    return pd.NA if value is None else value


def _column(item: RObject) -> Any:
    values, classes = item.values, item.get("class")
    if item.type in (TEXT, LIST):
        elements = values if item.type == TEXT else map(from_r, values)
        return np.fromiter(elements, object, len(values))
    if "factor" in classes:
        levels = ["<NA>" if level is None else level for level in item.get("levels")]
        codes = np.where(values == NA_INTEGER, 0, values) - 1
        return pd.Categorical.from_codes(codes, pd.Index(levels), "ordered" in classes)
    if "integer64" in classes:
        whole = values.view(np.int64)
        return pd.arrays.IntegerArray(whole, whole == np.iinfo(np.int64).min)
    if {"Date", "POSIXct", "difftime"} & set(classes):
        return _times(item)
    if item.type not in (LOGICAL, INTEGER):
        return values
    missing, values = values == NA_INTEGER, values.astype(bool if item.type == LOGICAL else "i8")
    masked = pd.arrays.BooleanArray if item.type == LOGICAL else pd.arrays.IntegerArray
    return masked(values, missing) if missing.any() else values


def _times(item: RObject) -> Any:
    classes, values = item.get("class"), item.values
    if item.type != DOUBLE:
        values = np.where(values == NA_INTEGER, np.nan, values)
    (unit,) = item.get("units") or ["days" if "Date" in classes else "secs"]
    with np.errstate(invalid="ignore"):  # Whatever is not finite becomes NaT.
        spans = np.rint(values * (_SECONDS[unit] * 1e6)).astype("timedelta64[us]")
    if "difftime" in classes:
        return pd.array(spans)
    times = pd.DatetimeIndex(spans.view("datetime64[us]"))
    return (times if "Date" in classes else times.tz_localize("UTC")).array


def _matrix(item: RObject) -> Any:
    values = np.asarray(_column(item)).reshape(item.get("dim"), order="F")
    if "dimnames" not in item.attributes:
        return values
    return pd.DataFrame(values, *(names.values or None for names in item.get("dimnames")))


def _frame(item: RObject) -> pd.DataFrame:
    frame = _joined(list(map(_column, item.values)), _index(item.get("row.names")))
    frame.columns = pd.Index(item.get("names"))
    if COMPUTED_IN_R in item.attributes:
        frame.attrs[COMPUTED_IN_R] = _computed(*item.get(COMPUTED_IN_R))
    return frame


def _joined(columns: list[Any], index: Any) -> pd.DataFrame:
    if len(columns) < _MANY_COLUMNS:
        return pd.DataFrame(dict(enumerate(columns)), index)
    # pandas takes 10 microseconds over each column, so numbers of one type go in as a matrix.
    others = dict(enumerate(columns))
    blocks = []
    for dtype in (np.dtype("f8"), np.dtype("i8")):
        if alike := [j for j, column in others.items() if column.dtype == dtype]:
            matrix = np.array([others.pop(j) for j in alike]).T
            blocks.append(pd.DataFrame(matrix, index, alike, copy=False))
    return pd.concat([*blocks, pd.DataFrame(others, index)], axis=1).sort_index(axis=1)


def _computed(sources: RObject, learnt: RObject) -> dict[str, tuple[str, ...]]:
    computed = _mapping(sources.get("names"), [tuple(each.values) for each in sources.values])
    for name, note in dict(from_r(learnt)).items():
        computed[name] += (learnt_note(**note),)
    return computed


def _index(rows: Any) -> Any:
    if not isinstance(rows, np.ndarray):
        return pd.Index(list(rows))
    short = len(rows) == 2 and rows[0] == NA_INTEGER  # R's way to write 1:n
    if short or np.array_equal(rows, np.arange(len(rows)) + 1):
        return pd.RangeIndex(1, 1 + (abs(int(rows[1])) if short else len(rows)))
    # As numbers, names from 0 would pass for Python's own count of the rows.
    return pd.Index(rows.astype(str if 0 in rows else np.int64))
