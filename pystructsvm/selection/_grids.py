"""The values to try for each parameter: those given, or a default grid in the data's own units."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .._arrays import Floats
from ..estimators import total_variance
from ..formula import Inputs, Scale
from ..kernels import RBF, Kernel, Linear, Polynomial, Spline
from ._analytic import standard_deviation
from ._metrics import Cost
from ._per_group import PerGroup
from ._search import Axis

SPLINE_VARIANCE = 0.09  # of one term, for inputs spread evenly over their range


@dataclass(frozen=True)
class Space:
    """What a kernel reads, measured on the rows being tuned, and only if a default needs it."""

    inputs: Inputs
    variables: Floats
    weights: Floats
    scale: Scale

    @cached_property
    def x(self) -> Floats:
        return self.inputs.learn(self.variables, self.weights, self.scale).matrix(self.variables)

    @cached_property
    def variance(self) -> float:
        """The total variance of the columns."""
        return total_variance(self.x, self.weights) or 1.0

    def size(self, kernels: Axis) -> float:
        """Roughly the variance of the kernels' features. C and the penalties scale with it."""
        every = [part for at in kernels.start for part in _parts(kernels.values[at])]
        return math.exp(np.mean([math.log(self._size(kernel)) for kernel in every]))

    def _size(self, kernel: Kernel) -> float:
        match kernel:
            case Linear():
                return self.variance
            case Spline():
                return SPLINE_VARIANCE * len(self.inputs.terms)
            case Polynomial(int(degree), gamma, float(coef0)):
                inner = gamma * self.variance if isinstance(gamma, float) else 1.0
                return (inner + coef0) ** degree - coef0**degree or 1.0
        return 1.0


def ladder(unit: float, ratio: float, first: range, reach: range) -> Axis:
    """The values unit * ratio ** k: for k in `first` at first, and in `reach` at most."""
    values = tuple(unit * ratio**power for power in reach)
    return Axis(values, range(first.start - reach.start, first.stop - reach.start))


def kernel_axis(asked: tuple[Kernel | PerGroup, ...], space: Space) -> Axis:
    """The candidates of the kernels asked for. Omitted widths go from wide to narrow."""
    listed = tuple(candidate for kernel in asked for candidate in kernel.candidates())
    if not any(map(_lacks_width, listed)):
        return Axis(listed)
    widths = ladder(math.sqrt(space.variance / 2), 1 / 2, range(-2, 3), range(-5, 7))
    if len(listed) == 1:
        return replace(widths, values=tuple(_with_width(listed[0], w) for w in widths.values))
    filled = (_with_width(kernel, widths.values[at]) for kernel in listed for at in widths.start)
    return Axis(tuple(dict.fromkeys(filled)))


def c_axis(kernel_size: float, space: Space, y: Floats | None) -> Axis:
    """C from small to large, in units of the response `y` of a regression."""
    unit = 1 / (kernel_size * _typical_weight(space))
    return replace(ladder(unit * _spread(y, space), 4, range(-1, 4), range(-4, 7)), settles=True)


def lam_axis(kernel_size: float, space: Space, cost: Cost | None) -> Axis:
    """The multicategory SVM's penalty, from large to small, for C = 1 / (2 n lam) near 16."""
    mean_cost = 1.0 if cost is None else float(np.mean(cost, where=np.array(cost) > 0))
    unit = kernel_size * mean_cost * _typical_weight(space) / (2 * float(space.weights.sum()))
    return ladder(unit, 1 / 4, range(5), range(-3, 8))


def epsilon_axis(space: Space, y: Floats) -> Axis:
    """The tube's half-width, from wide to narrow."""
    return replace(ladder(0.1 * _spread(y, space), 1 / 3, range(-1, 2), range(-2, 4)), settles=True)


def penalty_axis(correction_size: float, kernel_size: float) -> Axis:
    """The correction's penalty, from stiff to free."""
    return ladder(correction_size / kernel_size, 1 / 10, range(-1, 3), range(-3, 4))


def _spread(y: Floats | None, space: Space) -> float:
    return 1.0 if y is None or np.ptp(y) == 0 else standard_deviation(y, space.weights)


def _typical_weight(space: Space) -> float:
    """The weight of a distinct row: survey weights must not shift the grid, nor must copies."""
    mixture = np.random.default_rng(0).standard_normal(space.x.shape[1])
    return float(space.weights.sum()) / len(np.unique(np.einsum("ij,j->i", space.x, mixture)))


def _parts(kernel: Kernel | PerGroup) -> tuple[Kernel, ...]:
    return kernel.kernels if isinstance(kernel, PerGroup) else (kernel,)


def _lacks_width(kernel: Kernel | PerGroup) -> bool:
    return RBF() in _parts(kernel)


def _with_width(kernel: Kernel | PerGroup, width: float) -> Kernel | PerGroup:
    filled = tuple(RBF(width=width) if part == RBF() else part for part in _parts(kernel))
    return PerGroup(filled) if isinstance(kernel, PerGroup) else filled[0]
