"""Plots of the paths in lam and in lam_theta."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._arrays import Floats
from .._checks import check_count
from ..selection import METRIC_NAMES, STEPPED, response
from ._plot import (
    INK,
    MOST_PANELS,
    PALETTE,
    Layer,
    Panel,
    Plot,
    color,
    cut_note,
    evenly,
    some,
    tones,
)

if TYPE_CHECKING:
    from ..models import LambdaPath, ThetaPath

MOST_LINES = 150
MOST_KNOTS = 200


def coefficients(path: LambdaPath) -> Plot:
    """The rows' kernel coefficients, times lam so that they stay bounded."""
    table = path.coefficients(_lams(path))
    return _by_row(path, table.mul(table.index, axis=0), "Coefficient paths", "lam x coefficient")


def fitted(path: LambdaPath) -> Plot:
    """The rows' decision values or fitted values."""
    label = "decision value" if path.design.classes else f"fitted {path.design.response_name}"
    return _by_row(path, path.decision_function(lam=_lams(path)), "Paths of fitted values", label)


def elbow(path: LambdaPath) -> Plot:
    """The number of margins that are exactly met."""
    sizes, lams = path.elbow_sizes, _lams(path)
    x = np.r_[lams[0], sizes.index[1:], lams[-1]]
    panels = []
    for side, column in list(sizes.items())[:MOST_PANELS]:
        steps = Layer("step", x, np.r_[column, column.iloc[-1]])
        panels.append(Panel([steps], "lam", "elbow size", str(side), xlog=True))
    which = "wrong class" if path.design.classes else "side of the tube"
    caption = f"The number of margins that are exactly met, for each {which}."
    return Plot("Elbow sizes", caption + cut_note(len(panels), sizes.shape[1], "classes"), panels)


def validation(path: LambdaPath) -> Plot:
    """The error on the validation data."""
    table = path.validation.loc[lambda table: np.isfinite(table["lam"])]
    label = METRIC_NAMES[path.study.setup.metric]
    panel = Panel([Layer("line", table["lam"], table["error"])], "lam", label, xlog=True)
    return Plot("Validation error", "The error on the validation rows, at each knot.", [panel])


def cross_validation(
    path: LambdaPath | ThetaPath, folds: Any = None, metric: str | None = None
) -> Plot:
    """The exact cross-validated error. This traces a path in each fold."""
    table, metric = path.cross_validate(folds, metric=metric), metric or path.study.setup.metric
    name = table.columns[0]
    x, error, se = (table[column].to_numpy() for column in (name, "error", "se"))
    ring = Layer("rings", x[error.argmin()], error.min(), color=INK)
    if name == "lam_theta" or metric in STEPPED:
        ends = table[["upper", "lower"]].to_numpy()
        x = np.where(np.isfinite(ends) & (ends > 0), ends, x[:, None]).ravel()
        error, se = np.repeat(error, 2), np.repeat(se, 2)
    layers = [Layer("band", x, None, error - se, error + se), Layer("line", x, error), ring]
    caption = "The band spans a standard error either way. The ringed minimum is optimistic."
    return Plot(
        "Cross-validated error", caption, [Panel(layers, name, METRIC_NAMES[metric], xlog=True)]
    )


def theta(path: ThetaPath, top: int = len(PALETTE)) -> Plot:
    """Theta for the `top` terms that enter first, and the number of terms selected."""
    steps, names, events = path.steps, path.theta([]).columns, path.events
    at = steps.breakpoints[np.searchsorted(steps.ends, np.arange(len(steps.parts)), "right")]
    every = [*names[steps.start > 0], *path.order]
    shown = every[: check_count("top", top)]
    parts = names.get_indexer(pd.Index(shown))

    def stairs(first: Any, x: Any, y: Any, changes: Floats, **tone: Any) -> Layer:
        """Over the range of `changes`, outside which nothing happens."""
        inside = changes[changes > 0] if changes.any() else np.array([1.5 * steps.floor or 1])
        start, end, y = 1.2 * inside.max(), max(inside.min() / 1.2, steps.floor), np.r_[first, y]
        return Layer("step", np.r_[start, np.maximum(x, end), end], np.r_[y, y[-1]], **tone)

    lines, changes = [], at[np.isin(steps.parts, parts)]
    for part, tone in zip(parts, tones(shown), strict=True):
        own = steps.parts == part
        lines.append(stairs(steps.start[part], at[own], steps.values[own], changes, **tone))
    switches = events["lam_theta"].to_numpy()
    size = stairs(np.count_nonzero(steps.start), switches, events["n_selected"], switches)
    panels = [
        Panel(lines, "lam_theta", "theta", xlog=True),
        Panel([size], "lam_theta", "terms selected", xlog=True),
    ]
    caption = "Terms enter from the right, as the penalty falls."
    return Plot("Theta path", caption + cut_note(len(shown), len(every), "that enter"), panels)


def _lams(path: LambdaPath) -> Floats:
    """Breakpoints, and even steps between which a curve looks straight, from the largest down."""
    points = path.breakpoints
    top = 2 * points.max(initial=path.lam_min)
    even = np.geomspace(path.lam_min, top, 60)
    return np.unique(np.r_[points[evenly(len(points), MOST_KNOTS)], even])[::-1]


def _by_row(path: LambdaPath, table: pd.DataFrame, title: str, label: str) -> Plot:
    rows, classes = path.study.rows, path.design.classes
    values = table.to_numpy().reshape(len(table), len(rows), -1)
    drawn = some(len(rows))[:MOST_LINES]
    codes = response(rows)[drawn] if classes else np.zeros(len(drawn))
    titles = [f"function for {each}" for each in classes] if len(classes) > 2 else [""]
    panels = []
    for at, heading in enumerate(titles[:MOST_PANELS]):
        lines = [
            Layer(
                "line",
                table.index,
                values[:, drawn[codes == code], at],
                label=str(name),
                color=color(code),
            )
            for code, name in enumerate(classes or [""])
            if (codes == code).any()
        ]
        panels.append(Panel(lines, "lam", label, heading, xlog=True))
    caption = f"A line for each training row{', coloured by its class' * bool(classes)}."
    caption += cut_note(len(drawn), len(rows), "rows") + cut_note(
        len(panels), len(titles), "classes"
    )
    return Plot(title, caption, panels)
