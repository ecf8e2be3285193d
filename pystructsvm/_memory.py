"""How much memory the process may still take, and work in pieces that take little."""

import contextlib
import os
import resource
from pathlib import Path

_SMALL = 50_000_000  # bytes that are not worth asking the system about
_PIECE = 1 << 21  # values
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def pieces(count: int, values_each: int, values: int = _PIECE) -> list[slice]:
    """Runs of `count` rows or columns that hold about `values` values, and at least 16 of them."""
    step = max(16, values // max(values_each, 1))
    return [slice(first, first + step) for first in range(0, count, step)]


def times_in_memory(size: int, what: str) -> int | None:
    """How often `size` bytes fit, or None if they are few. Refuse `what` if they do not fit."""
    if size < _SMALL:
        return None
    if size > (room := _room()):
        raise ValueError(
            f"{what} needs about {size / 1e9:,.2f} GB of memory, and this process can take "
            f"{room / 1e9:,.2f} GB more. Use fewer rows, columns or interactions, or leave out "
            "factors with many levels."
        )
    return room // size


def _room() -> int:
    """The least that the machine, a container and ulimit leave. Other processes do not count."""
    page = os.sysconf("SC_PAGE_SIZE")
    mapped = resident = data = 0
    with contextlib.suppress(OSError):  # only Linux has this file
        pages = Path("/proc/self/statm").read_text().split()
        mapped, resident, data = (page * int(pages[field]) for field in (0, 1, 5))
    rooms = [page * os.sysconf("SC_PHYS_PAGES") - resident]
    for file in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):  # no container, or "max"
            rooms.append(int(Path(file).read_text()) - resident)
    for kind, used in ((resource.RLIMIT_AS, mapped), (resource.RLIMIT_DATA, data)):
        if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
            rooms.append(limit - used)
    return max(0, min(rooms))
