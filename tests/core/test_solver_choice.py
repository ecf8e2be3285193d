import numpy as np
import pytest

from pystructsvm import _core as core


@pytest.fixture
def problem():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(500, 4))
    margins = core.Margins(np.sin(2 * x[:, 0]) + rng.normal(size=500), np.ones(500), 0.1)
    return core.svm(core.gaussian_gram(0.3, x), margins)


def steps(sweep):
    return sweep.coordinate_steps()[-1], sweep.active_set_steps()[-1]


@pytest.mark.parametrize(("solver", "own"), [("coordinate", 0), ("active_set", 1)])
def test_each_solver_works_alone_and_gains_from_a_warm_start(problem, solver, own):
    cold = problem.solve([(1.02, 1)], 1e-3, solver)
    warm = problem.solve([(1.02, 1)], 1e-3, solver, problem.solve([(1, 1)], 1e-3, solver))
    assert steps(cold)[1 - own] == steps(warm)[1 - own] == 0
    assert steps(warm)[own] < steps(cold)[own] / 2
    assert warm.objectives() == pytest.approx(cold.objectives(), rel=1e-3)


def test_auto_chains_them_where_coordinate_descent_crawls(problem):
    chained = problem.solve([(1e4, 1)], 1e-8, "auto")
    assert min(steps(chained)) > 0
    assert chained.gaps() <= 1e-8


@pytest.mark.parametrize("gamma", [0.01, 0.3, 10])
def test_fits_for_tuning_reach_tol_without_its_proof(gamma):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(1300, 4))  # too many rows for a warm start to go to the active set
    signs = np.sign(np.sin(2 * x[:, 0]) + 0.5 * rng.normal(size=len(x)))
    gram = core.distance_gram(x).stored().gaussian(gamma)
    problem = core.svm(gram, core.Margins(signs, np.ones(len(x)), None))
    grid = [(C, 1) for C in (0.25, 4, 64)]
    found = problem.solve(grid, 1e-4, "auto", None, False)
    optima = problem.solve(grid, 1e-9, "active_set").objectives()

    coef = found.coefficients(0)[:, 0]
    h = gram.dense() @ coef
    loss = np.maximum(1 - signs[:, None] * (h + found.intercepts(0)[0]), 0).sum(axis=0)
    objectives = np.sum(coef * h, axis=0) / 2 + loss * [C for C, _ in grid]
    assert objectives == pytest.approx(optima, rel=1e-4)
