"""Every formulation written as its primal and handed to a generic convex solver.

Slow, and independent of any dual derivation: that makes it an oracle for n up to a few hundred.

Each function takes Gram matrices over the training rows and returns the optimal objective with
the decision values at those rows. The objective is unique. Intercepts need not be.
"""

from typing import NamedTuple

import cvxpy as cp
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Labels = NDArray[np.int_]


class Optimum(NamedTuple):
    objective: float
    decision: Array


def svm(gram: Array, y: Array, C: float, epsilon: float | None = None) -> Optimum:
    """Classification for y in {-1, +1}; regression when epsilon is given."""
    h, norm = _function(gram)
    f = h + cp.Variable()
    return _solve(norm / 2 + C * _loss(f, y, epsilon), [], f)


def svm_mtl(
    gram: Array,
    correction: Array,
    groups: Labels,
    y: Array,
    C: float,
    penalty: float,
    epsilon: float | None = None,
) -> Optimum:
    h, norm = _function(gram)
    g, g_norm = _per_group(correction, groups)
    f = h + g
    return _solve(norm / 2 + penalty / 2 * g_norm + C * _loss(f, y, epsilon), [], f)


def svm_plus(
    gram: Array,
    correction: Array,
    groups: Labels,
    y: Array,
    C: float,
    penalty: float,
    epsilon: float | None = None,
) -> Optimum:
    h, norm = _function(gram)
    f = h + cp.Variable()
    objective, constraints = norm / 2, []
    for violation in _violations(f, y, epsilon):
        slack, slack_norm = _per_group(correction, groups)
        objective += penalty / 2 * slack_norm + C * cp.sum(slack)
        constraints += [slack >= violation, slack >= 0]
    return _solve(objective, constraints, f)


def msvm(gram: Array, y: Labels, lam: float, cost: Array | None = None) -> Optimum:
    """y in 0..k-1; cost[true, predicted] has a zero diagonal."""
    k = y.max() + 1
    h, norm = _function(gram, k)
    b = cp.Variable((1, k))
    f = h + np.ones((len(y), 1)) @ b
    return _solve(_msvm_loss(f, y, cost) + lam / 2 * norm, [cp.sum(h, 1) == 0, cp.sum(b) == 0], f)


def theta_step(
    grams: list[Array],
    y: Labels,
    c: Array,
    b: Array,
    lam: float,
    lam_theta: float,
    theta_max: float = 1.0,
) -> tuple[float, Array]:
    """The linear program at fixed coefficients c (n by k) and intercepts b: objective, theta."""
    theta = cp.Variable(len(grams), bounds=[0, theta_max])
    f = sum(theta[v] * (gram @ c) for v, gram in enumerate(grams)) + np.tile(b, (len(y), 1))
    price = np.array([lam / 2 * np.sum(c * (gram @ c)) + lam_theta for gram in grams])
    return _solve(_msvm_loss(f, y, None) + price @ theta, [], theta)


def smsvm(
    grams: list[Array], y: Labels, lam: float, lam_theta: float, theta_max: float = 1.0
) -> Optimum:
    """The global optimum over theta and the coefficients together."""
    k = y.max() + 1
    theta = cp.Variable(len(grams), bounds=[0, theta_max])
    factors = [_features(gram) for gram in grams]
    weights = [cp.Variable((z.shape[1], k)) for z in factors]
    b = cp.Variable((1, k))
    f = sum(z @ w for z, w in zip(factors, weights, strict=True)) + np.ones((len(y), 1)) @ b
    norms = sum(cp.quad_over_lin(w, theta[v]) for v, w in enumerate(weights))
    objective = _msvm_loss(f, y, None) + lam / 2 * norms + lam_theta * cp.sum(theta)
    return _solve(objective, [cp.sum(b) == 0, *(cp.sum(w, 1) == 0 for w in weights)], f)


def _features(gram: Array) -> Array:
    values, vectors = np.linalg.eigh(gram)
    keep = values > 1e-12 * values[-1]
    return vectors[:, keep] * np.sqrt(values[keep])


def _function(gram: Array, *outputs: int) -> tuple[cp.Expression, cp.Expression]:
    """A function of the kernel's space: its values at the rows, and its squared norm."""
    z = _features(gram)
    w = cp.Variable((z.shape[1], *outputs))
    return z @ w, cp.sum_squares(w)


def _per_group(gram: Array, groups: Labels) -> tuple[cp.Expression, cp.Expression]:
    """An independent function and free offset in each group."""
    values, norm = _function(gram * (groups[:, None] == groups))
    membership = (groups[:, None] == np.unique(groups)).astype(float)
    return values + membership @ cp.Variable(membership.shape[1]), norm


def _violations(f: cp.Expression, y: Array, epsilon: float | None) -> list[cp.Expression]:
    if epsilon is None:
        return [1 - cp.multiply(y, f)]
    return [y - f - epsilon, f - y - epsilon]


def _loss(f: cp.Expression, y: Array, epsilon: float | None) -> cp.Expression:
    return sum(cp.sum(cp.pos(violation)) for violation in _violations(f, y, epsilon))


def _msvm_loss(f: cp.Expression, y: Labels, cost: Array | None) -> cp.Expression:
    k = y.max() + 1
    cost = 1 - np.eye(k) if cost is None else cost
    return cp.sum(cp.multiply(cost[y], cp.pos(f + 1 / (k - 1)))) / len(y)


def _solve(objective: cp.Expression, constraints: list, wanted: cp.Expression) -> Optimum:
    problem = cp.Problem(cp.Minimize(objective), constraints)
    problem.solve(solver=cp.CLARABEL, tol_gap_abs=1e-9, tol_gap_rel=1e-9, tol_feas=1e-9)
    if problem.status not in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE):
        raise RuntimeError(f"the reference solver ended with status {problem.status}")
    return Optimum(float(problem.value), np.asarray(wanted.value))
