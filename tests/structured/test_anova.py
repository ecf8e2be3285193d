"""The ANOVA kernel builder, against R's gss and against its definition in NumPy."""

import itertools
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from reference.anova import term_grams

from pystructsvm import RBF, Anova, Linear, Polynomial, Spline
from pystructsvm._parallel import thread_budget
from pystructsvm.estimators._anova import learn_anova

TERMS = [(0,), (1,), (2,), (3,), (0, 1), (1, 3), (0, 2, 3)]
LEVELS = [0, 0, 0, 3]
COMPONENTS = [
    Spline(),
    Spline(split=True),
    Linear(),
    RBF(),
    RBF(width=0.7),
    Polynomial(degree=3, gamma=0.5, coef0=2),
]


def rows(rng, n, spread=1.0):
    x = spread * rng.normal(size=(n, 4))
    x[:, 1] = x[:, 1].round(1)  # ties
    x[:, 3] = rng.integers(0, 3, n)
    return x


@pytest.mark.parametrize("component", COMPONENTS, ids=repr)
@pytest.mark.parametrize(("n", "m"), [(9, 1), (37, 21), (300, 410)])
def test_matches_its_definition(component, n, m):
    rng = np.random.default_rng(n)
    x, new_x, weights = rows(rng, n), rows(rng, m, spread=2), rng.uniform(0.5, 2, n)
    kernel = Anova(component, TERMS, LEVELS)
    fitted = learn_anova(kernel, x, weights)
    theta = rng.uniform(size=len(fitted.theta)) * (np.arange(len(fitted.theta)) != 1)
    coef, support = rng.normal(size=(n, 3)), np.arange(n) % 5 > 0

    for points in (None, new_x):
        grams = term_grams(kernel, x, points, weights)
        close = {"rtol": 0, "atol": 1e-12 * np.abs(grams).max() * n}
        products = fitted.gram(x, points).term_products(coef).reshape(len(grams), 3, -1)
        assert_allclose(products.transpose(0, 2, 1), grams @ coef, **close)
        total = np.tensordot(theta, grams, 1)
        assert_allclose(fitted.reweighted(theta).gram(x, points).dense(), total, **close)
        subset = fitted.reweighted(theta).gram(x[support], x if points is None else points)
        assert_allclose(subset.times(coef[support]), total[:, support] @ coef[support], **close)
    assert_allclose(fitted.gram(x).diagonal(), fitted.gram(x).dense().diagonal(), rtol=1e-12)


@pytest.mark.parametrize("component", [Spline(), Spline(split=True), Linear()], ids=repr)
def test_piecewise_products_on_crowded_values_and_absent_levels(component):
    rng = np.random.default_rng(0)
    skewed, sparse = rng.lognormal(0, 4, 600), rng.normal(size=600) * (rng.random(600) < 0.05)
    codes = rng.integers(0, 7, 600)
    support = (codes % 3 > 0) & (skewed < np.quantile(skewed, 0.99))
    x = np.c_[skewed, sparse, support, codes]  # the third is constant on the support
    kernel = Anova(component, levels=[0, 0, 0, 7])
    coef = rng.normal(size=(support.sum(), 2))
    expected = term_grams(kernel, x)[:, :, support] @ coef
    products = learn_anova(kernel, x, np.ones(600)).gram(x[support], x).term_products(coef)
    for found, exact in zip(products, expected, strict=True):
        assert_allclose(found, exact.T.ravel(), rtol=0, atol=1e-11 * np.abs(exact).max())


def test_splines_and_factors_match_gss():
    rng = np.random.default_rng(0)
    x = np.c_[rng.uniform(3, 8, 25), np.arange(25) % 4]
    script = f"""
        x <- c({", ".join(map(str, x[:, 0]))}); g <- factor(0:24 %% 4)
        pairs <- function(rk, v) rk$fun(v, v, rk$env, outer.prod = TRUE)
        phi <- gss:::mkphi.cubic(range(x)); linear <- phi$fun(x, 1, phi$env)
        cat(format(c(outer(linear, linear), pairs(gss:::mkrk.cubic(range(x)), x),
                     pairs(gss:::mkrk.nominal(levels(g)), g)), digits = 17))
    """
    printed = subprocess.run(["Rscript", "-"], input=script, text=True, capture_output=True)
    assert printed.returncode == 0, printed.stderr
    linear, smooth, factor = np.array(printed.stdout.split(), float).reshape(3, 25, 25)

    fitted = learn_anova(Anova(Spline(split=True), [(0,), (1,), (0, 1)], [0, 4]), x, np.ones(25))
    expected = [linear, smooth, factor, linear * factor, smooth * factor]
    for theta, gram in zip(np.eye(5), expected, strict=True):
        assert_allclose(fitted.reweighted(theta).gram(x).dense(), gram, atol=1e-14)
    whole = learn_anova(Spline(), x[:, :1], np.ones(25))
    assert_allclose(whole.gram(x[:, :1]).dense(), linear + smooth, atol=1e-14)


def test_unused_and_constant_columns_have_no_effect():
    x = rows(np.random.default_rng(1), 20)
    x[:, 2] = 7
    fitted = learn_anova(Anova(terms=[(0,), (1,), (2,), (0, 2)]), x, np.ones(20))
    new_x = x + np.array([0, np.nan, 5, np.nan])
    gram = fitted.reweighted(np.array([1.0, 0, 1, 1])).gram(x, new_x).dense()
    assert_allclose(gram, term_grams(Spline(), x[:, :1])[0], atol=1e-15)
    assert not fitted.reweighted(np.zeros(4)).gram(x, new_x).dense().any()


def test_threads_do_not_change_the_result():
    rng = np.random.default_rng(2)
    x, coef = rng.normal(size=(500, 30)), rng.normal(size=(500, 2))
    terms = [*itertools.combinations(range(30), 1), *itertools.combinations(range(6), 2)]
    gram = learn_anova(Anova(terms=terms), x, np.ones(500)).gram(x)
    results = []
    for n_jobs in (1, 2):
        with thread_budget(n_jobs):
            results.append([gram.dense(), gram.times(coef), gram.term_products(coef)])
    for one, two in zip(*results, strict=True):
        assert_array_equal(one, two)


@pytest.mark.parametrize(
    ("kernel", "message"),
    [
        (Anova(terms=[(0, 4)]), "columns from 0 to 3"),
        (Anova(terms=[()]), "columns from 0 to 3"),
        (Anova(levels=[0, 0]), "2 entries"),
        (Anova(levels=[0, 0, 0, 2]), "Column 3 must hold the codes 0 to 1"),
        (Anova(RBF(width=[1, 2])), "several values"),
        (Anova(Anova()), "component must be"),
    ],
)
def test_a_wrong_description_is_refused(kernel, message):
    with pytest.raises(ValueError, match=message):
        learn_anova(kernel, rows(np.random.default_rng(0), 30), np.ones(30))
