"""Folds, grids, tuning and nested assessment, on a design's rows.

A method joins by subclassing `Recipe` and `Predictor`; `search` tunes any parameters for it.
"""

from ._bootstrap import Replicates, bootstrap
from ._by_group import ByGroupPredictor, ByGroupRecipe
from ._calibration import Calibration, calibrate
from ._folds import Balanced, ByLevel, Folds, Listed, Sorted, Split, check_fold_count
from ._lambda_curve import STEPPED, lambda_curve
from ._lambda_path import Patience, ScaledPath, at_penalty, lam_times_c
from ._machines import MachinePredictor, Scaling, View
from ._method import Predictor, Recipe, Setup
from ._metrics import AMOUNT_METRICS, CLASS_METRICS, METRIC_NAMES, Cost, tally
from ._nested import Assessment, assess
from ._per_group import PerGroup
from ._progress import job
from ._protocols import METHODS, shared_kernel, six_methods
from ._response import response
from ._search import Axis, search
from ._statistics import Association, association, corrected_t
from ._structured import StructuredPredictor, StructuredRecipe
from ._svm import SVMRecipe
from ._theta_curve import theta_curve
from ._thinned import ThinnedRecipe
from ._tuning import SCORES, Round, Tuning, flatten

__all__ = [
    "AMOUNT_METRICS",
    "CLASS_METRICS",
    "METHODS",
    "METRIC_NAMES",
    "SCORES",
    "STEPPED",
    "Assessment",
    "Association",
    "Axis",
    "Balanced",
    "ByGroupPredictor",
    "ByGroupRecipe",
    "ByLevel",
    "Calibration",
    "Cost",
    "Folds",
    "Listed",
    "MachinePredictor",
    "Patience",
    "PerGroup",
    "Predictor",
    "Recipe",
    "Replicates",
    "Round",
    "SVMRecipe",
    "ScaledPath",
    "Scaling",
    "Setup",
    "Sorted",
    "Split",
    "StructuredPredictor",
    "StructuredRecipe",
    "ThinnedRecipe",
    "Tuning",
    "View",
    "assess",
    "association",
    "at_penalty",
    "bootstrap",
    "calibrate",
    "check_fold_count",
    "corrected_t",
    "flatten",
    "job",
    "lam_times_c",
    "lambda_curve",
    "response",
    "search",
    "shared_kernel",
    "six_methods",
    "tally",
    "theta_curve",
]
