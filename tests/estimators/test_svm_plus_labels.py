"""A stiff correcting function makes SVM+ nearly constant, and its labels hard to get right."""

import itertools

import numpy as np
import pytest
from reference import duals
from scipy.spatial.distance import cdist
from sklearn.preprocessing import minmax_scale

import pystructsvm as ssvm
from pystructsvm.estimators import Options, Sample, Setting, grid_decisions

GRID = list(itertools.product([0.1, 1, 10, 100], [10, 1, 0.1, 0.01, 0.001]))


@pytest.mark.parametrize("width", [0.25, 0.5, 1, 2, 4])
def test_default_labels_equal_the_exact_optimum_on_the_papers_grid(width):
    heart = ssvm.datasets.load("heart")
    x = np.ascontiguousarray(minmax_scale(heart.drop(columns=["sex", "heart_disease"])))
    y, groups = (heart.heart_disease == "present").to_numpy(np.int64), heart.sex.to_numpy()
    signs, kernel = 2.0 * y - 1, ssvm.RBF(width=width)
    correction = np.exp(-cdist(x, x, "sqeuclidean") / (2 * width**2))
    sample = Sample(x, y, 2, np.ones(len(y)), groups, 2)
    settings = [Setting(ssvm.Linear(), C, 0, kernel, penalty) for C, penalty in GRID]
    swept = grid_decisions("svm_plus", sample, settings, sample, Options())[..., 0]

    for (C, penalty), warm in zip(GRID, swept, strict=True):
        dual = duals.svm_plus(x @ x.T, correction, groups, signs, C, penalty)
        _, a, multipliers = dual.solve(exact=True)
        exact = x @ (x.T @ (a[: len(y)] * signs)) + multipliers[0]
        clear = np.abs(exact) > 0.01 * np.abs(exact).max()
        cold = ssvm.SVMPlusClassifier(C, correction=kernel, correction_penalty=penalty)
        for values in (warm, cold.fit(x, y, groups=groups).decision_function(x)):
            np.testing.assert_array_equal(values[clear] > 0, exact[clear] > 0)
