"""From objects to records.

Each array, index and dataclass becomes one record, however often it is used, and after all that it
refers to. So the last record is the result. Within a record, a tuple is a JSON list, and
{"ref": position}, {"dict": items} and {"float": "nan"} stand for what JSON lacks.
"""

import math
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

from ._catalogue import TAGS, Record
from ._index import index_to_parts

DTYPES = ("<f8", "<i8", "|b1")
_WIDEST = dict(zip("fib", DTYPES, strict=True))


class Writer:
    """Collects the records, and the arrays' bytes in the same order."""

    def __init__(self) -> None:
        self.records: list[Record] = []
        self.buffers: list[Any] = []
        # Holding each object keeps its id from being used again.
        self._seen: dict[int, tuple[int, object]] = {}

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, str | int):
            return value
        if isinstance(value, float):
            return value if math.isfinite(value) else {"float": str(value)}
        if isinstance(value, tuple):
            return [self.encode(item) for item in value]
        if isinstance(value, dict) and all(isinstance(key, str) for key in value):
            return {"dict": self._each(value)}
        if id(value) not in self._seen:
            self.records.append(self._record(value))
            self._seen[id(value)] = len(self.records) - 1, value
        return {"ref": self._seen[id(value)][0]}

    def _record(self, value: Any) -> Record:
        if isinstance(value, np.ndarray) and value.dtype.kind in _WIDEST:
            # The order is kept because it decides how a matrix product rounds.
            dtype, fortran = _WIDEST[value.dtype.kind], np.isfortran(value)
            self.buffers.append(np.ravel(value.T if fortran else value).astype(dtype, copy=False))
            return {"array": dtype, "shape": value.shape, "order": "F" if fortran else "C"}
        if isinstance(value, pd.Index):
            return {"index": self.encode(index_to_parts(value))}
        if type(value) not in TAGS:
            raise TypeError(f"A {type(value).__name__} cannot be saved.")
        values = {field.name: getattr(value, field.name) for field in fields(value)}
        return {"tag": TAGS[type(value)], "fields": self._each(values)}

    def _each(self, values: dict[str, Any]) -> dict[str, Any]:
        return {name: self.encode(value) for name, value in values.items()}
