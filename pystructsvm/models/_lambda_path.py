"""The result of `lambda_path`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._arrays import Floats
from .._checks import check_number
from ..estimators import SETS, LambdaEvents
from ..formula import Design, Rows
from ..report import LAMBDA_PATH
from ..selection import (
    STEPPED,
    ScaledPath,
    SVMRecipe,
    ThinnedRecipe,
    Tuning,
    at_penalty,
    job,
    lam_times_c,
    lambda_curve,
)
from ._fit import Fit
from ._result import Result
from ._room import within_memory
from ._study import Study
from ._thinning import ThinnedFit, row_labels


@dataclass(frozen=True, repr=False, eq=False)
class LambdaPath(Result):
    """The fit at every lam. It is linear in 1 / lam between breakpoints.

    Each row has a margin for every `side`: a wrong class, or "above" and "below" the regression
    tube. A margin is met in the lower set, just met in the elbow, and missed in the upper set.

    Attributes
    ----------
    study : Study
    recipe, tuned : SVMRecipe
        The method as it was asked for, and with every parameter fixed.
    search : Tuning
    steps : LambdaEvents
    validation_errors : ndarray
        At each knot of `steps`; empty without validation data.
    """

    study: Study
    recipe: SVMRecipe
    tuned: SVMRecipe
    search: Tuning
    steps: LambdaEvents
    validation_errors: Floats

    _presentation = LAMBDA_PATH

    @property
    def design(self) -> Design:
        return self.study.design

    @property
    def params(self) -> dict[str, Any]:
        """The parameters that stay fixed along the path."""
        params = self.tuned.params(self.design)
        return {name: value for name, value in params.items() if name not in ("lam", "C")}

    @property
    def breakpoints(self) -> Floats:
        """The values of lam at which the sets change, from the largest down."""
        return self._unit / np.unique(self.steps.moves()[0])

    @property
    def lam_min(self) -> float:
        """Where the path stopped."""
        return self._unit / float(self.steps.knots[-1])

    @property
    def stopped(self) -> str:
        """Why: "lam_min", "max_steps", "validation", or "complete" if no breakpoint is left."""
        return self.steps.stopped

    @property
    def events(self) -> pd.DataFrame:
        """In order, each margin that moves from the set `before` to the set `after`."""
        c, margins, before, after = self.steps.moves()
        table = self._margins().iloc[margins].reset_index(drop=True)
        table.insert(0, "lam", self._unit / c)
        if self.tuned.model != "msvm":
            table.insert(1, "C", c)
        return table.assign(before=np.take(SETS, before), after=np.take(SETS, after))

    @property
    def elbow_sizes(self) -> pd.DataFrame:
        """The size of each side's elbow, from each lam down to the next. The first is infinite."""
        c, margins, before, after = self.steps.moves()
        points, at = np.unique(c, return_inverse=True)
        side, changes = self.steps.side, np.zeros((len(points) + 1, len(self._sides)), np.int64)
        np.add.at(changes[0], side, self.steps.sets_at(self.steps.knots[0]) == 1)
        np.add.at(changes, (at + 1, side[margins]), (after == 1).astype(np.int64) - (before == 1))
        index = pd.Index(np.r_[np.inf, self._unit / points], name="lam")
        return pd.DataFrame(changes.cumsum(axis=0), index, self._sides)

    @property
    def validation(self) -> pd.DataFrame:
        """The `error` on the validation data at each `lam` where the fit bends; empty if none."""
        lams = self._unit / self.steps.knots[: len(self.validation_errors)]
        return pd.DataFrame({"lam": lams, "error": self.validation_errors})

    def sets(self, lam: float) -> pd.DataFrame:
        """Each margin's `row`, `side` and `set` at `lam`."""
        return self._margins().assign(set=np.take(SETS, self.steps.sets_at(self._c(lam))))

    def at(self, value: float) -> Fit:
        """The fit at lam = `value`, from the linear system of its segment."""
        c, study = self._c(value), self.study
        asked, tuned = (at_penalty(each, float(value), c) for each in (self.recipe, self.tuned))
        predictor = ScaledPath(tuned, study.setup, study.rows, once=True).predictor(self.steps, c)
        kind = ThinnedFit if isinstance(tuned, ThinnedRecipe) else Fit
        return kind(study, asked, tuned, Tuning(), predictor, None)

    def decision_function(self, data: Any = None, lam: ArrayLike | None = None) -> pd.DataFrame:
        """The paths of decision values, or of a regression's fitted values.

        Parameters
        ----------
        data : DataFrame, optional
            Defaults to the training data. Incomplete rows are left out.
        lam : list of float, optional
            Defaults to every value at which the fit bends, and the two ends.

        Returns
        -------
        DataFrame
            A row for each lam, and a column for each row of `data`, or each row and class.
        """
        rows = self.study.rows
        if data is not None:
            rows = self.design.read(data, groups=self.tuned.needs_groups)
        lams, cs, order = self._values(lam)
        return self._by_row(self._scaled().decisions(self.steps, cs, rows)[order], lams, rows)

    def coefficients(self, lam: ArrayLike | None = None) -> pd.DataFrame:
        """The training rows' kernel coefficients, laid out as in `decision_function`."""
        lams, cs, order = self._values(lam)
        values = self._scaled().problem.coefficients(self.steps, cs)
        return self._by_row(values[order], lams, self.study.rows)

    def cross_validate(
        self,
        folds: Any = None,
        *,
        metric: str | None = None,
        n_jobs: int | None = None,
        progress: bool | None = None,
    ) -> pd.DataFrame:
        """The exact cross-validated error down to `lam_min`, from each fold's own path.

        Like any tuning error, its minimum is optimistic.

        Parameters
        ----------
        folds, metric : optional
            Default to those that the path was given. "auc" has no curve.
        n_jobs, progress : optional
            As in `svm`.

        Returns
        -------
        DataFrame
            One row for each interval from `lower` to `upper`, with the `error` and its standard
            error `se` at `lam`. An error rate is constant in the interval, and `lam` is its middle.
            Any other metric is smooth there, and `lam` is where it is least.
        """
        study = self.study.divided_by(folds, None).scored_by(metric)
        setup = study.setup
        if setup.metric == "auc":
            raise ValueError('There is no exact curve for "auc". Choose another metric.')
        with job(n_jobs, progress), within_memory(study, [self.tuned]):
            ends, lam, error, se = lambda_curve(self.tuned, setup, study.rows, self.lam_min)
        if setup.metric in STEPPED:
            scores = np.nan_to_num([error, se])
            first = np.r_[True, (np.abs(np.diff(scores)) > 1e-12 * error.max()).any(axis=0)]
            ends, error, se = ends[np.r_[first, True]], error[first], se[first]
            lam = np.r_[2 * ends[1], np.sqrt(ends[1:-1] * ends[2:])]
        table = {"lam": lam, "lower": ends[1:], "upper": ends[:-1], "error": error, "se": se}
        return pd.DataFrame(table)

    @property
    def _unit(self) -> float:
        return lam_times_c(self.tuned, self.study.setup, self.study.rows)

    @property
    def _sides(self) -> "pd.Index[Any]":
        return pd.Index(self.design.classes or ("above", "below"), name="side")

    def _margins(self) -> pd.DataFrame:
        rows = row_labels(self.study.rows, self.steps.row)
        return pd.DataFrame({"row": rows, "side": self._sides[self.steps.side]})

    def _scaled(self) -> ScaledPath:
        return ScaledPath(self.tuned, self.study.setup, self.study.rows)

    def _c(self, lam: object) -> float:
        number = check_number("lam", lam)
        if number < self.lam_min * (1 - 1e-12) and self.stopped != "complete":
            raise ValueError(f"The path ends at lam_min={self.lam_min:g}, above {lam!r}.")
        return self._unit / number

    def _values(self, lam: ArrayLike | None) -> tuple[Floats, Floats, Any]:
        """The lams, their distinct values of C in ascending order, and each one's place there."""
        if lam is None:
            knots = self.steps.knots[1:]
            cs = np.r_[knots[0] / 2, knots]
            return self._unit / cs, cs, slice(None)
        if not np.size(lam):
            raise ValueError("lam is an empty list.")
        cs, order = np.unique([self._c(v) for v in np.ravel(lam).tolist()], return_inverse=True)
        return np.ravel(lam).astype(np.float64), cs, order

    def _by_row(self, values: Floats, lams: Floats, rows: Rows) -> pd.DataFrame:
        index, labels, classes = pd.Index(lams, name="lam"), row_labels(rows), self.design.classes
        if len(classes) <= 2:
            return pd.DataFrame(values[:, :, -1], index, labels)
        columns = pd.MultiIndex.from_product([labels, classes], names=["row", "class"])
        return pd.DataFrame(values.reshape(len(lams), len(columns)), index, columns)

    def __repr__(self) -> str:
        points = self.breakpoints
        span = f", from lam={points[0]:.4g} to {points[-1]:.4g}" if len(points) else ""
        lines = [
            f"{self.tuned.name} path: {self.design.formula}",
            f"{len(points):,} breakpoints{span}",
            f"stopped at lam={self.lam_min:.4g} ({self.stopped})",
        ]
        return "\n  ".join(lines)
