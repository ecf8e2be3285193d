"""One progress bar for a whole job, counting the outermost tasks."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from .._parallel import Item, Result, parallel_map, thread_budget

PATIENCE = 3.0  # seconds before a bar appears unasked


class _Bar:
    """Made at the first task, so that a fit with nothing to tune pays nothing for it."""

    def __init__(self, delay: float) -> None:
        self.delay = delay
        self.shown: Any = None

    def expect(self, count: int) -> Callable[[], object]:
        if self.shown is None:
            from tqdm import tqdm

            self.shown = tqdm(total=0, desc="Fitting", unit="task", delay=self.delay, leave=False)
        self.shown.total += count
        return lambda: self.shown.update()


_bar: ContextVar[_Bar | None] = ContextVar("bar", default=None)


@contextmanager
def job(n_jobs: int | None, progress: bool | None) -> Iterator[None]:
    """Run with these threads, and with a bar at once (True), on long runs (None) or never."""
    bar = None if progress is False else _Bar(0.0 if progress else PATIENCE)
    token = _bar.set(bar)
    try:
        with thread_budget(n_jobs):
            yield
    finally:
        _bar.reset(token)
        if bar is not None and bar.shown is not None:
            bar.shown.close()


def tracked_map(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`parallel_map`, moving the job's bar unless an enclosing call already does."""
    bar = _bar.get()
    token = _bar.set(None)
    try:
        return parallel_map(function, items, bar.expect(len(items)) if bar else None, portable=True)
    finally:
        _bar.reset(token)
