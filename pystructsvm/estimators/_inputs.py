"""What a fit is given: the rows, the parameters and the solver's options."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from .._arrays import Codes, Flags, Floats
from .._checks import check_choice, check_number
from ..kernels import Kernel
from ._limits import check_classes

Model = Literal["svm", "svm_plus", "svm_mtl", "msvm"]


@dataclass(frozen=True)
class Sample:
    """Rows as finite, C-contiguous arrays, already scaled.

    Attributes
    ----------
    x : ndarray of shape (n, d)
        What the decision kernel reads. With a linear kernel and no groups it may be a CSR matrix.
    y : ndarray of shape (n,)
        Class codes, or the amounts of a regression. A class may be absent.
    n_classes : int
        0 in regression.
    weights : ndarray of shape (n,)
        Positive, with any class weights multiplied in.
    groups : ndarray of shape (n,), optional
        Codes below `n_groups`. A group may be absent. None is one group.
    n_groups : int
    z : ndarray of shape (n, e), optional
        What the correcting kernel reads, if not `x`.
    basis : ndarray of shape (n,), optional
        The rows whose kernel functions a fit may use, if not all. Not for `Linear` or SVM+.
    """

    x: Floats
    y: Floats | Codes
    n_classes: int
    weights: Floats
    groups: Codes | None = None
    n_groups: int = 1
    z: Floats | None = None
    basis: Flags | None = None

    def __post_init__(self) -> None:
        check_classes(len(self.y), self.n_classes, self.n_groups)

    @cached_property
    def members(self) -> list[Codes]:
        """The rows of each class."""
        return [np.flatnonzero(self.y == label) for label in range(self.n_classes)]

    def group_codes(self) -> Codes:
        return np.zeros(len(self.y), np.int64) if self.groups is None else self.groups

    def take(self, rows: Codes) -> Self:
        """The sample of the given rows."""
        return replace(
            self,
            x=self.x.take(rows, axis=0) if isinstance(self.x, np.ndarray) else self.x[rows],
            y=self.y[rows],
            weights=self.weights[rows],
            groups=None if self.groups is None else self.groups[rows],
            z=None if self.z is None else self.z[rows],
            basis=None if self.basis is None else self.basis[rows],
        )


@dataclass(frozen=True)
class Setting:
    """One point of a grid. A model ignores the parameters that it does not have.

    `correction` is one kernel for all groups, or a tuple with one for each group code.
    `cost[true][predicted]` is the multicategory SVM's; None costs 1 for every mistake.
    """

    kernel: Kernel
    C: float = 1.0
    epsilon: float = 0.1
    correction: Kernel | tuple[Kernel, ...] | None = None
    correction_penalty: float = 1.0
    intercepts: str = "free"
    lam: float = 1.0
    cost: tuple[tuple[float, ...], ...] | None = None

    def __post_init__(self) -> None:
        for name in ("C", "correction_penalty", "lam"):
            check_number(name, getattr(self, name))
        check_number("epsilon", self.epsilon, zero_allowed=True)
        check_choice("intercepts", self.intercepts, ("free", "shrunk"))


@dataclass(frozen=True)
class Options:
    """The relative duality gap to reach, and the solver to reach it with."""

    tol: float = 1e-4
    solver: str = "auto"

    def __post_init__(self) -> None:
        check_number("tol", self.tol)
        check_choice("solver", self.solver, ("auto", "coordinate", "active_set"))
