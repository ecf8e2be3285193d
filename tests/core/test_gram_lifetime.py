import gc
import weakref

import numpy as np
import pytest

from pystructsvm import Spline, SVMClassifier
from pystructsvm import _core as core
from pystructsvm.estimators._anova import learn_anova
from pystructsvm.kernels import Anova

GROUPS = np.zeros(20, np.int64)


@pytest.mark.parametrize(
    "wrap",
    [lambda g: core.CachedGram(g, 1 << 20), lambda g: core.GroupedGram([g], GROUPS, GROUPS, 0.0)],
)
def test_a_wrapped_anova_matrix_keeps_its_points(wrap):
    x = np.random.default_rng(0).normal(size=(20, 3))
    kernel = learn_anova(Anova(Spline()), x, np.ones(20))
    points = kernel.points(x)
    wrapped, alive = wrap(kernel.gram_of(points)), weakref.ref(points)
    del points
    gc.collect()
    assert alive() is not None
    del wrapped
    gc.collect()
    assert alive() is None


def test_a_spline_fit_too_large_to_store_predicts_what_it_optimised():
    rng = np.random.default_rng(0)
    x = rng.uniform(size=(3200, 2))
    y = np.sign(np.sin(5 * x[:, 0]) + rng.normal(size=len(x)))
    fit = SVMClassifier(kernel=Spline()).fit(x, y)
    f = fit.decision_function(x)
    norm = fit.machine_.shared[0].coef[:, 0] @ (f[fit.support_] - fit.intercept_)
    assert fit.objective_ == pytest.approx(norm / 2 + np.maximum(1 - y * f, 0).sum(), rel=1e-9)
