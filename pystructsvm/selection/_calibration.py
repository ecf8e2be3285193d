"""Class probabilities from decision values, by Platt's sigmoid fitted on held-out folds."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV

from .._arrays import Codes, Flags, Floats
from ..estimators import Model, class_scores
from ..formula import Rows
from ._method import Recipe, Setup
from ._nested import assess
from ._response import response


@dataclass(frozen=True)
class Calibration:
    """A sigmoid of each class's score against the rest; the results are scaled to sum to one."""

    slopes: Floats
    intercepts: Floats

    def probabilities(self, model: Model, decisions: Floats) -> Floats:
        """Of shape (rows, classes)."""
        logits = class_scores(model, decisions, len(self.slopes)) * self.slopes + self.intercepts
        return np.asarray(special.softmax(special.log_expit(logits), axis=-1))


def calibrate(tuned: Recipe, setup: Setup, rows: Rows) -> Calibration:
    """Refit a tuned recipe in each fold, and calibrate on the rows held out."""
    splits = setup.split(rows)
    if not splits:
        raise ValueError("probability=True needs folds, and all rows are in one cluster.")
    (unseen,) = assess([tuned], setup, rows, splits, setup.metric)
    scores = class_scores(tuned.reading, unseen.decisions, setup.n_classes)
    y, weights = response(rows)[unseen.held_out], rows.weights[unseen.held_out]
    if len(np.unique(y)) < setup.n_classes:
        raise ValueError("probability=True needs folds that hold out some rows of every class.")
    sigmoids = [_sigmoid(score, y == code, weights) for code, score in enumerate(scores.T)]
    return Calibration(*np.transpose(sigmoids))


class _Scores(ClassifierMixin, BaseEstimator):
    """Hands scikit-learn scores that are already computed."""

    def fit(self, scores: Floats, y: Codes, sample_weight: Floats | None = None) -> Self:
        self.classes_ = np.arange(2)
        return self

    def decision_function(self, scores: Floats) -> Floats:
        return scores[:, 0]

    predict = decision_function


def _sigmoid(scores: Floats, is_class: Flags, weights: Floats) -> tuple[float, float]:
    # A stiff SVM+ has tiny decision values, on which the optimiser would stop before it starts.
    unit = float(np.abs(scores).max()) or 1.0
    every = np.arange(len(scores))
    calibrated = CalibratedClassifierCV(_Scores(), method="sigmoid", cv=[(every, every)])
    calibrated.fit(scores[:, None] / unit, is_class.astype(int), sample_weight=weights)
    (sigmoid,) = calibrated.calibrated_classifiers_[0].calibrators
    return -sigmoid.a_ / unit, -sigmoid.b_
