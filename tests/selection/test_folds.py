from dataclasses import replace

import numpy as np
import pytest

from pystructsvm.formula import Rows
from pystructsvm.selection import Balanced, ByLevel, Listed, Sorted
from pystructsvm.selection._folds import thin


def make_rows(n, **parts):
    return Rows(np.zeros((n, 1)), np.ones(n), np.arange(n), n, **{"y": np.zeros(n), **parts})


def fold_of(splits, n):
    fold = np.full(n, -1)
    for index, (train, test) in enumerate(splits):
        assert sorted([*train, *test]) == list(range(n))
        assert (fold[test] == -1).all()
        fold[test] = index
    assert (fold >= 0).all()
    return fold


@pytest.mark.parametrize("seed", range(10))
def test_every_class_and_every_cell_is_shared_out_evenly(seed):
    random = np.random.default_rng(seed)
    n = random.integers(5, 200)
    y, groups = random.choice(3, n, p=[0.8, 0.17, 0.03]), random.integers(4, size=n)
    fold = fold_of(Balanced(5).split(make_rows(n, y=y, groups=groups), seed), n)
    for stratum in (np.zeros(n), y, 4 * y + groups):
        for level in np.unique(stratum):
            assert np.ptp(np.bincount(fold[stratum == level], minlength=5)) <= 1


def test_seed_and_repeat_decide_the_folds():
    rows = make_rows(50)
    first, same, other, again = (
        fold_of(Balanced().split(rows, *key), 50) for key in [(0, 0), (0, 0), (1, 0), (0, 1)]
    )
    assert (first == same).all()
    assert (first != other).any()
    assert (first != again).any()


@pytest.mark.parametrize("plan", [Balanced(), Sorted()])
def test_clusters_stay_whole_and_classes_balanced(plan):
    cluster = np.random.default_rng(0).permutation(np.repeat(np.arange(40), 3))
    y = (cluster < 10).astype(int)
    fold = fold_of(plan.split(make_rows(120, y=y, cluster=cluster, group_order=y), 0), 120)
    assert all(np.ptp(fold[cluster == each]) == 0 for each in range(40))
    assert np.bincount(fold[y == 1]).tolist() == [6] * 5


def test_the_papers_folds_deal_stably_sorted_rows():
    rows = make_rows(7, group_order=np.array([3.0, 1, 2, 1, 3, 0, 2]))
    assert fold_of(Sorted(3).split(rows, 0), 7).tolist() == [2, 1, 0, 2, 0, 0, 1]


def test_few_rows_give_few_folds():
    assert len(Balanced(5).split(make_rows(3), 0)) == 3
    assert Balanced(5).split(make_rows(1), 0) == []


def test_levels_are_left_out_in_turn_and_a_single_level_is_dealt():
    rows = make_rows(12, fold=np.arange(12) % 2)
    assert (fold_of(ByLevel("c").split(rows, 0), 12) == rows.fold).all()
    assert len(ByLevel("c").split(rows.take(rows.fold == 0), 0)) == 5


def test_listed_folds_follow_their_rows_into_a_subset():
    plan = Listed((np.arange(2), np.arange(4)), (np.arange(2, 4), np.arange(4, 6)))
    rows = replace(make_rows(3), position=np.array([1, 3, 5]))
    assert [(a.tolist(), b.tolist()) for a, b in plan.split(rows, 0)] == [([0], [1]), ([0, 1], [2])]


def test_thinning_keeps_shares_and_rare_classes():
    y = np.repeat([0, 1, 2], [800, 199, 1])
    kept = thin(make_rows(1000, y=y), np.arange(1000), 100, seed=0)
    assert len(set(kept)) == 100
    np.testing.assert_allclose(np.bincount(y[kept]), [80, 20, 1], atol=1)
    assert 999 in kept
