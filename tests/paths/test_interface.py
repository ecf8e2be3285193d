"""What a path keeps and shows, what it refuses, and how it recovers."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from paths.awkward import MODELS, direct, draw, trace
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

import pystructsvm as ssvm
from pystructsvm import _core as core


def test_two_class_paths_match_libsvm():
    formula, data, keywords = draw("plain", "svm", 0)
    x, lams = data.drop(columns="y").to_numpy(), [0.001, 0.03, 0.004]
    for model in ("svm", "msvm"):
        path = ssvm.lambda_path(formula, data, model=model, scale=False, **keywords)
        values, coefficients = path.decision_function(lam=lams), path.coefficients(lams)
        for lam in lams:
            peer = SVC(C=1 / (2 * len(x) * lam), gamma=0.4, tol=1e-10).fit(x, data["y"])
            np.testing.assert_allclose(values.loc[lam], peer.decision_function(x), atol=1e-4)
            np.testing.assert_allclose(
                rbf_kernel(x, gamma=0.4) @ coefficients.loc[lam] + peer.intercept_,
                values.loc[lam],
                atol=1e-4,
            )


@pytest.mark.parametrize("model", MODELS)
def test_at_is_an_ordinary_fit_and_survives_pickling(model):
    formula, data, keywords = draw("plain", model, 0)
    path = pickle.loads(pickle.dumps(trace(model, formula, data, **keywords)))
    fit, expected = path.at(0.01), direct(model, formula, data, 0.01, **keywords)
    assert type(fit) is ssvm.Fit
    assert fit.params == pytest.approx(expected.params)
    values = fit.decision_function(data)
    np.testing.assert_allclose(values, expected.decision_function(data), atol=1e-3)
    np.testing.assert_allclose(path.decision_function(data, 0.01).iloc[0], np.ravel(values))


def test_open_parameters_are_tuned_as_in_a_fit():
    heart = ssvm.datasets.load("heart")
    path = ssvm.lambda_path("heart_disease ~ .", heart, max_steps=5)
    assert path.params == {"kernel": ssvm.msvm("heart_disease ~ .", heart).params["kernel"]}


def test_storage_grows_with_the_events_and_threads_change_nothing():
    data = ssvm.datasets.load("boston")
    one, two = (
        ssvm.lambda_path("median_value ~ .", data, kernel=ssvm.RBF(gamma=0.1), epsilon=1, n_jobs=n)
        for n in (1, 2)
    )
    np.testing.assert_array_equal(one.breakpoints, two.breakpoints)
    assert len(pickle.dumps(one.steps)) < 64 * (len(one.events) + 2 * len(data))


def test_a_response_inside_the_tube_has_a_constant_path():
    data = pd.DataFrame({"x": [1.0, 2, 3, 4], "y": [0.1, 0.2, 0.3, 0.5]})
    path = ssvm.lambda_path("y ~ x", data, kernel=ssvm.Linear(), epsilon=1)
    assert (len(path.breakpoints), len(path.events), path.stopped) == (0, 0, "complete")
    np.testing.assert_allclose(path.at(1e-9).predict(data), 0.3)
    assert len(path.cross_validate(2)) == 1


def test_wrong_events_are_mended_when_read():
    formula, data, keywords = draw("plain", "msvm3", 0)
    path = ssvm.lambda_path(formula, data, **keywords)
    damaged = replace(path, steps=replace(path.steps, C=path.steps.C * 3))
    assert damaged.at(0.003).objective == pytest.approx(path.at(0.003).objective, rel=1e-8)


def test_a_path_that_slips_is_repaired():
    """Rounding a singular kernel to a few digits leaves it slightly indefinite."""
    repairs = 0
    for seed in range(10):
        random = np.random.default_rng(seed)
        x = random.normal(size=(80, 1))
        y = np.sign(x[:, 0] + random.normal(size=80))
        gram = core.StoredGram(rbf_kernel(x, gamma=0.1).round(6))
        problem = core.svm(gram, core.Margins(y, np.ones(80), None))
        path = core.trace_path(problem, 1, 1e4, 10**6, None)
        assert path.reached_end
        repairs += path.repairs
        fits = core.read_path(problem, 1, path.C, path.variable, path.place, path.knots)
        assert fits.gaps().max() < 1e-7
    assert repairs > 0


@pytest.mark.parametrize("model", ["msvm2", "svm", "svr", "mtl"])
def test_a_long_list_is_tuned_from_a_path(model, monkeypatch):
    formula, data, keywords = draw("plain", model, 0)
    lams, traced, original = np.geomspace(1, 1e-4, 200), [], core.trace_path
    monkeypatch.setattr(core, "trace_path", lambda *given: traced.append(1) or original(*given))
    keywords["metric"] = "mae" if model == "svr" else "hinge"
    by_grid = direct(model, formula, data, lams, solver="active_set", **keywords)
    assert not traced
    by_path = direct(model, formula, data, lams, **keywords)
    assert len(traced) == 5
    np.testing.assert_allclose(by_path.tuning["error"], by_grid.tuning["error"], rtol=1e-6)


@pytest.mark.parametrize(
    ("formula", "keywords", "cause"),
    [
        ("y ~ . | g", {}, "each pair"),
        ("y ~ .", {"model": "svm"}, "each pair"),
        ("y ~ .", {"model": "svm_plus"}, "model must be one of"),
        ("y ~ .", {"epsilon": 0.1}, "has no epsilon"),
        ("y ~ .", {"lam": 0.1}, "covers every lam"),
        ("y ~ .", {"lam_min": 0}, "lam_min must be"),
        ("y ~ .", {"max_steps": 0}, "max_steps must be"),
        ("y ~ .", {"patience": 1}, "must exceed 1"),
    ],
)
def test_refusals(formula, keywords, cause):
    _, data, _ = draw("plain", "msvm3", 0)
    with pytest.raises((ValueError, TypeError), match=cause):
        ssvm.lambda_path(formula, data.assign(g=data.index % 2), **keywords)


def test_a_path_past_the_limit_is_refused():
    x = np.random.default_rng(0).normal(size=1_000_000)
    with pytest.raises(ValueError, match="at most 10,000 margins"):
        ssvm.lambda_path("y ~ x", pd.DataFrame({"x": x, "y": x > 0}))


def test_a_table_past_the_limit_is_refused():
    formula, data, keywords = draw("plain", "svm", 0)
    path = ssvm.lambda_path(formula, data, **keywords)
    with pytest.raises(ValueError, match="Ask for fewer"):
        path.decision_function(data.sample(100_000, replace=True), np.geomspace(1, 0.01, 1000))
