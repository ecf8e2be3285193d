"""The summary and the plots of each kind of result."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _error_plots, _function_plots, _path_plots, _term_plots, _tuning_plots
from . import _study_summaries as studies
from ._fit_summaries import summarise_fit, summarise_structured_fit
from ._plot import Plot
from ._summary import Summary

if TYPE_CHECKING:
    from ..models import Fit, LambdaPath, StructuredFit

Plots = dict[str, Callable[..., Plot]]


class Presentation(NamedTuple):
    """Functions of a result: its summary, and the plots that apply to it, the default first."""

    summary: Callable[[Any], Summary]
    plots: Callable[[Any], Plots]


def _fit_plots(fit: Fit) -> Plots:
    plots: Plots = {"decision": _function_plots.decision}
    if fit.tuned.reading in ("svm_plus", "svm_mtl"):
        plots["corrections"] = _function_plots.corrections
    plots["predictions"] = _error_plots.fitted
    tuned_together = max((len(names) for _, _, names in _tuning_plots.searches(fit)), default=0)
    if tuned_together > 0:
        plots["tuning"] = _tuning_plots.tuning
    if tuned_together > 1:
        plots["tuning_surface"] = _tuning_plots.tuning_surface
    return plots


def _structured_plots(fit: StructuredFit) -> Plots:
    plots: Plots = {"theta": _term_plots.theta}
    if _term_plots.selected_terms(fit, order=1):
        plots["components"] = _term_plots.components
    if _term_plots.selected_terms(fit, order=2):
        plots["interactions"] = _term_plots.interactions
    return plots | _fit_plots(fit)


def _lambda_plots(path: LambdaPath) -> Plots:
    plots: Plots = {
        "coefficients": _path_plots.coefficients,
        "fitted": _path_plots.fitted,
        "elbow": _path_plots.elbow,
    }
    if len(path.validation_errors):
        plots["validation"] = _path_plots.validation
    return plots | {"cross_validation": _path_plots.cross_validation}


FIT = Presentation(summarise_fit, _fit_plots)
STRUCTURED_FIT = Presentation(summarise_structured_fit, _structured_plots)
LAMBDA_PATH = Presentation(studies.summarise_lambda_path, _lambda_plots)
THETA_PATH = Presentation(
    studies.summarise_theta_path,
    lambda _: {"theta": _path_plots.theta, "cross_validation": _path_plots.cross_validation},
)
COMPARISON = Presentation(
    studies.summarise_comparison, lambda _: {"comparison": _error_plots.comparison}
)
CROSS_VALIDATION = Presentation(
    studies.summarise_cross_validation,
    lambda _: {"folds": _error_plots.folds, "predictions": _error_plots.held_out},
)
SELECTION_STUDY = Presentation(
    studies.summarise_selection,
    lambda _: {
        "frequency": _term_plots.frequency,
        "cumulative": _term_plots.cumulative,
        "replicates": _term_plots.replicates,
    },
)
