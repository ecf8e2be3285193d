"""The structured SVM's joint optimum over theta and the function, by an interior-point method.

With multipliers a on the hinges, coefficients c(a) and p_v = lam/2 c'K_v c, it is the saddle point

    min over 0 <= theta <= cap,  max over 0 <= a <= weights with sum_i c_i = 0,  of
    offsets'a + sum_v theta_v (lam_theta - p_v).

Methods that only call c-steps cannot certify it: where K_theta is singular, as when few terms
remain, the c-step has many dual solutions, and most of them bound the joint problem badly. So theta
and a move together, by Mehrotra's predictor and corrector, and each a gives a lower bound.
"""

from collections.abc import Callable

import numpy as np
from scipy import linalg

from .._arrays import Floats
from .._parallel import check_stop
from ._theta_step import ThetaProblem

MOST_STEPS = 300
TARGET = 1e-11  # far below any tolerance, so that the zeros of theta stand out


def joint_optimum(problem: ThetaProblem, lam_theta: float, ceiling: float) -> tuple[Floats, float]:
    """The optimal theta, and a lower bound on the objective, which must not exceed `ceiling`."""
    iterate = _Iterate(problem, lam_theta, ceiling)
    bound, theta = 0.0, problem.fixed
    gaps = [np.inf]
    for _ in range(MOST_STEPS):
        check_stop()
        lower, upper = iterate.bounds()
        bound, gap = max(bound, lower), (upper - lower) / upper
        if gap < gaps[-1]:
            theta = iterate.rounded_theta()
        gaps.append(min(gap, gaps[-1]))
        rounding_prevails = gaps[-1] < 1e-6 and 2 * gaps[-1] > gaps[-8:][0]
        if gap < TARGET or rounding_prevails or not iterate.step():
            break
    return theta, bound


class _Iterate:
    """The levels (a, theta) inside their box, the prices of its two sides, and the intercepts."""

    def __init__(self, problem: ThetaProblem, lam_theta: float, ceiling: float) -> None:
        hinges = problem.hinges
        self.problem, self.lam_theta, self.m = problem, lam_theta, len(hinges)
        self.equalities = hinges.signs * hinges.centring[: max(1, len(hinges.centring) - 1)].take(
            hinges.outputs, axis=1
        )
        self.intercepts, self.ridge = np.zeros(len(self.equalities)), 1e-14
        # No theta can cost more than the whole objective, which bounds it even if `cap` does not.
        cap, d = min(problem.cap, 2 * ceiling / self.lam_theta), int(problem.free.sum())
        self.top = np.concatenate([hinges.weights, np.full(d, cap)])

        # Equal totals for each output and sign meet the equalities.
        channel = hinges.outputs + (hinges.signs < 0)
        totals = np.bincount(channel, hinges.weights)
        a = hinges.weights / totals[channel] * totals.min() / 2
        a /= np.sqrt(max(1, np.max(-self._effects(a) @ a) / 2 / self.lam_theta))
        self.theta_unit = min(cap / 2, ceiling / self.lam_theta / d)
        levels = np.concatenate([a, np.full(d, self.theta_unit)])
        self.room = np.array([levels, self.top - levels])
        self.prices = ceiling / self.m / self.room
        self._evaluate()

    def bounds(self) -> tuple[float, float]:
        """The dual objective at a, and the primal one at theta, c(a) and the intercepts."""
        problem, a = self.problem, self.room[0, : self.m]
        loss = problem.hinges.weights @ np.maximum(-self.slopes[: self.m], 0)
        upper = loss + self.theta @ (self.lam_theta + self.norms)
        margins = self.lam_theta - self.norms
        lower = problem.hinges.offsets @ a + problem.fixed @ margins
        lower += (
            min(self.top[-1], upper / self.lam_theta) * np.minimum(margins[problem.free], 0).sum()
        )
        lower -= np.abs(self.intercepts) @ np.abs(self.equalities @ a)
        return float(lower), float(upper)

    def rounded_theta(self) -> Floats:
        """Theta, put on each bound that is nearer than that bound's price is to zero."""
        room, prices = self.room[:, self.m :], self.prices[:, self.m :]
        on_bound = room / self.theta_unit < prices / self.lam_theta
        theta = self.theta.copy()
        theta[self.problem.free] = np.select(list(on_bound), [0, self.top[-1]], room[0])
        return theta

    def step(self) -> bool:
        """Take one step. False if rounding has made that impossible."""
        try:
            solve = self._factorise()
        except linalg.LinAlgError:  # rounding has left the kernel slightly indefinite
            self.ridge *= 100
            return self.ridge < 1e-6 and self.step()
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
        lower, upper = self.bounds()
        # Aiming far below the true gap would pin the iterate to the bounds while still infeasible.
        centre = max((reached / now) ** 3 * now, min(now, (upper - lower) / 20)) / self.room.size
        room, prices, shift, length = direction(centre - length**2 * room * prices)
        self.room += length * room
        self.prices += length * prices
        self.intercepts += length * shift
        self._evaluate()
        return bool(np.isfinite(self.slopes).all())

    def _effects(self, a: Floats) -> Floats:
        """What a unit of each theta adds inside each hinge."""
        hinges = self.problem.hinges
        return hinges.read(self.problem.products(hinges.coefficients(a, self.problem.lam)))

    def _evaluate(self) -> None:
        problem, a = self.problem, self.room[0, : self.m]
        self.theta = problem.fixed.copy()
        self.theta[problem.free] = self.room[0, self.m :]
        self.effects = self._effects(a)
        self.norms = -self.effects @ a / 2
        inside = self.theta @ self.effects + self.intercepts @ self.equalities
        self.slopes = np.concatenate(
            [-inside - problem.hinges.offsets, self.lam_theta - self.norms[problem.free]]
        )

    def _factorise(self) -> Callable[[Floats], tuple[Floats, Floats]]:
        """Newton's system, with theta eliminated: from a residual to changes of levels and b."""
        problem, hinges, m = self.problem, self.problem.hinges, self.m
        barrier = np.sum(self.prices / self.room, axis=0)
        effects = self.effects[problem.free]
        gram = problem.kernel.gram_of(problem.points, theta=self.theta / problem.lam).dense()
        system = gram[np.ix_(hinges.rows, hinges.rows)]
        system *= hinges.signs
        for output, sign in {*zip(hinges.outputs.tolist(), hinges.signs.tolist(), strict=True)}:
            same = ((hinges.outputs == output) & (hinges.signs == sign))[:, None]
            np.multiply(system, sign * hinges.centring[output, hinges.outputs], system, where=same)
        scaled = effects / np.sqrt(barrier[m:, None])
        system = linalg.blas.dsyrk(1.0, scaled.T, 1.0, system.T, overwrite_c=True)
        system.flat[:: m + 1] = system.diagonal() * (1 + self.ridge) + barrier[:m]
        factor = linalg.cho_factor(system, overwrite_a=True, check_finite=False)
        across = linalg.cho_solve(factor, self.equalities.T, check_finite=False)
        excess = self.equalities @ self.room[0, :m]

        def solve(residual: Floats) -> tuple[Floats, Floats]:
            right = residual[:m] + residual[m:] / barrier[m:] @ effects
            da = linalg.cho_solve(factor, right, check_finite=False)
            shift = np.linalg.lstsq(self.equalities @ across, -excess - self.equalities @ da)[0]
            da += across @ shift
            return np.concatenate([da, (residual[m:] - effects @ da) / barrier[m:]]), shift

        return solve
