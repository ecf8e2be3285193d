"""What the summaries of several kinds of result have in common."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._arrays import Flags, Floats
from ..estimators import Model, classify
from ..formula import Design, Rows
from ..kernels import RBF, Kernel, Linear, Polynomial, Spline
from ..selection import METRIC_NAMES, Setup, response
from ._summary import listing, number

if TYPE_CHECKING:
    from ..models import Study

SCALINGS = {"standard": "to mean 0 and variance 1", "range": "to [0, 1]", False: "none"}


def data_facts(study: Study) -> dict[str, str]:
    """The formula, and the rows, classes and groups that it found."""
    design, rows, setup = study.design, study.rows, study.setup
    facts = {"Formula": design.formula, "Rows": _rows_used(design, rows)}
    if classes := design.classes:
        counts = np.bincount(np.asarray(response(rows), np.int64), minlength=len(classes))
        positive = f"; a positive value means {classes[1]}" if len(classes) == 2 else ""
        facts["Classes"] = _counted(classes, counts) + positive
    if rows.groups is not None:
        facts["Groups"] = (
            f"{design.group_name}: {_counted(design.group_levels, np.bincount(rows.groups))}"
        )
    terms = design.inputs.term_names
    facts["Terms"] = f"{len(terms):,}: {listing(terms)}"
    if design.privileged:
        facts["Privileged"] = listing(design.privileged.term_names)
    facts["Scaling"] = SCALINGS[setup.scale]
    if (rows.weights != 1).any():
        facts["Row weights"] = f"from {number(rows.weights.min())} to {number(rows.weights.max())}"
    if isinstance(factors := setup.class_weight, tuple):
        facts["Class weights"] = _counted(classes, factors)
    elif factors:
        facts["Class weights"] = factors
    if rows.cluster is not None:
        facts["Clusters"] = f"{len(np.unique(rows.cluster)):,}, each kept whole when resampling"
    return facts


def parameter_facts(params: Mapping[str, Any]) -> dict[str, str]:
    """The kernels written out, and the other parameters. Those that differ by group are skipped."""
    names = {"kernel": "Kernel", "correction": "Correcting kernel"}
    common = {name: value for name, value in params.items() if not isinstance(value, dict)}
    facts = {names[name]: written_out(common.pop(name)) for name in names if name in common}
    return facts | ({"Parameters": assignments(common)} if common else {})


def assignments(params: Mapping[str, Any]) -> str:
    def show(value: object) -> str:
        if isinstance(value, list):
            return f"[{listing(value)}]"
        return f"{value:.4g}" if isinstance(value, float) else str(value)

    return ", ".join(f"{name} = {show(value)}" for name, value in params.items())


def written_out(kernel: Kernel) -> str:
    """A kernel's name and its formula, with the numbers filled in."""
    match kernel:
        case RBF(width=float(width)):
            return f"RBF, exp(-|x - x'|^2 / (2 * {width:.4g}^2))"
        case RBF(gamma=float(gamma)):
            return f"RBF, exp(-{gamma:.4g} |x - x'|^2)"
        case Polynomial(gamma=float(gamma)):
            return f"polynomial, ({gamma:.4g} x.x' + {kernel.coef0:g})^{kernel.degree}"
        case Polynomial():
            return f"polynomial, (x.x' / var(x) + {kernel.coef0:g})^{kernel.degree}"
        case Spline():
            return "cubic spline, k1(s) k1(t) + k2(s) k2(t) - k4(|s - t|) on each variable's range"
        case Linear():
            return "linear, x.x'"
    return repr(kernel)


def error_tables(
    setup: Setup, model: Model, rows: Rows, decisions: Floats, what: str, support: Flags | None
) -> dict[str, pd.DataFrame]:
    """The error of `decisions` by class and by group, under the rows' weights."""
    design, y = setup.design, response(rows)
    if design.classes:
        predicted = classify(model, decisions, setup.n_classes)
        losses, measure = (predicted != y).astype(np.float64), "error"
    else:
        measure = setup.metric
        losses = np.abs(decisions[:, 0] - y) ** (2 if measure == "mse" else 1)

    def by(codes: Any, index: pd.Index[Any]) -> pd.DataFrame:
        def total(values: Any = None) -> pd.Series[Any]:
            return pd.Series(np.bincount(codes, values, len(index)), index)

        table = pd.DataFrame({"rows": total()})
        if support is not None:
            table["support vectors"] = total(support).astype(np.int64)
        return table.assign(**{measure: total(losses * rows.weights) / total(rows.weights)})

    tables = {}
    if design.classes:
        index = pd.Index(design.classes, name=design.response_name)
        names = [f"as {label}" for label in design.classes]
        counts = pd.DataFrame(confusion(y, predicted, setup.n_classes), index, names)
        tables[f"{what} error by class"] = pd.concat([by(y, index), counts], axis=1)
    if rows.groups is not None:
        index = pd.Index(design.group_levels, name=design.group_name)
        tables[f"{what} error by group"] = by(rows.groups, index)
    return tables


def confusion(y: Any, predicted: Any, n_classes: int) -> Any:
    """Counts of rows, [true class, predicted class]."""
    cells = np.bincount(y * n_classes + predicted, minlength=n_classes**2)
    return cells.reshape(n_classes, n_classes)


def measured(value: float, metric: str) -> str:
    return f"{number(value)} ({METRIC_NAMES[metric]})"


def _rows_used(design: Design, rows: Rows) -> str:
    parts = [f"{len(rows):,} used"]
    if design.n_dropped:
        lacking = _counted(design.dropped_by, design.dropped_by.values())
        parts.append(f"{design.n_dropped:,} dropped for missing {lacking}")
    if design.n_zero_weight:
        parts.append(f"{design.n_zero_weight:,} left out for zero weight")
    return "; ".join(parts if len(parts) > 1 else [*parts, "none dropped"])


def _counted(labels: Any, counts: Any) -> str:
    pairs = zip(labels, counts, strict=True)
    return listing(f"{label} ({number(count)})" for label, count in pairs)
