"""The Python half of the R package `structsvm`, which is in the folder of that name."""

from ._install import install
from ._server import answer
from ._session import RError, RSession, RWarning

__all__ = ["RError", "RSession", "RWarning", "answer", "install"]
