"""One variable of a formula: what it learns from the training rows, and how it codes new ones."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from .._arrays import Codes, Floats
from .._checks import show, warn
from . import _misreads
from ._column import Column, Label, match
from ._evaluate import FACTOR, arguments, columns_of, constants, evaluate
from ._spelling import check_new_labels, check_spelling
from ._syntax import Node, deparse, format_number, parse, quote
from ._table import Table

_parse_stored = lru_cache(maxsize=1024)(parse)


@dataclass(frozen=True)
class Variable:
    """A column or an expression.

    Attributes
    ----------
    source : str
        As a formula spells it.
    levels : tuple
        The labels of a factor; empty for numbers.
    cuts : tuple of float
        The inner edges of `bins()`.
    """

    source: str
    levels: tuple[Label, ...] = ()
    cuts: tuple[float, ...] = ()

    def read(self, table: Table) -> Column:
        return read_variable(_parse_stored(self.source), table, as_labels=bool(self.levels))

    def encode(self, column: Column, *, allow_unseen: bool = False) -> Floats:
        """Numbers or level codes of complete rows. An unseen level, if allowed, is -1."""
        if not self.levels:
            values = column.numbers(self.source)
            _misreads.check_finite(values[:, None], [self.source])
            return values
        codes, labels = (_binned(column, self.cuts) if self.cuts else column).factor()
        places = match(labels, self.levels)
        unseen = [label for label, place in zip(labels, places, strict=True) if place < 0]
        if allow_unseen:
            declared = _parse_stored(self.source).is_call(*FACTOR)
            check_new_labels(self.source, unseen, self.levels, exact=declared)
        else:
            refuse_unseen(self.source, unseen, self.levels)
        return places[codes].astype(np.float64)


def refuse_unseen(name: str, unseen: list[Label], levels: tuple[Label, ...]) -> None:
    if unseen:
        raise ValueError(
            f"{name!r} has a level that the model has not seen: {show(unseen)}. "
            f"It was fitted on {show(levels, 12)}."
        )


def display_name(node: Node) -> str:
    """A variable's name in R's model frame."""
    return node.text if node.kind == "name" else deparse(node)


def can_compute(source: str, data: object) -> bool:
    """Whether an expression is one that formulas can evaluate on these data."""
    try:
        evaluate(parse(source), Table(data))
    except ValueError:
        return False
    return True


def read_variable(node: Node, table: Table, *, as_labels: bool = False) -> Column:
    """A variable's value in every row; for `bins()`, the numbers to be binned."""
    _check_comparisons(node, table)
    if node.is_call("bins"):
        if len(node.args) != 2:
            raise ValueError("Write bins(x, 3) for bins of equal count, or bins(x, c(47, 55)).")
        inner = arguments(node)[0]
        return Column(evaluate(inner, table).numbers(deparse(inner)))
    column = evaluate(node, table, as_labels=as_labels)
    if node.kind != "name" and (missing := column.missing()).any():
        for name in columns_of(node, table):
            missing &= ~table.column(name).missing()
        if missing.any() and Node("constant", "NA") not in node.walk():
            warn(f"{deparse(node)} is undefined in {missing.sum():,} rows, which count as missing.")
    return column


def _check_comparisons(node: Node, table: Table) -> None:
    """Refuse a comparison such as `sex == "male"` where "Male" or "?" would quietly fail it."""
    for part in node.walk():
        if not (part.is_chain("==") or part.is_chain("!=") or part.is_chain("%in%")):
            continue
        sides = [side.without_parentheses() for side in part.args[:2]]
        for side, other in (sides, sides[::-1]):
            if side.kind != "name" or not columns_of(side, table) or table.is_numeric(side.text):
                continue
            labels = table.column(side.text).factor()[1]
            if other.kind == "name" and columns_of(other, table):
                wanted = list(table.column(other.text).factor()[1])
            else:
                items = other.args if other.is_call("c") else [other]
                wanted = [item.text for item in items if item.kind == "string"]
            rest = [labels[at] for at in np.flatnonzero(match(labels, wanted) < 0)]
            _misreads.check_missing_marks(quote(side.text), rest)
            check_new_labels(quote(side.text), rest, wanted)


def learn_factor(
    node: Node, column: Column, weights: Floats, table: Table, *, codes_allowed: bool = False
) -> tuple[Variable, Codes]:
    """Take the levels from the training rows, and refuse those that look like a misread file."""
    source = deparse(node)
    if column.labels is None:
        _misreads.check_finite(column.values[:, None], [source])
    cuts = _cuts(node, column.values, weights, table) if node.is_call("bins") else ()
    codes, levels = (_binned(column, cuts) if cuts else column).factor()
    if column.kind in ("text", "category"):
        # What R computed arrives as a column, named by its call.
        name = node.text if node.kind == "name" and node.text in table.computed else source
        declared = name.partition("(")[0] in FACTOR and name.endswith(")")
        if not declared:
            codes_allowed |= column.kind == "category"
            unused = sorted(set(column.labels or ()).difference(levels), key=str)
            _misreads.check_numbers_as_text(name, levels, unused, codes_allowed=codes_allowed)
            _misreads.check_missing_marks(name, levels)
        check_spelling(name, levels, exact=declared)
    return Variable(source, levels, cuts), codes


def _binned(column: Column, cuts: tuple[float, ...]) -> Column:
    edges = map(format_number, (-np.inf, *cuts, np.inf))
    labels = tuple(f"[{low}, {high})" for low, high in pairwise(edges))
    bins = np.searchsorted(cuts, column.values, side="right")
    return Column(bins.astype(np.float64), "category", labels)


def _cuts(call: Node, values: Floats, weights: Floats, table: Table) -> tuple[float, ...]:
    breaks = arguments(call)[1]
    given = constants(breaks, table)
    if breaks.is_call("c"):
        cuts = [float(cut) for cut in given if not isinstance(cut, str)]
        if len(cuts) < len(given) or (np.diff(cuts) <= 0).any() or not np.isfinite(cuts).any():
            raise ValueError(f"The cut points of {deparse(call)} must be increasing numbers.")
        return tuple(cut for cut in cuts if np.isfinite(cut))
    distinct, codes = np.unique(values, return_inverse=True)
    count = given[0]
    if not isinstance(count, int) or not 2 <= count <= len(distinct):
        raise ValueError(
            f"{deparse(call)} needs a whole number of bins, from 2 to the number of different "
            f"values ({len(distinct):,}). Give cut points as c(47, 55)."
        )
    mass = np.asarray(np.bincount(codes, weights), np.float64)
    return tuple(distinct[_equal_shares(mass, count)].tolist())


def _equal_shares(mass: Floats, count: int) -> Codes:
    """Where each later bin starts: as near its quantile as ties allow, and leaving none empty."""
    cumulative = np.cumsum(mass)
    steps = np.arange(1, count)
    # The margin makes a tie go the same way whatever the weights' unit and rounding.
    targets = cumulative[-1] * (steps / count + 1e-12)
    starts = np.searchsorted(cumulative - mass / 2, targets)
    slack = np.maximum.accumulate(np.clip(starts - steps, 0, len(mass) - count))
    return np.asarray(steps + slack, np.int64)
