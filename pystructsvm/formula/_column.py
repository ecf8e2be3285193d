"""One column of numbers or labels, whatever type it arrived in."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from .._arrays import Codes, Flags, Floats
from .._checks import show

Label = str | int | float | bool
Kind = Literal["number", "logical", "text", "category", "date"]

# What pandas can find in a column of Python objects.
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["integer", "floating", "mixed-integer-float", "decimal", "empty"], "number"),
    **dict.fromkeys(["date", "datetime", "datetime64", "time", "period"], "date"),
    **dict.fromkeys(["timedelta", "timedelta64"], "date"),
    "boolean": "logical",
}
_END = r"(-?(?:inf|\d+(?:\.\d+)?(?:e[-+]\d+)?))"
_INTERVAL = re.compile(rf"([(\[]){_END}, {_END}([)\]])")
_CLOSED: dict[str, Any] = {"(]": "right", "[)": "left", "[]": "both", "()": "neither"}


@dataclass(frozen=True)
class Column:
    """Numbers, or positions in `labels` if it has those. NaN is missing in both.

    `intervals` says that the labels spell pandas intervals, which `as_interval` gives back.
    """

    values: Floats
    kind: Kind = "number"
    labels: tuple[Label, ...] | None = None
    intervals: bool = False

    def take(self, rows: Codes) -> Self:
        return replace(self, values=self.values[rows])

    def missing(self) -> Flags:
        return np.isnan(self.values)

    def factor(self) -> tuple[Codes, tuple[Label, ...]]:
        """Codes, -1 where missing, and the labels that occur, in order."""
        codes, found = pd.factorize(self.values, sort=True)
        if self.labels is not None:
            return codes, tuple(self.labels[int(code)] for code in found.tolist())
        return codes, tuple(map(bool if self.kind == "logical" else _label, found.tolist()))

    def numbers(self, name: str) -> Floats:
        """The values, if they are numbers."""
        if self.labels is None or self.missing().all():
            return self.values
        if self.kind == "date":
            raise ValueError(
                f"{name!r} holds dates or times ({show(self.labels)}). Turn them into numbers, "
                "such as days since the start, or leave the column out."
            )
        # Words first: they are why a column of numbers became text.
        labels = sorted(self.labels, key=lambda label: str(label)[-1:].isdigit())
        raise ValueError(
            f"{name!r} must hold numbers, but holds labels: {show(labels)}. Convert the column, "
            "or read the file again with its missing-value and decimal marks."
        )


def read_column(series: "pd.Series[Any]", *, as_labels: bool = False) -> Column:
    """Convert a Series. `as_labels` keeps whole numbers exact, however long they are."""
    if hasattr(getattr(series.dtype, "pyarrow_dtype", None), "ordered"):  # an Arrow dictionary
        series = series.array.__arrow_array__().to_pandas()
    dtype = series.dtype
    if dtype.kind in "fb" or (dtype.kind in "iu" and not as_labels):
        values = series.to_numpy(np.float64, na_value=np.nan)
        return Column(values, "logical" if dtype.kind == "b" else "number")
    if dtype.kind == "c":
        raise ValueError(f"{series.name!r} holds complex numbers.")
    if isinstance(dtype, pd.CategoricalDtype):
        return _labelled(
            np.asarray(series.cat.codes, np.int64), dtype.categories.tolist(), "category"
        )
    try:
        codes, uniques = series.array.factorize()
    except (TypeError, NotImplementedError):
        raise ValueError(f"{series.name!r} holds lists or the like, not single values.") from None
    found = uniques.tolist()
    content = pd.api.types.infer_dtype([value for value in found if not _is_blank(value)])
    kind = _KINDS.get(content, "text")
    if kind == "logical" or (kind == "number" and not as_labels):
        numbers = [np.nan if _is_blank(value) else float(value) for value in found]
        return Column(np.array([*numbers, np.nan])[codes], kind)
    return _labelled(codes, found, kind)


def _labelled(codes: Codes, found: list[Any], kind: Kind) -> Column:
    labels = [None if _is_blank(value) else _label(value) for value in found]
    if kind in ("text", "category"):  # a column of objects can hold both 1 and "1"
        numbers = {str(label): label for label in labels if isinstance(label, int | float)}
        labels = [
            numbers.get(label, label) if isinstance(label, str) else label for label in labels
        ]
    order = list(dict.fromkeys(label for label in labels if label is not None))
    if kind != "category":
        order.sort(key=lambda label: (isinstance(label, str), label))
    place: dict[Label | None, float] = {label: code for code, label in enumerate(order)}
    recode = np.array([*(place.get(label, np.nan) for label in labels), np.nan])
    intervals = all(
        isinstance(each, pd.Interval) and as_interval(str(each)) == each for each in found
    )
    return Column(recode[codes], kind, tuple(order), intervals)


def as_interval(label: Label) -> "pd.Interval[float] | Label":
    """The interval of numbers that a label spells, or else the label."""
    if not (spelt := _INTERVAL.fullmatch(str(label))):
        return label
    opening, left, right, closing = spelt.groups()
    low, high = (int(end) if end.lstrip("-").isdigit() else float(end) for end in (left, right))
    return pd.Interval(low, high, closed=_CLOSED[opening + closing])


def _is_blank(value: object) -> bool:
    return isinstance(value, str) and not value.strip()


def _label(value: object) -> Label:
    """A plain value that can be saved, and that is the same for 1 and 1.0."""
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, int | np.integer):
        return int(value)
    if isinstance(value, Real):
        return int(float(value)) if float(value).is_integer() else float(value)
    return str(value)


def match(labels: Iterable[Hashable], known: Sequence[Label]) -> Codes:
    """The position of each label in `known`, or -1. The text "1" matches 1, and "TRUE" True."""
    place: dict[Hashable, int] = {
        str(label).upper(): code for code, label in enumerate(known) if isinstance(label, bool)
    }
    place.update({str(label): code for code, label in enumerate(known)})
    place.update({label: code for code, label in enumerate(known)})
    return np.array([place.get(label, place.get(str(label), -1)) for label in labels], np.int64)
