"""The parts of an ANOVA kernel: its terms or, under a split spline, their pieces."""

import itertools
from collections.abc import Sequence

import numpy as np

from .._arrays import Codes
from ..kernels import Anova, Spline

# The kernels of one variable, numbered as in cpp/kernels/anova_terms.hpp.
LINEAR, SMOOTH, SPLINE, FACTOR, GAUSSIAN, POLYNOMIAL = range(6)
MOST_PIECES = 1_000_000


def count_parts(anova: Anova, n_columns: int) -> int:
    """The number of parts, found without listing them."""
    terms = _terms(anova, n_columns)
    if not _is_split(anova):
        return len(terms)
    numeric = [not count for count in anova.levels or [0] * n_columns]
    count = sum(1 << sum(numeric[column] for column in term) for term in terms)
    if count > MOST_PIECES:
        raise ValueError(
            f"Splitting gives more than {MOST_PIECES:,} parts, as an interaction of q numeric "
            "variables has 2^q. Use Spline(), or fewer interactions."
        )
    return count


def part_terms(anova: Anova, n_columns: int) -> Codes:
    """The term of each part."""
    if _is_split(anova):
        return np.array([term for term, _ in _pieces(anova, n_columns)], np.int64)
    return np.arange(n_columns if anova.terms is None else len(anova.terms))


def part_shapes(anova: Anova, n_columns: int) -> list[tuple[int, list[str]]]:
    """Under a split spline, each part's term, and "linear" or "smooth" for its numeric members."""
    words = {LINEAR: "linear", SMOOTH: "smooth"}
    pieces = _pieces(anova, n_columns)
    return [(term, [words[s] for s in shapes if s in words]) for term, shapes in pieces]


def members(anova: Anova, column_shapes: Codes) -> tuple[Codes, Codes, Codes]:
    """Where each part starts, and the column and shape of each member."""
    n_columns = len(column_shapes)
    terms = _terms(anova, n_columns)
    starts, columns = _flatten(terms)
    if not _is_split(anova):
        return starts, columns, column_shapes[columns]
    pieces = _pieces(anova, n_columns)
    starts, columns = _flatten([terms[term] for term, _ in pieces])
    return starts, columns, _flatten([shapes for _, shapes in pieces])[1]


def _is_split(anova: Anova) -> bool:
    return isinstance(anova.component, Spline) and anova.component.split


def _terms(anova: Anova, n_columns: int) -> Sequence[Sequence[int]]:
    if anova.terms is None:
        return list(zip(range(n_columns)))
    columns = itertools.chain.from_iterable(anova.terms)
    if not (anova.terms and all(anova.terms) and set(columns).issubset(range(n_columns))):
        raise ValueError(f"Anova needs terms, each with columns from 0 to {n_columns - 1}.")
    return anova.terms


def _pieces(anova: Anova, n_columns: int) -> list[tuple[int, tuple[int, ...]]]:
    """Each part's term and the shapes of its members: every numeric one is linear or smooth."""
    count_parts(anova, n_columns)  # refuses too many
    factors = set(np.flatnonzero(anova.levels or []).tolist())
    choices = [
        [(FACTOR,) if column in factors else (LINEAR, SMOOTH) for column in term]
        for term in _terms(anova, n_columns)
    ]
    return [(at, shapes) for at, each in enumerate(choices) for shapes in itertools.product(*each)]


def _flatten(lists: Sequence[Sequence[int]]) -> tuple[Codes, Codes]:
    starts = np.fromiter(itertools.accumulate(map(len, lists), initial=0), np.int64)
    return starts, np.fromiter(itertools.chain.from_iterable(lists), np.int64)
