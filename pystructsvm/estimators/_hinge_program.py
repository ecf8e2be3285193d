"""The theta-step's linear program, and the choice of a method for it.

The simplex method is quickest while few weights lie between their bounds. With hundreds it needs
thousands of dense pivots, where the interior-point method needs some twenty steps.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

from .. import _core as core
from .._arrays import Floats
from ._saddle import Newton, Saddle

GAP = 1e-9  # relative; the most that an interior-point solution may leave
_VALUES_AT_ONCE = 1 << 18


@dataclass(frozen=True)
class HingeProgram:
    """Minimise weights . (theta columns + offsets)_+ + (prices + lam_theta) . theta in [0, cap]."""

    columns: Floats
    offsets: Floats
    weights: Floats
    prices: Floats
    cap: float

    @cached_property
    def simplex(self) -> core.HingeProgram:
        return core.HingeProgram(self.columns, self.offsets, self.weights, self.prices, self.cap)

    def solutions(self, lam_thetas: Floats) -> Iterator[Floats]:
        """Theta at each of these falling penalties."""
        short, long = sorted(self.columns.shape)
        half_of_interior = long * (short * (short + 150) + 5000) + 5e7
        jumps = self.simplex.jumps(lam_thetas, half_of_interior)
        yield from jumps
        theta = np.zeros(len(self.prices))
        for lam_theta in lam_thetas[len(jumps) :]:
            if ((theta < self.cap) & self.columns.any(axis=1)).any():  # else none can rise
                theta = self.interior(lam_theta)
            yield theta

    def interior(self, lam_theta: float) -> Floats:
        """By the interior-point method or, if rounding defeats that, along the path."""
        if not (self.offsets > 0).any():  # an objective of zero has no relative gap
            return np.zeros(len(self.prices))
        theta, bound = _Iterate(self, lam_theta).solve()
        loss = self.weights @ np.maximum(theta @ self.columns + self.offsets, 0)
        proved = loss + (self.prices + lam_theta) @ theta <= bound * (1 + GAP)
        return theta if proved else self.simplex.descend(lam_theta)


class _Iterate(Saddle):
    def __init__(self, program: HingeProgram, lam_theta: float) -> None:
        self.program, self.costs = program, program.prices + lam_theta
        ceiling = float(program.weights @ np.maximum(program.offsets, 0))
        # No theta can cost more than the whole objective, which bounds it even if `cap` does not.
        cap = min(program.cap, 2 * ceiling / self.costs.min())
        top = np.concatenate([program.weights, np.full(len(self.costs), cap)])
        unit = min(cap / 2, ceiling / self.costs.sum())
        super().__init__(program.weights / 2, top, unit, self.costs.mean(), ceiling)

    def _evaluate(self, shift: Floats | float = 0.0) -> None:
        program, (a, theta) = self.program, np.split(self.room[0], [self.m])
        inside = theta @ program.columns + program.offsets
        self.slopes = np.concatenate([-inside, self.costs + program.columns @ a])

    def _bounds(self) -> tuple[float, float]:
        program, (a, theta) = self.program, np.split(self.room[0], [self.m])
        upper = program.weights @ np.maximum(-self.slopes[: self.m], 0) + self.costs @ theta
        most = np.minimum(self.top[-1], upper / self.costs)
        return program.offsets @ a + most @ np.minimum(self.slopes[self.m :], 0), upper

    def _factorise(self, barrier: Floats) -> Newton:
        """The longer of a and theta is eliminated."""
        columns, a, theta = self.program.columns, slice(self.m), slice(self.m, None)
        tall = len(columns) <= self.m
        kept, gone, sign, lines = (theta, a, 1, columns) if tall else (a, theta, -1, columns.T)
        system, scales = np.diag(barrier[kept]), barrier[gone] ** -0.5
        width = max(1024, _VALUES_AT_ONCE // len(lines))
        for first in range(0, len(scales), width):
            block = lines[:, first : first + width] * scales[first : first + width]
            system += block @ block.T
        system.flat[:: len(system) + 1] *= 1 + self.ridge
        factor = np.linalg.cholesky(system).T, False

        def solve(residual: Floats) -> tuple[Floats, Floats]:
            change = residual / barrier
            right = residual[kept] - sign * (lines @ change[gone])
            change[kept] = linalg.cho_solve(factor, right, check_finite=False)
            change[gone] += sign * (change[kept] @ lines) / barrier[gone]
            return change, np.zeros(0)

        return solve
