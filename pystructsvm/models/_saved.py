"""What a saved file may hold. The tags are in users' files, and never change."""

import math

from .. import estimators, formula, kernels, selection, storage
from ._comparison import Comparison
from ._fit import Fit
from ._frequency import SelectionStudy
from ._lambda_path import LambdaPath
from ._structured import StructuredFit
from ._study import Study
from ._theta_path import ThetaPath
from ._thinning import ThinnedFit
from ._validation import CrossValidation, Nested

RESULTS: dict[str, type] = {
    "comparison": Comparison,
    "cross_validation": CrossValidation,
    "fit": Fit,
    "lambda_path": LambdaPath,
    "selection_study": SelectionStudy,
    "structured_fit": StructuredFit,
    "theta_path": ThetaPath,
    "thinned_fit": ThinnedFit,
}

PARTS: dict[str, type] = {
    "assessment": selection.Assessment,
    "calibration": selection.Calibration,
    "design": formula.Design,
    "encoding": formula.Encoding,
    "expansion": estimators.Expansion,
    "folds.balanced": selection.Balanced,
    "folds.by_level": selection.ByLevel,
    "folds.listed": selection.Listed,
    "folds.sorted": selection.Sorted,
    "grouping": formula.Grouping,
    "inputs": formula.Inputs,
    "kernel.anova": kernels.Anova,
    "kernel.fitted_anova": estimators.FittedAnova,
    "kernel.linear": kernels.Linear,
    "kernel.per_group": selection.PerGroup,
    "kernel.polynomial": kernels.Polynomial,
    "kernel.rbf": kernels.RBF,
    "kernel.spline": kernels.Spline,
    "lambda_events": estimators.LambdaEvents,
    "layout": formula.Layout,
    "levels": formula.Levels,
    "linear_function": estimators.LinearFunction,
    "machine": estimators.Machine,
    "nested": Nested,
    "options": estimators.Options,
    "predictor.by_group": selection.ByGroupPredictor,
    "predictor.machine": selection.MachinePredictor,
    "predictor.structured": selection.StructuredPredictor,
    "recipe.by_group": selection.ByGroupRecipe,
    "recipe.structured": selection.StructuredRecipe,
    "recipe.svm": selection.SVMRecipe,
    "recipe.thinned": selection.ThinnedRecipe,
    "replicates": selection.Replicates,
    "round": selection.Round,
    "rows": formula.Rows,
    "scaling": selection.Scaling,
    "setup": selection.Setup,
    "structure": estimators.Structure,
    "study": Study,
    "theta_events": estimators.ThetaEvents,
    "tuning": selection.Tuning,
    "variable": formula.Variable,
    "view": selection.View,
}

# The core checks the arrays that it is given. These check the counts that size an allocation.


def _rows_agree(rows: formula.Rows) -> bool:
    return rows.index is not None and len(rows.index) == rows.n_input >= len(rows.variables)


def _inputs_agree(inputs: formula.Inputs) -> bool:
    return inputs.levels == tuple(len(each.levels) if each else 0 for each in inputs.recipes)


def _machine_agrees(machine: estimators.Machine) -> bool:
    k = machine.n_classes
    return machine.intercept.shape == (k if machine.model == "msvm" else math.comb(k, 2) or 1,)


def _nested_agrees(nested: Nested) -> bool:
    return 1 <= nested.repeats <= len(nested.n_test)


storage.register(
    RESULTS,
    PARTS,
    {
        formula.Rows: _rows_agree,
        formula.Inputs: _inputs_agree,
        estimators.Machine: _machine_agrees,
        Nested: _nested_agrees,
    },
)
