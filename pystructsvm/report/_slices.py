"""Grids through the space of a formula's variables."""

import contextlib
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from .._arrays import Codes, Floats
from .._memory import pieces
from ..estimators import Sample, f_ratios
from ..formula import Inputs, Rows, Table
from ..selection import response
from ._summary import listing

_FEW_VALUES = 10


def choose_variables(
    inputs: Inputs,
    variables: Floats,
    rows: Rows,
    n_classes: int,
    asked: list[str | None],
    pool: Any,
) -> list[int]:
    """The named variables. For each None, the next in `pool` by F-ratio, measurements first."""
    names = inputs.variable_names
    for name in asked:
        if name is not None and name not in names:
            raise ValueError(f"{name!r} is not one of the model's variables: {listing(names)}.")
    given = [names.index(name) for name in asked if name is not None]
    if len(set(given)) < len(given):
        raise ValueError("x and y must be different variables.")
    strength = f_ratios(Sample(variables, response(rows), n_classes, rows.weights))
    keys = (
        -strength,
        np.array([recipe is not None for recipe in inputs.recipes]),
        _is_coarse(variables),
        np.array(inputs.levels) > 0,
        np.ptp(variables, axis=0) == 0,
        ~np.isin(np.arange(len(names)), pool),
    )
    spare = (v for v in np.lexsort(keys).tolist() if v not in given)
    chosen = (next(spare, None) if name is None else names.index(name) for name in asked)
    return [v for v in chosen if v is not None]


def typical(inputs: Inputs, variables: Floats) -> Floats:
    """Each number's median, and each factor's commonest level."""
    values: Floats = np.median(variables, axis=0)
    for v in np.flatnonzero(inputs.levels):
        values[v] = np.bincount(variables[:, v].astype(np.int64)).argmax()
    return values


def axis(inputs: Inputs, v: int, values: Floats, points: int, pad: float = 0.0) -> Floats:
    """A factor's codes, or even steps over a number's range and the share `pad` beyond it."""
    if inputs.levels[v]:
        return np.arange(inputs.levels[v], dtype=np.float64)
    low, high = values.min(), values.max()
    margin = pad * (high - low) if high > low else 0.5
    return np.linspace(low - margin, high + margin, points)


def on_grid(
    function: Callable[[Floats], Floats], base: Floats, axes: Mapping[int, Floats]
) -> Floats:
    """`function` as some variables leave `base`, of shape ([second axis,] first, outputs)."""
    mesh = np.meshgrid(*axes.values())
    points = np.column_stack([each.ravel() for each in mesh])
    blocks = []
    for piece in pieces(len(points), len(base)):
        block = np.tile(base, (len(points[piece]), 1))
        block[:, list(axes)] = points[piece]
        blocks.append(function(block))
    return np.concatenate(blocks).reshape(*mesh[0].shape, -1)


def consistent(inputs: Inputs, variables: Floats, moved: list[int]) -> Floats:
    """The variables with those such as I(age^2) made to follow the columns that were moved."""
    plain = {inputs.variable_names[v]: v for v, each in enumerate(inputs.recipes) if each is None}
    names = [name for name, v in plain.items() if v in moved]
    for v, recipe in enumerate(inputs.recipes):
        if recipe and v not in moved and any(name in recipe.source for name in names):
            used = {name: variables[:, at] for name, at in plain.items() if name in recipe.source}
            # It stays put if it needs a column that the fit has not kept, or has no value here.
            with contextlib.suppress(KeyError, ValueError):
                variables[:, v] = recipe.encode(recipe.read(Table(used)))
    return variables


def as_rows(variables: Floats, group: int) -> Rows:
    count = len(variables)
    return Rows(variables, np.ones(count), np.arange(count), count, groups=np.full(count, group))


def jittered(variables: Floats, v: int, rows: Codes) -> Floats:
    """A variable's values in `rows`, spread a little if so few that dots would hide each other."""
    values, steps = variables[rows, v], np.diff(np.unique(variables[:, v]))
    if 0 < len(steps) < 3 * _FEW_VALUES:
        reach = min(0.3 * steps.min(), 0.04 * steps.sum())
        values += np.random.default_rng(v).uniform(-reach, reach, len(rows))
    return np.asarray(values)


def _is_coarse(variables: Floats) -> Any:
    return np.count_nonzero(np.diff(np.sort(variables, axis=0), axis=0), axis=0) < _FEW_VALUES
