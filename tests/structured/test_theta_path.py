"""The path in lam_theta, against direct fits."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from reference import genes

import pystructsvm as ssvm


def inside_segments(path, count):
    middles = np.sqrt(path.breakpoints[1:] * path.breakpoints[:-1])
    return np.random.default_rng(0).choice(middles, count)


@pytest.mark.parametrize("seed", range(12))
def test_the_path_equals_direct_fits(simulate, seed):
    rng, classes = np.random.default_rng(seed), [0, 2, 3][seed % 3]
    data = simulate(seed, 50, 4, classes).sample(70, replace=True, random_state=seed)
    if seed % 2:
        data = data.round(0) if classes else data.round(1)
    asked = {
        "lam": 10 ** rng.uniform(-4, -2),
        "kernel": rng.choice([ssvm.Spline(), ssvm.Spline(split=True), ssvm.RBF(width=1)]),
        "theta_max": rng.choice([1, np.inf]),
        "keep": ["x3"] * (seed % 4 == 0),
        "weights": rng.integers(1, 3, 70),
        "tol": 1e-10,
    } | ({} if classes else {"epsilon": 0.2})
    path = ssvm.theta_path("y ~ .^2", data, **asked)
    for value in [2 * path.breakpoints[0], *inside_segments(path, 5), path.breakpoints[-1] / 2]:
        direct = ssvm.structured_svm("y ~ .^2", data, lam_theta=value, **asked)
        assert path.at(value).objective == pytest.approx(direct.objective, rel=1e-7)
        assert path.at(value).params == direct.params


def test_the_path_on_a_bootstrap_sample_of_the_genes():
    data = genes.standardised("train").sample(frac=1, replace=True, random_state=0)
    path = ssvm.theta_path(genes.FORMULA, data, lam=2**-8, tol=1e-10)
    for value in [2**-10, *inside_segments(path, 4)]:
        direct = ssvm.structured_svm(genes.FORMULA, data, lam=2**-8, lam_theta=value, tol=1e-10)
        assert path.at(value).objective == pytest.approx(direct.objective, rel=1e-7)
        assert path.at(value).selected == direct.selected
    ends = path.theta([2 * path.breakpoints[0], path.breakpoints[-1] / 2])
    assert_allclose(ends, [np.zeros(2308), np.ones(2308)], atol=1e-6)


def test_events_tell_the_selected_terms_everywhere(simulate):
    path = ssvm.theta_path("y ~ .^2", simulate(0, 60, classes=2), lam=1e-4, keep="x5")
    events = path.events
    assert set(events["event"]) == {"enters", "leaves"}
    assert set(path.order[:2]) == {"x0", "x1:x2"}
    below = (path.breakpoints + np.r_[path.breakpoints[1:], 0]) / 2
    thetas = path.theta(below)
    assert thetas.diff()[1:].abs().max(axis=1).min() > 0
    for value, theta in thetas.iterrows():
        past = events[events["lam_theta"] > value]
        latest = past.groupby("term")["event"].last()
        assert {"x5", *latest.index[latest == "enters"]} == set(theta.index[theta > 0])
        assert past["n_selected"].iloc[-1] == (theta > 0).sum()


@pytest.mark.parametrize(
    ("classes", "asked"),
    [
        (0, {"epsilon": 0.2}),
        (2, {"metric": "auc", "screen": 5}),
        (3, {"metric": "hinge", "keep": "x3"}),
        (3, {"cost": {"a": {"c": 4}}}),
    ],
)
def test_the_exact_curve_equals_cross_validation_on_a_grid(simulate, classes, asked):
    data, asked = simulate(0, 60, classes=classes), asked | {"lam": 1e-3, "tol": 1e-10, "folds": 3}
    path = ssvm.theta_path("y ~ .^2", data, lam_theta_min=1e-4, **asked)
    curve = path.cross_validate()
    assert_allclose(curve["lower"], [*curve["upper"][1:], 1e-4])
    probes = curve.iloc[np.unique(np.linspace(0, len(curve) - 1, 15).astype(int))]
    tuned = ssvm.structured_svm("y ~ .^2", data, lam_theta=list(probes["lam_theta"]), **asked)
    assert_allclose(probes[["error", "se"]], tuned.tuning[["error", "se"]], atol=1e-6)


def test_an_omitted_lam_is_tuned_and_the_floor_holds(simulate):
    data = simulate(0, 60, classes=2)
    path = ssvm.theta_path("y ~ .", data, lam_theta_min=1e-3)
    assert path.lam == ssvm.structured_svm("y ~ .", data).params["lam"]
    assert path.breakpoints.min() >= 1e-3
    assert ssvm.cross_validate(path.at(0.01)).folds["lam_theta"].eq(0.01).all()
    with pytest.raises(ValueError, match="ends at lam_theta_min"):
        path.at(1e-4)
