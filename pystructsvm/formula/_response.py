"""Deciding whether a response holds classes or amounts."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from .._arrays import Codes, Floats
from .._checks import show
from . import _misreads
from ._column import Column, match
from ._evaluate import FACTOR
from ._syntax import Node, deparse
from ._table import Table
from ._variable import Variable, learn_factor

_MOST_AMBIGUOUS_VALUES = 10
# As a level of an input these do no harm, but as a class they would be fitted and predicted.
_MISSING_MARKS = (".", "NA", "N/A", "n/a", "#N/A", "<NA>", "nan", "NaN", "NULL", "null")


def learn_response(
    node: Node, column: Column, weights: Floats, table: Table, task: str | None, positive: object
) -> tuple[Variable, Floats | Codes]:
    """The response, with levels in classification only, and its values or class codes."""
    source = deparse(node)
    if task is None:
        amounts = column.kind == "number" and not node.is_call("bins") and positive is None
        task = _task_of_numbers(source, column.values) if amounts else "classification"
    if task == "regression":
        if positive is not None or node.is_call("bins"):
            raise ValueError("`positive` and a binned response need task='classification'.")
        response = Variable(source)
        return response, response.encode(column)

    if column.kind == "date":
        column.numbers(source)
    few = column.labels is not None and len(column.labels) <= _MOST_AMBIGUOUS_VALUES
    response, codes = learn_factor(node, column, weights, table, codes_allowed=few)
    classes = response.levels
    if len(classes) > 2 and not node.is_call(*FACTOR):  # one of two is a class: NA beside EU
        _misreads.check_missing_marks(source, classes, _MISSING_MARKS)
    if len(classes) == 1:
        raise ValueError(
            f"{source!r} has one class only, {classes[0]!r}, in the {len(codes):,} rows used. "
            "A classifier needs rows from two classes or more."
        )
    _misreads.check_repeats(source, classes, len(codes), "These cannot be classes.")
    if positive is None:
        return response, codes
    place = match([positive], classes)[0] if isinstance(positive, Hashable) else -1
    if len(classes) > 2 or place < 0:
        raise ValueError(
            f"positive={positive!r} must name one of two classes; {source!r} has {show(classes)}."
        )
    return (response, codes) if place else (replace(response, levels=classes[::-1]), 1 - codes)


def _task_of_numbers(name: str, values: Floats) -> str:
    distinct = np.unique(values)
    if len(distinct) <= 2:
        return "classification"
    if len(distinct) <= _MOST_AMBIGUOUS_VALUES and all(map(float.is_integer, distinct.tolist())):
        raise ValueError(
            f"{name!r} holds the whole numbers {show(list(map(int, distinct)), 10)}, which could "
            f"be classes or amounts. Pass task='classification' or task='regression', or write "
            f"factor({name})."
        )
    return "regression"
