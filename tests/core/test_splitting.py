"""The solver that multicategory problems with many free variables go to."""

import numpy as np
import pytest
from reference import duals
from sklearn.metrics.pairwise import rbf_kernel

from pystructsvm import _core as core
from pystructsvm._parallel import thread_budget


def clouds(seed, rows, classes, spread=1.5):
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    return rng.normal(size=(rows, 4)) + spread * rng.normal(size=(classes, 4))[y], y


@pytest.mark.parametrize(
    ("rows", "classes", "gamma", "lam"),
    [(60, 10, 0.3, 1e-3), (45, 18, 0.05, 1e-5), (50, 12, 2, 0.1)],
)
@pytest.mark.parametrize("unequal", [False, True])
def test_it_reaches_the_interior_point_optimum(rows, classes, gamma, lam, unequal):
    x, y = clouds(classes, rows, classes)
    cost = 1 - np.eye(classes)
    if unequal:
        cost *= np.random.default_rng(0).uniform(0.2, 3, cost.shape)
    optimum, *_ = duals.msvm(rbf_kernel(x, gamma=gamma), y, lam, cost).solve()

    problem = core.msvm(core.gaussian_gram(gamma, x), y, np.ones(rows), cost)
    found = problem.solve([(1 / (rows * lam), 1)], 1e-6, "auto")
    assert found.splitting_steps() > 0
    assert found.active_set_steps() == 0
    assert found.objectives() == pytest.approx(optimum, rel=2e-6)


@pytest.mark.parametrize("seed", range(8))
def test_awkward_problems_agree_with_the_active_set(seed):
    rng = np.random.default_rng(seed)
    rows, classes = rng.integers(40, 70), rng.integers(10, 20)
    x, y = clouds(seed, rows, classes)
    x[-10:] = x[:10]
    x *= seed < 6  # the last two kernels are constant
    y[y == 3] = 4  # an absent class
    cost = (1 - np.eye(classes)) * (rng.random((classes, classes)) > 0.1)
    gram = core.linear_gram(x) if seed % 2 else core.gaussian_gram(10 ** rng.uniform(-2, 0), x)
    problem = core.msvm(gram, y, 10 ** rng.uniform(-1, 1, rows), cost)

    grid = [(C, 1) for C in (0.1, 1, 30)]
    found, exact = (problem.solve(grid, 1e-5, solver) for solver in ("auto", "active_set"))
    assert found.splitting_steps().sum() > 0
    assert found.gaps().max() <= 1e-5
    assert found.objectives() == pytest.approx(exact.objectives(), rel=1.01e-5)


def test_threads_change_nothing_and_the_objective_is_that_of_the_functions():
    rows, classes, C = 900, 10, 20
    x, y = clouds(0, rows, classes, spread=2)
    cost = 1 - np.eye(classes)
    problem = core.msvm(core.gaussian_gram(0.1, x), y, np.ones(rows), cost)
    fits = []
    for threads in (1, 3):
        with thread_budget(threads):
            fits.append(problem.solve([(C, 1)], 1e-3, "auto"))
    assert fits[0].splitting_steps() > 0
    np.testing.assert_array_equal(fits[0].coefficients(0), fits[1].coefficients(0))

    coef = fits[0].coefficients(0)[..., 0]
    h = rbf_kernel(x, gamma=0.1) @ coef
    f = (h + fits[0].intercepts(0)[..., 0]) @ core.contrasts(classes).T
    loss = np.sum(cost[y] * np.maximum(f + 1 / (classes - 1), 0))
    assert fits[0].objectives() == pytest.approx(np.sum(coef * h) / 2 + C * loss, rel=1e-9)
