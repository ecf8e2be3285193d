"""Random awkward problems, each held to weak duality in plain NumPy.

Set PYSTRUCTSVM_TEST_SEEDS to run more of them.
"""

import os

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import pystructsvm as ssvm
from pystructsvm.estimators import Options, Sample, Setting
from pystructsvm.estimators._fitting import learn_settings
from pystructsvm.estimators._subproblem import Subproblem

SEEDS = range(int(os.environ.get("PYSTRUCTSVM_TEST_SEEDS", 60)))
MODELS = ["svm", "svm_plus", "svm_mtl", "msvm"]


def random_inputs(rng, n):
    x = rng.normal(size=(n, rng.choice([1, 2, 5, 40, 120])))
    shape = rng.choice(["plain", "integers", "copies", "constant", "uneven"])
    if shape == "integers":
        x = np.round(x)
    elif shape == "copies":
        x = x[rng.integers(0, max(1, n // 3), n)]
    elif shape == "constant":
        x[:, 0] = 3
    elif shape == "uneven":
        x *= 10 ** rng.uniform(-2, 0.5, x.shape[1])
    return x


def random_kernel(rng, x):
    gamma = 10 ** rng.uniform(-2.5, 1.5) / x.shape[1]
    return [ssvm.Linear(), ssvm.RBF(gamma=gamma), ssvm.Polynomial(2, 1 / x.shape[1])][
        rng.choice(3, p=[0.3, 0.55, 0.15])
    ]


def matrix(kernel, x):
    if isinstance(kernel, ssvm.RBF):
        return np.exp(-kernel.gamma * cdist(x, x, "sqeuclidean"))
    if isinstance(kernel, ssvm.Polynomial):
        return (kernel.gamma * x @ x.T + kernel.coef0) ** kernel.degree
    return x @ x.T


def random_problem(rng, model, n, mild):
    x = random_inputs(rng, n)
    score = x[:, -1] + rng.choice([0, 0.3, 3]) * rng.normal(size=n)
    k = rng.integers(2, 6) if model == "msvm" else rng.choice([0, 2])
    y = np.digitize(score, np.quantile(score, np.sort(rng.uniform(0.05, 0.95, max(k, 1) - 1))))
    y[:k] = np.arange(k)[:n]
    weights = [np.ones(n), rng.integers(1, 4, n) * 1.0, 10 ** rng.uniform(-1, 1, n)][rng.choice(3)]
    n_groups = 1 if model in ("svm", "msvm") else int(rng.choice([1, 3, 1 + n // 8]))
    groups = np.sort(rng.integers(0, n_groups, n))
    sample = Sample(x, y if k else np.round(score, 1), int(k), weights, groups, n_groups)
    kernel, correction = random_kernel(rng, x), random_kernel(rng, x)
    epsilon, reach = rng.choice([0, 0.1, 0.5]), 1 if mild else 3
    settings = [
        Setting(kernel, C, epsilon, correction, 10 ** rng.uniform(-reach, 1), lam=1 / (n * C))
        for C in 10 ** rng.uniform(-4, reach - 0.5, 3)
    ]
    return sample, learn_settings(model, sample, settings)


def primal_and_dual(model, sample, setting, solved, fit):
    """The objective of the fitted functions, and a lower bound from their coefficients."""
    w, y, groups = sample.weights, sample.y, sample.groups
    coef = solved.coef[..., fit]
    h = matrix(setting.kernel, sample.x) @ coef
    f, norm = h + solved.intercept[:, fit], np.sum(coef * h)
    slop = 1e-9 * (np.abs(coef).sum() + setting.C)
    np.testing.assert_allclose(coef.sum(0), 0, atol=slop)

    if model == "msvm":
        k, own = sample.n_classes, np.eye(sample.n_classes)[y] > 0
        upper = ~own * w[:, None] / (w.sum() * setting.lam)
        alpha = coef[own][:, None] - coef
        assert alpha.min() >= -slop
        shrink = 1 / max(1, (alpha[~own] / upper[~own]).max())
        primal = norm / 2 + np.sum(upper * np.maximum(f + 1 / (k - 1), 0))
        dual = shrink * alpha.sum() / (k - 1) - shrink**2 * norm / 2
        return setting.lam * primal, setting.lam * dual

    if model != "svm":
        own = solved.correction_coef[..., fit]
        g = (matrix(setting.correction[0], sample.x) * (groups[:, None] == groups)) @ own
        norm += setting.correction_penalty * np.sum(own * g)
        g += solved.offsets[groups, :, fit]
        for column in setting.correction_penalty * own.T:
            np.testing.assert_allclose(np.bincount(groups, column), 0, atol=slop * len(y))
    if model == "svm_mtl":
        f = f + g
    f, c, upper = f[:, 0], coef[:, 0], setting.C * w
    if sample.n_classes:
        violations, gain = (1 - (2 * y - 1) * f)[:, None], np.sum(c * (2 * y - 1))
        alpha = (c * (2 * y - 1))[:, None]
        assert alpha.min() >= -slop
    else:
        violations = np.column_stack([y - f, f - y]) - setting.epsilon
        gain = c @ y - setting.epsilon * np.abs(c).sum()
        alpha = np.maximum(np.column_stack([c, -c]), 0)

    if model != "svm_plus":
        shrink = 1 / max(1, (np.abs(c) / upper).max())
        primal = norm / 2 + upper @ np.maximum(violations, 0).sum(1)
        return primal, shrink * gain - shrink**2 * norm / 2
    assert (g - np.maximum(violations, 0)).min() >= -1e-6
    mu = setting.correction_penalty * own + upper[:, None] - alpha
    assert mu.min() >= -slop
    return norm / 2 + upper @ g.sum(1), gain - norm / 2


def check(model, seed, n, options):
    rng = np.random.default_rng([seed, MODELS.index(model), n])
    sample, settings = random_problem(rng, model, n, mild=options.solver == "coordinate")
    pair = (0, 1) if sample.n_classes and model != "msvm" else None
    solved = Subproblem(model, sample, pair, fits=rng.choice([1, 3])).solve(settings, options)
    for fit, setting in enumerate(settings):
        primal, dual = primal_and_dual(model, sample, setting, solved, fit)
        # NumPy's own sums lose this much of a loss that is multiplied by C.
        rounding = 1e-10 * setting.C * n * (setting.lam if model == "msvm" else 1)
        gap = solved.gaps[fit]
        # Alone, coordinate descent can crawl on SVM+. It must still tell the truth about its gap.
        assert gap <= options.tol or (model, options.solver) == ("svm_plus", "coordinate")
        assert solved.objectives[fit] == pytest.approx(primal, rel=1e-7, abs=rounding)
        assert primal - dual <= (2 * max(gap, options.tol) + 1e-7) * primal + rounding


@pytest.mark.parametrize("solver", ["auto", "coordinate", "active_set"])
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("seed", SEEDS)
def test_small_problems_are_solved(seed, model, solver):
    check(model, seed, [5, 12, 40, 90][seed % 4], Options(1e-4, solver))


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 10])
def test_problems_beyond_one_working_set_are_solved(seed, model):
    check(model, seed, 2100 if model == "svm" else 600, Options())
