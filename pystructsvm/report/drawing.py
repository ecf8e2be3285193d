"""Draws a plot's description with matplotlib."""

import math
import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, ListedColormap, to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogFormatterSciNotation, NullFormatter

from ._plot import GREY, Layer, Panel, Plot

# Names come from users' data, where a dollar sign is not mathematics.
_AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}
_MOST_TICKS = 80


def draw(plot: Plot, ax: Any = None) -> Any:
    """Draw on the given axes, or in a new pyplot figure, and return the axes."""
    if ax is None:
        from matplotlib import pyplot  # it picks a backend, which a report does not need

        axes = new_figure(plot, pyplot.figure, captioned=True)[1]
    else:
        axes = list(np.ravel(ax))
        if len(axes) != len(plot.panels):
            raise ValueError(
                f"This plot has {len(plot.panels)} panels, so ax must hold {len(plot.panels)} "
                f"axes, not {len(axes)}."
            )
        for panel, each in zip(plot.panels, axes, strict=True):
            _panel(each, panel)
        for each, entries in zip(axes, _legends(plot), strict=True):
            _legend(each, entries)
    return axes[0] if len(axes) == 1 else np.array(axes)


def new_figure(
    plot: Plot, make: Callable[..., Figure] = Figure, *, captioned: bool = False
) -> tuple[Figure, list[Axes]]:
    """A figure of a size that suits the panels, and its axes."""
    count = len(plot.panels)
    columns = 2 if count == 4 else min(count, 3) if count <= 9 else 4
    rows = math.ceil(count / columns)
    ticks = min(max(len(panel.yticks) for panel in plot.panels), _MOST_TICKS)
    width = (6.4, 9.0, 10.5, 11.5)[columns - 1]
    height = rows * max(3.7 if rows == 1 else 2.7, 0.9 + 0.13 * ticks)
    figure = make(figsize=(width, height + 0.5 * captioned), layout="constrained")
    axes = [figure.add_subplot(rows, columns, at + 1) for at in range(count)]
    for panel, ax in zip(plot.panels, axes, strict=True):
        _panel(ax, panel)
    legends = _legends(plot)
    if sum(map(bool, legends)) == 1:
        _legend(figure, max(legends, key=len), loc="outside right upper")
    else:
        for ax, entries in zip(axes, legends, strict=True):
            _legend(ax, entries)
    if captioned:
        caption = textwrap.fill(_printable(plot.caption), int(14 * width))
        figure.suptitle(plot.title, **_AS_TEXT)
        figure.supxlabel(caption, fontsize="small", color="#555555", **_AS_TEXT)
    return figure, axes


def _panel(ax: Axes, panel: Panel) -> None:
    for layer in panel.layers:
        _layer(ax, layer)
    ax.set_title(_short(panel.title, 40), fontsize="medium", **_AS_TEXT)
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize="small")
    ax.locator_params(nbins=6)
    sides = (
        (ax.xaxis, panel.xlabel, panel.xticks, panel.xlog, ax.set_xscale, ax.set_xlim),
        (ax.yaxis, panel.ylabel, panel.yticks, panel.ylog, ax.set_yscale, ax.set_ylim),
    )
    for axis, label, ticks, log, set_scale, set_limits in sides:
        axis.set_label_text(_short(label, 44), **_AS_TEXT)
        if log:
            set_scale("log")
            low, high = axis.get_data_interval()
            axis.set_minor_formatter(NullFormatter() if high > 30 * low else _sparse_labels())
        if ticks:
            across = axis is ax.xaxis
            step = math.ceil(len(ticks) / (15 if across else _MOST_TICKS))
            labels = [_short(tick, 28) for tick in ticks[::step]]
            slanted = across and sum(map(len, labels)) > 24
            style = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
            axis.set_ticks(range(0, len(ticks), step), labels, **_AS_TEXT, **style)  # type: ignore[arg-type]
            set_limits(-0.5, len(ticks) - 0.5)


def _sparse_labels() -> LogFormatterSciNotation:
    return LogFormatterSciNotation(minor_thresholds=(1, 0.1))


def _layer(ax: Axes, layer: Layer) -> None:
    x, y, color = layer.x, layer.y, layer.color
    match layer.type:
        case "line" | "step":
            faint = y.ndim > 1 or color == GREY
            style = "steps-post" if layer.type == "step" else "default"
            ax.plot(x, y, c=color, lw=0.7 if faint else 1.6, alpha=0.7 if faint else 1, ds=style)
        case "band":
            ax.fill_between(x, layer.lower, layer.upper, color=color, alpha=0.18, lw=0)
        case "points":
            size, alpha = (4.5, 0.85) if len(x) < 300 else (2.8, 0.55)
            ax.plot(x, y, "o", c=color, ms=size, mew=0, alpha=alpha)
        case "rings":
            ax.plot(x, y, "o", c=color, ms=9, mfc="none", mew=1.4)
        case "bars":
            ax.barh(y, x, 0.7, color=color)
        case "intervals":
            ax.hlines(y, layer.lower, layer.upper, color=color, lw=1.4)
            ax.plot(x, y, "o", c=color, ms=5)
        case "hrule" | "vrule":
            rule, places = (ax.axhline, y) if layer.type == "hrule" else (ax.axvline, x)
            for place in places:
                rule(place, c=GREY, lw=0.9, ls="--")
        case "contour":
            ax.contour(x, y, layer.z, [0], colors=color, linewidths=1.2)
        case "regions":
            tints = ListedColormap(0.8 + 0.2 * np.array([to_rgb(each) for each in layer.colors]))
            _cells(ax, layer, cmap=tints, vmin=-0.5, vmax=len(layer.colors) - 0.5)
        case "image":
            assert layer.limits is not None
            ramp = LinearSegmentedColormap.from_list("", layer.colors).with_extremes(bad="#DDDDDD")
            cells = _cells(ax, layer, cmap=ramp, vmin=layer.limits[0], vmax=layer.limits[1])
            key = ax.figure.colorbar(cells, ax=ax)
            key.set_label(_short(layer.label, 44), **_AS_TEXT)
            key.ax.tick_params(labelsize="small")


def _cells(ax: Axes, layer: Layer, **colors: Any) -> Any:
    halves = [(np.ptp(at) / (len(at) - 1) if len(at) > 1 else 1) / 2 for at in (layer.x, layer.y)]
    left, right = layer.x[0] - halves[0], layer.x[-1] + halves[0]
    extent = left, right, layer.y[0] - halves[1], layer.y[-1] + halves[1]
    return ax.imshow(
        layer.z, origin="lower", extent=extent, aspect="auto", interpolation="none", **colors
    )


def _legends(plot: Plot) -> list[dict[str, Layer]]:
    """Each panel's labelled layers, unless an earlier panel has explained them all."""
    legends, seen = [], set[tuple[str, str]]()
    for panel in plot.panels:
        entries = {each.label: each for each in panel.layers if each.label and each.type != "image"}
        keys = {(label, layer.color) for label, layer in entries.items()}
        legends.append({} if keys <= seen else entries)
        seen |= keys
    return legends


def _legend(owner: Axes | Figure, entries: dict[str, Layer], **place: Any) -> None:
    if not entries:
        return
    handles = [
        Line2D([], [], c=each.color, **({"ls": "", "marker": "o"} if each.type == "points" else {}))  # type: ignore[arg-type]
        for each in entries.values()
    ]
    # matplotlib drops an entry whose label starts with an underscore, so labels come afterwards.
    place |= {"ncols": math.ceil(len(handles) / 14), "fontsize": "small", "frameon": False}
    legend = owner.legend(handles, ["-"] * len(handles), **place)
    for text, label in zip(legend.get_texts(), entries, strict=True):
        text.set(text=_short(label, 28), **_AS_TEXT)


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _short(text: str, most: int) -> str:
    """Long names often differ only at the end, so the middle is cut."""
    text, half = _printable(text), most // 2
    return text if len(text) <= most else f"{text[:half]}\N{HORIZONTAL ELLIPSIS}{text[1 - half :]}"
