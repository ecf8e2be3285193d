"""The compiled core, in the widest vector instructions that this processor runs.

Set PYSTRUCTSVM_INSTRUCTIONS to avx512, avx2 or baseline to choose another build.
"""

import os
from importlib import import_module
from importlib.util import find_spec


def _choose() -> str:
    if find_spec("._cpu", __package__) is None:
        raise ImportError(
            "pystructsvm's C++ core is not built. If you are in a checkout, run "
            "`pip install -e .`, or leave the folder so that the installed package is found."
        )
    supported = import_module("._cpu", __package__).instruction_sets()
    usable: list[str] = [name for name in supported if find_spec(f"._core_{name}", __package__)]
    chosen = os.environ.get("PYSTRUCTSVM_INSTRUCTIONS") or next(iter(usable), "baseline")
    if chosen not in usable:
        raise ImportError(f"pystructsvm has no {chosen!r} core that runs here, only {usable}.")
    return chosen


instruction_set = _choose()
_module = import_module(f"._core_{instruction_set}", __package__)
globals().update({name: value for name, value in vars(_module).items() if name[0] != "_"})
