"""A right-hand side that has met its training data."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from .._arrays import Codes, Flags, Floats
from .._memory import times_in_memory
from . import _misreads
from ._column import Column
from ._encoding import Encoding, Layout, Scale
from ._identifiers import check_identifiers
from ._syntax import quote
from ._table import Table
from ._terms import Term, Terms
from ._variable import Variable, display_name, learn_factor, read_variable


@dataclass(frozen=True)
class Inputs:
    """The v variables and the terms of a right-hand side, and the p columns that they give.

    Attributes
    ----------
    variable_names : tuple of str
        As in R's model frame.
    levels : tuple of int
        The number of levels of each variable; 0 for numbers.
    terms : tuple of tuple of int
        The variables of each term.
    term_names : tuple of str
        R's term labels.
    recipes : tuple of Variable or None
        How to read each variable; None for a plain column of numbers.
    """

    variable_names: tuple[str, ...]
    levels: tuple[int, ...]
    terms: tuple[Term, ...]
    term_names: tuple[str, ...]
    recipes: tuple[Variable | None, ...]
    layout: Layout

    @property
    def level_names(self) -> tuple[tuple[str, ...], ...]:
        """Each variable's levels as text; empty for numbers."""
        return tuple(tuple(map(str, recipe.levels)) if recipe else () for recipe in self.recipes)

    @property
    def column_terms(self) -> tuple[int, ...]:
        """The term of each column of the model matrix."""
        return tuple(self.layout.term.tolist())

    @property
    def column_names(self) -> tuple[str, ...]:
        """The names of the model matrix's columns, such as `age:sex[female]`."""
        names, levels = self.variable_names, self.level_names
        return tuple(
            ":".join(
                names[v] if level < 0 else f"{names[v]}[{levels[v][level]}]"
                for v, level in zip(*column, strict=True)
                if v >= 0
            )
            for column in zip(
                self.layout.variable.tolist(), self.layout.level.tolist(), strict=True
            )
        )

    def learn(self, variables: Floats, weights: Floats, scale: Scale) -> Encoding:
        """Learn a scaling.

        Parameters
        ----------
        variables : ndarray of shape (n, v)
        weights : ndarray of shape (n,)
            A weight of 2 counts as a repeated row.
        scale : {"standard", "range", False}
            To mean 0 and variance 1, to [0, 1], or not at all.

        Returns
        -------
        Encoding
        """
        return Encoding.learn(self.layout, variables, weights, scale)


class Block:
    """The variables in every row of a table, before incomplete rows are dropped.

    Plain numeric columns are copied together. The `others` are read one by one, and coded once
    the rows are known.
    """

    def __init__(
        self, table: Table, names: Sequence[str], plain: list[int], others: dict[int, Column]
    ) -> None:
        self.names, self.others = names, others
        what = f"Reading {table.n_rows:,} rows of {len(names):,} variables"
        times_in_memory(2 * 8 * table.n_rows * len(names), what)  # all rows, and the complete ones
        numbers = table.numbers([names[v] for v in plain])
        if len(plain) == len(names):
            self.values = numbers
        else:
            self.values = np.zeros((table.n_rows, len(names)), order="F")
            self.values[:, plain] = numbers
            for v, column in others.items():
                self.values[:, v] = column.values

    def missing(self) -> dict[str, Flags]:
        """The rows that lack each variable, for the variables that any row lacks."""
        missing = np.isnan(self.values)
        lacking = np.flatnonzero(missing.any(axis=0)).tolist()
        return {self.names[v]: missing[:, v] for v in lacking}

    def finish(self, rows: Codes, coded: Iterable[tuple[int, Floats | Codes]]) -> Floats:
        variables = np.ascontiguousarray(self.values[rows])
        for v, values in coded:
            variables[:, v] = values
        _misreads.check_finite(variables, self.names)
        return variables


def read_terms(terms: Terms, table: Table) -> Block:
    """Read a right-hand side on training data."""
    plain, others = [], {}
    for v, node in enumerate(terms.variables):
        if node.kind == "name" and table.is_numeric(node.text):
            plain.append(v)
        else:
            others[v] = read_variable(node, table)
    return Block(table, tuple(map(display_name, terms.variables)), plain, others)


def learn_inputs(
    terms: Terms, block: Block, rows: Codes, weights: Floats, table: Table
) -> tuple[Inputs, Floats]:
    """Learn levels and bins from the given rows, and code those rows."""
    recipes: list[Variable | None] = [None] * len(terms.labels)
    coded = []
    for v, whole in block.others.items():
        node, label, column = terms.variables[v], terms.labels[v], whole.take(rows)
        if column.kind in ("number", "date") and not node.is_call("bins"):
            column.numbers(label)
            recipes[v] = None if node.kind == "name" else Variable(label)
            continue
        recipe, codes = learn_factor(node, column, weights, table)
        if label not in terms.named:
            _misreads.check_swept_in(label, recipe.levels, len(rows))
        recipes[v] = recipe
        coded.append((v, codes))
    levels = tuple(len(recipe.levels) if recipe else 0 for recipe in recipes)
    layout = Layout.of(terms.terms, levels, len(rows))
    labels = terms.labels
    if table.computed:  # R shows a call without back-ticks.
        pairs = zip(block.names, labels, strict=True)
        labels = [name if name in table.computed else label for name, label in pairs]
    term_names = tuple(":".join(map(labels.__getitem__, term)) for term in terms.terms)
    inputs = Inputs(tuple(block.names), levels, terms.terms, term_names, tuple(recipes), layout)
    variables = block.finish(rows, coded)
    numbers = (v for v, count in enumerate(levels) if not count)
    swept_in = [v for v in numbers if terms.labels[v] not in terms.named]
    check_identifiers(variables, block.names, swept_in, table)
    return inputs, variables


def read_inputs(inputs: Inputs, table: Table, terms: Sequence[int] | None) -> Block:
    """Read the variables of some or all terms on new data. The other variables are zero."""
    names = inputs.variable_names
    wanted: Iterable[int] = range(len(names))
    if terms is not None:
        wanted = sorted(set(chain.from_iterable(inputs.terms[term] for term in terms)))
    plain, others = [], {}
    for v in wanted:
        if inputs.recipes[v] is None and table.is_numeric(names[v]):
            plain.append(v)
        else:
            others[v] = _recipe(inputs, v).read(table)
    return Block(table, names, plain, others)


def encode_inputs(inputs: Inputs, block: Block, rows: Codes) -> Floats:
    """Code the given rows of new data."""
    coded = ((v, _recipe(inputs, v).encode(whole.take(rows))) for v, whole in block.others.items())
    return block.finish(rows, coded)


def _recipe(inputs: Inputs, v: int) -> Variable:
    return inputs.recipes[v] or Variable(quote(inputs.variable_names[v]))
