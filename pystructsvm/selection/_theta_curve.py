"""The cross-validated error of the one-step update, at every lam_theta."""

import numpy as np

from .._arrays import Floats
from ..formula import Rows
from ._folds import Split
from ._method import Setup
from ._metrics import Tally, pool, standard_error, tally
from ._progress import tracked_map
from ._response import response
from ._structured import StructuredRecipe
from ._theta_search import few_at_once

MOST_ROWS = 3000  # a fold's kernel matrix is stored, and changed at each breakpoint


def theta_curve(
    recipe: StructuredRecipe, setup: Setup, rows: Rows, floor: float
) -> tuple[Floats, Floats, Floats]:
    """The folds' breakpoints, and the error and its standard error on the segments between them.

    A fold's theta, and so its fit, changes only at its own breakpoints. Each segment gets a c-step.
    """
    if len(rows) > MOST_ROWS:
        raise ValueError(
            f"The exact curve takes at most {MOST_ROWS:,} rows, not {len(rows):,}. "
            "structured_svm cross-validates a list of lam_theta."
        )
    splits, weights = setup.scorable_splits(rows), setup.weights(rows)
    if not splits:
        raise ValueError("Cross-validation needs at least two rows.")

    def follow(split: Split) -> tuple[Floats, Tally]:
        train, held_out = setup.divide(rows, split)
        scaled = recipe.scaled(setup, train)
        events = scaled.problem.first_step.path(floor)
        new_x = scaled.view.read(held_out.variables)
        truth = response(held_out), weights[split.test], setup.n_classes, recipe.cost
        tallies = [
            tally(setup.metric, recipe.reading, decisions, *truth)
            for decisions in scaled.problem.c_step.decisions_along(events.thetas(), new_x)
        ]
        return events.breakpoints, Tally(np.array([t.losses for t in tallies]), tallies[0].mass)

    with few_at_once(setup, rows):
        folds = tracked_map(follow, splits)
    breakpoints = np.unique(np.concatenate([own for own, _ in folds]))[::-1]
    tops = np.r_[np.inf, breakpoints]
    aligned = [
        Tally(scores.losses[np.searchsorted(-own, -tops, "right")], scores.mass)
        for own, scores in folds
    ]
    return breakpoints, pool(aligned).mean(), standard_error(aligned)
