"""The nested error of a fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from .._arrays import Codes, Floats
from .._checks import check_count
from ..estimators import Model
from ..formula import Design, Rows
from ..report import CROSS_VALIDATION
from ..selection import (
    METRIC_NAMES,
    Assessment,
    Balanced,
    ByLevel,
    Recipe,
    assess,
    check_fold_count,
    flatten,
    job,
)
from ._fit import Fit
from ._outputs import Output, predictions, scores
from ._result import Result
from ._room import within_memory
from ._study import Study


@dataclass(frozen=True, repr=False, eq=False)
class Nested:
    """Recipes assessed on the same outer folds.

    Attributes
    ----------
    study : Study
        With the outer folds and the metric that is reported.
    assessments : tuple of Assessment
    repeats : int
    n_train, n_test : ndarray of shape (repeats * folds,)
    """

    study: Study
    assessments: tuple[Assessment, ...]
    repeats: int
    n_train: Codes
    n_test: Codes

    @classmethod
    def run(cls, recipes: Sequence[Recipe], inner: Study, outer: Study, repeats: object) -> Self:
        """Test on the folds of `outer`, and tune on those of `inner`."""
        setup, repeats = outer.setup, check_count("repeats", repeats)
        if isinstance(setup.folds, Balanced):
            check_fold_count(repeats * min(setup.folds.count, len(outer.rows)), len(outer.rows))
        elif repeats > 1:
            raise ValueError("repeats needs folds to be a count: given folds would be the same.")
        splits = [s for i in range(repeats) for s in setup.folds.split(outer.rows, setup.seed, i)]
        if not splits:
            raise ValueError("Cross-validation needs at least two rows.")
        with within_memory(inner, recipes):
            assessments = assess(recipes, inner.setup, inner.rows, splits, setup.metric)
        n_train, n_test = np.transpose([(len(train), len(test)) for train, test in splits])
        return cls(outer, tuple(assessments), repeats, n_train, n_test)

    @property
    def index(self) -> pd.MultiIndex:
        """The repeat and the fold, from 1. A fold that leaves out a level has its label."""
        labelled = isinstance(self.study.setup.folds, ByLevel) and self.study.rows.fold_levels
        folds = labelled or range(1, len(self.n_test) // self.repeats + 1)
        repeats = range(1, self.repeats + 1)
        return pd.MultiIndex.from_product([repeats, list(folds)], names=["repeat", "fold"])

    def folds(self, assessment: Assessment) -> pd.DataFrame:
        """Each fold's size, error and chosen parameters."""
        chosen = [flatten(recipe.params(self.study.design)) for recipe in assessment.chosen]
        results = pd.DataFrame({"n_test": self.n_test, "error": assessment.fold_errors})
        return results.join(pd.DataFrame(chosen)).set_axis(self.index)


@dataclass(frozen=True, repr=False, eq=False)
class CrossValidation(Result):
    """How a whole procedure, tuning included, did on rows that it had not seen."""

    nested: Nested

    _presentation = CROSS_VALIDATION

    @property
    def metric(self) -> str:
        """What `error` measures."""
        return self.nested.study.setup.metric

    @property
    def error(self) -> float:
        """The metric over all held-out rows."""
        return self._assessment.error

    @property
    def sd(self) -> float:
        """The standard deviation of the folds' errors."""
        return float(pd.Series(self._assessment.fold_errors).std())

    @property
    def folds(self) -> pd.DataFrame:
        """Each fold's size, error and chosen parameters."""
        return self.nested.folds(self._assessment)

    @property
    def predictions(self) -> Output:
        """Each row's prediction from the first fold that held it out."""
        return predictions(*self._out_of_fold())

    @property
    def decision_values(self) -> Output:
        """The decision values behind `predictions`."""
        return scores(*self._out_of_fold(), pairwise=False)

    @property
    def _assessment(self) -> Assessment:
        return self.nested.assessments[0]

    def _out_of_fold(self) -> tuple[Design, Model, Rows, Floats]:
        study, result = self.nested.study, self._assessment
        rows = study.rows.take(result.held_out)
        return study.design, result.chosen[0].reading, rows, result.decisions

    def __repr__(self) -> str:
        return (
            f"{self._assessment.chosen[0].name}: {self.nested.study.design.formula}\n"
            f"  nested error ({METRIC_NAMES[self.metric]}) {self.error:.4g}, "
            f"sd {self.sd:.2g} over {len(self.nested.n_test)} folds"
        )


def cross_validate(
    fit: Fit,
    folds: Any = None,
    *,
    cluster: Any = None,
    repeats: int = 1,
    metric: str | None = None,
    seed: int | None = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> CrossValidation:
    """Estimate a fit's error by rerunning everything, scaling and tuning included, in each fold.

    Parameters
    ----------
    fit : Fit
    folds : int, str or splitter, optional
        The outer folds, by default the fit's own. A column's levels are left out one at a time.
        Tuning inside them uses the fit's own rule.
    cluster : str, optional
        A column whose rows stay together, in outer and inner folds. Defaults to the fit's own.
    repeats : int, default 1
        The number of times to draw random folds.
    metric : str, optional
        What to report, by default the fit's own. Row weights count; class weights and costs do not.
    seed : int, optional
        Of the outer folds. Defaults to the fit's own.
    n_jobs, progress : optional
        As in `svm`.

    Returns
    -------
    CrossValidation
    """
    if not isinstance(fit, Fit):
        raise TypeError(f"cross_validate needs a fit, such as svm(formula, data), not {fit!r:.60}.")
    inner = fit.study.divided_by(None, cluster)
    outer = inner.divided_by(folds, None).scored_by(metric)
    if seed is not None:
        outer = replace(outer, setup=replace(outer.setup, seed=check_count("seed", seed, least=0)))
    with job(n_jobs, progress):
        return CrossValidation(Nested.run([fit.recipe], inner, outer, repeats))
