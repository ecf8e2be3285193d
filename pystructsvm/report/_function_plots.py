"""Plots of a fit's functions: decision regions, and corrections."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from .._arrays import Codes, Floats
from ..estimators import classify, pair_names
from ..formula import Design, Rows, match
from ..selection import MachinePredictor, StructuredPredictor, response
from . import _slices
from ._plot import (
    INK,
    MOST_PANELS,
    MOST_POINTS,
    SEQUENTIAL,
    Layer,
    Panel,
    Plot,
    color,
    cut_note,
    named_rows,
    some,
    tones,
)
from ._summary import listing

if TYPE_CHECKING:
    from ..models import Fit

_HELD = " Other variables are held at their medians or commonest levels"
MOST_GROUPS = 80


def decision(
    fit: Fit, x: str | None = None, y: str | None = None, groups: Sequence[Any] | None = None
) -> Plot:
    """The predicted class over two variables, or a regression's curve or surface, by group."""
    design, rows, inputs = fit.design, fit.study.rows, fit.design.inputs
    pool: Any = range(len(inputs.levels))
    if isinstance(fit.predictor, StructuredPredictor):
        pool = [v for term in fit.predictor.structured.selected_terms for v in inputs.terms[term]]
    asked = [x, y] if design.classes or y is not None else [x]
    moved = _slices.choose_variables(inputs, rows.variables, rows, len(design.classes), asked, pool)
    codes = _group_codes(design, rows, groups, MOST_PANELS)
    members = [
        np.arange(len(rows)) if rows.groups is None else np.flatnonzero(rows.groups == code)
        for code in codes
    ]
    grids = [_evaluate(fit, moved, code, own) for code, own in zip(codes, members, strict=True)]
    limits = min(each.min() for _, each in grids), max(each.max() for _, each in grids)

    panels, names, ticks = [], inputs.variable_names, inputs.level_names
    for code, own, (axes, values) in zip(codes, members, grids, strict=True):
        drawn = own[some(len(own))]
        at = [_slices.jittered(rows.variables, v, drawn) for v in moved]
        if len(moved) == 1:
            layers = _curves(fit, axes[0], values, at[0], response(rows)[drawn])
            ylabel, yticks = "decision value" if design.classes else design.response_name, ()
        else:
            layers = _surface(fit, axes, values, limits, at, response(rows)[drawn])
            ylabel, yticks = names[moved[1]], ticks[moved[1]]  # type: ignore[assignment]
        title = f"{design.group_name}: {design.group_levels[code]}" if design.group_name else ""
        panels.append(
            Panel(layers, names[moved[0]], ylabel, title, xticks=ticks[moved[0]], yticks=yticks)
        )
    caption = "Dots are training rows, jittered along a variable with few values."
    if len(names) > len(moved):
        caption += f"{_HELD}{' in each group' * bool(design.group_name)}; the dots' are not."
    shading = [layer.z for panel in panels for layer in panel.layers if layer.type == "regions"]
    if shading and not any(np.ptp(each) for each in shading):
        caption += " Within this slice, the two variables do not change the predicted class."
    caption += cut_note(len(codes), len(design.group_levels), "groups")
    caption += cut_note(MOST_POINTS, max(map(len, members)), "rows in the fullest panel")
    return Plot("Decision regions" if design.classes else "Fitted function", caption, panels)


def corrections(fit: Fit, x: str | None = None, groups: Sequence[Any] | None = None) -> Plot:
    """Each group's correcting function along one variable, and its values in the training rows."""
    design, rows, predictor = fit.design, fit.study.rows, fit.predictor
    assert isinstance(predictor, MachinePredictor)
    scaling, inputs, variables = predictor.scaling, design.inputs, rows.variables
    if scaling.privileged and design.privileged and rows.privileged is not None:
        inputs, variables = design.privileged, rows.privileged
    (v,) = _slices.choose_variables(inputs, variables, rows, len(design.classes), [x], [])
    of_row = np.zeros(len(rows), np.int64) if rows.groups is None else rows.groups

    def correct(code: int, block: Floats) -> Floats:
        z = (scaling.z or scaling.x).read(block)
        return predictor.machine.corrections(z, np.full(len(z), code))

    def follow(code: int, block: Floats) -> Floats:
        return correct(code, _slices.consistent(inputs, block, [v]))

    codes = _group_codes(design, rows, groups, MOST_GROUPS)
    labels = [design.group_levels[code] for code in codes] if design.group_name else ["all rows"]
    curves, spans = [], []
    for code in codes:
        own = variables[of_row == code]
        along = _slices.axis(inputs, v, own[:, v], 60)
        base = _slices.typical(inputs, own)
        curves.append((along, _slices.on_grid(partial(follow, code), base, {v: along})))
        spans.append(np.quantile(correct(code, own), [0.5, 0, 1], axis=0))

    panels, outputs = [], _correction_names(fit)
    ranks = np.argsort(-np.array(spans)[:, 0], axis=0) if len(codes) > MOST_PANELS else None
    for at, title in enumerate(outputs[: MOST_PANELS // 2]):
        lines = [
            Layer("line", along, values[:, at], **tone)
            for (along, values), tone in zip(curves, tones(labels), strict=True)
        ]
        xlabel, xticks = inputs.variable_names[v], inputs.level_names[v]
        panels.append(
            Panel([Layer("hrule", y=0), *lines], xlabel, "correction", title, xticks=xticks)
        )
        order = np.arange(len(codes)) if ranks is None else ranks[:, at]
        middle, lower, upper = np.array(spans)[order, :, at].T
        heights, yticks = named_rows([labels[place] for place in order])
        layers = [Layer("vrule", 0), Layer("intervals", middle, heights, lower, upper)]
        panels.append(Panel(layers, "correction", design.group_name or "", title, yticks=yticks))
    role = "models the slack" if fit.tuned.reading == "svm_plus" else "adds to the shared function"
    caption = (
        f"A group's correction {role}. Intervals show its median and range in the training rows."
        + f"{_HELD} along the curves." * (len(inputs.levels) > 1)
        + cut_note(len(codes), len(design.group_levels), "groups")
        + cut_note(len(panels) // 2, len(outputs), "pairs of classes")
    )
    return Plot("Correcting functions", caption, panels)


def output_names(fit: Fit) -> list[str]:
    """What each column of the decision values stands for."""
    classes = fit.design.classes
    if fit.tuned.reading == "msvm":
        return list(map(str, classes))
    return pair_names(classes) or [""]


def _correction_names(fit: Fit) -> list[str]:
    tube = fit.tuned.reading == "svm_plus" and not fit.design.classes
    return ["below the tube", "above the tube"] if tube else output_names(fit)


def _group_codes(design: Design, rows: Rows, asked: Any, most: int) -> list[int]:
    """The groups that were named, or else the largest."""
    if asked is None:
        sizes = np.ones(1) if rows.groups is None else np.bincount(rows.groups)
        return sorted(np.argsort(-sizes, kind="stable")[:most].tolist())
    levels = design.group_levels
    codes = match([asked] if np.ndim(asked) == 0 else asked, levels)
    if not len(codes) or codes.min() < 0:
        raise ValueError(f"groups must name some of the fit's groups: {listing(levels) or 'none'}.")
    return list(map(int, codes))


def _evaluate(fit: Fit, moved: list[int], code: int, own: Codes) -> tuple[list[Floats], Floats]:
    rows, inputs, axes = fit.study.rows, fit.design.inputs, {}
    points = 120 if len(inputs.levels) < 500 else 40
    for v in moved:
        values = rows.variables[:, v]
        # A group that is a bin of this variable has no rows outside the bin.
        binned = rows.group_order is not None and np.array_equal(values, rows.group_order)
        # A margin keeps dots off the frame, but a term such as log(x) may have no value there.
        in_use = any(each and inputs.variable_names[v] in each.source for each in inputs.recipes)
        axes[v] = _slices.axis(
            inputs, v, values[own] if binned else values, points, 0.04 * (not in_use)
        )

    def decide(block: Floats) -> Floats:
        block = _slices.consistent(inputs, block, moved)
        return fit.predictor.decision(_slices.as_rows(block, code))

    base = _slices.typical(inputs, rows.variables[own])
    return list(axes.values()), _slices.on_grid(decide, base, axes)


def _curves(fit: Fit, along: Floats, values: Floats, at: Floats, y: Any) -> list[Layer]:
    classes = fit.design.classes
    if not classes:
        return [Layer("points", at, y), Layer("line", along, values[:, 0], color=color(1))]
    lines = [Layer("line", along, values[:, -1], color=INK)]
    if len(classes) > 2:
        shades = tones(output_names(fit))
        lines = [Layer("line", along, values[:, j], **tone) for j, tone in enumerate(shades)]
    floor = values.min() - 0.05 * (np.ptp(values) or 1) * (1 + y)
    return [Layer("hrule", y=0), *lines, *_by_class(classes, [at, floor], y)]


def _surface(
    fit: Fit, axes: list[Floats], values: Floats, limits: Any, at: list[Floats], y: Any
) -> list[Layer]:
    classes, name = fit.design.classes, fit.design.response_name
    if not classes:
        image = Layer(
            "image", *axes, z=values[..., 0], label=name, colors=SEQUENTIAL, limits=limits
        )
        return [image, Layer("points", *at, color=INK)]
    winners = classify(fit.tuned.reading, values, len(classes))
    layers = [Layer("regions", *axes, z=winners, colors=tuple(map(color, range(len(classes)))))]
    if len(classes) == 2 and np.ptp(winners) and min(winners.shape) > 1:
        layers.append(Layer("contour", *axes, z=values[..., -1], color=INK))
    return layers + _by_class(classes, at, y)


def _by_class(classes: Sequence[Any], at: list[Floats], y: Codes) -> list[Layer]:
    return [
        Layer("points", at[0][y == code], at[1][y == code], label=str(label), color=color(code))
        for code, label in enumerate(classes)
    ]
