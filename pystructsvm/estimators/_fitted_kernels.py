"""From a kernel's description to the core's kernel matrix."""

import numpy as np
from scipy.sparse import issparse

from .. import _core as core
from .._arrays import Floats
from .._memory import pieces
from ..kernels import RBF, Anova, Kernel, Linear, Polynomial, Spline
from ._anova import FittedAnova, learn_anova


def learn_kernel(kernel: Kernel, x: Floats, weights: Floats) -> Kernel:
    """The kernel with everything that it takes from the training rows filled in."""
    if not isinstance(kernel, Kernel):
        raise TypeError(
            "A kernel must be an object such as Linear(), Polynomial(), RBF() or Spline(), "
            f"not {kernel!r}."
        )
    if isinstance(kernel, Spline | Anova):
        return learn_anova(kernel, x, weights)
    if not isinstance(kernel, RBF | Polynomial):
        return kernel
    if any(isinstance(value, tuple) for value in vars(kernel).values()):
        raise ValueError(
            f"{kernel!r} lists several values. The formula functions tune lists; "
            "an estimator takes one value of each."
        )
    if kernel.gamma is not None:
        return kernel
    if isinstance(kernel, Polynomial):
        return Polynomial(kernel.degree, _default_gamma(x, weights), kernel.coef0)
    if kernel.width is None:
        return RBF(gamma=_default_gamma(x, weights))
    return RBF(gamma=0.5 / number(kernel.width) ** 2)


def kernel_matrix(kernel: Kernel, x: Floats, new_x: Floats | None = None) -> core.Gram:
    """A learnt kernel's matrix, with a column for each row of `x` and a row for each of `new_x`."""
    if isinstance(kernel, RBF):
        return core.gaussian_gram(number(kernel.gamma), x, new_x)
    if isinstance(kernel, Polynomial):
        degree = int(number(kernel.degree))
        return core.polynomial_gram(number(kernel.gamma), number(kernel.coef0), degree, x, new_x)
    if isinstance(kernel, Linear):
        if new_x is not None:
            return core.polynomial_gram(1, 0, 1, x, new_x)
        return core.sparse_linear_gram(x) if issparse(x) else core.linear_gram(x)
    assert isinstance(kernel, FittedAnova)
    return kernel.gram(x, new_x)


def number(parameter: object) -> float:
    """A learnt kernel's parameter, which is no longer a list or missing."""
    assert isinstance(parameter, int | float)
    return parameter


def total_variance(x: Floats, weights: Floats) -> float:
    """The sum of the columns' weighted variances."""
    shares, total = weights / weights.sum(), 0.0
    for columns in pieces(x.shape[1], len(x)):
        # Exactly zero in a constant column, however far from the origin.
        deviations = x[:, columns] - x[0, columns]
        deviations -= np.einsum("i,ij->j", shares, deviations)
        total += float(np.einsum("ij,ij,i->", deviations, deviations, shares))
    return total


def _default_gamma(x: Floats, weights: Floats) -> float:
    return 1 / (total_variance(x, weights) or 1.0)
