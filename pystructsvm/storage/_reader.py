"""From records to objects, trusting nothing in them."""

import math
from dataclasses import fields
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

import numpy as np

from ._catalogue import CHECKS, CLASSES, Record
from ._index import index_from_parts
from ._writer import DTYPES

# Records that each use an earlier one twice describe a vast tree in a few bytes.
_MOST_USES_PER_BYTE = 16


class Reader:
    """Builds records in order. One can refer only to earlier ones, so there are no cycles.

    No dimension and no code in an honest file exceeds the file's size, and none is let through:
    arrays of such sizes would be allocated later.
    """

    def __init__(self, buffer: memoryview, file_size: int) -> None:
        self._buffer, self._limit = buffer, file_size
        self._objects: list[Any] = []
        self._tree_sizes: list[int] = []
        self._tree_size = 0

    def read(self, records: list[Record]) -> Any:
        for record in records:
            self._tree_size = 1
            self._objects.append(self._build(record))
            self._tree_sizes.append(self._tree_size)
        return self._objects[-1]

    def _build(self, record: Record) -> Any:
        match record:
            case {"array": dtype, "shape": list(shape), "order": "C" | "F" as order}:
                return self._array(dtype, shape, order)
            case {"index": parts}:
                return index_from_parts(self._decode(parts))
            case {"tag": str(tag), "fields": dict(values)} if tag in CLASSES:
                return self._instance(tag, self._decode({"dict": values}))
        raise ValueError(f"unknown record {record}")

    def _decode(self, value: Any) -> Any:
        if isinstance(value, list):
            return tuple(map(self._decode, value))
        if not isinstance(value, dict):
            return value
        match value:
            case {"ref": int(position)} if 0 <= position < len(self._objects):
                self._tree_size += self._tree_sizes[position]
                if self._tree_size > _MOST_USES_PER_BYTE * self._limit:
                    raise ValueError("it repeats its parts too often")
                return self._objects[position]
            case {"dict": dict(items)}:
                return {key: self._decode(item) for key, item in items.items()}
            case {"float": "nan" | "inf" | "-inf" as text}:
                return float(text)
        raise ValueError(f"unknown value {value}")

    def _array(self, dtype: str, shape: list[int], order: Literal["C", "F"]) -> Any:
        if dtype not in DTYPES or not all(0 <= length <= self._limit for length in shape):
            raise ValueError(f"an array has type {dtype} and shape {shape}")
        flat = np.frombuffer(self._buffer, dtype, math.prod(shape))
        self._buffer = self._buffer[flat.nbytes :]
        return flat.reshape(shape, order=order).astype(flat.dtype.newbyteorder("="), order=order)

    def _instance(self, tag: str, values: dict[str, Any]) -> Any:
        kind = CLASSES[tag]
        hints = _hints(kind)
        if values.keys() != hints.keys():
            raise ValueError(f"{tag} has the wrong fields: {sorted(values.keys() ^ hints.keys())}")
        for name, value in values.items():
            if not self._conforms(value, hints[name]):
                raise ValueError(f"the {name} of {tag} is of the wrong type or out of range")
        instance = kind(**values)
        if kind in CHECKS and not CHECKS[kind](instance):
            raise ValueError(f"the sizes in {tag} disagree")
        return instance

    def _conforms(self, value: Any, hint: Any) -> bool:
        if hint is Any:
            return True
        if isinstance(hint, type):
            return isinstance(value, int | float if hint is float else hint)
        origin, args = get_origin(hint), get_args(hint)
        if origin in (Union, UnionType):
            return any(self._conforms(value, each) for each in args)
        if origin is Literal:
            return isinstance(value, str | int) and value in args
        if not isinstance(value, origin):
            return False
        if origin is np.ndarray:
            codes = value.dtype.kind == "i"
            return not codes or bool(np.all((value >= -1) & (value <= self._limit)))
        if origin is dict:
            return all(self._conforms(item, args[1]) for item in value.values())
        return all(self._conforms(item, args[0]) for item in value)


@cache
def _hints(kind: type) -> dict[str, Any]:
    """Each field's type. One that is written as text exists only for the type checker."""
    return {f.name: Any if isinstance(f.type, str) else f.type for f in fields(kind)}
