import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from pystructsvm import _core as core


@pytest.mark.parametrize(("n", "d"), [(1, 1), (7, 3), (65, 17), (300, 2), (421, 130)])
def test_every_kind_of_matrix_agrees_with_numpy(n, d):
    rng = np.random.default_rng(n)
    x, new = rng.normal(size=(n, d)) + 5, rng.normal(size=(33, d)) + 5
    groups = rng.integers(0, 3, n)
    gaussian = np.exp(-cdist(x, x, "sqeuclidean") / d)
    same = groups[:, None] == groups
    cases = [
        (core.gaussian_gram(1 / d, x), gaussian),
        (core.gaussian_gram(1 / d, x, new), np.exp(-cdist(new, x, "sqeuclidean") / d)),
        (core.distance_gram(x).stored().gaussian(1 / d), gaussian),
        (core.CachedGram(core.gaussian_gram(1 / d, x), 1000), gaussian),
        (core.polynomial_gram(0.1, 2, 3, x, new), (0.1 * new @ x.T + 2) ** 3),
        (core.linear_gram(x.copy()), x @ x.T),
        (core.sparse_linear_gram(sparse.csr_array(x * (x > 5))), (x * (x > 5)) @ (x * (x > 5)).T),
        (
            core.GroupedGram([core.gaussian_gram(1 / d, x)] * 3, groups, groups, 1),
            (gaussian + 1) * same,
        ),
    ]
    for gram, expected in cases:
        scale = np.abs(expected).max()
        np.testing.assert_allclose(gram.dense(), expected, atol=1e-13 * scale)
        for outputs in (1, 50):
            coef = rng.normal(size=(n, outputs))
            np.testing.assert_allclose(gram.times(coef), expected @ coef, atol=1e-12 * scale)


def test_the_exponential_is_accurate_over_its_whole_range():
    x = np.sqrt(np.linspace(0, 300, 5000))[:, None]
    values = core.gaussian_gram(1, np.zeros((1, 1)), x).dense()
    np.testing.assert_allclose(values, np.exp(-(x**2)), rtol=3e-13)
    assert core.gaussian_gram(1, np.zeros((1, 1)), np.array([[1e9]])).dense() < 1e-150


@pytest.mark.parametrize("columns", [0, 40, 900])
def test_the_cache_keeps_to_its_size_and_changes_no_answer(columns):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(900, 10))
    margins = core.Margins(np.sign(x[:, 0] + rng.normal(size=900)), np.ones(900), None)
    plain = core.gaussian_gram(0.1, x)
    cached = core.CachedGram(plain, 4 * 900 * columns)
    fits = [core.svm(g, margins).solve([(5, 1)], 1e-7, "coordinate") for g in (plain, cached)]
    assert min(columns, 1) <= cached.stored_columns <= columns
    assert fits[1].objectives() == pytest.approx(fits[0].objectives(), rel=2e-7)
