"""A recipe's path in lam on a design's rows, and its early stopping."""

from dataclasses import replace

import numpy as np

from .._arrays import Floats
from ..estimators import LambdaEvents, PathProblem
from ..formula import Rows
from ._machines import MachinePredictor
from ._method import Setup
from ._metrics import Tally, tally
from ._response import response
from ._svm import SVMRecipe


def lam_times_c(recipe: SVMRecipe, setup: Setup, rows: Rows) -> float:
    """The product of lam and the dual's C, which is constant."""
    two_margins = recipe.model != "msvm" and setup.n_classes > 0
    return 1 / float(setup.weights(rows).sum() * (2 if two_margins else 1))


def at_penalty(recipe: SVMRecipe, lam: float, c: float) -> SVMRecipe:
    """The recipe with its penalty fixed, by whichever of the two names it uses."""
    return replace(recipe, lam=(lam,)) if recipe.model == "msvm" else replace(recipe, C=(c,))


class ScaledPath:
    """The path of a tuned recipe, on rows that were scaled for it. Values are the dual's C."""

    def __init__(self, recipe: SVMRecipe, setup: Setup, rows: Rows, once: bool = False) -> None:
        self._recipe, self._setup = recipe, setup
        self._scaling, sample, setting = recipe.prepare(setup, rows)
        self.problem = PathProblem(recipe.model, sample, setting, setup.options, once)

    def predictor(self, events: LambdaEvents, c: float) -> MachinePredictor:
        return MachinePredictor(self.problem.machine(events, c), self._scaling)

    def decisions(self, events: LambdaEvents, cs: Floats, rows: Rows) -> Floats:
        """Of shape (values, rows, outputs), for ascending `cs`."""
        x, z = self._scaling.read(rows)
        return self.problem.decisions(events, cs, x, rows.groups, z)

    def score(self, decisions: Floats, rows: Rows, weights: Floats) -> Tally:
        setup, recipe = self._setup, self._recipe
        truth = response(rows), weights, setup.n_classes, recipe.cost
        return tally(setup.metric, recipe.model, decisions, *truth)


class Patience:
    """Says stop once C has grown by `factor` since the error on `rows` last improved."""

    def __init__(self, path: ScaledPath, rows: Rows, weights: Floats, factor: float) -> None:
        self._path, self._rows, self._weights, self._factor = path, rows, weights, factor
        self.errors = np.zeros(0)  # at each knot

    def __call__(self, events: LambdaEvents) -> bool:
        new = events.knots[len(self.errors) :]
        if len(new):
            decisions = self._path.decisions(events, new, self._rows)
            scores = self._path.score(decisions, self._rows, self._weights)
            self.errors = np.append(self.errors, scores.mean())
        best = int(np.argmin(self.errors))
        # Under a heavy penalty the fit is all but constant, and has not yet begun to learn.
        has_learnt = self.errors[best] < self.errors[0] * (1 - 1e-2)
        return bool(has_learnt and events.knots[-1] > self._factor * events.knots[best])
