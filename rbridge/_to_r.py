"""Python's values as R's."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ..formula import Design
from ..kernels import Kernel
from ..models import Result
from ..report import Summary
from . import _results
from ._serial import DOUBLE, INTEGER, LIST, LOGICAL, NA_DOUBLE, NA_INTEGER, NULL, RAW, TEXT, RObject

_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")


def to_r(value: Any) -> RObject:
    """A mapping or dataclass is a named list, and a sequence of scalars is a vector."""
    match value:
        case None:
            return RObject(NULL)
        case Result():
            key, data = _results.keep(value)
            return _list({"key": key, "bytes": data}, _result_classes(type(value)))
        case Kernel():
            given = {f.name: v for f in fields(value) if (v := getattr(value, f.name)) != f.default}
            return _list(given, [type(value).__name__, "structsvm_kernel"])
        case Summary():
            return _list(vars(value) | {"text": repr(value)}, ["structsvm_summary"])
        case Design():
            derived = [name for name, part in vars(Design).items() if isinstance(part, property)]
            return _list(vars(value) | {name: getattr(value, name) for name in derived})
        case bytes():
            return RObject(RAW, np.frombuffer(value, np.uint8))
        case os.PathLike():
            return to_r(os.fspath(value))
        case pd.DataFrame():
            return _frame(value)
        case pd.Series():
            vector = _vector(value)
            if not _is_counter(value.index):
                vector.attributes["names"] = _text(value.index)
            return vector
        case np.ndarray() if value.ndim > 1:
            vector = _vector(pd.Series(value.ravel("F")))
            vector.attributes["dim"] = RObject(INTEGER, value.shape)
            return vector
        case np.ndarray() | pd.Index() | pd.api.extensions.ExtensionArray():
            return _vector(pd.Series(value))
        case Mapping():
            return _list(value)
        case list() | tuple() if _is_vector(value):
            return _vector(pd.Series(value)) if value else RObject(TEXT)
        case list() | tuple():
            return RObject(LIST, [to_r(each) for each in value])
        case str():
            return RObject(TEXT, [value])
        case _ if is_dataclass(value):
            return _list({field.name: getattr(value, field.name) for field in fields(value)})
        case _ if pd.api.types.is_scalar(value):
            return _vector(pd.Series([value]))
    raise TypeError(f"A {type(value).__name__} cannot be passed to R.")


def _is_vector(values: Sequence[Any]) -> bool:
    """Whether the values are all text, all truth values or all numbers."""
    kinds = (str, bool | np.bool_, Real)
    return any(all(isinstance(value, kind) for value in values) for kind in kinds)


def _result_classes(kind: type) -> list[str]:
    names = [base.__name__ for base in kind.__mro__ if issubclass(base, Result)]
    return ["structsvm" + re.sub("([A-Z])", r"_\1", name).lower() for name in names]


def _label(value: Any) -> str:
    if isinstance(value, tuple):
        return ":".join(map(_label, value))
    return str(value).upper() if isinstance(value, bool | np.bool_) else str(value)


def _text(labels: Iterable[Any]) -> RObject:
    return RObject(TEXT, list(map(_label, labels)))


def _list(items: Mapping[Any, Any], classes: Iterable[str] = ()) -> RObject:
    attributes = {"names": _text(items)} | ({"class": _text(classes)} if classes else {})
    return RObject(LIST, [to_r(value) for value in items.values()], attributes)


def _is_counter(index: "pd.Index[Any]") -> bool:
    """Whether the labels only number the rows, as Python does or as R does."""
    counters = (pd.RangeIndex(start, len(index) + start) for start in (0, 1))
    return index.names == [None] and any(map(index.equals, counters))


def _vector(series: "pd.Series[Any]") -> RObject:
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        codes = np.asarray(series.cat.codes, np.int32) + 1
        classes = ["ordered", "factor"] if dtype.ordered else ["factor"]
        attributes = {"levels": _text(dtype.categories), "class": _text(classes)}
        return RObject(INTEGER, np.where(codes, codes, NA_INTEGER), attributes)
    if dtype.kind in "mM":
        return _times(series)
    content = "floating" if dtype.kind == "f" else pd.api.types.infer_dtype(series.dropna())
    missing = series.isna().to_numpy()
    if content not in (*_NUMBERS, "boolean"):
        codes, found = series.factorize()
        return RObject(TEXT, np.array([*map(_label, found), None], object)[codes].tolist())
    numbers = np.full(len(series), NA_DOUBLE)
    numbers[~missing] = series.array[~missing].astype(np.float64)
    if content == "boolean" or (content == "integer" and not (abs(numbers) >= 2**31).any()):
        kind = LOGICAL if content == "boolean" else INTEGER
        return RObject(kind, np.where(missing, NA_INTEGER, numbers))
    if content == "integer" and (abs(numbers) >= 2**53).any():  # Doubles would merge such codes.
        return _vector(series.astype("string"))
    return RObject(DOUBLE, numbers)


def _times(series: "pd.Series[Any]") -> RObject:
    if series.dtype.kind == "m":
        attributes = {"class": _text(["difftime"]), "units": _text(["secs"])}
    else:
        attributes = {"class": _text(["POSIXct", "POSIXt"]), "tzone": _text(["UTC"])}
        series = pd.to_datetime(series, utc=True) - pd.Timestamp("1970-01-01", tz="UTC")
    return RObject(DOUBLE, _vector(series.dt.total_seconds()).values, attributes)


def _frame(frame: pd.DataFrame) -> RObject:
    """An index that can be row names becomes them; any other becomes the first columns."""
    index, rows = frame.index, RObject(INTEGER, [NA_INTEGER, -len(frame)] if len(frame) else [])
    if not _is_counter(index):
        if index.is_unique and (index.inferred_type == "string" or index.names == [None]):
            rows = _vector(index.to_series()) if index.dtype.kind == "i" else _text(index)
            rows = _text(index) if rows.type == DOUBLE else rows
        else:
            frame = frame.reset_index(allow_duplicates=True)
    names = [
        tuple(part for part in name if part != "") if isinstance(name, tuple) else name
        for name in frame.columns
    ]
    attributes = {"names": _text(names), "class": _text(["data.frame"]), "row.names": rows}
    if all(dtype == np.float64 for dtype in frame.dtypes):  # Thousands of Series would be slow.
        block = frame.to_numpy(np.float64).T
        columns = [RObject(DOUBLE, row) for row in np.where(np.isnan(block), NA_DOUBLE, block)]
    else:
        columns = [_vector(series) for _, series in frame.items()]
    return RObject(LIST, columns, attributes)
