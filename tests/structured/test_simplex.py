"""The simplex and interior-point methods against HiGHS, on programs made to be degenerate."""

import numpy as np
import pytest
from reference.hinge_program import highs_optimum

from pystructsvm import _core as core
from pystructsvm.estimators._hinge_program import HingeProgram


def program(seed):
    rng = np.random.default_rng(seed)
    d, m = rng.choice([1, 3, 12, 60]), rng.choice([1, 5, 25, 90])
    columns, offsets = rng.normal(size=(d, m)) - 0.3, rng.normal(size=m) + 0.5
    weights, prices = rng.uniform(0.1, 1, m), rng.uniform(size=d) * rng.choice([0, 0.01, 1])
    if rng.random() < 0.3:  # low rank
        columns = rng.normal(size=(d, 2)) @ rng.normal(size=(2, m))
    if rng.random() < 0.6:  # ties everywhere
        columns, offsets, weights, prices = columns.round(), offsets.round(), np.ones(m), 0 * prices
    if rng.random() < 0.5:  # repeated hinges
        rows = rng.integers(0, m, m)
        columns, offsets = columns[:, rows], offsets[rows]
    if rng.random() < 0.5:  # repeated variables
        picked = rng.integers(0, d, d)
        columns, prices = columns[picked], prices[picked]
    return np.ascontiguousarray(columns), offsets, weights, prices, rng.choice([0.3, 1, np.inf])


@pytest.mark.parametrize("seed", [*range(120), 843, 1262, 1348])  # the last three stall long steps
def test_solutions_and_paths_are_optimal(seed):
    columns, offsets, weights, prices, cap = data = program(seed)
    solver = core.HingeProgram(*data)
    breakpoints, ends, variables, values = solver.path(0, 10**6)
    assert (np.diff(breakpoints) < 0).all()

    rng = np.random.default_rng(seed)
    edges = np.r_[2 * breakpoints.max(initial=1), breakpoints, 0]
    between = np.unique([0, len(breakpoints), *rng.integers(0, len(edges) - 1, 3)])
    for segment in between:
        on_path = np.zeros(len(prices))
        for event in range(np.r_[0, ends][segment]):
            on_path[variables[event]] = values[event]
        # A solution that is optimal at both ends of its segment is optimal all along it.
        for parameter in edges[segment : segment + 2]:
            best, _ = highs_optimum(*data, parameter)
            cold, warm = (solver.jumps(parameter * np.array(way), np.inf) for way in ([1], [3, 1]))
            found = [on_path, solver.descend(parameter), *cold, *warm[1:]]
            if parameter:
                found.append(list(HingeProgram(*data).solutions(parameter * np.array([2, 1])))[1])
                found.append(HingeProgram(*data).interior(parameter))
            for x in found:
                assert ((x >= 0) & (x <= cap)).all()
                objective = (
                    weights @ np.maximum(x @ columns + offsets, 0) + (prices + parameter) @ x
                )
                assert objective == pytest.approx(best, rel=1e-8, abs=1e-9)


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_units_do_not_matter(unit):
    rng = np.random.default_rng(0)
    columns, offsets = rng.normal(size=(30, 50)), rng.normal(size=50)
    weights, prices = np.ones(50), rng.uniform(size=30)
    plain = core.HingeProgram(columns, offsets, weights, prices, 1).descend(0.5)
    scaled = core.HingeProgram(unit * columns, unit * offsets, weights, unit * prices, 1)
    np.testing.assert_allclose(scaled.jumps([0.5 * unit], np.inf), [plain], atol=1e-12)


@pytest.mark.parametrize("cap", [0.05, np.inf])
@pytest.mark.parametrize("shape", [(40, 150), (150, 40)])
@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_the_interior_point_method_alone_finds_the_exact_zeros(unit, shape, cap, monkeypatch):
    rng = np.random.default_rng(0)
    columns, offsets = rng.normal(size=shape), rng.normal(size=shape[1])
    weights, prices = rng.uniform(0.5, 1, shape[1]), rng.uniform(size=shape[0])
    _, expected = highs_optimum(columns, offsets, weights, prices, cap, 0.5)
    monkeypatch.delattr(HingeProgram, "simplex")
    scaled = HingeProgram(unit * columns, unit * offsets, weights, unit * prices, cap)
    theta = scaled.interior(0.5 * unit)
    np.testing.assert_allclose(theta, expected, atol=1e-7)
    np.testing.assert_array_equal(theta == 0, expected < 1e-12)
    assert 0 < np.count_nonzero(theta) < len(theta)


def test_jumps_end_where_the_work_runs_out():
    rng = np.random.default_rng(0)
    solver = core.HingeProgram(rng.normal(size=(30, 50)), np.ones(50), np.ones(50), np.zeros(30), 1)
    assert [len(solver.jumps([1e3, 0.1], work)) for work in (1e4, 1e9)] == [1, 2]


def test_a_path_past_its_limit_is_refused():
    rng = np.random.default_rng(0)
    solver = core.HingeProgram(rng.normal(size=(30, 50)), np.ones(50), np.ones(50), np.zeros(30), 1)
    with pytest.raises(ValueError, match="too many events"):
        solver.path(0, 20)
