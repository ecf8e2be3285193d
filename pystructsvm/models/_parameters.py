"""A model's parameters as users give them, checked and put in the form that recipes hold."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from .._arrays import Floats
from .._checks import check_choice, check_number, show
from ..estimators import labelled_cost
from ..formula import Design, match
from ..kernels import RBF, Kernel, Spline
from ..selection import Cost, PerGroup

Numbers = float | Sequence[float] | Floats | None
NumbersOrAnalytic = Numbers | Literal["analytic"]
Kernels = Kernel | Sequence[Kernel] | None
Corrections = Kernels | Mapping[Any, Kernel]
Costs = pd.DataFrame | Mapping[Any, Mapping[Any, float]] | Sequence[Sequence[float]] | Floats | None


def numbers(name: str, given: object) -> tuple[float, ...] | None:
    """The values to try, or None for the default grid."""
    if given is None:
        return None
    zero_allowed = name == "epsilon"
    return tuple(check_number(name, each, zero_allowed=zero_allowed) for each in _list(name, given))


def c_and_epsilon(design: Design, c: object, epsilon: object) -> dict[str, Any]:
    """C and epsilon. `C="analytic"` makes an omitted epsilon analytic too."""
    analytic = [isinstance(value, str) and value == "analytic" for value in (c, epsilon)]
    if design.classes and (analytic[0] or epsilon is not None):
        what = 'C="analytic"' if analytic[0] else "epsilon"
        raise ValueError(
            f"{what} is for regression, but {design.response_name!r} is read as classes. "
            'Leave it out, or pass task="regression".'
        )
    both = analytic[0] and epsilon is None
    return {
        "C": "analytic" if analytic[0] else numbers("C", c),
        "epsilon": "analytic" if analytic[1] or both else numbers("epsilon", epsilon),
    }


def kernels(name: str, given: object, default: Kernel) -> tuple[Kernel, ...]:
    """The kernels to try."""
    return (default,) if given is None else tuple(_kernel(name, k) for k in _list(name, given))


def corrections(given: object, design: Design) -> tuple[Kernel | PerGroup, ...]:
    """The correcting kernels to try."""
    if not isinstance(given, Mapping):
        return kernels("correction", given, RBF())
    each = tuple(_kernel("correction", k) for k in per_group("correction", given, design))
    if len({isinstance(kernel, Spline) for kernel in each}) > 1:
        raise ValueError("correction must be Spline() in every group or in none.")
    return (PerGroup(each),)


def intercept_rules(given: object) -> tuple[str, ...]:
    """The treatments of the groups' intercepts to try."""
    rules = _list("intercepts", given)
    return tuple(check_choice("intercepts", rule, ("free", "shrunk")) for rule in rules)


def per_group(name: str, given: object, design: Design) -> list[Any]:
    """One value for each group code, from one for all or a mapping by group."""
    levels = design.group_levels
    if not levels:
        raise ValueError(f"{name} is given by group, but the formula has no '| group' part.")
    if not isinstance(given, Mapping):
        return [given] * len(levels)
    values = by_code(name, given, levels, "group")
    if missing := [level for code, level in enumerate(levels) if code not in values]:
        raise ValueError(f"{name} has no entry for these groups: {show(missing)}.")
    return [values[code] for code in range(len(levels))]


def by_code(name: str, given: Any, labels: Sequence[Any], kind: str) -> dict[int, Any]:
    """A mapping by label as one by code. A label may be spelt as text, as names are in R."""
    items = list(given.items())
    codes = match((key for key, _ in items), labels).tolist()
    if unknown := [key for (key, _), code in zip(items, codes, strict=True) if code < 0]:
        raise ValueError(f"{name} names {show(unknown)}, but the {kind} labels are {show(labels)}.")
    return {code: value for (_, value), code in zip(items, codes, strict=True)}


def costs(given: Costs, design: Design, reordered: bool) -> Cost | None:
    """cost[true][predicted] by class code. A mapping's omitted mistakes cost 1."""
    classes = design.classes
    if not isinstance(given, pd.DataFrame | Mapping):
        if given is not None and reordered:
            raise ValueError(f"With positive=, cost must be labelled by class: {show(classes)}.")
        return labelled_cost(given, classes)
    cost = 1 - np.eye(len(classes))
    table = given.T if isinstance(given, pd.DataFrame) else given
    for true, row in by_code("cost", table, classes, "class").items():
        if not isinstance(row, Mapping | pd.Series):
            raise ValueError(
                "cost must map each true class to {predicted class: cost}. To weight whole "
                "classes use class_weight."
            )
        for predicted, value in by_code("cost", row, classes, "class").items():
            cost[true, predicted] = check_number("cost", value, zero_allowed=True)
    return labelled_cost(cost, classes)


def _list(name: str, given: Any) -> list[Any]:
    if isinstance(given, Mapping):
        raise ValueError(f"{name} cannot be given by group in this model.")
    values = [given] if np.ndim(given) == 0 else list(given)
    if not values:
        raise ValueError(f"{name} is an empty list.")
    return [value[()] if isinstance(value, np.ndarray) else value for value in values]


def _kernel(name: str, given: object) -> Kernel:
    if not isinstance(given, Kernel):
        raise TypeError(
            f"{name} must be a kernel object, such as Linear(), RBF(width=2), "
            f"Polynomial(degree=2) or Spline(), not {given!r}."
        )
    return given
