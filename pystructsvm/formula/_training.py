"""From a formula and training data to a design and its rows."""

import numpy as np

from .._arrays import Codes, Flags, Floats
from .._checks import check_choice, show, warn
from ._column import Column, Label, read_column
from ._design import Design
from ._groups import Grouping
from ._inputs import learn_inputs, read_terms
from ._response import learn_response
from ._rows import Rows
from ._sides import expand_sides
from ._spelling import check_spelling
from ._table import Table
from ._terms import split_formula
from ._variable import display_name, read_variable


def read_training(
    formula: str,
    data: object,
    *,
    task: str | None = None,
    positive: object = None,
    weights: object = None,
    privileged: str | None = None,
    cluster: object = None,
    fold_column: object = None,
) -> tuple[Design, Rows]:
    """Read the data that a model is fitted on.

    Parameters
    ----------
    formula : str
        Such as ``"y ~ a + log(b) | group"``.
    data : DataFrame or dict
        It is never changed, and the result shares no memory with it.
    task : {"classification", "regression"}, optional
        By default, decided by the response.
    positive : label, optional
        The one of two classes to put second.
    weights, cluster, fold_column : str or array-like, optional
        A column's name, or one value per row.
    privileged : str, optional
        A one-sided formula of inputs that are known in training only.

    Returns
    -------
    design : Design
    rows : Rows
        The complete rows of positive weight. Levels and bins are learnt from these alone.
    """
    if task is not None:
        check_choice("task", task, ("classification", "regression"))
    left, right, group_nodes = split_formula(formula)
    table = Table(data)

    extras: dict[str, Column] = {}
    reserved: set[str | None] = set()
    for role, given in {"weights": weights, "cluster": cluster, "folds": fold_column}.items():
        if given is not None:
            series, name = table.per_row(role, given)
            extras[role] = read_column(series, as_labels=role != "weights")
            reserved.add(name)
    sides = expand_sides(left, right, group_nodes, privileged, table, reserved)

    outcome = read_variable(left, table)
    parts = [read_variable(node, table, as_labels=True) for node in group_nodes]
    blocks = [read_terms(terms, table) for terms in sides]
    missing = {role: column.missing() for role, column in extras.items()}
    for node, column in zip([left, *group_nodes], [outcome, *parts], strict=True):
        missing[display_name(node)] = column.missing()
    for block in blocks:
        missing |= block.missing()
    all_weights = _weights(extras["weights"]) if "weights" in extras else np.ones(table.n_rows)
    wanted = all_weights != 0
    rows, dropped_by = _complete_rows(missing, wanted)

    row_weights = all_weights[rows]
    response, y = learn_response(left, outcome.take(rows), row_weights, table, task, positive)
    (inputs, variables), *hidden = (
        learn_inputs(terms, block, rows, row_weights, table)
        for terms, block in zip(sides, blocks, strict=True)
    )
    privileged_inputs, privileged_variables = hidden[0] if hidden else (None, None)
    parts = [column.take(rows) for column in parts]
    grouping = Grouping.learn(group_nodes, parts, row_weights, table) if parts else None
    groups, group_order = grouping.encode(parts) if grouping else (None, None)
    fold, fold_levels = _codes(extras, "folds", rows)

    n_wanted = int(wanted.sum())
    design = Design(
        formula=formula,
        response_name=display_name(left),
        response=response,
        interval_classes=outcome.intervals,
        inputs=inputs,
        privileged=privileged_inputs,
        grouping=grouping,
        n_dropped=n_wanted - len(rows),
        dropped_by=dropped_by,
        n_zero_weight=table.n_rows - n_wanted,
        computed_in_r={name: tuple(sources) for name, sources in table.computed.items()},
    )
    return design, Rows(
        variables=variables,
        weights=row_weights,
        position=rows,
        n_input=table.n_rows,
        privileged=privileged_variables,
        y=y,
        groups=groups,
        group_order=group_order,
        cluster=_codes(extras, "cluster", rows)[0],
        fold=fold,
        fold_levels=fold_levels,
        index=table.frame.index,
    )


def _weights(column: Column) -> Floats:
    weights = column.numbers("weights")
    if (bad := (weights < 0) | np.isinf(weights)).any():
        raise ValueError(
            f"weights must be finite and not negative, but include {show(weights[bad].tolist())}."
        )
    return weights


def _codes(
    extras: dict[str, Column], role: str, rows: Codes
) -> tuple[Codes | None, tuple[Label, ...]]:
    if role not in extras:
        return None, ()
    codes, labels = extras[role].take(rows).factor()
    check_spelling(role, labels, exact=True)
    return codes, labels


def _complete_rows(missing: dict[str, Flags], wanted: Flags) -> tuple[Codes, dict[str, int]]:
    """The wanted rows that lack nothing, and how many lack each variable, worst first."""
    n_wanted = np.count_nonzero(wanted)
    if not n_wanted:
        raise ValueError("All weights are zero." if len(wanted) else "The data have no rows.")
    complete = wanted.copy()
    counts = {}
    for name, absent in missing.items():
        if count := int(np.count_nonzero(absent & wanted)):
            counts[name] = count
            complete &= ~absent
    counts = dict(sorted(counts.items(), key=lambda item: -item[1]))
    rows = np.flatnonzero(complete)
    n_dropped = n_wanted - len(rows)
    if 10 * n_dropped > n_wanted:
        worst = ", ".join(f"{name!r} ({count:,})" for name, count in list(counts.items())[:6])
        advice = f"Most values are missing in {worst}. Fill them in, or leave such columns out."
        if not len(rows):
            raise ValueError(f"The data have no complete rows. {advice}")
        warn(f"{n_dropped:,} of {n_wanted:,} rows are incomplete and left out. {advice}")
    return rows, counts
