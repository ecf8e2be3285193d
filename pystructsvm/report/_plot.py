"""A plot as plain data, for matplotlib or R's base graphics to draw."""

import colorsys
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

import numpy as np

from .._arrays import Codes

# Okabe and Ito's colours, which colour-blind readers can tell apart, and three more.
PALETTE = (
    "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00",
    "#56B4E9", "#7B3294", "#8C510A", "#999933", "#555555",
)  # fmt: skip
INK, GREY = "#222222", "#9A9A9A"
SEQUENTIAL = ("#F7FBFF", "#9ECAE1", "#4292C6", "#08306B")
DIVERGING = ("#0072B2", "#FFFFFF", "#D55E00")
MOST_PANELS = 12
MOST_POINTS = 2500

LayerType = Literal[
    "line", "step", "band", "points", "rings", "bars", "intervals", "hrule", "vrule", "image",
    "regions", "contour",
]  # fmt: skip


@dataclass(frozen=True, eq=False)
class Layer:
    """One set of marks. Arrays hold floats, and those that a type does not use are None.

    ==============  ==================================================================
    line            `y` against `x`; a matrix `y` has a line in each column
    step            `y[i]` holds from `x[i]` to `x[i + 1]`
    band            the area between `lower` and `upper`, along `x`
    points, rings   dots, or larger open circles, at `x`, `y`
    bars            horizontal, from 0 to `x`, at heights `y`
    intervals       horizontal, from `lower` to `upper`, with a dot at `x`, at heights `y`
    hrule, vrule    a dashed line across the panel at each `y`, or each `x`
    image           `z[j, i]` at `x[i]`, `y[j]`, on a ramp through `colors` between `limits`
    regions         the same, in a pale tint of `colors[z]`
    contour         the curve on which `z` is zero
    ==============  ==================================================================

    `label` is the layer's entry in the legend, if it has one, or the title of an image's key.
    """

    type: LayerType
    x: Any = None
    y: Any = None
    lower: Any = None
    upper: Any = None
    _: KW_ONLY
    z: Any = None
    label: str = ""
    color: str = PALETTE[0]
    colors: tuple[str, ...] = ()
    limits: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        for name in ("x", "y", "lower", "upper", "z"):
            if (values := getattr(self, name)) is not None:
                object.__setattr__(self, name, np.array(values, np.float64, ndmin=1))


@dataclass(frozen=True, eq=False)
class Panel:
    """One pair of axes. Tick labels, if there are any, stand at 0, 1, 2 and so on."""

    layers: list[Layer] = field(repr=False)
    xlabel: str = ""
    ylabel: str = ""
    title: str = ""
    xlog: bool = False
    ylog: bool = False
    xticks: tuple[str, ...] = ()
    yticks: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Plot:
    """Panels, to be laid out in rows, and the words that explain them."""

    title: str
    caption: str
    panels: list[Panel]


def color(index: int) -> str:
    """The palette, and then hues a golden angle apart, so that no two classes share a colour."""
    if index < len(PALETTE):
        return PALETTE[index]
    rgb = colorsys.hsv_to_rgb(index * 0.381966 % 1, 0.8, (0.45, 0.7, 0.95)[index % 3])
    return "#" + "".join(f"{round(255 * part):02X}" for part in rgb)


def tones(labels: Any) -> list[dict[str, Any]]:
    """Each label's colour and legend entry. Past the palette's end, all are grey and unnamed."""
    if len(labels) > len(PALETTE):
        return [{"color": GREY}] * len(labels)
    return [{"color": color(at), "label": str(label)} for at, label in enumerate(labels)]


def evenly(count: int, most: int = MOST_POINTS) -> Codes:
    """At most `most` positions below `count`, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def some(count: int) -> Codes:
    """The rows to draw. They are random, because data often repeat with a period."""
    return np.random.default_rng(0).permutation(count)[:MOST_POINTS]


def cut_note(shown: int, count: int, what: str) -> str:
    """Words for a caption, if only some of the things are drawn."""
    return f" Shown: {shown:,} of {count:,} {what}." if shown < count else ""


def named_rows(names: Any) -> tuple[Codes, tuple[str, ...]]:
    """Heights and tick labels that put the first name on top."""
    return np.arange(len(names))[::-1], tuple(map(str, names))[::-1]
