"""The value of an expression on a table, by R's rules.

Only the functions listed here exist, and each works row by row. So a formula runs no other code,
and no row's value depends on another row.
"""

from collections.abc import Callable
from functools import reduce

import numpy as np
from scipy import special

from .._arrays import Flags, Floats
from ._column import Column, Label, match
from ._syntax import Node, deparse
from ._table import Table

_CONSTANTS = {"TRUE": 1.0, "FALSE": 0.0, "NA": np.nan, "Inf": np.inf}
_BUILT_IN = {"pi": Node("number", repr(np.pi)), "T": Node("constant", "TRUE")}
_BUILT_IN["F"] = Node("constant", "FALSE")
_ARITHMETIC: dict[str, Callable[[Floats, Floats], Floats]] = {
    "+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power, "%%": np.mod,
    "%/%": np.floor_divide,
}  # fmt: skip
_COMPARISONS: dict[str, Callable[[Floats, Floats], Flags]] = {
    "==": np.equal, "!=": np.not_equal, "<": np.less, "<=": np.less_equal, ">": np.greater,
    ">=": np.greater_equal,
}  # fmt: skip
_MATH: dict[str, Callable[[Floats], Floats]] = {
    "abs": np.abs, "sign": np.sign, "sqrt": np.sqrt, "exp": np.exp, "expm1": np.expm1,
    "log": np.log, "log2": np.log2, "log10": np.log10, "log1p": np.log1p,
    "floor": np.floor, "ceiling": np.ceil, "trunc": np.trunc, "round": np.rint,
    "sin": np.sin, "cos": np.cos, "tan": np.tan, "asin": np.arcsin, "acos": np.arccos,
    "atan": np.arctan, "sinh": np.sinh, "cosh": np.cosh, "tanh": np.tanh, "asinh": np.arcsinh,
    "acosh": np.arccosh, "atanh": np.arctanh, "plogis": special.expit, "qlogis": special.logit,
    "pnorm": special.ndtr, "qnorm": special.ndtri, "lgamma": special.gammaln,
    "as.numeric": np.positive, "as.integer": np.trunc,
}  # fmt: skip
_SECOND_ARGUMENT = {"log": "base", "round": "digits", "bins": "breaks"}
FACTOR = ("factor", "as.factor")
_FUNCTIONS = sorted([*_MATH, *FACTOR, "I", "bins", "ifelse", "is.na", "pmax", "pmin"])


def evaluate(node: Node, table: Table, *, as_labels: bool = False) -> Column:
    """One value per row."""
    if node.kind == "name":
        return table.column(node.text, as_labels=as_labels)
    with np.errstate(all="ignore"):
        column = _value(node, table)
    if column.values.ndim == 0:
        raise ValueError(f"{deparse(node):.80} uses no column of the data.")
    return column


def columns_of(node: Node, table: Table) -> list[str]:
    """The columns that an expression reads."""
    return [name for name in node.names() if name in table.positions or name not in _BUILT_IN]


def arguments(call: Node) -> list[Node]:
    """A call's arguments by position."""
    for place, arg in enumerate(call.args):
        if arg.kind == "named" and (place, arg.text) != (1, _SECOND_ARGUMENT.get(call.text)):
            raise ValueError(f"In a formula, {call.text}() takes no argument {arg.text!r} there.")
    return [arg.args[0] if arg.kind == "named" else arg for arg in call.args]


def constants(node: Node, table: Table) -> list[Label]:
    """The values of one constant, or of `c(...)`."""
    with np.errstate(all="ignore"):
        items = [_value(item, table) for item in (node.args if node.is_call("c") else [node])]
    if any(item.values.ndim or item.missing() for item in items):
        raise ValueError(f"{deparse(node):.80} must be fixed values, such as c(47, 55).")
    return [label for item in items for label in _factor(item).labels or ()]


def _value(node: Node, table: Table) -> Column:
    match node.kind:
        case "name" if node.text in _BUILT_IN and node.text not in table.positions:
            return _value(_BUILT_IN[node.text], table)
        case "name":
            return table.column(node.text)
        case "number":
            return Column(np.array(float(node.text)))
        case "constant":
            value = np.array(_CONSTANTS[node.text])
            return Column(value, "number" if node.text == "Inf" else "logical")
        case "string":
            return Column(np.array(0.0), "text", (node.text,))
        case "call":
            return _call(node, table)
        case "prefix" if node.text != "~":
            x = _numbers(node.args[0], table)
            if node.text == "!":
                return _logical(x == 0, np.isnan(x))
            return Column(-x if node.text == "-" else x)
        case "chain" if node.operators[0] not in ":~":
            left = _value(node.args[0], table)
            for operator, right in zip(node.operators, node.args[1:], strict=True):
                left = _operate(left, operator, right, node.args[0], table)
            return left
    raise ValueError(f"{deparse(node):.80} cannot be computed from the data's columns.")


def _numbers(node: Node, table: Table) -> Floats:
    return _as_numbers(_value(node, table), node)


def _as_numbers(column: Column, source: Node) -> Floats:
    return column.values if column.labels is None else column.numbers(deparse(source))


def _logical(truth: Flags, unknown: Flags) -> Column:
    return Column(np.where(unknown, np.nan, truth), "logical")


def _factor(column: Column) -> Column:
    codes, labels = Column(column.values.ravel(), column.kind, column.labels).factor()
    values = np.where(codes < 0, np.nan, codes).reshape(column.values.shape)
    return Column(values, "category", labels, column.intervals)


def _places(column: Column, known: list[Label]) -> Floats:
    """Where each row's label is in `known`; -1 if it is missing or not there."""
    column = _factor(column)
    places = np.append(match(column.labels or (), known), -1.0)
    return places[np.nan_to_num(column.values, nan=-1).astype(np.int64)]


def _operate(left: Column, operator: str, node: Node, source: Node, table: Table) -> Column:
    if operator == "%in%":
        return _logical(_places(left, constants(node, table)) >= 0, np.array(False))
    right = _value(node, table)
    unknown = left.missing() | right.missing()
    if operator in ("==", "!=") and (left.labels or right.labels):
        known = list(left.labels or right.labels or ())
        a, b = _places(left, known), _places(right, known)
    else:
        a, b = _as_numbers(left, source), _as_numbers(right, node)
    if operator in _ARITHMETIC:
        return Column(_ARITHMETIC[operator](a, b))
    if operator in _COMPARISONS:
        return _logical(_COMPARISONS[operator](a, b), unknown)
    # One known side can settle the answer: NA & FALSE is FALSE, and NA | TRUE is TRUE.
    if operator == "&":
        false = (a == 0) | (b == 0)
        return _logical(~false, unknown & ~false)
    true = (np.abs(a) > 0) | (np.abs(b) > 0)
    return _logical(true, unknown & ~true)


def _call(node: Node, table: Table) -> Column:
    name = node.text
    if name and name not in _FUNCTIONS:
        raise ValueError(
            f"A formula cannot call {name}(). Compute that column first, or use one of "
            f"{', '.join(_FUNCTIONS)}."
        )
    match name, arguments(node):
        case (("" | "I"), [x]):
            return _value(x, table)
        case _, [x] if name in FACTOR:
            if x.kind == "name":
                return _factor(table.column(x.text, as_labels=True))
            return _factor(_value(x, table))
        case _, [x] if name in _MATH:
            return Column(_MATH[name](_numbers(x, table)))
        case "is.na", [x]:
            return _logical(_value(x, table).missing(), np.array(False))
        case "log", [x, base]:
            return Column(np.log(_numbers(x, table)) / np.log(_numbers(base, table)))
        case "round", [x, digits]:
            return Column(_round(_numbers(x, table), np.rint(_numbers(digits, table))))
        case (("pmin" | "pmax"), [_, *_] as args):
            pick = np.minimum if name == "pmin" else np.maximum
            return Column(reduce(pick, (_numbers(arg, table) for arg in args)))
        case "ifelse", [test, yes, no]:
            return _choose(_numbers(test, table), _value(yes, table), _value(no, table))
        case "bins", _:
            raise ValueError("bins() cannot be used inside another expression.")
    raise ValueError(f"{deparse(node):.80} has the wrong number of arguments.")


def _round(x: Floats, digits: Floats) -> Floats:
    """The nearer of the two candidates as doubles, and the even one in a tie, as in R 4."""
    unit = 10.0**digits
    steps = np.floor(x * unit)
    down, up = steps / unit, np.ceil(x * unit) / unit
    go_up = (up - x < x - down) | ((up - x == x - down) & (steps % 2 == 1))
    return np.where(go_up, up, down)


def _choose(test: Floats, yes: Column, no: Column) -> Column:
    if test.ndim == 0:  # R would give every row the first row's value.
        raise ValueError("The test of ifelse() must use a column of the data.")
    if yes.labels is None and no.labels is None:
        kind = yes.kind if yes.kind == no.kind else "number"
        chosen = Column(np.where(test == 0, no.values, yes.values), kind)
    else:
        labels = sorted({*(_factor(yes).labels or ()), *(_factor(no).labels or ())}, key=str)
        places = np.where(test == 0, _places(no, labels), _places(yes, labels))
        chosen = Column(np.where(places < 0, np.nan, places), "text", tuple(labels))
    return Column(np.where(np.isnan(test), np.nan, chosen.values), chosen.kind, chosen.labels)
