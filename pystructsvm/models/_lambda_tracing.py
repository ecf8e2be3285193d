"""The formula function that traces a path in lam."""

from typing import Any, Unpack

import numpy as np

from .._checks import check_choice, check_count, check_number
from ..estimators import check_path_size
from ..formula import Rows
from ..selection import (
    Patience,
    ScaledPath,
    SVMRecipe,
    ThinnedRecipe,
    at_penalty,
    job,
    lam_times_c,
    response,
)
from ._functions import corrected_recipe, msvm_recipe, single_recipe
from ._keywords import STUDY_DOC, StudyKeywords, documented, refuse_unknown
from ._lambda_path import LambdaPath
from ._parameters import Corrections, Costs, Kernels, Numbers, NumbersOrAnalytic
from ._room import within_memory
from ._study import Study, read_study
from ._thinning import read_basis

_OWN_PARAMETERS = {
    "msvm": ("cost",),
    "svm": ("epsilon",),
    "svm_mtl": ("epsilon", "correction", "correction_penalty", "intercepts"),
}


@documented(STUDY_DOC)
def lambda_path(
    formula: str,
    data: Any,
    *,
    kernel: Kernels = None,
    lam_min: float | None = None,
    max_steps: int | None = None,
    validation: Any = None,
    patience: float = 30.0,
    basis: Any = None,
    model: str | None = None,
    cost: Costs = None,
    epsilon: NumbersOrAnalytic = None,
    correction: Corrections = None,
    correction_penalty: Numbers = None,
    intercepts: str | None = None,
    **common: Unpack[StudyKeywords],
) -> LambdaPath:
    """Find every breakpoint in lam, from the constant fit down to `lam_min`.

    For the models with a C, and n rows, C is 1 / (2 n lam) for classes and 1 / (n lam) for amounts.

    Parameters
    ----------
    formula : str
        With groups after a bar for SVM+MTL.
    data : DataFrame
    lam_min : float, optional
        Where to stop. The default suits the scales of the kernel and the response.
    max_steps : int, optional
        The most breakpoints to find.
    validation : DataFrame, optional
        Rows on which to watch `metric`, and to stop when it no longer improves.
    patience : float, default 30
        The factor by which lam may fall without an improvement on `validation`.
    basis : int, list of index labels, or one boolean for each row, optional
        As in `thin`.
    model : {"msvm", "svm", "svm_mtl"}, optional
        Defaults to "svm_mtl" with groups, else to "msvm" for classes and "svm" for amounts.
    kernel, cost, epsilon, correction, correction_penalty, intercepts
        As in the model's own function. Those not fixed are tuned first.

    Returns
    -------
    LambdaPath
    """
    for name in ("lam", "C"):
        if name in common:
            raise TypeError(f"A path covers every {name}. Use lam_min=, and then .at(lam).")
    refuse_unknown(lambda_path, common, StudyKeywords)
    floor = None if lam_min is None else check_number("lam_min", lam_min)
    limit = None if max_steps is None else check_count("max_steps", max_steps)
    if check_number("patience", patience) <= 1:
        raise ValueError(f"patience is a factor of lam, and must exceed 1, not {patience!r}.")
    if model == "msvm" and common.get("task") is None:
        common["task"] = "classification"
    study = read_study(formula, data, common)
    setup, rows = study.setup, study.rows
    check_path_size(len(rows), setup.n_classes)
    own = {
        "cost": cost, "epsilon": epsilon, "correction": correction,
        "correction_penalty": correction_penalty, "intercepts": intercepts,
    }  # fmt: skip
    recipe = _recipe(study, model, kernel, own, reordered=common.get("positive") is not None)
    if basis is not None:
        recipe = ThinnedRecipe.of(recipe, read_basis(basis, rows))
    held_out = None if validation is None else _validation_rows(study, validation)

    with job(common.get("n_jobs"), common.get("progress")), within_memory(study, [recipe]):
        others_open = set(recipe.open_parameters(setup, rows)) - {"lam", "C"}
        tuned, search = (recipe if others_open else at_penalty(recipe, 1.0, 1.0)).tune(setup, rows)
        path, watch = ScaledPath(tuned, setup, rows), None
        if held_out is not None:
            watch = Patience(path, held_out, setup.weights(held_out), patience)
        steps = path.problem.trace(floor and lam_times_c(tuned, setup, rows) / floor, limit, watch)
        if watch is not None:
            watch(steps)
    return LambdaPath(study, recipe, tuned, search, steps, watch.errors if watch else np.zeros(0))


def _recipe(
    study: Study, model: str | None, kernel: Kernels, own: dict[str, Any], reordered: bool
) -> SVMRecipe:
    design = study.design
    if model is None:
        model = "svm_mtl" if design.group_name else "msvm" if design.classes else "svm"
    check_choice("model", model, tuple(_OWN_PARAMETERS))
    for name, value in own.items():
        if value is not None and name not in _OWN_PARAMETERS[model]:
            raise ValueError(f"This is a path of {model}, which has no {name}.")
    if model == "svm_mtl":
        study.require_groups(model)
    else:
        study.refuse_groups(model)
    if model == "msvm":
        if not design.classes:
            raise ValueError('model="msvm" is for classes. Use "svm" for regression.')
        return msvm_recipe(design, None, kernel, own["cost"], reordered)
    if len(design.classes) > 2:
        raise ValueError(
            f"{model} fits each pair of the {len(design.classes)} classes apart, so it has no "
            "single path. Use two classes, or the multicategory SVM without groups."
        )
    if model == "svm":
        return single_recipe(design, None, kernel, own["epsilon"])
    corrections = own["correction"], own["correction_penalty"]
    rule = own["intercepts"] or "free"
    return corrected_recipe("svm_mtl", design, None, kernel, *corrections, own["epsilon"], rule)


def _validation_rows(study: Study, data: Any) -> Rows:
    rows = study.design.read(data, groups=True, response=True)
    if not len(rows):
        raise ValueError("validation has no complete rows.")
    if study.setup.metric == "auc" and not np.ptp(response(rows)):
        raise ValueError('metric="auc" needs two classes in validation.')
    return rows
