"""From a formula and a frame to arrays. Formulas mean what they mean in R."""

from ._design import Design
from ._encoding import Encoding
from ._inputs import Inputs
from ._rows import Rows
from ._training import read_training

__all__ = ["Design", "Encoding", "Inputs", "Rows", "read_training"]
