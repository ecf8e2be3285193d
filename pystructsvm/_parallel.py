"""One budget of threads, shared between Python's tasks and the core, and one way to stop them."""

import os
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from contextvars import ContextVar
from functools import cache, cached_property
from numbers import Integral
from typing import TypeVar

import joblib
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_budget: ContextVar[int | None] = ContextVar("budget", default=None)
_stops: ContextVar[tuple[threading.Event, ...]] = ContextVar("stops", default=())


def threads() -> int:
    """The number of threads that the running task may use."""
    return _budget.get() or _cores()


@contextmanager
def thread_budget(n_jobs: int | None) -> Iterator[None]:
    """Limit the threads used inside. None keeps the limit; -1 is all of it, -2 all but one."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(f"n_jobs must be a non-zero whole number or None, not {n_jobs!r}.")
    if n_jobs is not None and n_jobs < 0:
        n_jobs = max(1, threads() + 1 + n_jobs)
    token = _budget.set(_budget.get() if n_jobs is None else int(n_jobs))
    try:
        yield
    finally:
        _budget.reset(token)


def check_stop() -> None:
    """Raise if the job that this task belongs to has been interrupted or has failed."""
    if any(stop.is_set() for stop in _stops.get()):
        raise KeyboardInterrupt


def parallel_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    on_done: Callable[[], object] | None = None,
    *,
    portable: bool = False,
) -> list[Result]:
    """Apply `function` to each item, dividing the thread budget among the calls.

    The calls run on threads, because the core releases the GIL. `portable` ones are worth sending
    elsewhere, and inside `joblib.parallel_config` run on the backend chosen there instead.
    `on_done` is called, on this thread, once for each item.
    """
    results = []
    with closing(_results(function, list(items), portable)) as finished:
        for result in finished:
            results.append(result)
            if on_done is not None:
                on_done()
    return results


def _results(
    function: Callable[[Item], Result], items: list[Item], portable: bool
) -> Generator[Result]:
    if len(items) <= 1:
        check_stop()
        yield from map(function, items)
    elif portable and (workers := _backend_workers()):
        tasks = (joblib.delayed(_run_elsewhere)(function, item) for item in items)
        yield from joblib.Parallel(n_jobs=workers, return_as="generator")(tasks)
    elif (workers := min(threads(), len(items))) == 1:
        with _serial_blas:
            yield from (_run(function, item, 1, _stops.get()) for item in items)
    else:
        stop = threading.Event()
        share, stops = threads() // workers, (*_stops.get(), stop)
        with _serial_blas, ThreadPoolExecutor(workers) as pool:
            try:
                yield from pool.map(lambda item: _run(function, item, share, stops), items)
            finally:
                stop.set()


def _backend_workers() -> int:
    """The n_jobs of the joblib backend that the caller has chosen, or 0 if it is this process."""
    backend, n_jobs = joblib.parallel.get_active_backend(prefer="threads")
    return 0 if getattr(backend, "uses_threads", False) else int(n_jobs or -1)


def _run_elsewhere(function: Callable[[Item], Result], item: Item) -> Result:
    """A worker has one core for each task, so the task spreads no further."""
    with joblib.parallel_config("sequential"), _serial_blas:
        return _run(function, item, 1, ())


def _run(
    function: Callable[[Item], Result], item: Item, share: int, stops: tuple[threading.Event, ...]
) -> Result:
    token = _stops.set(stops)
    try:
        check_stop()
        with thread_budget(share):
            return function(item)
    finally:
        _stops.reset(token)


@cache
def _cores() -> int:
    # Worker processes of joblib and Dask announce their share of the machine in this variable.
    share = os.environ.get("OMP_NUM_THREADS", "")
    return int(share) if share.isdigit() and int(share) > 0 else int(joblib.cpu_count())


class _SerialBlas:
    """Holds BLAS to one thread while any tasks run, so that they round alike wherever they do.

    The setting belongs to the process. The first caller in makes it, and the last out undoes it.
    """

    def __init__(self) -> None:
        self._lock, self._callers = threading.Lock(), 0

    @cached_property
    def _libraries(self) -> ThreadpoolController:
        return ThreadpoolController().select(user_api="blas")

    def __enter__(self) -> None:
        with self._lock:
            if not self._callers:
                self._limit = self._libraries.limit(limits=1)
            self._callers += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._callers -= 1
            if not self._callers:
                self._limit.restore_original_limits()


_serial_blas = _SerialBlas()
