"""The search on its own, with a made-up method whose error is known."""

import numpy as np
import pandas as pd
import pytest

from pystructsvm.estimators import Options
from pystructsvm.formula import read_training
from pystructsvm.selection import Axis, Balanced, Setup, search

DEFAULT = Axis(tuple(range(20)), window=range(8, 12))


def run(axes, miss, n=50):
    """Search where a candidate fitted on m rows predicts the truth plus miss(candidate, m)."""
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(n, 2)), columns=["x", "y"])
    design, rows = read_training("y ~ x", data)
    sizes = []

    def decide(candidates, train, held_out):
        assert not set(train.position) & set(held_out.position)
        sizes.extend([len(train)] * len(candidates))
        misses = np.array([miss(candidate, len(train)) for candidate in candidates])
        return (held_out.y + misses[:, None])[..., None]

    setup = Setup(design, "standard", None, Balanced(), "mse", 0, Options())
    return *search(axes, decide, setup, rows, "svm"), np.array(sizes)


@pytest.mark.parametrize(("target", "tried"), [(10, (8, 11)), (15, (8, 16)), (-3, (0, 11))])
def test_a_default_axis_grows_until_the_best_is_inside(target, tried):
    best, tuning, _ = run({"a": DEFAULT}, lambda c, m: c["a"] - target)
    assert best == {"a": max(target, 0)}
    assert tuning.frame(())["a"].tolist() == list(range(tried[0], tried[1] + 1))


def test_a_list_never_grows_and_ties_go_to_the_first():
    axes = {"a": Axis((5, 3, 1)), "b": Axis((2, -2))}
    best, tuning, _ = run(axes, lambda c, m: c["b"] * (1 + (c["a"] == 5)))
    assert best == {"a": 3, "b": 2}
    assert tuning.error == pytest.approx(4)
    assert tuning.frame(())["chosen"].tolist() == [False, False, True, False, False, False]


def test_a_race_follows_an_optimum_that_moves_with_the_rows():
    def miss(candidate, m):
        return np.hypot(candidate["a"] - round(np.log(m) / np.log(3)) - 3, candidate["b"] - 9)

    best, tuning, sizes = run({"a": DEFAULT, "b": DEFAULT}, miss, n=20_000)
    assert best == {"a": 12, "b": 9}
    assert [each.n_rows for each in tuning.rounds] == [1777, 5333, 16_000]
    assert np.sum((sizes / 20_000) ** 2) < 10  # in single fits; the first box alone would cost 51


def test_lists_are_not_raced():
    _, _, sizes = run({"a": Axis((1, 2, 3))}, lambda c, m: c["a"], n=20_000)
    assert sizes.tolist() == [16_000] * 15


def test_the_last_round_skips_neighbours_that_were_far_behind():
    best, tuning, _ = run(
        {"a": DEFAULT}, lambda c, m: {8: 1.1, 9: 1, 10: 2, 11: 1.05}[c["a"]], 20_000
    )
    assert best == {"a": 9}
    assert [each.points.ravel().tolist() for each in tuning.rounds[1:]] == [
        [8, 9, 10, 11],
        [8, 9, 11],
    ]
