"""What cross-validation needs from a method: a recipe to tune and fit, and its predictor."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .._arrays import Floats
from ..estimators import Model, Options, class_weights
from ..formula import Design, Rows, Scale
from ._folds import Folds, Split
from ._response import classes_of, response
from ._tuning import Tuning


@dataclass(frozen=True)
class Setup:
    """The choices that all methods share. Nothing here is learnt from the rows' values.

    `class_weight` is None, "balanced", or one factor for each class code.
    """

    design: Design
    scale: Scale
    class_weight: str | tuple[float, ...] | None
    folds: Folds
    metric: str
    seed: int
    options: Options

    @property
    def n_classes(self) -> int:
        """0 in regression."""
        return len(self.design.classes)

    def split(self, rows: Rows) -> list[Split]:
        """The folds for tuning on `rows`."""
        return self.folds.split(rows, self.seed)

    def divide(self, rows: Rows, split: Split) -> tuple[Rows, Rows]:
        """A fold's training rows and held-out rows."""
        return self.design.apart(rows.take(split.train), rows.take(split.test))

    def scorable_splits(self, rows: Rows) -> list[Split]:
        """The folds on which the metric is defined: AUC needs two classes side by side."""
        y = response(rows)
        return [each for each in self.split(rows) if self.metric != "auc" or np.ptp(y[each.test])]

    def weights(self, rows: Rows) -> Floats:
        """The rows' weights times their classes'."""
        classes, given = classes_of(rows), self.class_weight
        if classes is None:
            return rows.weights
        by_code = dict(enumerate(given)) if isinstance(given, tuple) else given
        return class_weights(by_code, range(self.n_classes), classes, rows.weights)


class Predictor(ABC):
    """A fitted model, with the scaling that it learnt."""

    @abstractmethod
    def decision(self, rows: Rows) -> Floats:
        """Decision values, (rows, outputs), also for a group that was absent from the fit."""

    @property
    @abstractmethod
    def objective(self) -> float:
        """The primal objective."""

    @property
    @abstractmethod
    def duality_gap(self) -> float:
        """The relative duality gap."""

    @property
    def one_class_groups(self) -> tuple[int, ...]:
        """The codes of the groups whose rows were all of one class."""
        return ()


class Recipe(ABC):
    """A method as it was asked for, with parameters fixed, listed or left open.

    A recipe learns only from the rows that it is handed, so running it inside a fold cannot leak.
    Subclasses are frozen dataclasses.
    """

    @property
    @abstractmethod
    def name(self) -> str:
        """The method's name, for people."""

    @property
    @abstractmethod
    def reading(self) -> Model:
        """The model by whose rule decision values become classes."""

    @property
    def needs_groups(self) -> bool:
        """Whether prediction reads the groups."""
        return False

    @abstractmethod
    def tune(self, setup: Setup, rows: Rows) -> tuple[Self, Tuning]:
        """This recipe with every parameter fixed, and the record of the search."""

    @abstractmethod
    def fit(self, setup: Setup, rows: Rows) -> Predictor:
        """Fit a recipe that `tune` returned."""

    @abstractmethod
    def params(self, design: Design) -> dict[str, Any]:
        """The keywords with which the formula function repeats a recipe that `tune` returned."""
