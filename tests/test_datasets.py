"""The bundled data have the counts that their papers give."""

import numpy as np
import pytest

from pystructsvm import datasets
from pystructsvm.formula import read_training


@pytest.mark.parametrize(
    ("name", "shape", "creator"),
    [
        ("heart", (270, 14), "Detrano"),
        ("wisconsin", (699, 10), "Wolberg"),
        ("boston", (506, 14), "Harrison"),
        ("srbct", (83, 2310), "Khan"),
        ("exam", (4059, 9), "Goldstein"),
    ],
)
def test_size_and_credit(name, shape, creator):
    assert datasets.load(name).shape == shape
    assert creator in datasets.describe(name)


@pytest.mark.parametrize(
    ("name", "formula", "counts"),
    [
        ("heart", "heart_disease ~ . | sex", [87, 183]),
        ("wisconsin", "diagnosis ~ . | bins(clump_thickness, c(4, 6))", [293, 207, 183]),
        ("boston", "median_value ~ . | bins(rad, c(5, 7.5))", [192, 158, 156]),
        ("boston", "median_value ~ . | bins(dis, c(2.5, 4.5))", [188, 163, 155]),
    ],
)
def test_published_group_sizes(name, formula, counts):
    _, rows = read_training(formula, datasets.load(name))
    assert np.bincount(rows.groups).tolist() == counts


def test_srbct_split():
    assert datasets.load("srbct", split="train").shape == (63, 2309)
    test = datasets.load("srbct", split="test")
    assert "split" not in test
    assert test.index.tolist() == list(range(20))


def test_boston_explains_b():
    assert "Black residents" in datasets.describe("boston")


@pytest.mark.parametrize(
    ("name", "split", "message"),
    [("iris", None, "'heart'"), ("heart", "train", "no training"), ("srbct", "dev", "'test'")],
)
def test_refusals(name, split, message):
    with pytest.raises(ValueError, match=message):
        datasets.load(name, split)
