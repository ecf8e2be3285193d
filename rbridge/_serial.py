"""R's own serialisation, for vectors, lists and their attributes.

This is version 2 of the format in "R Internals", in the machine's byte order. R reads and writes
it in C, with every kind of NA intact. Code, environments and pointers are refused.
"""

import locale
import struct
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

NULL, SYMBOL, PAIRS, CHARACTERS, REFERENCE = 254, 1, 2, 9, 255
LOGICAL, INTEGER, DOUBLE, COMPLEX, TEXT, LIST, RAW = 10, 13, 14, 15, 16, 19, 24
NA_INTEGER = -(2**31)
NA_DOUBLE = np.uint64(0x7FF80000000007A2).view(np.float64)

_DTYPES = {LOGICAL: "i4", INTEGER: "i4", DOUBLE: "f8", COMPLEX: "c16", RAW: "u1"}
_IS_OBJECT, _HAS_ATTRIBUTES, _HAS_TAG = 1 << 8, 1 << 9, 1 << 10
_LATIN1, _UTF8 = 1 << 14, 1 << 15
_MAX_DEPTH = 50
_ONE, _TWO = struct.Struct("=i"), struct.Struct("=ii")
_START = b"B\n" + _ONE.pack(2)
_VERSIONS = _TWO.pack(0x040000, 0x020300)  # of the writer, and of the oldest R that can read it


@dataclass(slots=True)
class RObject:
    """An R vector. `values` is an array, or a list of text and None, or a list of RObjects."""

    type: int
    values: Any = ()
    attributes: dict[str, "RObject"] = field(default_factory=dict)

    def get(self, name: str) -> Any:
        """An attribute's values; empty if there is no such attribute."""
        return self.attributes[name].values if name in self.attributes else ()


def unserialize(data: bytes | bytearray | memoryview) -> RObject:
    """Read what `serialize(x, NULL, xdr = FALSE, version = 2)` wrote. Arrays are views of it."""
    reader = _Reader(memoryview(data))
    if reader.take(len(_START) + len(_VERSIONS))[: len(_START)] != _START:
        raise ValueError("The message is not serialised R data.")
    return reader.item(0)


def serialize(item: RObject) -> bytearray:
    """The bytes that R's `unserialize` reads."""
    return bytearray().join([_START, _VERSIONS, *_pieces(item)])


class _Reader:
    def __init__(self, data: memoryview) -> None:
        self.data, self.at = data, 0
        self.symbols: list[str] = []
        # The two languages share a process, and so a locale. In the C locale, text is UTF-8.
        plain = locale.setlocale(locale.LC_CTYPE) in ("C", "POSIX")
        self.native = "utf-8" if plain else locale.getencoding()

    def take(self, size: int) -> memoryview:
        start, self.at = self.at, self.at + size
        if size < 0 or self.at > len(self.data):
            raise ValueError("The message from R is cut short.")
        return self.data[start : self.at]

    def integer(self) -> int:
        return int.from_bytes(self.take(4), sys.byteorder, signed=True)

    def item(self, depth: int) -> RObject:
        if depth > _MAX_DEPTH:
            raise ValueError(f"Lists may be nested {_MAX_DEPTH} deep at most.")
        flags = self.integer()
        kind = flags & 255
        if kind == NULL:
            return RObject(NULL)
        if kind not in _DTYPES and kind not in (TEXT, LIST):
            raise ValueError("Only data can be passed here, not a function or other R code.")
        length = self.integer()
        if length == -1:
            length = (self.integer() << 32) + self.integer() % 2**32
        values: Any
        if kind == TEXT:
            values = [self.characters() for _ in range(length)]
        elif kind == LIST:
            values = [self.item(depth + 1) for _ in range(length)]
        else:
            dtype = np.dtype(_DTYPES[kind])
            values = np.frombuffer(self.take(length * dtype.itemsize), dtype)
        return RObject(kind, values, self.attributes(depth) if flags & _HAS_ATTRIBUTES else {})

    def characters(self) -> str | None:
        flags, length = _TWO.unpack(self.take(8))
        if length == -1:
            return None
        # What R marks as Latin-1, it reads as Windows' superset of that.
        encoding = "utf-8" if flags & _UTF8 else "cp1252" if flags & _LATIN1 else self.native
        return str(self.take(length), encoding, "backslashreplace")

    def attributes(self, depth: int) -> dict[str, RObject]:
        found = {}
        while self.integer() & 255 == PAIRS:
            name = self.symbol()
            found[name] = self.item(depth + 1)
        return found

    def symbol(self) -> str:
        flags = self.integer()
        if flags & 255 == SYMBOL:
            self.symbols.append(self.characters() or "")
            return self.symbols[-1]
        if flags & 255 != REFERENCE or not 0 < flags >> 8 <= len(self.symbols):
            raise ValueError("The message from R has an attribute without a name.")
        return self.symbols[(flags >> 8) - 1]


def _pieces(item: RObject) -> Iterator[bytes]:
    if item.type == NULL:
        yield _ONE.pack(NULL)
        return
    flags = _HAS_ATTRIBUTES * bool(item.attributes) | _IS_OBJECT * ("class" in item.attributes)
    length = len(item.values)
    yield _ONE.pack(item.type | flags)
    yield _ONE.pack(length) if length < 2**31 else struct.pack("=iII", -1, *divmod(length, 2**32))
    if item.type == TEXT:
        encoded = {text: _characters(text) for text in set(item.values)}
        yield b"".join(map(encoded.__getitem__, item.values))
    elif item.type == LIST:
        for element in item.values:
            yield from _pieces(element)
    else:
        yield np.asarray(item.values, _DTYPES[item.type]).tobytes()
    for name, value in item.attributes.items():
        yield _TWO.pack(PAIRS | _HAS_TAG, SYMBOL) + _characters(name)
        yield from _pieces(value)
    if item.attributes:
        yield _ONE.pack(NULL)


def _characters(text: str | None) -> bytes:
    if text is None:
        return _TWO.pack(CHARACTERS, -1)
    data = text.replace("\0", "\\0").encode(errors="backslashreplace")  # R's text holds no NUL.
    return _TWO.pack(CHARACTERS | _UTF8, len(data)) + data
