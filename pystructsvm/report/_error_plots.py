"""Plots of errors and predictions."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .._arrays import Floats
from ..estimators import Model, classify
from ..formula import Design, Rows
from ..selection import METRIC_NAMES, response
from ._facts import confusion
from ._plot import GREY, INK, SEQUENTIAL, Layer, Panel, Plot, cut_note, named_rows, some
from ._study_summaries import verdict

if TYPE_CHECKING:
    from ..models import Comparison, CrossValidation, Fit


def comparison(result: Comparison) -> Plot:
    """Each method's errors, and its excess over the best with a 95% interval."""
    table, errors = result.table, result.fold_errors
    heights, names = named_rows(table.index)
    by_fold = [
        Layer("points", errors.to_numpy().ravel(), np.tile(heights, len(errors)), color=GREY),
        Layer("rings", table["error"], heights, color=INK),
    ]
    excess = Layer("intervals", table["difference"], heights, table["lower"], table["upper"])
    panels = [
        Panel(by_fold, f"nested error ({METRIC_NAMES[result.metric]})", yticks=names),
        Panel([Layer("vrule", 0), excess], "excess over the lowest", yticks=names),
    ]
    caption = f"Dots are folds, rings their means, and lines 95% intervals. {verdict(table)}"
    return Plot("Comparison of methods", caption, panels)


def folds(result: CrossValidation) -> Plot:
    """The error in each fold."""
    errors = result.folds["error"].unstack("repeat", sort=False)
    heights, names = named_rows(errors.index)
    dots = Layer("points", errors.to_numpy().ravel(), np.repeat(heights, errors.shape[1]))
    label = f"nested error ({METRIC_NAMES[result.metric]})"
    panel = Panel([Layer("vrule", result.error), dots], label, "fold", yticks=names)
    return Plot("Error by fold", "The dashed line is the error over all held-out rows.", [panel])


def fitted(fit: Fit) -> Plot:
    """The training rows' responses against their predictions."""
    rows = fit.study.rows
    return _against(fit.design, fit.tuned.reading, rows, fit.predictor.decision(rows), "Training")


def held_out(result: CrossValidation) -> Plot:
    """The held-out rows' responses against their predictions."""
    study, (assessment,) = result.nested.study, result.nested.assessments
    rows, model = study.rows.take(assessment.held_out), assessment.chosen[0].reading
    return _against(study.design, model, rows, assessment.decisions, "Held-out")


def _against(design: Design, model: Model, rows: Rows, decisions: Floats, which: str) -> Plot:
    y, k, ticks = response(rows), len(design.classes), tuple(map(str, design.classes))
    caption = f"{which} rows' responses against their predictions."
    if k:
        counts = confusion(y, classify(model, decisions, k), k)
        shares, codes = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1), np.arange(k)
        label = "share of the observed class"
        layers = [
            Layer("image", codes, codes, z=shares, label=label, colors=SEQUENTIAL, limits=(0, 1))
        ]
    else:
        drawn, ends = some(len(y)), [decisions.min(), decisions.max()]
        layers = [
            Layer("points", decisions[drawn, 0], y[drawn]),
            Layer("line", ends, ends, color=INK),
        ]
        caption += cut_note(len(drawn), len(y), "rows")
    panel = Panel(layers, "predicted", design.response_name, xticks=ticks, yticks=ticks)
    return Plot(f"{which} predictions", caption, [panel])
