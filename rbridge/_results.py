"""Results by the digest of their saved bytes, so that R need not send those with every call."""

import hashlib
from collections import OrderedDict

from .. import storage

MOST_KEPT = 16
MOST_BYTES = 2**29  # The newest result is kept whatever its size.

_kept: OrderedDict[str, tuple[object, int]] = OrderedDict()


class NotKeptError(Exception):
    """R must send the request again, with the bytes."""


def keep(result: object) -> tuple[str, bytes]:
    """The key and the bytes that R holds for a result."""
    data = storage.to_bytes(result)
    return _add(result, data), data


def find(key: str, data: bytes) -> object:
    """The result in `data` or, if that is empty, the one that was kept under `key`."""
    if data:
        key = _add(storage.from_bytes(data, name="This R object"), data)
    elif key not in _kept:
        raise NotKeptError
    _kept.move_to_end(key)
    return _kept[key][0]


def _add(result: object, data: bytes) -> str:
    key = hashlib.sha256(data).hexdigest()
    _kept[key] = (result, len(data))
    _kept.move_to_end(key)
    while len(_kept) > MOST_KEPT or (
        len(_kept) > 1 and sum(size for _, size in _kept.values()) > MOST_BYTES
    ):
        _kept.popitem(last=False)
    return key
