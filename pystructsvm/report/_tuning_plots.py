"""Plots of the cross-validated error over a search's candidates."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..selection import METRIC_NAMES, SCORES
from ._plot import INK, MOST_PANELS, SEQUENTIAL, Layer, Panel, Plot, color, cut_note, tones
from ._summary import listing

if TYPE_CHECKING:
    from ..models import Fit


def searches(fit: Fit) -> list[tuple[dict[str, Any], pd.DataFrame, list[str]]]:
    """For each stage and group: which it is, its candidates, and the parameters that vary."""
    table = fit.tuning
    keys = [key for key in ("group", "stage") if key in table]
    found = []
    for key, part in table.groupby(keys, sort=False) if keys else [((), table)]:
        counts = part.drop(columns=[*keys, *SCORES]).nunique()
        found.append((dict(zip(keys, key, strict=True)), part, list(counts.index[counts > 1])))
    return [each for each in found if each[2]]


def tuning(fit: Fit) -> Plot:
    """The error along each tuned parameter, at the best values of the others."""
    found, layers = searches(fit), dict[tuple[str, str], list[Layer]]()
    groups = list(dict.fromkeys(where["group"] for where, _, _ in found if "group" in where))
    shades = dict(zip(groups, tones(groups), strict=True))
    table, scales = fit.tuning, dict[str, _Scale]()
    for where, part, names in found:
        # A large search scores all candidates on some rows, and then the best on more.
        sizes = part["n_rows"].unique().tolist()
        by_size = tones([f"{size:,} rows" for size in sizes]) if len(sizes) > 1 else [{}]
        for name in names:
            scales[name] = scale = scales.get(name) or _Scale(table[name])
            own = layers.setdefault((where.get("stage", ""), name), [])
            for size, tone in zip(sizes[-1:] if groups else sizes, by_size, strict=False):
                scored = part[part["n_rows"] == size].dropna(subset=name).sort_values("error")
                best = scored.drop_duplicates(name).sort_values(name, key=scale.positions)
                x, error, tone = (
                    scale.positions(best[name]),
                    best["error"],
                    shades.get(where.get("group"), tone),
                )
                if not groups:
                    lower, upper = error - best["se"], error + best["se"]
                    own.append(
                        Layer("band", x, None, lower, upper, color=tone.get("color", color(0)))
                    )
                own.append(Layer("line", x, error, **tone))
            chosen = part[part["chosen"]].dropna(subset=name)
            own.append(Layer("rings", scale.positions(chosen[name]), chosen["error"], color=INK))
    label, panels = METRIC_NAMES[fit.study.setup.metric], []
    for (stage, name), own in list(layers.items())[:MOST_PANELS]:
        scale = scales[name]
        panels.append(
            Panel(own, name, label, _title({"stage": stage}), scale.log, xticks=scale.ticks)
        )
    caption = "Tuning error along each parameter, at the best values of the others. "
    caption += "Each group has a line" if groups else "Bands span a standard error either way"
    caption += ", and a ring marks the choice." + cut_note(len(panels), len(layers), "parameters")
    return Plot("Tuning", caption, panels)


def tuning_surface(fit: Fit, x: str | None = None, y: str | None = None) -> Plot:
    """The error over two tuned parameters, at the best values of any others."""
    asked, panels = {name for name in (x, y) if name is not None}, []
    found = [each for each in searches(fit) if len(each[2]) > 1 and asked <= set(each[2])]
    if not found or (x is not None and x == y):
        together = "; ".join(dict.fromkeys(listing(names) for _, _, names in searches(fit)))
        raise ValueError(f"x and y must be two parameters that were tuned together: {together}.")
    label = METRIC_NAMES[fit.study.setup.metric]
    for where, part, names in found[:MOST_PANELS]:
        spare = (name for name in names if name not in asked)
        across, up = x or next(spare), y or next(spare)
        widest = part[part["n_rows"] == part["n_rows"].mode()[0]]
        grid = widest.groupby([up, across])["error"].min().unstack()
        chosen = part[part["chosen"]]
        ring = grid.columns.get_indexer(chosen[across]), grid.index.get_indexer(chosen[up])
        cells = np.arange(grid.shape[1]), np.arange(grid.shape[0])
        limits = float(widest["error"].min()), float(grid.max(axis=None))
        layers = [Layer("image", *cells, z=grid, label=label, colors=SEQUENTIAL, limits=limits)]
        if np.min(ring, initial=0) >= 0:
            layers.append(Layer("rings", *ring, color=color(1)))
        xticks, yticks = _labels(grid.columns), _labels(grid.index)
        panels.append(Panel(layers, across, up, _title(where), xticks=xticks, yticks=yticks))
    caption = "Tuning error at the best values of any other parameters. A ring marks the choice."
    return Plot("Tuning surface", caption + cut_note(len(panels), len(found), "searches"), panels)


class _Scale:
    """A parameter's axis: logarithmic for positive numbers, and labelled for words."""

    def __init__(self, values: pd.Series[Any]) -> None:
        values = values.dropna()
        self._words = None if values.dtype.kind in "fi" else pd.Index(values.unique())
        self.ticks = () if self._words is None else _labels(self._words)
        self.log = self._words is None and bool(values.max() >= 8 * values.min() > 0)

    def positions(self, values: pd.Series[Any]) -> Any:
        return values if self._words is None else self._words.get_indexer(pd.Index(values))


def _labels(values: Any) -> tuple[str, ...]:
    return tuple(f"{value:.3g}" if isinstance(value, float) else str(value) for value in values)


def _title(where: dict[str, Any]) -> str:
    return ", ".join(f"{key}: {value}" for key, value in where.items() if value != "")
