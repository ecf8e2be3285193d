"""The structured SVM's joint optimum over theta and the function, by an interior-point method.

With multipliers a on the hinges, coefficients c(a) and p_v = lam/2 c'K_v c, it is the saddle point

    min over 0 <= theta <= cap,  max over 0 <= a <= weights with sum_i c_i = 0,  of
    offsets'a + sum_v theta_v (lam_theta - p_v).

Methods that only call c-steps cannot certify it: where K_theta is singular, as when few terms
remain, the c-step has many dual solutions, and most of them bound the joint problem badly. So theta
and a move together.
"""

import numpy as np
from scipy import linalg

from .._arrays import Floats
from ._saddle import Newton, Saddle
from ._theta_step import ThetaProblem


def joint_optimum(problem: ThetaProblem, lam_theta: float, ceiling: float) -> tuple[Floats, float]:
    """The optimal theta, and a lower bound on the objective, which must not exceed `ceiling`."""
    free, bound = _Iterate(problem, lam_theta, ceiling).solve()
    return problem.completed(free), bound


class _Iterate(Saddle):
    def __init__(self, problem: ThetaProblem, lam_theta: float, ceiling: float) -> None:
        hinges = problem.hinges
        self.problem, self.lam_theta = problem, lam_theta
        self.equalities = hinges.signs * hinges.centring[: max(1, len(hinges.centring) - 1)].take(
            hinges.outputs, axis=1
        )
        self.intercepts = np.zeros(len(self.equalities))
        # No theta can cost more than the whole objective, which bounds it even if `cap` does not.
        cap, d = min(problem.cap, 2 * ceiling / self.lam_theta), int(problem.free.sum())
        top = np.concatenate([hinges.weights, np.full(d, cap)])

        # Equal totals for each output and sign meet the equalities.
        channel = hinges.outputs + (hinges.signs < 0)
        totals = np.bincount(channel, hinges.weights)
        a = hinges.weights / totals[channel] * totals.min() / 2
        a /= np.sqrt(max(1, np.max(-self._effects(a) @ a) / 2 / self.lam_theta))
        super().__init__(a, top, min(cap / 2, ceiling / lam_theta / d), lam_theta, ceiling)

    def _bounds(self) -> tuple[float, float]:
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

    def _effects(self, a: Floats) -> Floats:
        """What a unit of each theta adds inside each hinge."""
        hinges = self.problem.hinges
        return hinges.read(self.problem.products(hinges.coefficients(a, self.problem.lam)))

    def _evaluate(self, shift: Floats | float = 0.0) -> None:
        problem, a = self.problem, self.room[0, : self.m]
        self.intercepts += shift
        self.theta = problem.completed(self.room[0, self.m :])
        self.effects = self._effects(a)
        self.norms = -self.effects @ a / 2
        inside = self.theta @ self.effects + self.intercepts @ self.equalities
        self.slopes = np.concatenate(
            [-inside - problem.hinges.offsets, self.lam_theta - self.norms[problem.free]]
        )

    def _factorise(self, barrier: Floats) -> Newton:
        """Theta is eliminated."""
        problem, hinges, m = self.problem, self.problem.hinges, self.m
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
