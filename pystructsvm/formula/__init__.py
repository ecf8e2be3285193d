"""From a formula and a frame to arrays. Formulas mean what they mean in R."""

from ._design import Design
from ._encoding import Encoding
from ._inputs import Inputs
from ._rows import Rows
from ._table import COMPUTED_IN_R, ComputedInRError
from ._training import read_training
from ._variable import can_compute

__all__ = [
    "COMPUTED_IN_R",
    "ComputedInRError",
    "Design",
    "Encoding",
    "Inputs",
    "Rows",
    "can_compute",
    "read_training",
]
