"""Nested cross-validation: whole recipes, tuning included, rerun on each training part."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .._arrays import Codes, Floats
from ..formula import Rows
from ._folds import Split
from ._method import Recipe, Setup
from ._metrics import check_held_out, pool, tally
from ._progress import tracked_map
from ._response import response


@dataclass(frozen=True)
class Assessment:
    """How one recipe did on rows that it had not seen.

    Attributes
    ----------
    error : float
        The metric over all held-out rows together.
    fold_errors : ndarray of shape (folds,)
    chosen : tuple of Recipe
        The recipe as each fold tuned it.
    held_out : ndarray of shape (m,)
        The rows that some fold held out, in order.
    decisions : ndarray of shape (m, outputs)
        Their decision values, from the first such fold.
    """

    error: float
    fold_errors: Floats
    chosen: tuple[Recipe, ...]
    held_out: Codes
    decisions: Floats


def assess(
    recipes: Sequence[Recipe], setup: Setup, rows: Rows, splits: Sequence[Split], metric: str
) -> list[Assessment]:
    """Tune, fit and test each recipe on the same folds."""

    for recipe in recipes:
        check_held_out(recipe.reading, setup.n_classes, sum(len(split.test) for split in splits))

    def run(task: tuple[Recipe, Split]) -> tuple[Recipe, Floats]:
        recipe, split = task
        train, held_out = setup.divide(rows, split)
        tuned, _ = recipe.tune(setup, train)
        return tuned, tuned.fit(setup, train).decision(held_out)

    outcomes = iter(tracked_map(run, [(recipe, split) for recipe in recipes for split in splits]))
    held_out, first = np.unique(np.concatenate([s.test for s in splits]), return_index=True)
    assessments = []
    for recipe in recipes:
        chosen, decisions = zip(*(next(outcomes) for _ in splits), strict=True)
        tallies = [
            tally(
                metric,
                recipe.reading,
                values,
                response(rows)[test],
                rows.weights[test],
                setup.n_classes,
            )
            for values, (_, test) in zip(decisions, splits, strict=True)
        ]
        error, by_fold = float(pool(tallies).mean()), np.array([each.mean() for each in tallies])
        out_of_fold = np.concatenate(decisions)[first]
        assessments.append(Assessment(error, by_fold, chosen, held_out, out_of_fold))
    return assessments
