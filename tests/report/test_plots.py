import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from reference.results import MAKERS, result, trial
from sklearn.feature_selection import f_classif

import pystructsvm as ssvm

pytestmark = pytest.mark.filterwarnings("error")


def layer(panel, kind):
    return next(each for each in panel.layers if each.type == kind)


def grid(image, x, y):
    across, up = np.meshgrid(image.x, image.y)
    return pd.DataFrame({x: across.ravel(), y: up.ravel()})


@pytest.mark.parametrize("name", MAKERS)
def test_every_plot_draws(name):
    for kind in result(name).plot_kinds:
        axes = np.ravel(result(name).plot(kind))
        assert len(axes) == len(result(name).plot_data(kind).panels)
        assert all(ax.has_data() and ax.get_xlabel() for ax in axes)
        plt.close("all")


def test_regions_are_the_predictions(data):
    fit = ssvm.svm_mtl("grade ~ u + v + scan + I(u^2) | arm", data, C=1, correction_penalty=1)
    panels = fit.plot_data(x="v", y="u").panels
    for panel, (arm, rows) in zip(panels, data.groupby("arm"), strict=True):
        regions = layer(panel, "regions")
        points = grid(regions, "v", "u").assign(arm=arm, scan=rows["scan"].median())
        shown = np.take(fit.design.classes, regions.z.astype(int).ravel())
        assert shown.tolist() == fit.predict(points).tolist()
        assert sum(len(each.x) for each in panel.layers if each.type == "points") == len(rows)


def test_a_correction_is_the_group_less_the_shared_function(data):
    fit = ssvm.svm_mtl("amount ~ u | arm", data, C=1, epsilon=0.1, kernel=ssvm.Linear())
    line = layer(fit.plot_data("corrections", groups="drug").panels[0], "line")
    own, shared = (
        fit.predict({"u": line.x, "arm": [arm] * len(line.x)}, unseen_groups="shared")
        for arm in ("drug", "new")
    )
    np.testing.assert_allclose(line.y, own - shared, atol=1e-10)


def test_components_and_interactions_are_the_fits():
    fit = result("structured_regression")
    line = layer(fit.plot_data("components", terms=["v"]).panels[0], "line")
    expected = fit.components(pd.DataFrame({"v": line.x, "u": 0.0, "arm": "drug"}))["v"]
    np.testing.assert_allclose(line.y, expected, atol=1e-10)
    image = layer(fit.plot_data("interactions", terms="u:v").panels[0], "image")
    expected = fit.components(grid(image, "u", "v").assign(arm="drug"))["u:v"]
    np.testing.assert_allclose(image.z.ravel(), expected, atol=1e-10)


def test_tuning_curves_and_surfaces_are_the_table(data):
    fit = ssvm.svm("amount ~ u", data, C=[10, 0.1, 1], epsilon=0.1, kernel=ssvm.RBF(width=[1, 3]))
    errors = fit.tuning.pivot(index="width", columns="C", values="error")
    line = layer(fit.plot_data("tuning").panels[0], "line")
    assert dict(zip(line.x, line.y, strict=True)) == errors.min().to_dict()
    (surface,) = fit.plot_data("tuning_surface").panels
    np.testing.assert_array_equal(layer(surface, "image").z, errors)
    ring = layer(surface, "rings")
    assert errors.iloc[int(ring.y[0]), int(ring.x[0])] == fit.tuning_error


def test_the_theta_steps_are_the_path():
    path = result("theta_path")
    for steps in path.plot_data().panels[0].layers:
        between = np.sqrt(steps.x[1:] * steps.x[:-1])
        np.testing.assert_allclose(steps.y[:-1], path.theta(between)[steps.label])


def test_frequencies_by_rank_and_cumulatively():
    train = ssvm.datasets.load("srbct", split="train")
    study = ssvm.selection_frequency(
        "tumor_type ~ .", train, replicates=4, lam=2**-8, lam_theta=2**-10
    )
    ranked = np.argsort(-f_classif(train.drop(columns="tumor_type"), train["tumor_type"])[0])
    (dots,), (steps,) = (study.plot_data(k).panels[0].layers for k in ("frequency", "cumulative"))
    np.testing.assert_array_equal(dots.y, study.frequency.iloc[ranked])
    assert steps.y.tolist() == [(study.frequency <= share).sum() for share in steps.x]


def test_many_groups_are_cut_and_the_caption_says_so():
    exam = ssvm.datasets.load("exam")
    fit = ssvm.svm_mtl(
        "exam_score ~ reading_test_score | school", exam, C=1, epsilon=0.5, kernel=ssvm.Linear(),
        correction=ssvm.Linear(), correction_penalty=50,
    )  # fmt: skip
    assert "12 of 65 groups" in fit.plot_data().caption
    assert [panel.title for panel in fit.plot_data(groups=[48]).panels] == ["school: 48"]
    assert len(fit.plot("corrections")[1].get_yticklabels()) == 65


@pytest.mark.parametrize(
    "make",
    [
        lambda d: ssvm.svm("label ~ centre", d),
        lambda d: ssvm.svm("grade ~ centre + arm", d),
        lambda d: ssvm.svm("grade ~ u", d, kernel=[ssvm.Linear(), ssvm.RBF(width=[1, 2])]),
        lambda d: ssvm.svm("label ~ u + one", d.assign(one=1.0), metric="auc"),
        lambda d: ssvm.svm_mtl("grade ~ u | arm", d, intercepts=["free", "shrunk"]),
        lambda d: ssvm.svm_by_group("label ~ u | grade", d),
        lambda d: ssvm.structured_svm("label ~ u + v", d, lam=1, lam_theta=100),
        lambda d: ssvm.structured_svm("amount ~ u * v", d, kernel=ssvm.Spline(split=True)),
        lambda d: ssvm.theta_path("label ~ u + v", d, lam=1, lam_theta_min=100, keep="u"),
        lambda d: ssvm.lambda_path("label ~ u", d, kernel=ssvm.Linear(), lam_min=1e3),
        lambda d: ssvm.lambda_path("label ~ u | arm", d, correction_penalty=1, max_steps=9),
        lambda d: ssvm.cross_validate(ssvm.svm("amount ~ u", d, C=1), repeats=2, metric="mae"),
        lambda d: ssvm.compare_methods("label ~ u | arm", d, methods="svm_linear"),
    ],
)
def test_awkward_results(make):
    found = make(trial().dropna())
    assert "35 used" in str(found.summary())
    for kind in found.plot_kinds:
        assert all(panel.layers for panel in found.plot_data(kind).panels)
        found.plot(kind)
        plt.close("all")


def test_drawing_on_given_axes():
    _, axes = plt.subplots(1, 2)
    assert result("svm").plot(ax=axes[0]) is axes[0]
    assert len(plt.get_fignums()) == 1
    with pytest.raises(ValueError, match="must hold 2 axes"):
        result("svm_mtl").plot(ax=axes[1])


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("svm", {"kind": "theta"}, "kind must be one of 'decision'"),
        ("svm", {"x": "age"}, "not one of the model's variables: u, log"),
        ("svm", {"x": "u", "y": "u"}, "different"),
        ("svm", {"colour": "red"}, "no option 'colour'. It has: x, y, groups"),
        ("svm", {"kind": "tuning_surface", "x": "lam"}, "tuned together: C, width"),
        ("svm_mtl", {"groups": ["placebo"]}, "control, drug"),
        ("structured", {"kind": "components", "terms": ["w"]}, "selected terms"),
    ],
)
def test_bad_options(name, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        result(name).plot(**options)
