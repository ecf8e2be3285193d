"""Paths against direct fits, the primal oracle, and the definition of the three sets."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from paths.awkward import KINDS, MODELS, direct, draw, trace
from reference import primal

import pystructsvm as ssvm
from pystructsvm import _core as core


def penalties(path, random, count):
    """Random values from above the first breakpoint to the end, and some breakpoints themselves."""
    points = np.r_[path.breakpoints, path.lam_min]
    between = np.exp(random.uniform(np.log(path.lam_min), np.log(10 * points[0]), count))
    return np.r_[between, random.choice(points, count), path.lam_min]


def assert_optimal(fit, expected):
    assert fit.objective == pytest.approx(expected.objective, rel=1e-7, abs=1e-20)
    assert fit.duality_gap <= 1e-7


def assert_linear_between_breakpoints(path, data):
    """`at` could mend a missed event, but then its fit would leave the line."""
    ends = np.r_[path.breakpoints, path.lam_min]
    ends = np.r_[10 * ends[0], ends]
    middles = 2 / (1 / ends[1:] + 1 / ends[:-1])
    # Intercepts need not be unique, so compare differences between rows of one group.
    rows = data[data["g"] == data["g"].mode()[0]] if "g" in data else data
    values = path.decision_function(rows, np.r_[ends, middles]).to_numpy()
    differences = np.diff(values.reshape(len(values), len(rows), -1), axis=1)
    at_ends, at_middles = np.split(differences, [len(ends)])
    np.testing.assert_allclose(at_middles, (at_ends[1:] + at_ends[:-1]) / 2, atol=1e-5)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("kind", KINDS)
def test_objective_equals_a_direct_fits(kind, model):
    for seed in range(12):
        formula, data, keywords = draw(kind, model, seed)
        path = trace(model, formula, data, **keywords)
        assert (np.diff(path.breakpoints) < 0).all()
        for lam in penalties(path, np.random.default_rng(seed), 2):
            assert_optimal(path.at(lam), direct(model, formula, data, lam, **keywords))


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("kind", KINDS)
def test_fit_is_linear_in_one_over_lam_between_breakpoints(kind, model):
    for seed in range(4):
        formula, data, keywords = draw(kind, model, seed)
        path = trace(model, formula, data, lam_min=1e-4, **keywords)
        assert_linear_between_breakpoints(path, data)


@pytest.mark.parametrize("model", MODELS)
def test_a_tie_that_does_not_resolve_is_stepped_over(model, monkeypatch):
    """True cycles are too rare to draw, so here every tie is taken for one."""
    repairs = 0
    for kind in ("repeated", "integer", "tied"):
        for seed in range(4):
            formula, data, keywords = draw(kind, model, seed)
            plain = trace(model, formula, data, lam_min=1e-4, **keywords)
            with monkeypatch.context() as patch:
                patch.setattr(core, "trace_path", partial(core.trace_path, stalls_per_variable=0))
                path = trace(model, formula, data, lam_min=1e-4, **keywords)
            repairs += path.steps.repairs - plain.steps.repairs
            assert (np.diff(path.breakpoints) < 0).all()
            assert_linear_between_breakpoints(path, data)
            for lam in penalties(path, np.random.default_rng(seed), 2):
                assert_optimal(path.at(lam), direct(model, formula, data, lam, **keywords))
    assert repairs > 0


@pytest.mark.parametrize("kernel", [ssvm.Linear(), ssvm.RBF(gamma=0.1)])
def test_wisconsin(kernel):
    data = ssvm.datasets.load("wisconsin")
    path = ssvm.lambda_path("diagnosis ~ .", data, kernel=kernel)
    for lam in penalties(path, np.random.default_rng(0), 8):
        assert_optimal(path.at(lam), direct("msvm", "diagnosis ~ .", data, lam, kernel=kernel))


@pytest.mark.parametrize("kernel", [ssvm.Linear(), ssvm.Spline()])
def test_bootstrap_sample_of_genes(kernel):
    data = ssvm.datasets.load("srbct", split="train").sample(frac=1, replace=True, random_state=0)
    path = ssvm.lambda_path("tumor_type ~ .", data, kernel=kernel)
    assert path.stopped == "complete"
    points = path.breakpoints
    for lam in [*np.geomspace(2 * points[0], points[-1] / 2, 8), *points[::20]]:
        assert_optimal(path.at(lam), direct("msvm", "tumor_type ~ .", data, lam, kernel=kernel))


def test_against_the_primal_oracle():
    formula, data, _ = draw("repeated", "msvm3", 0)
    x, y = data.drop(columns="y").to_numpy(), pd.factorize(data["y"], sort=True)[0]
    cost = np.array([[0, 1, 3], [1, 0, 1], [2, 0.5, 0]])
    path = ssvm.lambda_path(formula, data, kernel=ssvm.Linear(), cost=cost, scale=False)
    for lam in (30, 1, 0.03, 0.001):
        optimum = primal.msvm(x @ x.T, y, lam, cost)
        assert path.at(lam).objective == pytest.approx(optimum.objective, rel=1e-6)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("kind", ["plain", "integer", "tied"])
def test_sets_events_and_elbow_sizes_agree_with_the_margins(kind, model):
    formula, data, keywords = draw(kind, model, 0)
    path = trace(model, formula, data, lam_min=1e-3, **keywords)
    ends, events = np.r_[path.breakpoints, path.lam_min], path.events
    np.testing.assert_array_equal(events["lam"].unique(), path.breakpoints)
    middles = np.r_[2 * ends[0], np.sqrt(ends[1:] * ends[:-1])]
    for at in np.linspace(0, len(middles) - 1, 6).astype(int):
        sets = path.sets(middles[at])
        missed = missed_by(path.at(middles[at]), data, sets, keywords.get("epsilon"))
        assert (np.abs(missed[sets["set"] == "elbow"]) < 1e-7).all()
        assert (missed[sets["set"] == "upper"] > -1e-7).all()
        assert (missed[sets["set"] == "lower"] < 1e-7).all()

        sizes = path.elbow_sizes.iloc[at]
        elbow = sets["side"][sets["set"] == "elbow"]
        assert sizes[sizes > 0].to_dict() == elbow.value_counts().to_dict()
        if at:
            both = path.sets(middles[at - 1]).assign(after=sets["set"])
            moved = both[both["set"] != both["after"]].to_numpy().tolist()
            listed = events[events["lam"] == ends[at - 1]][["row", "side", "before", "after"]]
            assert sorted(moved) == sorted(listed.to_numpy().tolist())


def missed_by(fit, data, margins, epsilon):
    """How far each margin's row is on the wrong side of it."""
    rows, sides = margins["row"].to_numpy(), margins["side"].to_numpy()
    if epsilon is not None:
        residuals = (data["y"] - fit.predict(data)).to_numpy()[rows]
        return np.where(sides == "above", residuals, -residuals) - epsilon
    values = fit.decision_function(data)
    if values.ndim == 1:
        values = pd.DataFrame({"a": -values, "b": values})
    return values.to_numpy()[rows, values.columns.get_indexer(sides)] + 1 / (values.shape[1] - 1)
