"""From variables to a scaled model matrix."""

from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Literal, Self

import numpy as np

from .._arrays import Codes, Floats
from .._memory import pieces
from ._terms import Term

MAX_COLUMNS = 1_000_000
MAX_CELLS = 500_000_000

Scale = Literal["standard", "range", False]
_ROUNDING_NOISE = 16 * np.finfo(np.float64).eps


@dataclass(frozen=True)
class Layout:
    """Column j of the model matrix is a product over k of parts of `variable[j, k]`.

    A part is the indicator of `level[j, k]`, or the variable itself where that is -1.
    Columns of lower order are padded with variable -1.
    """

    variable: Codes
    level: Codes
    term: Codes

    @classmethod
    def of(cls, terms: tuple[Term, ...], levels: tuple[int, ...], n_rows: int) -> Self:
        order = len(terms[-1])
        if order == 1 and not any(levels):
            variable = np.array([term[0] for term in terms])[:, None]
            return cls(variable, np.full_like(variable, -1), np.arange(len(terms)))
        widths = [prod(levels[v] or 1 for v in term) for term in terms]
        if (width := sum(widths)) > MAX_COLUMNS or width * n_rows > MAX_CELLS:
            raise ValueError(
                f"The formula gives a model matrix of {n_rows:,} rows and {width:,} columns; the "
                f"limits are {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells. Use fewer "
                "interactions, or leave out factors with many levels."
            )
        parts = [range(count) or (-1,) for count in levels]
        variables, codes = [], []
        for term in terms:
            padding = (-1,) * (order - len(term))
            variables.append(term + padding)
            # As in R, the first variable's levels change fastest.
            codes += [cell[::-1] + padding for cell in product(*(parts[v] for v in term[::-1]))]
        term_of = np.repeat(np.arange(len(terms)), widths)
        return cls(np.array(variables)[term_of], np.array(codes), term_of)

    def columns(self, variables: Floats, which: Codes | slice = slice(None)) -> Floats:
        """The unscaled columns, in a new array."""
        variable, level = self.variable[which], self.level[which]
        matrix = _parts(variables, variable[:, 0], level[:, 0])
        if variable.shape[1] > 1:
            for rows in pieces(*matrix.shape):
                _multiply(matrix[rows], variables[rows], variable, level)
        return matrix


def _multiply(matrix: Floats, variables: Floats, variable: Codes, level: Codes) -> None:
    """Multiply the columns, which hold their first parts, by their other parts."""
    for k in range(1, variable.shape[1]):
        # Columns are sorted by order, so those with a k-th part are the last ones.
        start = np.count_nonzero(variable[:, k] < 0)
        with np.errstate(over="ignore", invalid="ignore"):
            matrix[:, start:] *= _parts(variables, variable[start:, k], level[start:, k])
    if not np.isfinite(matrix).all():
        raise ValueError("An interaction is too large to compute. Rescale its variables.")


def _parts(variables: Floats, variable: Codes, level: Codes) -> Floats:
    parts = np.asarray(variables, np.float64).take(variable, axis=1)
    if (indicator := level >= 0).any():
        np.equal(parts, level, out=parts, where=indicator)
    return parts


@dataclass(frozen=True)
class Encoding:
    """A scaling, learnt on some rows.

    Attributes
    ----------
    centre, spread : ndarray of shape (p,)
        Column j of the matrix is `(raw - centre[j]) / spread[j]`. Indicators have 0 and 1. A
        constant column has an infinite spread, so it is zero on any data.
    variable_centre, variable_spread : ndarray of shape (v,)
        The same for each variable.
    """

    layout: Layout
    centre: Floats
    spread: Floats
    variable_centre: Floats
    variable_spread: Floats

    @classmethod
    def learn(cls, layout: Layout, variables: Floats, weights: Floats, scale: Scale) -> Self:
        if scale is not False and scale not in ("standard", "range"):
            raise ValueError(f"scale must be 'standard', 'range' or False, not {scale!r}.")
        centre, spread = np.zeros(len(layout.term)), np.ones(len(layout.term))
        if scale is False:
            width = variables.shape[1]
            return cls(layout, centre, spread, np.zeros(width), np.ones(width))
        if not weights.all():
            variables, weights = variables[weights > 0], weights[weights > 0]
        variable_centre, variable_spread = _location_and_spread(variables, weights, scale)
        factors = layout.variable[layout.level >= 0]
        variable_centre[factors], variable_spread[factors] = 0.0, 1.0

        present = layout.variable >= 0
        main = ~present[:, 1:].any(axis=1)
        centre[main] = variable_centre[layout.variable[main, 0]]
        spread[main] = variable_spread[layout.variable[main, 0]]
        products = np.flatnonzero(~main & (present & (layout.level < 0)).any(axis=1))
        for piece in pieces(len(products), len(variables)):
            which = products[piece]
            raw = layout.columns(variables, which)
            centre[which], spread[which] = _location_and_spread(raw, weights, scale)
        return cls(layout, centre, spread, variable_centre, variable_spread)

    def matrix(self, variables: Floats) -> Floats:
        """The model matrix, C-contiguous, of shape (n, p)."""
        matrix = self.layout.columns(variables)
        matrix -= self.centre
        matrix /= self.spread
        return matrix

    def scaled_variables(self, variables: Floats) -> Floats:
        """The variables, of shape (n, v), with numbers scaled and level codes as they were."""
        scaled: Floats = np.subtract(variables, self.variable_centre, order="C")
        scaled /= self.variable_spread
        return scaled


def _location_and_spread(x: Floats, weights: Floats, scale: Scale) -> tuple[Floats, Floats]:
    low, high = x.min(axis=0), x.max(axis=0)
    constant = high - low <= _ROUNDING_NOISE * np.maximum(high, -low)
    centre, spread = low, np.where(constant, 1.0, high - low)
    if scale == "standard":
        # Moments on [0, 1] neither overflow nor cancel. Unlike BLAS, einsum sums in one order
        # however many threads there are.
        share = weights / weights.sum()
        unit = x - low
        unit /= spread
        mean = np.einsum("i,ij->j", share, unit)
        unit -= mean
        unit *= unit
        centre, spread = low + mean * spread, spread * np.sqrt(np.einsum("i,ij->j", share, unit))
    spread[constant] = np.inf
    return centre, spread
