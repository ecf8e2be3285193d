"""Roles of columns, groups, weights, scaling and the way back to pandas."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from pystructsvm.formula import read_training

pytestmark = pytest.mark.filterwarnings("error")

N = 60


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(N, 2)), columns=["a", "b"], index=range(2 * N, N, -1))
    return frame.assign(
        g=rng.choice(["u", "v", "w"], N),
        h=rng.integers(0, 2, N),
        w=rng.integers(1, 4, N),
        y=rng.choice(["no", "yes"], N),
    )


def encode(formula, data, scale="standard", **options):
    design, rows = read_training(formula, data, **options)
    encoding = design.inputs.learn(rows.variables, rows.weights, scale)
    return design, rows, encoding, encoding.matrix(rows.variables)


@pytest.mark.parametrize(
    ("formula", "options", "terms"),
    [
        ("y ~ . | g", {}, "a b h w"),
        ("y ~ . | factor(h)", {}, "a b g w"),
        ("y ~ . + g | g", {}, "a b h w g"),
        ("y ~ . | g:h", {}, "a b w"),
        ("y ~ . | bins(a, 3):g", {}, "a b h w"),
        ("y ~ .", {"weights": "w", "cluster": "g", "fold_column": "h"}, "a b"),
        ("y ~ .", {"privileged": "~ exp(a) + g"}, "b h w"),
    ],
)
def test_dot_skips_columns_with_another_role(data, formula, options, terms):
    assert read_training(formula, data, **options)[0].inputs.term_names == tuple(terms.split())


def test_per_row_arguments(data):
    data.iloc[0, 0] = np.nan
    design, rows = read_training(
        "y ~ .", data, weights=data.w, cluster=list(data.h), fold_column=data.g.to_numpy()
    )
    assert "w" not in design.inputs.term_names
    np.testing.assert_array_equal(rows.weights, data.w[1:])
    np.testing.assert_array_equal(rows.cluster, data.h[1:])
    assert [rows.fold_levels[code] for code in rows.fold] == data.g.tolist()[1:]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": [1, 2]}, "each of the 60 rows"),
        ({"weights": "a"}, "not negative"),
        ({"weights": np.zeros(N)}, "All weights are zero"),
        ({"weights": pd.Series(1.0, range(N + 1, 2 * N + 1))}, "another order"),
        ({"privileged": "a + b"}, "one-sided"),
        ({"privileged": "~ y"}, "cannot also be an input"),
        ({"positive": "maybe"}, "'no', 'yes'"),
        ({"task": "regression"}, "'y' must hold numbers"),
        ({"task": "ranking"}, "task must be"),
    ],
)
def test_bad_arguments(data, options, message):
    with pytest.raises(ValueError, match=message):
        read_training("y ~ a", data, **options)


@pytest.mark.parametrize(
    ("formula", "options", "classes"),
    [
        ("a ~ b", {}, ()),
        ("h ~ b", {}, (0, 1)),
        ("h ~ b", {"task": "regression"}, ()),
        ("h ~ b", {"positive": 0}, (1, 0)),
        ("w ~ b", {"task": "classification"}, (1, 2, 3)),
        ("factor(w) ~ b", {}, (1, 2, 3)),
        ("I(a > 0) ~ b", {}, (False, True)),
    ],
)
def test_task_and_classes(data, formula, options, classes):
    design, _ = read_training(formula, data, **options)
    assert design.classes == classes
    assert design.task == ("classification" if classes else "regression")


@pytest.mark.parametrize("labels", [("b", "a"), (5, -1), (0.5, 1.0), (True, False)])
@pytest.mark.parametrize("categorical", [False, True])
def test_labels_come_back_in_place(data, labels, categorical):
    data["y"] = np.array(labels)[data.h]
    if categorical:
        data["y"] = pd.Categorical(data.y, labels)
    data.iloc[4, 0] = np.nan
    design, rows = read_training("y ~ a", data)
    assert design.classes == (labels if categorical else tuple(sorted(labels)))
    design, rows = read_training("y ~ a", data, positive=design.classes[0])
    back = design.spread(rows, rows.y, labels=True)
    assert (back == data.y).tolist() == data.a.notna().tolist() == back.notna().tolist()
    both = design.spread(rows, np.tile(rows.variables, 2), columns=["p", "q"])
    pd.testing.assert_series_equal(both.q, data.a, check_names=False)


@pytest.mark.parametrize("make", [lambda d: d[:0], lambda d: d.assign(a=None, g=np.nan)])
def test_new_data_without_complete_rows(data, make):
    design, _, encoding, _ = encode("y ~ a * g | h:bins(b, 2)", data)
    new = make(data)
    rows = design.read(new, groups=True, response=True)
    assert encoding.matrix(rows.variables).shape == (0, 7)
    assert design.spread(rows, rows.y, labels=True).isna().tolist() == [True] * len(new)


def test_only_the_needed_columns_are_read(data):
    design, rows = read_training("y ~ a + g + a:b | h", data, privileged="~ w")
    np.testing.assert_array_equal(rows.privileged[:, 0], data.w)
    new = design.read(data[["b", "a"]], groups=False, terms=[2])
    np.testing.assert_array_equal(new.variables, rows.variables * [1, 0, 1])


def test_unseen_groups(data):
    seen = (data.g != "v") | (data.h != 1)
    design, _ = read_training("y ~ a | g:h", data[seen])
    assert design.group_levels == ("u:0", "u:1", "v:0", "w:0", "w:1")
    with pytest.raises(ValueError, match="not seen: 'v:1'"):
        design.read(data, groups=True)
    rows = design.read(data.replace({"g": {"w": "new"}}), groups=True, unseen_groups="allow")
    np.testing.assert_array_equal(rows.groups < 0, ~seen | (data.g == "w"))
    with pytest.raises(ValueError, match="'u' and 'u '"):
        design.read(data.assign(g="u "), groups=True, unseen_groups="allow")


def test_equal_count_bins_are_kept(data):
    design, rows = read_training("y ~ b | bins(a, 3)", data)
    np.testing.assert_array_equal(rows.groups, pd.qcut(data.a, 3, labels=False))
    np.testing.assert_array_equal(rows.group_order, data.a)
    design = pickle.loads(pickle.dumps(design))
    np.testing.assert_array_equal(design.read(data[:2], groups=True).groups, rows.groups[:2])
    assert design.read({"a": [-1e9, 1e9], "b": [0, 0]}, groups=True).groups.tolist() == [0, 2]


def test_ties_leave_no_bin_empty(data):
    _, rows = read_training("y ~ b | bins(a, 3)", data.assign(a=[0] * (N - 3) + [1, 2, 3]))
    assert np.bincount(rows.groups).tolist() == [N - 3, 1, 2]


@pytest.mark.parametrize("scale", ["standard", "range"])
@pytest.mark.parametrize("seed", range(5))
def test_a_weight_is_a_repeat_count(data, scale, seed):
    data["w"] = np.random.default_rng(seed).integers(0, 4, N)
    data.loc[data.w == 0, ["g", "b"]] = ["unseen", np.inf]
    formula = "y ~ a * g + a:b | bins(a, 4)"
    design, rows, _, matrix = encode(formula, data, scale, weights=data.w / 7)
    repeated, _, _, expected = encode(formula, data.loc[data.index.repeat(data.w)], scale)
    assert design.group_levels == repeated.group_levels
    assert (design.n_dropped, design.n_zero_weight) == (0, (data.w == 0).sum())
    counts = data.w.to_numpy()[rows.position]
    np.testing.assert_allclose(np.repeat(matrix, counts, axis=0), expected, atol=1e-13)


@pytest.mark.parametrize(("scale", "peer"), [("standard", StandardScaler), ("range", MinMaxScaler)])
def test_scaling_equals_scikit_learn(data, scale, peer):
    formula = "y ~ a * g + a:b + g:factor(h)"
    design, rows, encoding, matrix = encode(formula, data, scale)
    raw = encode(formula, data, False)[3]
    numeric = [name.startswith("a") for name in design.inputs.column_names]
    assert matrix.flags.c_contiguous
    np.testing.assert_allclose(
        matrix, np.where(numeric, peer().fit_transform(raw), raw), atol=1e-14
    )
    np.testing.assert_allclose(matrix * encoding.spread + encoding.centre, raw, atol=1e-14)
    expected = np.where(design.inputs.levels, rows.variables, peer().fit_transform(rows.variables))
    np.testing.assert_allclose(encoding.scaled_variables(rows.variables), expected, atol=1e-14)


@pytest.mark.parametrize(("origin", "unit"), [(2.0**45, 1), (0, 1e200), (0, 1e-200)])
def test_origin_and_unit_do_not_matter(data, origin, unit):
    moved = encode("y ~ w", data.assign(w=origin + unit * data.w))[3]
    expected = encode("y ~ w", data)[3]
    # The centre is a double, so it is known to one spacing of the origin.
    np.testing.assert_allclose(moved, expected, atol=1e-14 + np.spacing(origin) / data.w.std())


@pytest.mark.parametrize("scale", ["standard", "range"])
def test_constant_columns_are_zero(data, scale):
    noisy = 1e9 * (0.1 * data.w) / data.w
    assert noisy.nunique() > 1
    _, rows, encoding, matrix = encode("y ~ a + b", data.assign(a=0.0, b=noisy), scale)
    assert not matrix.any()
    assert not encoding.matrix(rows.variables + 5).any()


def test_take(data):
    design, rows = read_training("y ~ a | g", data, weights="w")
    part = rows.take(np.array([5, 2]))
    np.testing.assert_array_equal(part.weights, data.w.iloc[[5, 2]])
    back = design.spread(part, part.variables[:, 0]).dropna()
    pd.testing.assert_series_equal(back, data.a.iloc[[2, 5]], check_names=False)
