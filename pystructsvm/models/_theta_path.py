"""The whole path of the one-step update in lam_theta."""

from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._arrays import Floats
from .._checks import check_number
from ..estimators import ThetaEvents
from ..formula import Design
from ..report import THETA_PATH
from ..selection import StructuredRecipe, Tuning, job, theta_curve
from ._keywords import STUDY_DOC, StudyKeywords, documented, refuse_unknown
from ._parameters import Costs, Kernels, Numbers
from ._result import Result
from ._structured import StructuredFit
from ._structured_recipe import Counts, Names, part_names, read_structured
from ._study import Study


@dataclass(frozen=True, repr=False, eq=False)
class ThetaPath(Result):
    """Theta at every lam_theta. It is constant between breakpoints.

    Attributes
    ----------
    study : Study
    recipe, tuned : StructuredRecipe
        The method as it was asked for, and with all but lam_theta fixed.
    search : Tuning
    steps : ThetaEvents
    """

    study: Study
    recipe: StructuredRecipe
    tuned: StructuredRecipe
    search: Tuning
    steps: ThetaEvents

    _presentation = THETA_PATH

    @property
    def design(self) -> Design:
        return self.study.design

    @property
    def lam(self) -> float:
        """The penalty of the c-steps."""
        assert self.tuned.lam is not None
        return self.tuned.lam[0]

    @property
    def breakpoints(self) -> Floats:
        """The values of lam_theta at which theta changes, from the largest down."""
        return self.steps.breakpoints.copy()

    @property
    def events(self) -> pd.DataFrame:
        """In order, each time that a `term` enters or leaves, with `n_selected` just after."""
        at, parts, enters = self.steps.switches()
        sizes = np.count_nonzero(self.steps.start) + np.cumsum(np.where(enters, 1, -1))
        return pd.DataFrame(
            {
                "lam_theta": self.steps.breakpoints[at],
                "term": self._names[parts],
                "event": np.where(enters, "enters", "leaves"),
                "n_selected": sizes[np.searchsorted(at, at, "right") - 1],
            }
        )

    @property
    def order(self) -> list[str]:
        """The terms in the order in which they first enter. Kept terms never do."""
        return list(self.events["term"].drop_duplicates())

    def theta(self, values: ArrayLike) -> pd.DataFrame:
        """Theta, with a row for each of the `values` of lam_theta and a column for each term."""
        asked = [self._on_path(value) for value in np.ravel(values).tolist()]
        index = pd.Index(asked, name="lam_theta")
        return pd.DataFrame(self.steps.at_each(asked), index, self._names)

    def at(self, value: float) -> StructuredFit:
        """The one-step fit at lam_theta = `value`: theta from the path, then the last c-step."""
        value = self._on_path(value)
        scaled = self.tuned.scaled(self.study.setup, self.study.rows)
        fitted = scaled.problem.fit_at(self.steps.at_each([value])[0], value)
        asked, tuned = (replace(each, lam_theta=(value,)) for each in (self.recipe, self.tuned))
        # The search's error is that of theta = 1, and says nothing about this fit.
        return StructuredFit(self.study, asked, tuned, Tuning(), scaled.predictor(fitted), None)

    def cross_validate(
        self,
        folds: Any = None,
        *,
        metric: str | None = None,
        n_jobs: int | None = None,
        progress: bool | None = None,
    ) -> pd.DataFrame:
        """The exact cross-validated error at every lam_theta, from each fold's own path.

        Like any tuning error, its minimum is optimistic.

        Parameters
        ----------
        folds, metric : optional
            Default to those that the path was given.
        n_jobs, progress : optional
            As in `svm`.

        Returns
        -------
        DataFrame
            One row for each interval from `lower` to `upper` on which `error` and its standard
            error `se` are constant, with `lam_theta` a value inside it.
        """
        study = self.study.divided_by(folds, None).scored_by(metric)
        setup = study.setup
        with job(n_jobs, progress):
            breakpoints, error, se = theta_curve(self.tuned, setup, study.rows, self.steps.floor)
        changes = (np.diff(error) != 0) | (np.diff(np.nan_to_num(se)) != 0)
        upper, first = np.r_[np.inf, breakpoints[changes]], np.r_[True, changes]
        lower = np.r_[upper[1:], self.steps.floor]
        inside = np.r_[2 * lower[0] or 1.0, (upper[1:] + lower[1:]) / 2]
        table = {"lam_theta": inside, "lower": lower, "upper": upper}
        return pd.DataFrame(table | {"error": error[first], "se": se[first]})

    @property
    def _names(self) -> "pd.Index[str]":
        return part_names(self.design.inputs, self.tuned.kernel[0])

    def _on_path(self, value: object) -> float:
        number = check_number("lam_theta", value)
        if number < self.steps.floor:
            raise ValueError(
                f"The path ends at lam_theta_min={self.steps.floor:g}, above {value!r}."
            )
        return number

    def __repr__(self) -> str:
        points, order = self.steps.breakpoints, self.order
        lines = [f"Theta path at lam={self.lam:g}: {self.design.formula}"]
        lines.append(f"{len(points):,} breakpoints")
        if len(points):
            lines[-1] += f", from lam_theta={points[0]:.4g} to {points[-1]:.4g}"
            lines.append("first to enter: " + ", ".join(order[:8] + ["..."] * (len(order) > 8)))
        return "\n  ".join(lines)


@documented(STUDY_DOC)
def theta_path(
    formula: str,
    data: Any,
    *,
    lam: Numbers = None,
    kernel: Kernels = None,
    theta_max: float = 1.0,
    lam_theta_min: float = 0.0,
    epsilon: Numbers = None,
    cost: Costs = None,
    keep: Names = None,
    screen: Counts = None,
    **common: Unpack[StudyKeywords],
) -> ThetaPath:
    """Find every breakpoint of the theta-step, from the constant model to the full one.

    Parameters
    ----------
    formula : str
    data : DataFrame
    lam_theta_min : float, default 0
        Where to stop.
    lam, kernel, theta_max, epsilon, cost, keep, screen
        As in `structured_svm`. Those not fixed are tuned first, with every theta at 1.

    Returns
    -------
    ThetaPath
    """
    refuse_unknown(theta_path, common, StudyKeywords)
    floor = check_number("lam_theta_min", lam_theta_min, zero_allowed=True)
    own = {
        "lam": lam, "kernel": kernel, "theta_max": theta_max, "epsilon": epsilon, "cost": cost,
        "keep": keep, "screen": screen,
    }  # fmt: skip
    study, recipe = read_structured("theta_path", formula, data, own, common)
    recipe = replace(recipe, lam_final="same")
    with job(common.get("n_jobs"), common.get("progress")):
        tuned, search = recipe.tune_lam(study.setup, study.rows)
        steps = tuned.scaled(study.setup, study.rows).problem.first_step.path(floor)
    return ThetaPath(study, recipe, tuned, search, steps)
