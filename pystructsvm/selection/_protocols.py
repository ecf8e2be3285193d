"""The six methods of the grouped-data comparison, with the paper's grids or the default ones."""

from dataclasses import replace

from ..formula import Design
from ..kernels import RBF, Kernel, Linear
from ._by_group import ByGroupRecipe
from ._method import Recipe
from ._svm import SVMRecipe

METHODS = ("svm_linear", "svm_rbf", "by_group_linear", "by_group_rbf", "svm_plus", "svm_mtl")


def shared_kernel(design: Design, rbf: RBF) -> Kernel:
    """The default decision kernel of SVM+ and SVM+MTL."""
    return Linear() if design.classes else rbf


def six_methods(design: Design, paper: bool) -> dict[str, Recipe]:
    """The recipes by name. `paper` takes the grids of Cherkassky, Cai and Liang."""
    rbf, linear, penalties = RBF(), SVMRecipe("svm", (Linear(),)), None
    if paper:
        penalties = (10.0, 1.0, 0.1, 0.01, 0.001)
        if design.classes:
            rbf, linear = (
                RBF(width=(0.25, 0.5, 1, 2, 4)),
                replace(linear, C=(0.1, 1.0, 10.0, 100.0)),
            )
        else:
            rbf = RBF(width=(0.25, 0.5, 1, 3, 4))
            linear = replace(linear, C="analytic", epsilon="analytic")
    single = (linear, replace(linear, kernel=(rbf,)))
    by_group = (ByGroupRecipe((recipe,) * len(design.group_levels)) for recipe in single)
    corrected = replace(
        linear,
        kernel=(shared_kernel(design, rbf),),
        correction=(rbf,),
        correction_penalty=penalties,
    )
    plus, mtl = replace(corrected, model="svm_plus"), replace(corrected, model="svm_mtl")
    return dict(zip(METHODS, (*single, *by_group, plus, mtl), strict=True))
