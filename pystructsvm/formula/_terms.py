"""The parts of a formula, and R's algebra of terms."""

from collections.abc import Iterable, Sequence
from itertools import chain
from math import comb
from typing import NamedTuple

from .._checks import warn
from ._syntax import Node, deparse, parse, quote

MAX_INTERACTIONS = 100_000
_MAX_PRODUCTS = 10 * MAX_INTERACTIONS  # Bounds the work when most products are repeats.

Term = tuple[int, ...]
_TermSet = dict[Term, None]  # A set that keeps its order.


class Terms(NamedTuple):
    """A right-hand side. `named` holds the labels that were written out, not reached by a dot."""

    labels: list[str]
    variables: list[Node]
    terms: tuple[Term, ...]
    named: set[str]


def split_formula(formula: object) -> tuple[Node, Node, list[Node]]:
    """The response, the right-hand side, and the variables whose combinations are the groups."""
    node = parse(formula) if isinstance(formula, str) else None
    if node is None or node.operators != ("~",):
        raise ValueError(
            "The formula must be text with a response and one ~, such as 'y ~ a + b', "
            f"not {formula!r:.80}."
        )
    response, right = node.args[0].without_parentheses(), node.args[1].without_parentheses()
    if response.kind == "number":
        raise ValueError(f"Put back-ticks around a column named by a number: `{response.text}`.")
    if response.is_chain("+"):
        raise ValueError(f"There can be one response only. For a sum write I({deparse(response)}).")
    if not right.is_chain("|"):
        return response, right, []
    group = right.args[1].without_parentheses()
    parts = list(group.args) if group.is_chain(":") else [group]
    if len(right.args) > 2 or any(part.kind not in ("name", "call") for part in parts):
        raise ValueError("After one |, give the groups as a column, as a:b or as bins(x, 3).")
    return response, right.args[0], parts


def one_sided(formula: object) -> Node:
    """The right-hand side of the formula of privileged inputs."""
    node = parse(formula) if isinstance(formula, str) else None
    if node is None or (node.kind, node.text) != ("prefix", "~"):
        raise ValueError(
            f"privileged must be a one-sided formula, such as '~ a + b', not {formula!r:.80}."
        )
    return node.args[0]


def expand(right: Node, dot: Sequence[str]) -> Terms:
    """List the terms in R's order, with `dot` as the columns that a dot stands for.

    Variables that end up in no term are left out.
    """
    algebra = _Algebra(dot)
    terms = sorted(algebra.expand(right), key=len)
    labels, variables = list(algebra.numbers), algebra.variables
    used = sorted(set(chain.from_iterable(terms)))
    if len(used) < len(labels):
        renumber = {old: new for new, old in enumerate(used)}.__getitem__
        terms = [tuple(map(renumber, term)) for term in terms]
        labels, variables = [labels[i] for i in used], [variables[i] for i in used]
    return Terms(labels, variables, tuple(terms), algebra.named)


def _check_size(count: int, limit: int = MAX_INTERACTIONS) -> None:
    if count > limit:
        raise ValueError(
            f"The formula expands to too many interactions: the limit is {MAX_INTERACTIONS:,} "
            "terms. Name fewer columns, or lower the power."
        )


class _Algebra:
    """Expands a tree, numbering the variables as it meets them."""

    def __init__(self, dot: Sequence[str]) -> None:
        self.dot = dot
        self.numbers: dict[str, int] = {}
        self.variables: list[Node] = []
        self.named: set[str] = set()
        self.products = 0

    def variable(self, label: str, node: Node) -> Term:
        number = self.numbers.setdefault(label, len(self.numbers))
        if number == len(self.variables):
            self.variables.append(node)
        return (number,)

    def expand(self, node: Node, removing: bool = False) -> _TermSet:
        node = node.without_parentheses()
        if node.kind == "dot":
            return {self.variable(quote(name), Node("name", name)): None for name in self.dot}
        if node.kind in ("name", "call"):
            self.named.add(label := deparse(node))
            return {self.variable(label, node): None}
        if node.kind == "number" and node.text in ("0", "1"):
            if removing == (node.text == "1"):
                warn("The intercept stays: -1 and +0 have no effect.")
            return {}
        if node.kind == "prefix" and node.text in "+-":
            terms = self.expand(node.args[0], removing != (node.text == "-"))
            return terms if node.text == "+" else {}
        if node.is_chain("^"):
            return self.power(self.expand(node.args[0]), node.args[1])
        if node.kind != "chain" or not {"+", "-", "*", "/", ":", "%in%"} >= set(node.operators):
            raise ValueError(
                f"{deparse(node):.80} is not a term. Put arithmetic and comparisons inside I(), "
                "back-ticks around unusual column names, and | once, before the groups."
            )
        terms = self.expand(node.args[0], removing)
        for operator, arg in zip(node.operators, node.args[1:], strict=True):
            terms = self.combine(terms, operator, self.expand(arg, removing != (operator == "-")))
        return terms

    def combine(self, left: _TermSet, operator: str, right: _TermSet) -> _TermSet:
        match operator:
            case "+":
                left.update(right)
            case "-":
                for term in right:
                    left.pop(term, None)
            case ":":
                return self.product(left, right)
            case "*":
                return left | right | self.product(left, right)
            case "/":
                return left | self.product([_join(left)], right)
            case "%in%":
                return self.product(left, [_join(right)])
        return left

    def product(self, left: _TermSet | list[Term], right: _TermSet | list[Term]) -> _TermSet:
        self.products += len(left) * len(right)
        _check_size(self.products, _MAX_PRODUCTS)
        terms: _TermSet = {}
        for first in left:
            terms.update({tuple(sorted({*first, *second})): None for second in right})
            _check_size(len(terms))
        return terms

    def power(self, base: _TermSet, exponent: Node) -> _TermSet:
        degree = float(exponent.text) if exponent.kind == "number" else 0.0
        if degree < 1 or not degree.is_integer():
            raise ValueError(
                f"The power of a set of terms must be 1, 2, 3..., not {deparse(exponent):.80}. "
                "For arithmetic write I(x^0.5)."
            )
        n_main = sum(len(term) == 1 for term in base)
        for order in range(2, min(int(degree), n_main) + 1):
            _check_size(comb(n_main, order))
        terms = base
        for _ in range(int(degree) - 1):
            previous, terms = terms, self.product(base, terms)
            if list(terms) == list(previous):
                break
        return terms


def _join(terms: Iterable[Term]) -> Term:
    return tuple(sorted(set(chain.from_iterable(terms))))
