"""The result of a formula function."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from .._arrays import Floats
from .._checks import check_choice
from .._memory import pieces
from ..estimators import Model, scores_in_pieces
from ..formula import Design, Rows
from ..report import FIT
from ..selection import METRIC_NAMES, Calibration, Predictor, Recipe, Tuning, calibrate, job
from ._coef import coefficients
from ._outputs import Output, predictions, scores
from ._result import Result
from ._room import within_memory
from ._study import Study

_CELLS_AT_ONCE = 10_000_000


@dataclass(frozen=True, repr=False, eq=False)
class Fit(Result):
    """A fitted model.

    Attributes
    ----------
    study : Study
        The design, the training rows and the shared keywords.
    recipe, tuned : Recipe
        The method as it was asked for, and with every parameter fixed.
    search : Tuning
    predictor : Predictor
    calibration : Calibration or None
    """

    study: Study
    recipe: Recipe
    tuned: Recipe
    search: Tuning
    predictor: Predictor
    calibration: Calibration | None

    _presentation = FIT

    @classmethod
    def run(cls, study: Study, recipe: Recipe, keywords: Mapping[str, Any]) -> Self:
        """Tune, fit and, if `keywords` ask for probabilities, calibrate."""
        setup, rows, probability = study.setup, study.rows, keywords.get("probability")
        if probability not in (None, True, False):
            raise ValueError(f"probability must be True or False, not {probability!r}.")
        if probability and not setup.n_classes:
            raise ValueError("probability=True is for classes, not for regression.")
        with job(keywords.get("n_jobs"), keywords.get("progress")), within_memory(study, [recipe]):
            tuned, search = recipe.tune(setup, rows)
            calibration = calibrate(tuned, setup, rows) if probability else None
            return cls(study, recipe, tuned, search, tuned.fit(setup, rows), calibration)

    @property
    def design(self) -> Design:
        """The formula as it was read: classes, groups, inputs and the rows dropped."""
        return self.study.design

    @property
    def objective(self) -> float:
        """The primal objective, summed over pairs of classes and over separate groups."""
        return self.predictor.objective

    @property
    def duality_gap(self) -> float:
        """The relative duality gap."""
        return self.predictor.duality_gap

    @property
    def params(self) -> dict[str, Any]:
        """The parameters used, as keywords that repeat the fit without tuning."""
        return self.tuned.params(self.design)

    @property
    def tuning(self) -> pd.DataFrame:
        """Each candidate's parameters and cross-validated error; empty if nothing was tuned."""
        return self.search.frame(self.design.group_levels)

    @property
    def tuning_error(self) -> float:
        """The chosen candidate's error, or NaN. It is optimistic; `cross_validate` is not."""
        return self.search.error

    @property
    def one_class_groups(self) -> tuple[Any, ...]:
        """The groups whose training rows were all of one class."""
        levels = self.design.group_levels
        return tuple(levels[code] for code in self.predictor.one_class_groups if levels)

    @property
    def coef(self) -> Output:
        """The intercept and the weights of a linear fit, in the data's own units.

        A Series, or a DataFrame with a column for each group, class or pair of classes. SVM+MTL has
        the column "(shared)" and, if its corrections are linear too, each group's whole function.
        """
        return coefficients(self.design, self.tuned.reading, self.predictor, self.params["kernel"])

    @property
    def fitted(self) -> Output:
        """The predictions for the training data, missing in the rows that were left out."""
        return self.predict()

    def predict(self, data: Any = None, *, unseen_groups: str = "error") -> Output:
        """Predict labels or amounts.

        Parameters
        ----------
        data : DataFrame, optional
            Defaults to the training data.
        unseen_groups : {"error", "shared"}
            With "shared", SVM+MTL uses its shared function for a group that it has not seen.

        Returns
        -------
        Series
            With the index of `data`, and missing where an input is missing.
        """
        return predictions(self.design, *self._decide(data, unseen_groups))

    def decision_function(
        self, data: Any = None, *, unseen_groups: str = "error", pairwise: bool = False
    ) -> Output:
        """The values behind the predictions.

        Parameters
        ----------
        data, unseen_groups
            As in `predict`.
        pairwise : bool, default False
            One against one, give each pair's value instead of each class's votes.

        Returns
        -------
        Series or DataFrame
            For two classes, positive means the second. For more, the largest column wins.
        """
        return scores(self.design, *self._decide(data, unseen_groups, pairwise), pairwise)

    def predict_proba(self, data: Any = None, *, unseen_groups: str = "error") -> Output:
        """The probability of each class, from a fit made with `probability=True`.

        Parameters
        ----------
        data, unseen_groups
            As in `predict`.

        Returns
        -------
        DataFrame
            With a column for each class.
        """
        if self.calibration is None:
            raise ValueError("This fit has no probabilities. Fit classes with probability=True.")
        reading, rows, decisions = self._decide(data, unseen_groups)
        probabilities = self.calibration.probabilities(reading, decisions)
        return self.design.spread(rows, probabilities, columns=self.design.labels)

    def _decide(
        self, data: Any, unseen_groups: str, pairwise: bool = False
    ) -> tuple[Model, Rows, Floats]:
        """The model by whose rule to read the decision values, the rows, and those values."""
        shared = check_choice("unseen_groups", unseen_groups, ("error", "shared")) == "shared"
        if shared and self.tuned.needs_groups and self.tuned.reading != "svm_mtl":
            raise ValueError("Separate SVMs share no function to use for an unseen group.")
        rows = self.study.rows if data is None else self._read(data, shared)
        reading, k = self.tuned.reading, len(self.design.classes)
        if pairwise or k <= 2 or reading == "msvm":
            return reading, rows, self._decision(rows)
        votes = scores_in_pieces(lambda at: self._decision(rows.take(at)), len(rows), k)
        return "msvm", rows, votes

    def _decision(self, rows: Rows) -> Floats:
        """A piece at a time, because the model matrix can be far larger than the data."""
        runs = pieces(len(rows), len(self.design.inputs.layout.term), _CELLS_AT_ONCE)
        parts = map(rows.take, runs) if len(runs) > 1 else [rows]
        values = np.concatenate([self.predictor.decision(part) for part in parts])
        if np.isnan(values).any():  # which would be read as the first class
            raise ValueError("Some inputs are too far from the training data to compute with.")
        return values

    def _read(self, data: Any, allow_unseen: bool) -> Rows:
        unseen = "allow" if allow_unseen else "error"
        return self.design.read(data, groups=self.tuned.needs_groups, unseen_groups=unseen)

    def __repr__(self) -> str:
        dropped = self.design.n_dropped
        lines = [
            f"{self.tuned.name} {self.design.task}: {self.design.formula}",
            f"{len(self.study.rows):,} rows"
            + (f", {dropped:,} incomplete left out" * bool(dropped)),
            ", ".join(f"{name}={_brief(value)}" for name, value in self.params.items()),
        ]
        if self.search.rounds:
            metric = METRIC_NAMES[self.study.setup.metric]
            lines.append(f"tuning error ({metric}) {self.tuning_error:.4g}")
        return "\n  ".join(lines)


def _brief(value: object) -> str:
    if isinstance(value, dict):
        shown = [f"{key!r}: {_brief(item)}" for key, item in list(value.items())[:3]]
        return "{" + ", ".join(shown + ["..."] * (len(value) > 3)) + "}"
    return f"{value:g}" if isinstance(value, float) else repr(value)
