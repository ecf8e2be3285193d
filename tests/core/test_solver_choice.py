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
