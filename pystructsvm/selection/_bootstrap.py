"""The structured SVM, tuning included, rerun on bootstrap samples."""

from dataclasses import dataclass, replace

import numpy as np

from .._arrays import Codes, Flags, Floats
from ..formula import Rows
from ._method import Predictor, Setup
from ._metrics import tally
from ._progress import tracked_map
from ._response import classes_of, response
from ._structured import StructuredRecipe
from ._theta_search import few_at_once


@dataclass(frozen=True)
class Replicates:
    """What each bootstrap sample gave.

    Attributes
    ----------
    selected : ndarray of shape (replicates, parts)
    error_full, error_selected : ndarray of shape (replicates,)
        The test errors with every theta at 1, and after selection.
    penalties : ndarray of shape (replicates, 3)
        lam, lam_theta and lam_final.
    """

    selected: Flags
    error_full: Floats
    error_selected: Floats
    penalties: Floats


def bootstrap(
    recipe: StructuredRecipe, setup: Setup, rows: Rows, test: Rows | None, count: int, metric: str
) -> Replicates:
    """Without `test`, each sample is tested on the rows that it left out."""

    def run(replicate: int) -> tuple[Flags, float, float, list[float]]:
        # Copies of a row become its weight, so no fold can part them.
        copies = draw(rows, np.random.default_rng([setup.seed, replicate, 1]))
        train = replace(rows, weights=rows.weights * copies).take(copies > 0)
        held_out = rows.take(copies == 0) if test is None else test
        train, held_out = setup.design.apart(train, held_out)

        def error(predictor: Predictor) -> float:
            if not len(held_out):
                return np.nan
            truth = response(held_out), held_out.weights, setup.n_classes
            return float(tally(metric, recipe.reading, predictor.decision(held_out), *truth).mean())

        tuned, _ = recipe.tune(setup, train)
        params = tuned.params(setup.design)
        scaled = tuned.scaled(setup, train)
        selected = scaled.predictor(scaled.problem.fit(params["lam_theta"], params["lam_final"]))
        if recipe.screen != (None,):
            scaled = replace(recipe, screen=(None,)).tune_lam(setup, train)[0].scaled(setup, train)
        full = scaled.predictor(scaled.problem.fit_at(scaled.problem.start, 0.0))
        penalties = [params[name] for name in ("lam", "lam_theta", "lam_final")]
        return selected.theta > 0, error(full), error(selected), penalties

    with few_at_once(setup, rows):
        return Replicates(*map(np.array, zip(*tracked_map(run, range(count)), strict=True)))


def draw(rows: Rows, random: np.random.Generator) -> Codes:
    """How often each row is drawn: within its class, and with its cluster if it has one.

    Clusters are drawn among those that hold the same classes.
    """
    units = np.arange(len(rows)) if rows.cluster is None else rows.cluster
    _, units = np.unique(units, return_inverse=True)
    strata = np.zeros(units.max() + 1, np.int64)
    if (classes := classes_of(rows)) is not None:
        holds = np.zeros((len(strata), classes.max() + 1), bool)
        holds[units, classes] = True
        _, strata = np.unique(holds, axis=0, return_inverse=True)
    members, sizes = np.argsort(strata, kind="stable"), np.bincount(strata)
    drawn = members[(np.cumsum(sizes) - sizes)[strata] + random.integers(sizes[strata])]
    return np.bincount(drawn, minlength=len(strata))[units]
