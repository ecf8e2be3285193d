"""A fitted model on arrays."""

from dataclasses import dataclass

import numpy as np

from .._arrays import Codes, Floats
from ._functions import Function, evaluate
from ._inputs import Model


@dataclass(frozen=True)
class Machine:
    """The functions of a fit, and how near they are to the optimum.

    There is one output in regression and for two classes, one for each pair of more classes, and
    one for each class of a multicategory SVM.

    Attributes
    ----------
    shared, intercept
        w . z and b.
    correction, offsets
        w_r . z^r and d_r, the latter of shape (n_groups, outputs). In SVM+ they give the slacks,
        and its regression has two: below the tube, then above it.
    objective : float
        The primal objective, summed over pairs of classes.
    duality_gap : float
        Relative to the objective; the largest over pairs of classes.
    support : ndarray
        The training rows with a coefficient in the decision function.
    one_class_groups : ndarray
        The groups of an SVM+MTL whose rows all have the same class.
    """

    model: Model
    n_classes: int
    shared: Function
    intercept: Floats
    correction: Function
    offsets: Floats
    objective: float
    duality_gap: float
    support: Codes
    one_class_groups: Codes

    def decision(self, x: Floats, groups: Codes | None = None, z: Floats | None = None) -> Floats:
        """The outputs, of shape (n, outputs). Group -1, or no groups, is the shared function."""
        values = evaluate(self.shared, self.intercept, x, None)
        if self.model == "svm_mtl" and groups is not None:
            values += self.corrections(x if z is None else z, groups)
        return values

    def corrections(self, z: Floats, groups: Codes) -> Floats:
        """Each row's correcting function, with its offset. It is zero in group -1."""
        offsets = np.where(groups[:, None] >= 0, self.offsets[groups], 0.0)
        return evaluate(self.correction, offsets, z, groups)
