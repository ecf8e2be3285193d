"""The search for lam_theta, whose theta-steps also serve the search for lam_final."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from .._arrays import Floats
from .._parallel import thread_budget, threads
from ..estimators import StructuredProblem
from ..formula import Rows
from ._folds import Split
from ._method import Setup
from ._progress import tracked_map
from ._search import TIE
from ._tuning import Tuning

SHARED_BYTES = 700 << 20  # for the fits that run side by side
DENSE = 100  # weights strictly between their bounds, past which theta-steps are slow


class FoldThetas:
    """Each fold's theta at each lam_theta. `pose` makes the problem on a fold's training rows."""

    def __init__(self, pose: Callable[[Rows], StructuredProblem], setup: Setup, rows: Rows) -> None:
        self._pose, self._setup, self._rows = pose, setup, rows
        self._found: dict[bytes, dict[float, csr_array[np.float64]]] = {}

    def find(self, values: Sequence[float], *, until_dense: bool) -> int:
        """Go down `values`, and return how many of them every fold has reached."""

        def follow(split: Split) -> tuple[bytes, dict[float, "csr_array[np.float64]"]]:
            train, _ = self._setup.divide(self._rows, split)
            problem, found = self._pose(train), {}
            for value, theta in zip(values, problem.thetas(values), strict=True):
                found[value] = csr_array(theta[None])
                between = (theta > 0) & (theta < problem.structure.theta_max)
                if until_dense and len(found) > 1 and between.sum() > DENSE:
                    break
            return train.position.tobytes(), found

        with few_at_once(self._setup, self._rows):
            folds = tracked_map(follow, self._setup.scorable_splits(self._rows))
        for key, found in folds:
            self._found.setdefault(key, {}).update(found)
        return min((len(found) for _, found in folds), default=len(values))

    def at(self, value: float, train: Rows, problem: StructuredProblem) -> Floats:
        """Theta on these rows. It is new only for a lone value, or for the rows of a race."""
        theta = self._found.get(train.position.tobytes(), {}).get(value)
        return next(problem.thetas([value])) if theta is None else theta.toarray()[0]


def search_lam_theta(
    values: tuple[float, ...],
    score: Callable[[tuple[float, ...]], Tuning],
    thetas: FoldThetas,
    full_error: float,
) -> Tuning:
    """Score falling `values` in one round.

    The slow ones, from the first dense theta to the full model, are left out if the errors on both
    sides of them are two standard errors behind the best. A `full_error` of NaN leaves none out.
    """
    if len(values) == 1:
        return Tuning()
    count = thetas.find(values, until_dense=not np.isnan(full_error))
    tuning = score(values[:count])
    if not tuning.rounds or count == len(values):
        return tuning
    (sparse,) = tuning.rounds
    if min(sparse.error[-1], full_error) > tuning.error + 2 * sparse.se[sparse.chosen]:
        return tuning
    thetas.find(values[count:], until_dense=False)
    (dense,) = score(values[count - 1 :]).rounds  # a lone value would not be scored
    error, se = np.r_[sparse.error, dense.error[1:]], np.r_[sparse.se, dense.se[1:]]
    points = np.arange(len(values))[:, None]
    whole = replace(sparse, values={"lam_theta": values}, points=points, error=error, se=se)
    return _first_within(replace(tuning, rounds=(whole,)), error.min() * (1 + TIE))


def within_one_se(tuning: Tuning) -> Tuning:
    """Choose the largest lam_theta whose error is within a standard error of the best."""
    (scores,) = tuning.rounds
    return _first_within(tuning, tuning.error + np.nan_to_num(scores.se[scores.chosen]))


def few_at_once(setup: Setup, rows: Rows) -> AbstractContextManager[None]:
    """Fewer threads where each fit holds large products K_v c, beside a few copies of the rows."""
    products = 2 * len(setup.design.inputs.terms) * (setup.n_classes or 2)
    each = 8 * len(rows) * (products + 4 * rows.variables.shape[1])
    return thread_budget(min(threads(), max(2, SHARED_BYTES // each)))


def _first_within(tuning: Tuning, limit: float) -> Tuning:
    (scores,) = tuning.rounds
    chosen = int(np.argmax(scores.error <= limit))
    return Tuning((replace(scores, chosen=chosen),), float(scores.error[chosen]))
