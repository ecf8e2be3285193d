"""From a formula and a frame to arrays. Formulas mean what they mean in R."""

from ._column import match
from ._design import Design
from ._encoding import Encoding, Layout, Scale
from ._groups import Grouping
from ._inputs import Inputs
from ._learnt import learnt_note
from ._levels import Levels, find_levels, spare_columns
from ._rows import Rows
from ._table import COMPUTED_IN_R, ComputedInRError, Table
from ._training import read_training
from ._variable import Variable, can_compute

__all__ = [
    "COMPUTED_IN_R",
    "ComputedInRError",
    "Design",
    "Encoding",
    "Grouping",
    "Inputs",
    "Layout",
    "Levels",
    "Rows",
    "Scale",
    "Table",
    "Variable",
    "can_compute",
    "find_levels",
    "learnt_note",
    "match",
    "read_training",
    "spare_columns",
]
