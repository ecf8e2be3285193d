"""Kernels, as descriptions: immutable, comparable, and free of data.

In the formula functions a number is fixed, a list is tuned, and an omitted width is tuned over a
grid chosen from the data. The estimators take numbers only.
"""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Never, Self

import numpy as np

from ._checks import check_count, check_number

Tunable = float | Sequence[float]


@dataclass(frozen=True, repr=False)
class Kernel:
    """The base of all kernels."""

    def candidates(self) -> tuple[Self, ...]:
        """One kernel for each combination of the listed values, in the order given."""
        listed = {name: value for name, value in vars(self).items() if isinstance(value, tuple)}
        return tuple(
            replace(self, **dict(zip(listed, values, strict=True)))
            for values in itertools.product(*listed.values())
        )

    def __repr__(self) -> str:
        given = (
            f"{field.name}={_show(getattr(self, field.name))}"
            for field in fields(self)
            if getattr(self, field.name) != field.default
        )
        return f"{type(self).__name__}({', '.join(given)})"

    def _normalise(self, name: str, check: Callable[[str, object], float]) -> None:
        value = getattr(self, name)
        label = f"{type(self).__name__}'s {name}"
        if np.ndim(value) == 0:
            value = check(label, value)
        elif len(value) == 0:
            raise ValueError(f"{label} is an empty list.")
        else:
            value = tuple(check(label, item) for item in value)
        object.__setattr__(self, name, value)


@dataclass(frozen=True, repr=False)
class Linear(Kernel):
    """The inner product x . x'."""


@dataclass(frozen=True, repr=False)
class Polynomial(Kernel):
    """The kernel (gamma x . x' + coef0) ** degree.

    Parameters
    ----------
    degree : int or list of int, default 3
    gamma : float or list of float, optional
        Defaults to one over the total variance of the inputs.
    coef0 : float or list of float, default 1
    """

    degree: int | Sequence[int] = 3
    gamma: Tunable | None = None
    coef0: Tunable = 1.0

    def __post_init__(self) -> None:
        self._normalise("degree", check_count)
        self._normalise("coef0", partial(check_number, zero_allowed=True))
        if self.gamma is not None:
            self._normalise("gamma", check_number)


@dataclass(frozen=True, repr=False, kw_only=True, init=False)
class RBF(Kernel):
    """The Gaussian kernel exp(-|x - x'|^2 / (2 width^2)), or exp(-gamma |x - x'|^2).

    Parameters
    ----------
    width, gamma : float or list of float, optional
        Give at most one. With neither, the formula functions tune the width, and the estimators
        take gamma as one over the total variance of the inputs.
    """

    width: Tunable | None = None
    gamma: Tunable | None = None

    def __init__(
        self,
        *unnamed: Never,
        width: Tunable | None = None,
        gamma: Tunable | None = None,
        **unknown: Never,
    ) -> None:
        if unnamed or unknown:
            raise TypeError(
                "RBF takes one of width= and gamma=, by name. kernlab's sigma is gamma."
            )
        if width is not None and gamma is not None:
            raise ValueError("RBF takes width or gamma = 1 / (2 width^2), not both.")
        vars(self).update(width=width, gamma=gamma)
        if width is not None:
            self._normalise("width", _check_width)
        if gamma is not None:
            self._normalise("gamma", check_number)


@dataclass(frozen=True, repr=False)
class Spline(Kernel):
    """The cubic smoothing-spline kernel, applied variable by variable and summed over terms.

    It learns each variable's range from the training rows and clamps new values to it.

    Parameters
    ----------
    split : bool, default False
        In structured fits, give a term's linear and smooth parts a weight each.
    """

    split: bool = False

    def __post_init__(self) -> None:
        if self.split not in (True, False):
            raise ValueError(f"Spline's split must be True or False, not {self.split!r}.")


@dataclass(frozen=True, repr=False)
class Anova(Kernel):
    """A functional ANOVA kernel on an array: a sum over terms of products over their columns.

    The formula functions build it from the formula. On arrays, a bare `Spline()` stands for the
    main effects of all columns; use this class to ask for interactions or factors.

    Parameters
    ----------
    component : Kernel
        The kernel of each numeric column.
    terms : sequence of sequence of int, optional
        The columns of each term. Defaults to one main effect for each column.
    levels : sequence of int, optional
        For each column, 0 if it is numeric, or the number of levels if it holds the codes
        0, 1, ... of a factor. Defaults to all numeric.
    """

    component: Kernel = Spline()
    terms: Sequence[Sequence[int]] | None = None
    levels: Sequence[int] | None = None

    def __post_init__(self) -> None:
        if self.terms is not None:
            object.__setattr__(self, "terms", tuple(map(tuple, self.terms)))
        if self.levels is not None:
            object.__setattr__(self, "levels", tuple(self.levels))

    def candidates(self) -> tuple[Self, ...]:
        return tuple(replace(self, component=each) for each in self.component.candidates())


def _check_width(name: str, value: object) -> float:
    width = check_number(name, value)
    if not 1e-150 <= width <= 1e150:  # beyond these, its square is not a double
        raise ValueError(f"{name} must be from 1e-150 to 1e150, not {value!r}. Scale the inputs.")
    return width


def _show(value: object) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_show, value))}]"
    return f"{value:g}" if isinstance(value, float) else repr(value)
