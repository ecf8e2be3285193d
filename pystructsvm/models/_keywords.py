"""The keywords that the formula functions share, and the ones that belong to other packages."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, TypedDict, TypeVar

from .._other_names import unknown_keyword

Function = TypeVar("Function", bound=Callable[..., Any])


class StudyKeywords(TypedDict, total=False):
    """The keywords of every function that takes a formula."""

    task: str | None
    positive: Any
    weights: Any
    class_weight: str | Mapping[Any, float] | None
    scale: str | bool
    folds: Any
    cluster: str | None
    metric: str | None
    seed: int
    tol: float
    solver: str
    n_jobs: int | None
    progress: bool | None


class FitKeywords(StudyKeywords, total=False):
    """The keywords of every function that returns a fit."""

    probability: bool


STUDY_DOC = """
Other Parameters
----------------
task : {"classification", "regression"}, optional
    Read from the response if omitted.
positive : label, optional
    The one of two classes that a positive decision value means. Defaults to the second level.
weights : str or array, optional
    Weight 2 counts a row twice, and weight 0 leaves it out.
class_weight : "balanced" or mapping, optional
    A further factor for each class, in the fit and in the tuning error.
scale : {"standard", "range", False}, default "standard"
    How numeric inputs are scaled. It is learnt again in each fold.
folds : int, str or splitter, default 5
    A count, a column whose levels are left out one at a time, or a scikit-learn splitter.
cluster : str, optional
    A column, such as the patient, whose rows stay together in folds.
metric : {"error", "balanced_error", "auc", "hinge", "mse", "mae"}, optional
    Defaults to "error" or "mse". Under "auc", errors are 1 - AUC.
seed : int, default 0
tol : float, default 1e-4
    The relative duality gap to reach.
solver : {"auto", "coordinate", "active_set"}, default "auto"
n_jobs : int, optional
    The number of threads: by default OMP_NUM_THREADS, or else all cores. It changes no result.
progress : bool, optional
    Whether to show a bar. By default one appears after three seconds.
"""

FIT_DOC = (
    STUDY_DOC
    + """probability : bool, default False
    Calibrate on held-out folds, so that the fit has `predict_proba`.
"""
)

_OURS = {
    "type": "task=",
    "cv": "folds=",
    "cross": "folds=",
    "scoring": "metric=",
    "random_state": "seed=",
    "sample_weight": "weights=",
    "groups": "'| group' in the formula, or cluster= to keep rows together in folds",
    "scaled": "scale=",
    "verbose": "progress=",
    "prob.model": "probability=",
}


def documented(shared: str) -> Callable[[Function], Function]:
    """Append the shared keywords' description to a function's docstring."""

    def append(function: Function) -> Function:
        function.__doc__ = f"{inspect.cleandoc(function.__doc__ or '')}\n{shared}"
        return function

    return append


def refuse_unknown(function: Callable[..., Any], given: Mapping[str, Any], shared: type) -> None:
    """Raise for a keyword that `function` lacks, and say what it is called here."""
    for name in given:
        if name in shared.__annotations__:
            continue
        *named, _ = inspect.signature(function).parameters  # the last collects the shared ones
        own = [*named, *shared.__annotations__]
        raise unknown_keyword(function.__name__, name, own, _OURS)
