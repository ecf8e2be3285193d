"""A grid of penalties read off a path, where that beats solving for each."""

from collections.abc import Sequence

import numpy as np

from .. import _core as core

MOST_MARGINS = 10_000
NO_STEP_LIMIT = 2**62


def is_quicker(values: int, margins: int) -> bool:
    """A path has a few breakpoints for each margin, and each costs less than a warm start."""
    return values >= max(200, margins) and margins <= MOST_MARGINS


def path_sweep(problem: core.Problem, grid: Sequence[tuple[float, float]]) -> core.Sweep | None:
    """The fits at each (C, correction penalty), or None if warm starts would be quicker."""
    if not is_quicker(len(grid), len(problem.row)):
        return None
    cs, corrections = np.transpose(grid)
    if np.ptp(corrections) > 0 or (np.diff(cs) < 0).any():
        return None
    path = core.trace_path(problem, corrections[0], cs[-1], NO_STEP_LIMIT, None)
    return core.read_path(problem, corrections[0], path.C, path.variable, path.place, cs)
