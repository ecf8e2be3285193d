"""Thinned bases, against the primal oracle on the kernel that they stand for."""

import numpy as np
import pandas as pd
import pytest
from paths.awkward import MODELS, direct, draw, trace
from reference import primal
from sklearn.metrics.pairwise import linear_kernel, rbf_kernel

import pystructsvm as ssvm

BASIS = [0, 3, 4, 8, 9, 15, 20]


def thinned(gram):
    return gram[:, BASIS] @ np.linalg.pinv(gram[np.ix_(BASIS, BASIS)], 1e-12) @ gram[BASIS]


@pytest.mark.parametrize("kind", ["plain", "repeated"])
@pytest.mark.parametrize("linear", [False, True])
def test_msvm_matches_the_oracle(kind, linear):
    formula, data, _ = draw(kind, "msvm3", 0)
    x, y = data.drop(columns="y").to_numpy(), pd.factorize(data["y"], sort=True)[0]
    gram = linear_kernel(x) if linear else rbf_kernel(x, gamma=0.4)
    keywords = {"kernel": ssvm.Linear() if linear else ssvm.RBF(gamma=0.4), "scale": False}
    fit = ssvm.lambda_path(formula, data, basis=BASIS, **keywords).at(0.003)
    optimum, full = primal.msvm(thinned(gram), y, 0.003), primal.msvm(gram, y, 0.003)
    assert fit.objective == pytest.approx(optimum.objective, rel=1e-6)
    assert fit.basis.tolist() == BASIS
    assert fit.thinning_cost()["relative_cost"] == pytest.approx(
        optimum.objective / full.objective - 1, abs=1e-6
    )
    np.testing.assert_allclose(fit.decision_function(data), optimum.decision, atol=1e-4)


def test_svm_mtl_thins_both_kernels():
    formula, data, _ = draw("plain", "mtl_regression", 0)
    x, groups = data.drop(columns=["y", "g"]).to_numpy(), data["g"].to_numpy()
    kernels = {"kernel": ssvm.RBF(gamma=0.1), "correction": ssvm.RBF(gamma=1)}
    fit = ssvm.svm_mtl(
        formula, data, C=5, epsilon=0.1, correction_penalty=2, scale=False, tol=1e-8, **kernels
    )
    grams = rbf_kernel(x, gamma=0.1), rbf_kernel(x, gamma=1) * (groups[:, None] == groups)
    optimum = primal.svm_mtl(*map(thinned, grams), groups, data["y"].to_numpy(), 5, 2, 0.1)
    thin = ssvm.thin(fit, BASIS)
    assert thin.objective == pytest.approx(optimum.objective, rel=1e-6)
    large = groups != 3
    np.testing.assert_allclose(thin.predict(data)[large], optimum.decision[large], atol=1e-4)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("seed", range(5))
def test_a_thinned_path_gives_thinned_fits_and_a_whole_basis_costs_nothing(model, seed):
    formula, data, keywords = draw("repeated", model, seed)
    path, fit = (
        trace(model, formula, data, basis=6, **keywords),
        direct(model, formula, data, 0.01, **keywords),
    )
    thin = ssvm.thin(fit, 6)
    assert path.at(0.01).objective == pytest.approx(thin.objective, rel=1e-7)
    assert thin.objective >= fit.objective * (1 - 1e-7)
    used = path.coefficients([0.01]).iloc[0]
    assert set(used[used != 0].index.get_level_values("row")) <= set(thin.basis)
    assert len(thin.basis) <= 6
    assert ssvm.thin(fit, len(data)).objective == pytest.approx(fit.objective, rel=1e-6)


def test_pairs_of_classes_and_folds_may_lack_basis_rows():
    formula, data, keywords = draw("plain", "msvm4", 0)
    thin = ssvm.thin(ssvm.svm(formula, data, C=1, **keywords), [0])
    assert thin.thinning_cost()["relative_cost"] > 0
    assert 0 < ssvm.cross_validate(thin).error < 1


def test_basis_is_given_by_label_or_by_flag():
    formula, data, keywords = draw("plain", "svm", 0)
    data.index = [f"p{i}" for i in range(len(data))]
    data.loc["p1", "x0"] = np.nan
    fit = ssvm.svm(formula, data, C=1, **keywords)
    for basis in (["p5", "p1", "p2"], data.index.isin(["p1", "p2", "p5"])):
        assert ssvm.thin(fit, basis).basis.tolist() == ["p2", "p5"]
    for basis, cause in [([5], "lack"), (["p1"], "none of"), (0, "at least 1"), ([True], "each")]:
        with pytest.raises(ValueError, match=cause):
            ssvm.thin(fit, basis)
