"""The file: a header, JSON, the arrays' bytes, and the SHA-256 of all three.

Every format keeps this header and checksum, so that any release can tell a newer file from a
damaged one. Nothing is compressed, so a file cannot unpack to more than its size.
"""

import hashlib
import json
import os
import secrets
import shutil
import struct
from pathlib import Path
from typing import Any

from ._catalogue import FORMAT, MIGRATIONS, RESULTS
from ._reader import Reader
from ._writer import Writer

_MAGIC = b"\x89SSVM\r\n\x1a"
_HEADER = struct.Struct("<8sIQ")  # the magic, the format, and the length of the JSON
_CHECKSUM_SIZE = hashlib.sha256().digest_size
# What records of the wrong shape can raise, in the reader or in a class's own checks.
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)


def to_bytes(result: object) -> bytes:
    """The bytes that `result.save` writes."""
    if type(result) not in RESULTS:
        raise TypeError(f"Only results can be saved, not a {type(result).__name__}.")
    writer = Writer()
    writer.encode(result)
    text = json.dumps(writer.records, allow_nan=False, separators=(",", ":")).encode()
    pieces = [_HEADER.pack(_MAGIC, FORMAT, len(text)), text, *writer.buffers]
    checksum = hashlib.sha256()
    for piece in pieces:
        checksum.update(piece)
    return b"".join([*pieces, checksum.digest()])


def from_bytes(data: bytes | bytearray | memoryview, *, name: str = "This") -> Any:
    """The result that `to_bytes` stored. Errors call the data by `name`."""
    view = memoryview(data).cast("B")
    _check_magic(bytes(view[: len(_MAGIC)]), name)
    body, checksum = view[:-_CHECKSUM_SIZE], view[-_CHECKSUM_SIZE:]
    if len(body) < _HEADER.size or hashlib.sha256(body).digest() != checksum:
        raise ValueError(f"{name} is a damaged or incomplete saved result: its checksum is wrong.")
    _, version, length = _HEADER.unpack_from(body)
    if version > FORMAT:
        raise ValueError(
            f"{name} was saved by a newer pystructsvm, in format {version}. This one reads formats "
            f"up to {FORMAT}. Upgrade pystructsvm."
        )
    end = _HEADER.size + length
    try:
        records = json.loads(bytes(body[_HEADER.size : end]))
        for older in range(version, FORMAT):
            records = MIGRATIONS[older](records)
        result = Reader(body[end:], len(view)).read(records)
        if type(result) not in RESULTS:
            raise ValueError("it holds no result")
    except _MALFORMED as error:
        raise ValueError(f"{name} is a damaged saved result: {error!s:.200}") from error
    return result


def save(result: object, path: str | os.PathLike[str]) -> None:
    """Write a result to a file."""
    write_atomically(path, to_bytes(result))


def load(path: str | os.PathLike[str]) -> Any:
    """Read a result that `save` wrote, in this release or an earlier one.

    Parameters
    ----------
    path : str or Path

    Returns
    -------
    Fit, CrossValidation, Comparison, SelectionStudy, LambdaPath or ThetaPath

    Raises
    ------
    ValueError
        If the file is of another kind, damaged, or from a newer release.
    """
    name = repr(os.fspath(path))
    with Path(path).expanduser().open("rb") as file:
        start = file.read(len(_MAGIC))
        _check_magic(start, name)
        return from_bytes(start + file.read(), name=name)


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """Replace a file in one step, so that a failure leaves the old one whole."""
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {str(target.parent)!r} to write into.")
    if target.exists() and not target.is_file():
        raise ValueError(f"{os.fspath(path)!r} is a folder or a device. Name a file.")
    if target.exists() and not os.access(target, os.W_OK):  # renaming would not ask
        raise PermissionError(f"{os.fspath(path)!r} is write-protected.")
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _check_magic(start: bytes, name: str) -> None:
    if start != _MAGIC:
        raise ValueError(f"{name} is not a result that pystructsvm saved.")
