"""The structured SVM's primal with weights, costs, regression and kept terms, in cvxpy."""

import cvxpy as cp
import numpy as np

from .primal import _features, _solve


def loss(f, y, weights, cost=None, epsilon=None):
    """The mean loss of the cvxpy expression f, of shape (rows, outputs)."""
    shares = weights / weights.sum()
    if epsilon is not None:
        return shares @ cp.pos(cp.abs(f[:, 0] - y) - epsilon)
    k = f.shape[1]
    cost = 1 - np.eye(k) if cost is None else cost
    return cp.sum(cp.multiply(cost[y] * shares[:, None], cp.pos(f + 1 / (k - 1))))


def joint(grams, y, weights, lam, lam_theta, theta_max=1.0, keep=(), cost=None, epsilon=None):
    """The optimum over theta and the function together: objective, theta."""
    k = y.max() + 1 if epsilon is None else 1
    theta = cp.Variable(len(grams), bounds=[0, theta_max])
    factors = [_features(gram) for gram in grams]
    slopes, b = [cp.Variable((z.shape[1], k)) for z in factors], cp.Variable((1, k))
    f = sum(z @ w for z, w in zip(factors, slopes, strict=True)) + np.ones((len(y), 1)) @ b
    norms = sum(cp.quad_over_lin(w, theta[v]) for v, w in enumerate(slopes))
    constraints = [theta[v] == 1 for v in keep]
    if epsilon is None:
        constraints += [cp.sum(b) == 0, *(cp.sum(w, 1) == 0 for w in slopes)]
    objective = loss(f, y, weights, cost, epsilon) + lam / 2 * norms + lam_theta * cp.sum(theta)
    return _solve(objective, constraints, theta)


def theta_objective(grams, coef, intercept, y, weights, lam, lam_theta, theta, **kind):
    """The objective at fixed coefficients, as an expression in theta."""
    products = grams @ coef
    f = sum(theta[v] * each for v, each in enumerate(products)) + np.tile(intercept, (len(y), 1))
    prices = lam / 2 * np.sum(products * coef, axis=(1, 2)) + lam_theta
    return loss(f, y, weights, **kind) + prices @ theta
