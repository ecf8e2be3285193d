"""An interior-point method for the saddle points in theta and the hinges' multipliers a.

Both lie in boxes, and move together by Mehrotra's predictor and corrector. Every a gives a lower
bound on the objective, and every theta an upper one.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from .._arrays import Floats
from .._parallel import check_stop

MOST_STEPS = 300
TARGET = 1e-11  # far below any tolerance, so that the zeros of theta stand out

# From a residual to the changes of the levels and of the intercepts.
Newton = Callable[[Floats], tuple[Floats, Floats]]


class Saddle(ABC):
    """The levels (a, theta) inside their box, the prices of its two sides, and any intercepts.

    It starts at `a` and at `theta_unit` for every theta. `objective` and `theta_cost` are the rough
    sizes of the objective and of its slope in one theta.
    """

    slopes: Floats  # of what a minimises, and then of what theta does

    def __init__(
        self, a: Floats, top: Floats, theta_unit: float, theta_cost: float, objective: float
    ) -> None:
        self.m, self.top = len(a), top
        self._theta_unit, self._theta_cost = theta_unit, theta_cost
        levels = np.concatenate([a, np.full(len(top) - self.m, theta_unit)])
        self.room = np.array([levels, top - levels])
        self.prices = objective / self.m / self.room
        self.ridge = 1e-14  # relative to the diagonal of Newton's system
        self._evaluate()

    def solve(self) -> tuple[Floats, float]:
        """The optimal theta, and a lower bound on the objective."""
        bound, theta, gaps = 0.0, self._rounded_theta(), [np.inf]
        for _ in range(MOST_STEPS):
            check_stop()
            lower, upper = self._bounds()
            bound, gap = max(bound, lower), (upper - lower) / upper
            if gap < gaps[-1]:
                theta = self._rounded_theta()
            gaps.append(min(gap, gaps[-1]))
            rounding_prevails = gaps[-1] < 1e-6 and 2 * gaps[-1] > gaps[-8:][0]
            if gap < TARGET or rounding_prevails or not self._step(upper - lower):
                break
        return theta, bound

    @abstractmethod
    def _evaluate(self, shift: Floats | float = 0.0) -> None:
        """Move the intercepts by `shift`, and find the slopes."""

    @abstractmethod
    def _bounds(self) -> tuple[float, float]:
        """The dual and the primal objective."""

    @abstractmethod
    def _factorise(self, barrier: Floats) -> Newton:
        """Newton's system, in which the box adds `barrier` to the diagonal."""

    def _rounded_theta(self) -> Floats:
        """Theta, put on each bound that is nearer than that bound's price is to zero."""
        room, prices = self.room[:, self.m :], self.prices[:, self.m :]
        on_bound = room / self._theta_unit < prices / self._theta_cost
        return np.select(list(on_bound), [0, self.top[-1]], room[0])

    def _step(self, gap: float) -> bool:
        """Take one step. False if rounding has made that impossible."""
        try:
            solve = self._factorise(np.sum(self.prices / self.room, axis=0))
        except np.linalg.LinAlgError:  # rounding has left the system slightly indefinite
            self.ridge *= 100
            return self.ridge < 1e-6 and self._step(gap)
        sides = np.array([[1.0], [-1.0]])

        def direction(target: Floats) -> tuple[Floats, Floats, Floats, float]:
            pull = np.sum(sides * target / self.room, axis=0)
            change, shift = solve(pull - self.slopes)
            room = sides * change
            prices = (target - self.prices * room) / self.room - self.prices
            fastest = max(np.max(-room / self.room), np.max(-prices / self.prices))
            return room, prices, shift, 1 / max(1.0, fastest / 0.99)

        room, prices, _, length = direction(np.zeros_like(self.room))
        now = np.sum(self.room * self.prices)
        reached = np.sum((self.room + length * room) * (self.prices + length * prices))
        # Aiming far below the true gap would pin the iterate to the bounds while still infeasible.
        centre = max((reached / now) ** 3 * now, min(now, gap / 20)) / self.room.size
        room, prices, shift, length = direction(centre - length**2 * room * prices)
        self.room += length * room
        self.prices += length * prices
        self._evaluate(length * shift)
        return bool(np.isfinite(self.slopes).all())
