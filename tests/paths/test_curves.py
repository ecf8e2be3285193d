"""Cross-validation curves and early stopping, against tuning by direct fits."""

import numpy as np
import pytest
from paths.awkward import direct, draw, trace

import pystructsvm as ssvm

CURVES = [
    *((model, metric) for model in ("msvm2", "msvm3", "svm")
      for metric in ("error", "balanced_error", "hinge")),
    ("svr", "mse"), ("svr", "mae"), ("mtl", "error"), ("mtl", "hinge"), ("mtl_regression", "mse"),
]  # fmt: skip


@pytest.mark.parametrize("kind", ["plain", "repeated", "tied", "lone_class"])
@pytest.mark.parametrize(("model", "metric"), CURVES)
def test_curve_equals_the_error_of_direct_fits(model, metric, kind):
    for seed in range(3):
        formula, data, keywords = draw(kind, model, seed)
        keywords |= {"metric": metric, "folds": 3}
        if model == "msvm3":  # equal weights can leave its intercepts, and so its error, undecided
            keywords["weights"] = np.random.default_rng(seed).uniform(0.5, 2, len(data))
        curve = trace(model, formula, data, lam_min=1e-3, **keywords).cross_validate()
        assert curve["upper"].iloc[0] == np.inf
        assert curve["lower"].iloc[-1] == pytest.approx(1e-3)
        np.testing.assert_array_equal(curve["upper"][1:], curve["lower"][:-1])

        asked = curve.drop_duplicates("lam")
        lams = np.r_[asked["lam"], 1e-4]  # a list of one would not be tuned
        tuning = direct(model, formula, data, lams, solver="active_set", **keywords).tuning
        tuning = tuning.sort_values("C") if "C" in tuning else tuning.sort_values("lam")[::-1]
        for name in ("error", "se"):
            np.testing.assert_allclose(asked[name], tuning[name][:-1], rtol=1e-6, atol=1e-8)


@pytest.mark.parametrize("metric", ["error", "hinge", "mse", "mae"])
def test_no_lam_beats_the_curve_in_its_interval(metric):
    model = "svm" if metric in ("error", "hinge") else "svr"
    formula, data, keywords = draw("plain", model, 0)
    keywords["metric"] = metric
    curve = trace(model, formula, data, lam_min=1e-4, **keywords).cross_validate()
    lams = np.geomspace(3, 1.01e-4, 400)
    fit = direct(model, formula, data, lams, solver="active_set", **keywords)
    errors = fit.tuning.sort_values("C")["error"]
    least = curve["error"].to_numpy()[np.searchsorted(-curve["lower"], -lams)]
    assert (errors >= least - 1e-7).all()
    if metric == "error":
        np.testing.assert_allclose(errors, least)


def test_validation_stops_the_path_after_its_best():
    heart = ssvm.datasets.load("heart")
    train, held_out = heart[:180], heart[180:]
    arguments = {"kernel": ssvm.RBF(gamma=0.02), "metric": "error"}
    whole = ssvm.lambda_path("heart_disease ~ .", train, **arguments)
    path = ssvm.lambda_path(
        "heart_disease ~ .", train, validation=held_out, patience=5, **arguments
    )
    assert path.stopped == "validation"
    assert len(path.breakpoints) < len(whole.breakpoints)
    np.testing.assert_allclose(path.breakpoints, whole.breakpoints[: len(path.breakpoints)])

    lam, error = path.validation.loc[path.validation["error"].idxmin()]
    assert path.lam_min < lam / 5
    assert error == pytest.approx(np.mean(path.at(lam).predict(held_out) != held_out.heart_disease))


@pytest.mark.parametrize("steps", [1, 7])
def test_step_limit_and_lam_min_cut_the_same_path(steps):
    formula, data, keywords = draw("plain", "msvm3", 0)
    whole = ssvm.lambda_path(formula, data, **keywords)
    lam_min = whole.breakpoints[steps - 1 : steps + 1].mean()
    for name, value in {"max_steps": steps, "lam_min": lam_min}.items():
        path = ssvm.lambda_path(formula, data, **keywords, **{name: value})
        assert path.stopped == name
        np.testing.assert_allclose(path.breakpoints, whole.breakpoints[:steps])
        assert path.at(path.lam_min).objective == pytest.approx(whole.at(path.lam_min).objective)
        with pytest.raises(ValueError, match="path ends at"):
            path.at(path.lam_min / 2)


@pytest.mark.parametrize("metric", ["error", "hinge"])
def test_a_curve_is_the_same_in_small_pieces(metric, monkeypatch):
    formula, data, keywords = draw("plain", "svm", 0)
    path = trace("svm", formula, data, metric=metric, **keywords)
    whole = path.cross_validate()
    monkeypatch.setattr("pystructsvm.selection._lambda_curve._VALUES_AT_ONCE", 300)
    np.testing.assert_allclose(path.cross_validate()[["lower", "error"]], whole[["lower", "error"]])
