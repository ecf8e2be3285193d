"""Plots of a structured fit's terms, and of how often they are selected."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from .._arrays import Floats
from .._checks import check_count
from ..selection import METRIC_NAMES
from . import _slices
from ._plot import (
    DIVERGING,
    MOST_PANELS,
    Layer,
    Panel,
    Plot,
    color,
    cut_note,
    named_rows,
    tones,
)
from ._summary import listing

if TYPE_CHECKING:
    from ..models import SelectionStudy, StructuredFit


def theta(fit: StructuredFit, top: int = 30) -> Plot:
    """Theta and the size of each function, for the `top` terms."""
    weights, sizes = fit.theta, fit.sizes
    order = np.lexsort([-sizes.to_numpy(), -weights.to_numpy()])[: check_count("top", top)]
    heights, names = named_rows(weights.index[order])
    panels = [
        Panel([Layer("bars", values.iloc[order], heights)], label, yticks=names)
        for values, label in ((weights, "theta"), (sizes, "sd of the term's function"))
    ]
    if len(order) < len(weights):
        every = Layer("points", np.arange(1, len(weights) + 1), weights)
        panels.append(Panel([every], "position in the formula", "theta"))
    caption = f"Theta is positive for {len(fit.selected):,} of {len(weights):,} terms."
    return Plot("Theta by term", caption + cut_note(len(order), len(weights), "by name"), panels)


def components(fit: StructuredFit, terms: Sequence[str] | None = None) -> Plot:
    """The functions of the largest main effects."""
    inputs, classes, panels = fit.design.inputs, fit.design.classes, []
    chosen = _chosen_terms(fit, 1, terms, MOST_PANELS)
    for term in chosen:
        (along,), values = _term_function(fit, term)
        (v,) = inputs.terms[term]
        mark = "points" if inputs.levels[v] else "line"
        shades = tones(classes) if len(classes) > 2 else [{}]
        lines = [Layer(mark, along, y, **tone) for y, tone in zip(values.T, shades, strict=True)]  # type: ignore[arg-type]
        name, ticks = inputs.variable_names[v], inputs.level_names[v]
        panels.append(Panel([Layer("hrule", y=0), *lines], name, "contribution", xticks=ticks))
    caption = f"What each main effect adds to {_outcome(fit)}."
    caption += cut_note(len(chosen), len(selected_terms(fit, 1)), "selected main effects")
    return Plot("Component functions", caption, panels)


def interactions(fit: StructuredFit, terms: Sequence[str] | None = None) -> Plot:
    """The surfaces of the largest two-way interactions."""
    inputs, classes, panels = fit.design.inputs, fit.design.classes, []
    titles = list(map(str, classes)) if len(classes) > 2 else [""]
    chosen = _chosen_terms(fit, 2, terms, max(1, MOST_PANELS // len(titles)))
    names, ticks = inputs.variable_names, inputs.level_names
    for term in chosen:
        axes, values = _term_function(fit, term)
        (u, v), reach = inputs.terms[term], float(np.abs(values).max())
        for at, title in enumerate(titles):
            image = Layer(
                "image", *axes, z=values[..., at], colors=DIVERGING, limits=(-reach, reach)
            )
            panels.append(
                Panel([image], names[u], names[v], title, xticks=ticks[u], yticks=ticks[v])
            )
    caption = f"What each interaction adds to {_outcome(fit)}, beyond its main effects."
    caption += cut_note(len(chosen), len(selected_terms(fit, 2)), "selected two-way interactions")
    return Plot("Interaction surfaces", caption, panels)


def selected_terms(fit: StructuredFit, order: int) -> list[int]:
    """The selected terms that have `order` variables."""
    terms = fit.design.inputs.terms
    return [t for t in fit.predictor.structured.selected_terms.tolist() if len(terms[t]) == order]


def frequency(result: SelectionStudy) -> Plot:
    """Each term's selection frequency, in the order of its marginal F-ratio."""
    terms = result.terms.sort_values("f_rank", kind="stable")
    label = "share of samples that select it"
    if len(terms) <= 30:
        heights, names = named_rows(terms.index)
        panel = Panel([Layer("bars", terms["frequency"], heights)], label, yticks=names)
    else:
        dots = Layer("points", np.arange(1, len(terms) + 1), terms["frequency"])
        panel = Panel([dots], "term, by rank of its marginal F-ratio", label)
    caption = "Terms are in the order of their marginal F-ratios in the original rows."
    caption += " Factors and interactions have none, and come last." * terms["f_rank"].hasnans
    return Plot("Selection frequency", caption, [panel])


def cumulative(result: SelectionStudy) -> Plot:
    """The number of terms that are selected no more often than each share."""
    frequencies = np.sort(result.frequency.to_numpy())
    shares = np.unique(np.r_[0, frequencies, 1])
    steps = Layer("step", shares, np.searchsorted(frequencies, shares, "right"))
    caption = "The number of terms that are selected in at most a given share of the samples."
    return Plot("Cumulative frequency", caption, [Panel([steps], "share of samples", "terms")])


def replicates(result: SelectionStudy) -> Plot:
    """Test errors with and without selection, and the number of terms, over the samples."""
    table = result.replicates

    def spread(column: str, label: str = "", shade: str = color(0)) -> Layer:
        values = np.sort(table[column].dropna())
        shares = np.linspace(0, 1, len(values) + 1)[: len(values) + bool(len(values))]
        return Layer("step", np.r_[values[:1], values], shares, label=label, color=shade)

    errors = [spread("error_full", "all terms"), spread("error_selected", "selected", color(1))]
    panels = [
        Panel(errors, f"test error ({METRIC_NAMES[result.metric]})", "share of samples"),
        Panel([spread("n_selected", shade=color(1))], "terms selected", "share of samples"),
    ]
    return Plot("Bootstrap samples", "Cumulative distributions over the samples.", panels)


def _chosen_terms(fit: StructuredFit, order: int, asked: object, most: int) -> list[int]:
    names, selected = fit.design.inputs.term_names, selected_terms(fit, order)
    if asked is None:
        size = np.bincount(fit.predictor.terms, fit.sizes.to_numpy() ** 2)
        return sorted(selected, key=lambda term: -size[term])[:most]
    known = {names[term]: term for term in selected}
    wanted = np.ravel(asked).tolist()  # type: ignore[call-overload]
    if not wanted or not known.keys() >= set(wanted):
        raise ValueError(f"terms must name some of these selected terms: {listing(known)}.")
    return [known[name] for name in wanted]


def _term_function(fit: StructuredFit, term: int) -> tuple[list[Floats], Floats]:
    """A term's axes, and the sum of its parts on them. Two classes have one function."""
    inputs, variables, predictor = fit.design.inputs, fit.study.rows.variables, fit.predictor
    points = 100 if len(inputs.terms[term]) == 1 else 40
    axes = {v: _slices.axis(inputs, v, variables[:, v], points) for v in inputs.terms[term]}
    own = predictor.terms[predictor.theta > 0] == term

    def evaluate(block: Floats) -> Floats:
        parts = predictor.structured.components(predictor.scaling.x.read(block))
        return np.asarray(parts[:, own].sum(axis=1))

    values = _slices.on_grid(evaluate, variables[0], axes)
    return list(axes.values()), values if len(fit.design.classes) > 2 else values[..., -1:]


def _outcome(fit: StructuredFit) -> str:
    classes = fit.design.classes
    if len(classes) == 2:
        return f"the decision value, which is positive for {classes[1]}"
    return "each class's decision value" if classes else fit.design.response_name
