"""Platt's sigmoid, from scikit-learn."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV

from .._arrays import Codes, Flags, Floats


class _Scores(ClassifierMixin, BaseEstimator):
    """Hands scikit-learn scores that are already computed."""

    def fit(self, scores: Floats, y: Codes, sample_weight: Floats | None = None) -> Self:
        self.classes_ = np.arange(2)
        return self

    def decision_function(self, scores: Floats) -> Floats:
        return scores[:, 0]

    predict = decision_function


def fit_sigmoid(scores: Floats, is_class: Flags, weights: Floats) -> tuple[float, float]:
    """The slope and the intercept."""
    # A stiff SVM+ has tiny decision values, on which the optimiser would stop before it starts.
    unit = float(np.abs(scores).max()) or 1.0
    every = np.arange(len(scores))
    calibrated = CalibratedClassifierCV(_Scores(), method="sigmoid", cv=[(every, every)])
    calibrated.fit(scores[:, None] / unit, is_class.astype(int), sample_weight=weights)
    (sigmoid,) = calibrated.calibrated_classifiers_[0].calibrators
    return -sigmoid.a_ / unit, -sigmoid.b_
