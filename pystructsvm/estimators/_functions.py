"""The fitted functions that a machine is made of, without their intercepts."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import issparse

from .. import _core as core
from .._arrays import Codes, Floats
from ..kernels import Kernel
from ._fitted_kernels import kernel_matrix

# The core copies the rows that it is given, so long inputs go in pieces.
_VALUES_AT_ONCE = 1 << 22


@dataclass(frozen=True)
class LinearFunction:
    """x . weights, with `weights` of shape (d, outputs)."""

    weights: Floats

    def add_to(self, values: Floats, x: Floats, groups: Codes | None) -> None:
        values += x @ self.weights


@dataclass(frozen=True)
class Expansion:
    """A weighted sum of kernel functions, centred on the support vectors.

    Attributes
    ----------
    kernels : tuple of Kernel
        One kernel; or, for correcting functions, the distinct kernels of the groups.
    support : ndarray of shape (m, d)
    coef : ndarray of shape (m, len(outputs))
    outputs : ndarray
        The machine's outputs that these support vectors take part in.
    groups : ndarray of shape (m,), optional
        For correcting functions: a support vector acts on its own group only.
    kernel_of_group : ndarray of shape (n_groups,), optional
    """

    kernels: tuple[Kernel, ...]
    support: Floats
    coef: Floats
    outputs: Codes
    groups: Codes | None = None
    kernel_of_group: Codes | None = None

    def add_to(self, values: Floats, x: Floats, groups: Codes | None) -> None:
        if not len(self.support):
            return
        outputs = slice(None) if len(self.outputs) == values.shape[1] else self.outputs
        step = max(4096, _VALUES_AT_ONCE // max(x.shape[1], len(self.outputs)))
        for first in range(0, len(x), step):
            rows = slice(first, first + step)
            grams = [kernel_matrix(kernel, self.support, x[rows]) for kernel in self.kernels]
            gram = grams[0]
            if self.groups is not None and self.kernel_of_group is not None:
                assert groups is not None
                of_group = [grams[kernel] for kernel in self.kernel_of_group.tolist()]
                gram = core.GroupedGram(of_group, groups[rows], self.groups, 0.0)
            values[rows, outputs] += gram.times(self.coef)


Function = tuple[LinearFunction | Expansion, ...]


def evaluate(function: Function, intercepts: Floats, x: Floats, groups: Codes | None) -> Floats:
    """The sum of a function's parts and its intercepts, with shape (n, outputs)."""
    values = np.empty((x.shape[0], intercepts.shape[-1]))
    values[:] = intercepts
    x = x if issparse(x) else np.ascontiguousarray(x, dtype=np.float64)
    for part in function:
        part.add_to(values, x, groups)
    return values
