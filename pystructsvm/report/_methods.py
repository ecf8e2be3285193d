"""Sentences for a methods paragraph."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..selection import (
    METRIC_NAMES,
    Balanced,
    ByGroupRecipe,
    ByLevel,
    Recipe,
    Sorted,
    StructuredRecipe,
    ThinnedRecipe,
    Tuning,
)
from ._facts import SCALINGS

if TYPE_CHECKING:
    from ..models import Nested, Study

_MODELS = {
    "svm": "a support vector machine",
    "svm_plus": "SVM+, which models the slacks of one decision function by correcting functions",
    "svm_mtl": "SVM+MTL, which adds a correction for each group to a function that all share",
    "msvm": "the multicategory support vector machine of Lee, Lin and Wahba",
}


def data_used(study: Study) -> str:
    design, scale = study.design, study.setup.scale
    groups = f", in {len(design.group_levels):,} groups by {design.group_name}"
    return (
        f"The analysis of {design.response_name} used {len(study.rows):,} rows and "
        f"{len(design.inputs.terms):,} term{'s' * (len(design.inputs.terms) > 1)}"
        f"{groups * bool(design.group_name)}. "
        + f"Incomplete rows ({design.n_dropped:,}) were dropped. " * bool(design.n_dropped)
        + f"Numeric inputs were scaled {SCALINGS[scale]} on the rows being fitted. " * bool(scale)
    )


def model_used(study: Study, recipe: Recipe) -> str:
    model, n_classes = _MODELS[recipe.reading], study.setup.n_classes
    if isinstance(recipe, ByGroupRecipe):
        model = "a separate support vector machine for each group"
    elif isinstance(recipe, ThinnedRecipe):
        model += ", on the kernel functions of a subset of the rows"
    elif isinstance(recipe, StructuredRecipe):
        update = recipe.structure.update
        how = {"one_step": "by the one-step update", "optimal": "at the joint optimum"}
        model = (
            "a structured support vector machine, whose kernel is a weighted sum over the terms. "
            "A penalty on the sum of the weights, theta, selects terms; theta was found "
            + how.get(str(update), f"by {update} alternations")
        )
    return (
        f"The model was {model}. "
        + "The loss was epsilon-insensitive. " * (n_classes == 0)
        + "Classes were fitted one against one. " * (n_classes > 2 and recipe.reading != "msvm")
    )


def tuning_used(study: Study, search: Tuning) -> str:
    if not search.rounds:
        return ""
    return (
        f"Parameters were chosen to minimise the {METRIC_NAMES[study.setup.metric]} in "
        f"cross-validation over {folds_used(study)}. "
    )


def nesting_used(nested: Nested) -> str:
    repeats = f", drawn {nested.repeats} times" * (nested.repeats > 1)
    return (
        f"Error was estimated by nested cross-validation over {folds_used(nested.study)}{repeats}; "
        "scaling and any tuning were repeated inside each training part. "
    )


def folds_used(study: Study) -> str:
    folds, whole = study.setup.folds, study.rows.cluster is not None
    if isinstance(folds, ByLevel):
        return f"folds that each leave out one level of {folds.column}"
    if not isinstance(folds, Balanced):
        return "the folds of a given splitter"
    count = len(study.setup.split(study.rows))
    if isinstance(folds, Sorted) and not whole:
        return f"{count} folds dealt in the order of {study.design.group_name}"
    return f"{count} random folds{' of whole clusters' * whole}"
