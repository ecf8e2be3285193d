"""The formula functions.

In each, a number is fixed, a list is tuned by cross-validation, and an omitted parameter is tuned
over a grid chosen from the data.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from ..estimators import Model
from ..formula import Design
from ..kernels import RBF
from ..selection import ByGroupRecipe, SVMRecipe, shared_kernel
from . import _parameters as given
from ._fit import Fit
from ._keywords import FIT_DOC, FitKeywords, documented, refuse_unknown
from ._parameters import Corrections, Costs, Kernels, Numbers, NumbersOrAnalytic
from ._study import read_study


@documented(FIT_DOC)
def svm(
    formula: str,
    data: Any,
    *,
    C: NumbersOrAnalytic = None,
    kernel: Kernels = None,
    epsilon: NumbersOrAnalytic = None,
    **common: Unpack[FitKeywords],
) -> Fit:
    """Fit one SVM, to classes or amounts. More than two classes go one against one.

    A number is fixed, a list is tuned by cross-validation, and an omitted parameter is tuned over
    a grid chosen from the data.

    Parameters
    ----------
    formula : str
        As in R, such as ``"heart_disease ~ . - sex"``.
    data : DataFrame
    C : float, list or "analytic", optional
        The price of slack. In regression, "analytic" is Cherkassky and Ma's rule, which then also
        sets an omitted `epsilon`.
    kernel : kernel or list of kernels, default RBF()
    epsilon : float, list or "analytic", optional
        The half-width of the regression tube, in the response's units.

    Returns
    -------
    Fit
    """
    refuse_unknown(svm, common, FitKeywords)
    study = read_study(formula, data, common)
    study.refuse_groups("svm")
    return Fit.run(study, single_recipe(study.design, C, kernel, epsilon), common)


@documented(FIT_DOC)
def svm_by_group(
    formula: str,
    data: Any,
    *,
    C: NumbersOrAnalytic | Mapping[Any, NumbersOrAnalytic] = None,
    kernel: Kernels | Mapping[Any, Kernels] = None,
    epsilon: NumbersOrAnalytic | Mapping[Any, NumbersOrAnalytic] = None,
    **common: Unpack[FitKeywords],
) -> Fit:
    """Fit a separate SVM to each group, scaled and tuned on that group alone.

    Parameters
    ----------
    formula : str
        With the groups after a bar, such as ``"heart_disease ~ . | sex"``.
    data : DataFrame
    C, kernel, epsilon : optional
        As in `svm`, or a mapping from each group to its own.

    Returns
    -------
    Fit
    """
    refuse_unknown(svm_by_group, common, FitKeywords)
    study = read_study(formula, data, common)
    study.require_groups("svm_by_group")
    asked = {"C": C, "kernel": kernel, "epsilon": epsilon}
    each = (given.per_group(name, value, study.design) for name, value in asked.items())
    members = tuple(single_recipe(study.design, *own) for own in zip(*each, strict=True))
    return Fit.run(study, ByGroupRecipe(members), common)


@documented(FIT_DOC)
def svm_plus(
    formula: str,
    data: Any,
    *,
    privileged: str | None = None,
    C: NumbersOrAnalytic = None,
    kernel: Kernels = None,
    correction: Corrections = None,
    correction_penalty: Numbers = None,
    epsilon: NumbersOrAnalytic = None,
    **common: Unpack[FitKeywords],
) -> Fit:
    """Fit SVM+: one decision function, whose slack is modelled by a function in each group.

    Prediction needs neither the groups nor the privileged columns.

    Parameters
    ----------
    formula : str
        With groups after a bar, unless `privileged` is given.
    data : DataFrame
    privileged : str, optional
        A one-sided formula, such as ``"~ thal + major_vessels"``, of columns known in training
        only. The correcting kernel reads them in place of the inputs.
    C, epsilon : optional
        As in `svm`.
    kernel : kernel or list of kernels, optional
        The decision kernel. Defaults to Linear() for classes and RBF() for amounts.
    correction : kernel, list of kernels or mapping, default RBF()
        The correcting kernel, or one for each group.
    correction_penalty : float or list, optional
        The penalty on the correcting functions, which the papers call gamma.

    Returns
    -------
    Fit
    """
    refuse_unknown(svm_plus, common, FitKeywords)
    study = read_study(formula, data, common, privileged)
    if privileged is None:
        study.require_groups("svm_plus without privileged=")
    asked = (C, kernel, correction, correction_penalty, epsilon)
    return Fit.run(study, corrected_recipe("svm_plus", study.design, *asked), common)


@documented(FIT_DOC)
def svm_mtl(
    formula: str,
    data: Any,
    *,
    C: NumbersOrAnalytic = None,
    kernel: Kernels = None,
    correction: Corrections = None,
    correction_penalty: Numbers = None,
    epsilon: NumbersOrAnalytic = None,
    intercepts: str | Sequence[str] = "free",
    **common: Unpack[FitKeywords],
) -> Fit:
    """Fit SVM+MTL: a function that all groups share, plus a correction for each.

    Parameters
    ----------
    formula : str
        With the groups after a bar, such as ``"heart_disease ~ . | bins(age, 3)"``.
    data : DataFrame
    C, kernel, correction, correction_penalty, epsilon : optional
        As in `svm_plus`. A large penalty pulls the groups together.
    intercepts : {"free", "shrunk"} or list, default "free"
        "shrunk" penalises each group's intercept with its correction, which suits small groups.

    Returns
    -------
    Fit
    """
    refuse_unknown(svm_mtl, common, FitKeywords)
    study = read_study(formula, data, common)
    study.require_groups("svm_mtl")
    asked = (C, kernel, correction, correction_penalty, epsilon, intercepts)
    return Fit.run(study, corrected_recipe("svm_mtl", study.design, *asked), common)


@documented(FIT_DOC)
def msvm(
    formula: str,
    data: Any,
    *,
    lam: Numbers = None,
    kernel: Kernels = None,
    cost: Costs = None,
    **common: Unpack[FitKeywords],
) -> Fit:
    """Fit the multicategory SVM of Lee, Lin and Wahba, which treats all classes at once.

    Parameters
    ----------
    formula : str
    data : DataFrame
    lam : float or list, optional
        The penalty. With two classes and n rows, this is the SVM with C = 1 / (2 n lam).
    kernel : kernel or list of kernels, default RBF()
    cost : DataFrame, mapping or matrix, optional
        The cost of each mistake, with true classes as rows and predicted ones as columns, or as
        ``{true: {predicted: cost}}``. Mistakes that are left out cost 1. A matrix without labels
        follows the order of the levels. Tuning minimises this cost.

    Returns
    -------
    Fit
    """
    refuse_unknown(msvm, common, FitKeywords)
    if common.get("task") == "regression":
        raise ValueError("msvm is for classes. Use svm for regression.")
    study = read_study(formula, data, common | {"task": "classification"})
    study.refuse_groups("msvm")
    reordered = common.get("positive") is not None
    return Fit.run(study, msvm_recipe(study.design, lam, kernel, cost, reordered), common)


def msvm_recipe(
    design: Design, lam: object, kernel: object, cost: Costs, reordered: bool
) -> SVMRecipe:
    return SVMRecipe(
        "msvm",
        given.kernels("kernel", kernel, RBF()),
        lam=given.numbers("lam", lam),
        cost=given.costs(cost, design, reordered),
    )


def single_recipe(design: Design, c: object, kernel: object, epsilon: object) -> SVMRecipe:
    kernels = given.kernels("kernel", kernel, RBF())
    return SVMRecipe("svm", kernels, **given.c_and_epsilon(design, c, epsilon))


def corrected_recipe(
    model: Model,
    design: Design,
    c: object,
    kernel: object,
    correction: object,
    penalty: object,
    epsilon: object,
    intercepts: object = "free",
) -> SVMRecipe:
    return SVMRecipe(
        model,
        given.kernels("kernel", kernel, shared_kernel(design, RBF())),
        correction=given.corrections(correction, design),
        correction_penalty=given.numbers("correction_penalty", penalty),
        intercepts=given.intercept_rules(intercepts),
        **given.c_and_epsilon(design, c, epsilon),
    )
