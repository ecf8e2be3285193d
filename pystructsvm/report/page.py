"""One HTML page that needs no other file and runs no script."""

import base64
import io
import platform
import warnings
from collections.abc import Sequence
from importlib import metadata
from typing import NamedTuple

import jinja2
import matplotlib.style

from .. import __version__
from ._plot import Plot
from ._summary import Summary
from .drawing import new_figure

_TABLE_SIZE = 500, 100  # the most rows and columns
_LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "matplotlib")
# Text stays text, so the browser's fonts cover every script; the salt makes pages reproducible.
_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "pystructsvm"}


class Section(NamedTuple):
    """What a page shows of one result."""

    summary: Summary
    plots: list[Plot]
    seed: int


def page(title: str, sections: Sequence[Section]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."), autoescape=True, trim_blocks=True
    )
    versions = {"pystructsvm": __version__, "Python": platform.python_version()}
    versions |= {name: metadata.version(name) for name in _LIBRARIES}
    return environment.get_template("page.html").render(
        title=title, sections=sections, versions=versions, size=_TABLE_SIZE, image=_image
    )


def _image(plot: Plot) -> str:
    """The plot as a data URL."""
    svg = io.BytesIO()
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        new_figure(plot)[0].savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
