"""The one function that R calls: bytes in, bytes out."""

import shlex
import signal
import sys
import traceback
import warnings
from typing import Any

from tqdm import tqdm

from .. import __version__
from ._from_r import from_r
from ._operations import OPERATIONS
from ._results import NotKeptError
from ._serial import RObject, serialize, unserialize
from ._to_r import to_r
from ._wording import in_r_terms

INSTALL_COMMAND = f"{shlex.quote(sys.executable)} -m pystructsvm.rbridge install"


def answer(request: bytes | bytearray | memoryview) -> bytearray:
    """Carry out a request from the R package.

    rpy2 swallows exceptions, so errors, warnings and interrupts go back as data.

    Parameters
    ----------
    request : bytes
        The serialised R list `(version, operation, arguments)`.

    Returns
    -------
    bytearray
        A serialised R list with a `status`, `warnings`, and a `value` or a `message`.
    """
    # tqdm's watchdog thread would wait for the GIL while R runs, and hang a child that R forks.
    tqdm.monitor_interval = 0
    reply: dict[str, Any]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            return _reply({"status": "ok", "value": _carry_out(unserialize(request))}, caught)
        except NotKeptError:
            reply = {"status": "resend"}
        except KeyboardInterrupt:
            reply = {"status": "interrupt"}
        except Exception as error:
            reply = {"status": "interrupt"} if _came_from_sigint(error) else _failure(error)
    return _reply(reply, caught)


def _carry_out(request: RObject) -> object:
    version, operation, arguments = request.values
    if from_r(version) != __version__:
        raise ValueError(
            f"The R package structsvm is version {from_r(version)}, but pystructsvm is "
            f"{__version__}. To match them, run this in a terminal and restart R: {INSTALL_COMMAND}"
        )
    return OPERATIONS[from_r(operation)](*from_r(arguments))


def _came_from_sigint(error: Exception) -> bool:
    """reticulate 1.28's handler runs R code, and raises RuntimeError if R sees the signal first."""
    handler = getattr(signal.getsignal(signal.SIGINT), "__code__", None)
    return any(frame.f_code is handler for frame, _ in traceback.walk_tb(error.__traceback__))


def _failure(error: Exception) -> dict[str, Any]:
    expected = isinstance(error, ValueError | TypeError | AttributeError | OSError)
    message = in_r_terms(str(error)) if expected else f"{type(error).__name__}: {error}"
    return {"status": "error", "message": message, "column": getattr(error, "column", "")}


def _reply(reply: dict[str, Any], caught: list[warnings.WarningMessage]) -> bytearray:
    said = dict.fromkeys(in_r_terms(str(warning.message)) for warning in caught)
    return serialize(to_r(reply | {"warnings": list(said)}))
