"""Arrays in, arrays out: the only callers of the core. The estimator classes are in `classes`."""

from ._anova import FittedAnova
from ._decisions import (
    TIE,
    class_pairs,
    class_scores,
    classify,
    hinge_loss,
    labelled_cost,
    pair_names,
    scores_in_pieces,
)
from ._fitted_kernels import total_variance
from ._fitting import fit_machine, grid_decisions, learn_settings
from ._functions import Expansion, LinearFunction
from ._inputs import Model, Options, Sample, Setting
from ._lambda_path import SETS, LambdaEvents, PathProblem, check_path_size
from ._limits import check_classes, check_msvm_size
from ._machine import Machine
from ._parts import count_parts, part_shapes
from ._screening import f_ratios
from ._structure import Structure, StructuredMachine
from ._structured_problem import StructuredProblem
from ._theta_events import ThetaEvents
from ._thinning import check_basis_size, choose_basis
from ._weights import class_weights

__all__ = [
    "SETS",
    "TIE",
    "Expansion",
    "FittedAnova",
    "LambdaEvents",
    "LinearFunction",
    "Machine",
    "Model",
    "Options",
    "PathProblem",
    "Sample",
    "Setting",
    "Structure",
    "StructuredMachine",
    "StructuredProblem",
    "ThetaEvents",
    "check_basis_size",
    "check_classes",
    "check_msvm_size",
    "check_path_size",
    "choose_basis",
    "class_pairs",
    "class_scores",
    "class_weights",
    "classify",
    "count_parts",
    "f_ratios",
    "fit_machine",
    "grid_decisions",
    "hinge_loss",
    "labelled_cost",
    "learn_settings",
    "pair_names",
    "part_shapes",
    "scores_in_pieces",
    "total_variance",
]
