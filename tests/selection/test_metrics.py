import numpy as np
import pytest
from sklearn import metrics

from pystructsvm.selection._metrics import pool, tally

RANDOM = np.random.default_rng(0)
WEIGHTS = RANDOM.uniform(0.5, 3, 60)
Y = RANDOM.integers(2, size=60)
# Rounded, so that scores tie; never zero, so that labels do not.
GRID = np.round(RANDOM.normal(Y, 1, (4, 60))) - 0.5


@pytest.mark.parametrize(
    ("metric", "oracle"),
    [
        ("error", lambda f, **w: metrics.zero_one_loss(Y, f > 0, **w)),
        ("balanced_error", lambda f, **w: 1 - metrics.balanced_accuracy_score(Y, f > 0, **w)),
        ("auc", lambda f, **w: 1 - metrics.roc_auc_score(Y, f, **w)),
        ("hinge", lambda f, **w: metrics.hinge_loss(Y, f, **w)),
        ("mse", lambda f, **w: metrics.mean_squared_error(Y, f, **w)),
        ("mae", lambda f, **w: metrics.mean_absolute_error(Y, f, **w)),
    ],
)
def test_a_grid_scores_as_in_scikit_learn(metric, oracle):
    ours = tally(metric, "svm", GRID[..., None], Y, WEIGHTS, 2).mean()
    np.testing.assert_allclose(ours, [oracle(f, sample_weight=WEIGHTS) for f in GRID])


def test_auc_of_many_classes_is_the_mean_against_the_rest():
    y, scores = np.arange(60) % 3, np.random.default_rng(1).dirichlet(np.ones(3), 60)
    expected = metrics.roc_auc_score(y, scores, multi_class="ovr", sample_weight=WEIGHTS)
    assert tally("auc", "msvm", scores, y, WEIGHTS, 3).mean() == pytest.approx(1 - expected)


def test_costs_are_read_true_class_first():
    says_1 = np.array([[-1.0, 1.0], [-1.0, 1.0]])
    result = tally("error", "msvm", says_1, np.array([0, 1]), np.ones(2), 2, ((0, 5), (1, 0)))
    assert result.mean() == 2.5


def test_folds_that_lack_a_class_pool_to_the_whole():
    def score(rows):
        return tally("balanced_error", "svm", GRID[:, rows, None], Y[rows], WEIGHTS[rows], 2)

    np.testing.assert_allclose(pool([score(Y == 0), score(Y == 1)]).mean(), score(Y < 2).mean())
