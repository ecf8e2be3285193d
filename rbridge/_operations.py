"""All that R can ask for. Nothing here knows a model's keywords."""

import inspect
from collections.abc import Callable
from typing import Any

import pandas as pd

import pystructsvm

from ..formula import Table, can_compute
from ..models import Fit
from ._tidy import glance, model_frame, observed, study_of, tidy


def call(owner: object, name: str, args: list[Any], keywords: dict[str, Any]) -> Any:
    """Call a method of `owner` or, without one, a function of the package."""
    if owner is None:
        owner = pystructsvm
        if name.startswith("datasets."):
            owner, name = pystructsvm.datasets, name.removeprefix("datasets.")
    return _public(owner, name)(*args, **(keywords or {}))


def members(owner: object) -> list[str]:
    """The names of a result's attributes and methods, or of what a module exports."""
    names = owner.__all__ if inspect.ismodule(owner) else dir(owner)
    return [name for name in names if not name.startswith("_")]


def member(owner: object, name: str) -> dict[str, Any]:
    """An attribute's value, or word that it is a method. As in R, an unknown one is NULL."""
    value = _public(owner, name) if name in members(owner) else None
    return {"method": True} if callable(value) else {"value": value}


def computable(sources: list[str], data: pd.DataFrame) -> list[bool]:
    """Which expressions R can leave to the formula."""
    return [can_compute(source, data) for source in sources]


def require_column(name: str, names: list[str]) -> None:
    """Refuse a name that is not among the data's, and suggest the nearest."""
    Table(pd.DataFrame(columns=names)).require([name])


def used_rows(fit: Fit) -> Any:
    """The positions, from 1, of the rows that a fit used."""
    return fit.study.rows.position + 1


def columns(result: object) -> list[str]:
    """The columns of new data that a prediction may read."""
    return list(study_of(result).design.columns())


def outline(result: Any) -> dict[str, Any]:
    """What R's generics need to know of any result."""
    study = study_of(result)
    design = study.design
    return {
        "formula": design.formula,
        "task": design.task,
        "classes": design.classes,
        "computed_in_r": list(design.computed_in_r),
        "response": design.response_name,
        "nobs": len(study.rows),
    }


def echo(value: object) -> object:
    """A value as it comes back from Python."""
    return value


def _public(owner: object, name: str) -> Any:
    if name not in members(owner):
        raise TypeError(f"This {type(owner).__name__} has no {name!r}.")
    return getattr(owner, name)


OPERATIONS: dict[str, Callable[..., Any]] = {
    each.__name__: each
    for each in (
        call, members, member, computable, require_column, used_rows, columns, outline, echo, repr,
        tidy, glance, model_frame, observed,
    )
}  # fmt: skip
