import numpy as np
import pytest
from scipy import stats
from sklearn.neighbors import KNeighborsRegressor

from pystructsvm.formula import Rows
from pystructsvm.selection import association, corrected_t
from pystructsvm.selection._analytic import analytic_c, analytic_epsilon

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(90, 3))
GROUPS = RANDOM.integers(3, size=90)
Y = X[:, 0] + 0.3 * GROUPS + RANDOM.normal(size=90) - 5
COUNTS = RANDOM.integers(1, 4, size=90)
COPIES = np.repeat(np.arange(90), COUNTS)


def weighted(y):
    return Rows(X, COUNTS.astype(float), np.arange(90), 90, y=y, groups=GROUPS)


def test_without_overlap_the_interval_is_students():
    plain = stats.ttest_1samp(X[:10, 0], 0)
    expected = (X[:10, 0].mean(), *plain.confidence_interval(), plain.pvalue)
    assert corrected_t(X[:10, 0], 0.0) == pytest.approx(expected)


def test_overlap_widens_five_folds_by_half():
    (_, low, high, _), (_, a, b, _) = corrected_t(X[:5, 0], 1 / 4), corrected_t(X[:5, 0], 0.0)
    assert (high - low) / (b - a) == pytest.approx(np.sqrt(1 + 5 / 4))


def test_equal_methods_do_not_differ():
    assert corrected_t(np.zeros(5), 0.25) == (0, 0, 0, 1)


def test_classes_get_cramers_v():
    y = (Y > -5).astype(int)
    table = stats.contingency.crosstab(GROUPS[COPIES], y[COPIES]).count
    found = association(weighted(y))
    assert found.value == pytest.approx(stats.contingency.association(table))
    assert found.p_value == pytest.approx(stats.chi2_contingency(table, correction=False).pvalue)


def test_amounts_get_the_correlation_ratio():
    y, groups = Y[COPIES], GROUPS[COPIES]
    parts = [y[groups == group] for group in range(3)]
    means = np.array([part.mean() for part in parts])
    found = association(weighted(Y))
    assert found.value == pytest.approx(np.corrcoef(y, means[groups])[0, 1])
    assert found.p_value == pytest.approx(stats.f_oneway(*parts).pvalue)


def test_analytic_parameters_follow_their_formulas():
    assert analytic_c(Y, np.ones(90)) == pytest.approx(abs(Y.mean() - 3 * Y.std()))
    residuals = Y - KNeighborsRegressor(5).fit(X, Y).predict(None)
    q = 5 * 90**0.2
    noise = np.sqrt(q / (q - 1) * np.mean(residuals**2))
    assert analytic_epsilon(X, Y, np.ones(90)) == pytest.approx(
        3 * noise * np.sqrt(np.log(90) / 90)
    )


def test_analytic_parameters_count_weights_as_copies():
    ones, weights = np.ones(len(COPIES)), COUNTS.astype(float)
    assert analytic_c(Y, weights) == pytest.approx(analytic_c(Y[COPIES], ones))
    repeated = analytic_epsilon(X[COPIES], Y[COPIES], ones)
    assert analytic_epsilon(X, Y, weights) == pytest.approx(repeated)
