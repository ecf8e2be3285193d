"""Summaries, plots and HTML. Each is first plain data, which Python and R then lay out.

The modules `drawing` and `page` are not imported here, because matplotlib and Jinja2 load slowly.
"""

from ._plot import Layer, Panel, Plot
from ._presentations import (
    COMPARISON,
    CROSS_VALIDATION,
    FIT,
    LAMBDA_PATH,
    SELECTION_STUDY,
    STRUCTURED_FIT,
    THETA_PATH,
    Presentation,
)
from ._summary import Summary

__all__ = [
    "COMPARISON",
    "CROSS_VALIDATION",
    "FIT",
    "LAMBDA_PATH",
    "SELECTION_STUDY",
    "STRUCTURED_FIT",
    "THETA_PATH",
    "Layer",
    "Panel",
    "Plot",
    "Presentation",
    "Summary",
]
