"""Results as one versioned file of JSON and arrays. Nothing in a file is ever run as code."""

from ._catalogue import FORMAT, register, schema
from ._file import from_bytes, load, save, to_bytes, write_atomically

__all__ = [
    "FORMAT",
    "from_bytes",
    "load",
    "register",
    "save",
    "schema",
    "to_bytes",
    "write_atomically",
]
