"""One budget of threads, shared between Python's tasks and the core, and one way to stop them."""

import os
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from contextvars import ContextVar
from functools import cache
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
) -> list[Result]:
    """Apply `function` to each item, dividing the thread budget among the calls.

    The calls run on threads, because the core releases the GIL. Inside `joblib.parallel_config`
    they run on the backend chosen there instead. `on_done` is called, on this thread, once for
    each item.
    """
    results = []
    with closing(_results(function, list(items))) as finished:
        for result in finished:
            results.append(result)
            if on_done is not None:
                on_done()
    return results


def _results(function: Callable[[Item], Result], items: list[Item]) -> Generator[Result]:
    backend, _ = joblib.parallel.get_active_backend(prefer="threads")
    workers = min(threads(), len(items))
    if _budget.get() != 1 and len(items) > 1 and not getattr(backend, "uses_threads", False):
        tasks = (joblib.delayed(_run)(function, item, 1, ()) for item in items)
        yield from joblib.Parallel(n_jobs=-1, return_as="generator")(tasks)
    elif workers <= 1:
        for item in items:
            check_stop()
            yield function(item)
    else:
        stop = threading.Event()
        share, stops = threads() // workers, (*_stops.get(), stop)
        with _blas().limit(limits=1, user_api="blas"), ThreadPoolExecutor(workers) as pool:
            try:
                yield from pool.map(lambda item: _run(function, item, share, stops), items)
            finally:
                stop.set()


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


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController()
