"""Class probabilities from decision values, by Platt's sigmoid fitted on held-out folds."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from .._arrays import Floats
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
    from ._sigmoid import fit_sigmoid  # scikit-learn is slow to import

    splits = setup.split(rows)
    if not splits:
        raise ValueError("probability=True needs folds, and all rows are in one cluster.")
    (unseen,) = assess([tuned], setup, rows, splits, setup.metric)
    scores = class_scores(tuned.reading, unseen.decisions, setup.n_classes)
    y, weights = response(rows)[unseen.held_out], rows.weights[unseen.held_out]
    if len(np.unique(y)) < setup.n_classes:
        raise ValueError("probability=True needs folds that hold out some rows of every class.")
    sigmoids = [fit_sigmoid(score, y == code, weights) for code, score in enumerate(scores.T)]
    return Calibration(*np.transpose(sigmoids))
