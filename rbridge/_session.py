"""R inside Python, through rpy2."""

import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .. import __version__
from ._from_r import from_r
from ._serial import serialize, unserialize
from ._server import INSTALL_COMMAND, answer
from ._to_r import to_r

_ATTACH = """function(library, version, transport) {
  .libPaths(c(library, .libPaths()))
  found <- requireNamespace("structsvm", quietly = TRUE) &&
    getNamespaceVersion("structsvm") == version
  if (found) structsvm:::attach_to_python(transport)
  found
}"""


class RError(RuntimeError):
    """An error in R code."""


class RWarning(UserWarning):
    """A warning from R code."""


class RSession:
    """R in this process, with `structsvm` attached.

    `session["heart"] = frame` sets an R variable, and `session["fit"]` is the value of any R
    expression. Data frames, results, kernels, vectors and lists pass both ways. A process has one
    R, so all sessions share their variables.

    Parameters
    ----------
    library : str or Path, optional
        The R library that holds `structsvm`, if R would not find it.
    """

    def __init__(self, library: str | os.PathLike[str] | None = None) -> None:
        r, transport = _start()
        folders = r.StrSexpVector([] if library is None else [os.fspath(library)])
        if not r.evalr(_ATTACH)(folders, __version__, transport)[0]:
            raise ImportError(
                f"R does not find version {__version__} of its package structsvm. Run: "
                + INSTALL_COMMAND
                + ("" if library is None else f" --library {os.fspath(library)!r}")
            )
        self._serve = r.evalr("structsvm:::serve_python")

    def __getitem__(self, code: str) -> Any:
        value = self._ask("evaluate", code)
        if isinstance(value, pd.DataFrame) and isinstance(value.index, pd.RangeIndex):
            return value.reset_index(drop=True)
        return value

    def __setitem__(self, name: str, value: object) -> None:
        self._ask("assign", name, value)

    def run(self, code: str) -> None:
        """Run R code, printing what R's prompt would."""
        self._ask("run", code)

    def source(self, path: str | os.PathLike[str]) -> None:
        """Run an R script, which must be in UTF-8."""
        self.run(Path(path).read_text(encoding="utf-8-sig"))

    def render(
        self, path: str | os.PathLike[str], output: str | os.PathLike[str] | None = None
    ) -> Path:
        """Render an R Markdown file, by default beside itself, and return the output's path."""
        target = None if output is None else Path(output).absolute()
        return Path(self._ask("render", Path(path), target))

    def _ask(self, operation: str, *arguments: object) -> Any:
        request = serialize(to_r({"operation": operation} | dict(enumerate(arguments))))
        with _on_interrupt(_interrupt_r):
            answered = self._serve(_raw(request))
        reply = from_r(unserialize(_bytes(answered)))
        for message in reply["warnings"]:
            warnings.warn(message, RWarning, stacklevel=3)
        if reply["status"] == "interrupt":
            raise KeyboardInterrupt
        if reply["status"] == "error":
            raise RError(reply["message"])
        return reply["value"]


@cache
def _start() -> tuple[Any, Any]:
    """rpy2's low-level interface, and `answer` as an R function, which must stay alive."""
    try:
        from rpy2 import rinterface
    except Exception as error:  # A build that does not suit this R fails in several ways.
        raise ImportError(
            f"rpy2 cannot be imported ({error}). Run: pip install 'pystructsvm[r]'"
        ) from error
    rinterface.initr()
    return rinterface, rinterface.rternalize(_transport)


def _transport(request: Any) -> Any:
    with _on_interrupt(signal.default_int_handler):
        return _raw(answer(_bytes(request)))


@contextmanager
def _on_interrupt(handler: Callable[..., object]) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():  # No other gets signals.
        yield
        return
    previous = signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


def _interrupt_r(*_: object) -> None:
    # A KeyboardInterrupt raised while R runs is lost in rpy2's callback, and R would run on.
    _start()[0].openrlib.rlib.R_interrupts_pending = 1


def _raw(data: bytearray) -> Any:
    return _start()[0].ByteSexpVector.from_memoryview(memoryview(data))


def _bytes(raw: Any) -> bytes:
    # bytes(raw) would take a Python call for each byte.
    return np.asarray(raw).tobytes()
