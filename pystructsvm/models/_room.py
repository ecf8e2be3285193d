"""Keeps a job within the memory that there is."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from .._memory import times_in_memory
from .._parallel import thread_budget, threads
from ..kernels import Linear, Spline
from ..selection import ByGroupRecipe, Recipe, SVMRecipe
from ._study import Study

_CORRECTED = ("svm_plus", "svm_mtl")


@contextmanager
def within_memory(study: Study, recipes: Sequence[Recipe]) -> Iterator[None]:
    """Refuse a job if one fit is too large, and run no more fits at once than there is room for."""
    design, rows = study.design, study.rows
    width = sum(len(side.layout.term) for side in (design.inputs, design.privileged) if side)
    held = max(_rows_held(recipe, study) for recipe in recipes)
    what = f"A fit on {len(rows):,} rows and {width:,} columns"
    # Each fold has its own copy of the variables too.
    fits = times_in_memory(8 * held * width + rows.variables.nbytes, what)
    try:
        with thread_budget(fits and min(fits, threads())):
            yield
    except MemoryError as error:
        raise MemoryError(
            f"{what} ran out of memory. Use fewer rows or columns, or pass n_jobs=1."
        ) from error


def _rows_held(recipe: Recipe, study: Study) -> int:
    """The most rows of the model matrix that one fit holds at a time, counting every copy."""
    rows = study.rows
    if isinstance(recipe, ByGroupRecipe) and rows.groups is not None:
        share = np.bincount(rows.groups).max() / len(rows)
        return int(share * max(_rows_held(member, study) for member in recipe.members))
    kernels = (*recipe.kernel, *recipe.correction) if isinstance(recipe, SVMRecipe) else ()
    if all(isinstance(kernel, Spline) for kernel in kernels):
        return 0  # splines and structured fits read the variables themselves
    # Measured where every row is a support vector: the matrix, the kernels' copies and the result.
    copies = 4 + any(kernel != Linear() for kernel in kernels) + (recipe.reading in _CORRECTED)
    return copies * len(rows)
