"""Every model's dual in one common form, solved by a dense interior-point method.

This is how these models are usually fitted today, so it is also the speed baseline wherever no
specialised peer exists.

    minimise 1/2 a'Ha + p'a + constant   subject to   A a = r,  0 <= a <= upper
"""

from dataclasses import dataclass

import numpy as np
import piqp
from numpy.typing import NDArray

Array = NDArray[np.float64]
Labels = NDArray[np.int_]


@dataclass
class Dual:
    H: Array
    p: Array
    A: Array
    r: Array
    upper: Array
    constant: float = 0.0

    def solve(
        self, tolerance: float = 1e-9, exact: bool = False, strict: bool = True
    ) -> tuple[float, Array, Array]:
        """Return the primal objective, the variables and the equality multipliers.

        To compare SVM+ decision values pass `exact`: at a large C / penalty, the solver's usual
        relative tolerances leave them off by as much as 0.5. Without `strict`, a solver that
        runs out of iterations gives its last point.
        """
        solver = piqp.DenseSolver()
        solver.settings.eps_abs = solver.settings.eps_duality_gap_abs = tolerance
        if exact:
            solver.settings.eps_rel, solver.settings.eps_duality_gap_rel = 1e-13, 1e-15
        solver.setup(
            np.asfortranarray(self.H),
            self.p,
            np.asfortranarray(self.A),
            self.r,
            x_l=np.zeros(len(self.p)),
            x_u=self.upper,
        )
        status = solver.solve()
        if strict and status != piqp.PIQP_SOLVED:
            raise RuntimeError(f"the interior-point solver ended with {status}")
        a = solver.result.x.copy()
        return -(a @ self.H @ a / 2 + self.p @ a + self.constant), a, solver.result.y.copy()


def margins(y: Array, epsilon: float | None) -> tuple[Labels, Array, Array]:
    """One entry per margin constraint: its row, its sign and its linear term."""
    rows = np.arange(len(y))
    if epsilon is None:
        return rows, y, -np.ones(len(y))
    sign = np.repeat([1.0, -1.0], len(y))
    return np.tile(rows, 2), sign, epsilon - sign * np.tile(y, 2)


def svm(gram: Array, y: Array, C: float, epsilon: float | None = None) -> Dual:
    return svm_mtl(gram, np.zeros_like(gram), np.zeros(len(y), int), y, C, 1.0, epsilon)


def svm_mtl(
    gram: Array,
    correction: Array,
    groups: Labels,
    y: Array,
    C: float,
    penalty: float,
    epsilon: float | None = None,
) -> Dual:
    """The multipliers are the groups' intercepts b + d_r."""
    rows, sign, p = margins(y, epsilon)
    total = gram + correction * (groups[:, None] == groups) / penalty
    A = (np.unique(groups)[:, None] == groups[rows]) * sign
    H = total[np.ix_(rows, rows)] * np.outer(sign, sign)
    return Dual(H, p, A, np.zeros(len(A)), np.full(len(rows), float(C)))


def svm_plus(
    gram: Array,
    correction: Array,
    groups: Labels,
    y: Array,
    C: float,
    penalty: float,
    epsilon: float | None = None,
) -> Dual:
    """The variables are (alpha, mu); the multipliers are b, then the offsets d_r."""
    rows, sign, p = margins(y, epsilon)
    m = len(rows)
    block = groups[rows] + (groups.max() + 1) * (np.arange(m) // len(y))
    G = correction[np.ix_(rows, rows)] * (block[:, None] == block) / penalty
    H = np.tile(G, (2, 2))
    H[:m, :m] += gram[np.ix_(rows, rows)] * np.outer(sign, sign)
    member = (np.unique(block)[:, None] == block).astype(float)
    A = np.vstack([np.r_[sign, np.zeros(m)], np.tile(member, 2)])
    linear = np.r_[p, np.zeros(m)] - C * np.tile(G.sum(1), 2)
    r = np.r_[0.0, C * member.sum(1)]
    return Dual(H, linear, A, r, np.full(2 * m, np.inf), C * C * G.sum() / 2)


def msvm(gram: Array, y: Labels, lam: float, cost: Array | None = None) -> Dual:
    """One variable per row and wrong class; the objective is the primal's divided by lam."""
    n, k = len(y), y.max() + 1
    cost = 1 - np.eye(k) if cost is None else cost
    rows, classes = np.nonzero(y[:, None] != np.arange(k))
    centre = np.eye(k) - 1 / k
    H = gram[np.ix_(rows, rows)] * centre[np.ix_(classes, classes)]
    p = np.full(len(rows), -1 / (k - 1))
    return Dual(H, p, centre[:-1, classes], np.zeros(k - 1), cost[y[rows], classes] / (n * lam))
