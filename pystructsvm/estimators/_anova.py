"""The functional ANOVA kernel, with what it has learnt from the training rows."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .. import _core as core
from .._arrays import Codes, Floats
from ..kernels import RBF, Anova, Kernel, Linear, Polynomial, Spline
from ._parts import FACTOR, GAUSSIAN, LINEAR, POLYNOMIAL, SPLINE, members


@dataclass(frozen=True, eq=False, repr=False)
class FittedAnova(Kernel):
    """The kernel sum_v theta_v K_v, where K_v is a product of kernels of one variable.

    A part v is a term or, under `Spline(split=True)`, one linear or smooth piece of a term.

    Attributes
    ----------
    component : Kernel
    columns : ndarray of shape (variables,)
        The column of x behind each variable. No other column is read.
    shift, scale, constants : ndarray of shape (variables,)
        The core reads (x - shift) scale. `constants` is 1 / levels, or a polynomial's coef0.
    clamped : ndarray of shape (variables,)
        The largest absolute value that the core may be given.
    theta : ndarray of shape (parts,)
    starts : ndarray of shape (parts + 1,)
    variables, shapes : ndarray of shape (members,)
        Part v multiplies the members starts[v], ..., starts[v + 1] - 1.
    anchors : ndarray of shape (n, variables), optional
        The scaled training rows, on which RBF and polynomial components are centred.
    shares : ndarray of shape (n,), optional
        Their weights, summing to one.
    grand_means : ndarray of shape (variables,), optional
        The mean of each uncentred kernel over pairs of anchors.
    """

    component: Kernel
    columns: Codes
    shift: Floats
    scale: Floats
    constants: Floats
    clamped: Floats
    theta: Floats
    starts: Codes
    variables: Codes
    shapes: Codes
    anchors: Floats | None = None
    shares: Floats | None = None
    grand_means: Floats | None = None

    # The base class compares no fields, and so would take any two of these for equal.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return f"FittedAnova({self.component!r}, {len(self.theta)} parts)"

    def gram(self, x: Floats, new_x: Floats | None = None) -> core.AnovaGram:
        """The kernel matrix with a column for each row of `x`, and a row for each of `new_x`."""
        return self.gram_of(self.points(x), None if new_x is None else self.points(new_x))

    def gram_of(
        self, points: Floats, new_points: Floats | None = None, *, theta: Floats | None = None
    ) -> core.AnovaGram:
        """The same, from the results of `points`, and with other weights if they are given."""
        terms = self._terms(self.starts, self.variables, self.shapes)
        return core.AnovaGram(terms, self.theta if theta is None else theta, points, new_points)

    def points(self, x: Floats) -> Floats:
        """The rows as the core reads them: scaled values, then any offsets that centre them."""
        values = self._scaled(x)
        if self.grand_means is None:
            return values
        return _beside(values, self._means(values) - self.grand_means / 2)

    def is_quick(self, n_rows: int) -> bool:
        """Whether products from running sums beat those with a stored or cached matrix."""
        main_effects = len(self.shapes) == len(self.theta) and (self.shapes <= FACTOR).all()
        return bool(main_effects and 100 * len(self.theta) <= n_rows)

    def reweighted(self, theta: Floats) -> Self:
        """The kernel with these weights, rid of the parts and columns that they leave unused."""
        orders = np.diff(self.starts)
        kept = np.repeat(theta > 0, orders)
        used, variables = np.unique(self.variables[kept], return_inverse=True)
        return replace(
            self,
            columns=self.columns[used],
            shift=self.shift[used],
            scale=self.scale[used],
            constants=self.constants[used],
            clamped=self.clamped[used],
            theta=theta[theta > 0],
            starts=np.concatenate([[0], np.cumsum(orders[theta > 0])]),
            variables=variables,
            shapes=self.shapes[kept],
            anchors=None if self.anchors is None else self.anchors[:, used],
            grand_means=None if self.grand_means is None else self.grand_means[used],
        )

    def _scaled(self, x: Floats) -> Floats:
        values = np.take(x, self.columns, axis=1).astype(np.float64, order="C", copy=False)
        values -= self.shift
        values *= self.scale
        return np.clip(values, -self.clamped, self.clamped, out=values)

    def _terms(self, starts: Codes, variables: Codes, shapes: Codes) -> core.AnovaTerms:
        degree = self.component.degree if isinstance(self.component, Polynomial) else 1
        assert isinstance(degree, int)
        return core.AnovaTerms(starts, variables, shapes, self.constants, degree)

    def _means(self, values: Floats) -> Floats:
        """Each variable's uncentred kernel between `values` and the anchors, averaged."""
        assert self.anchors is not None
        assert self.shares is not None
        each = np.arange(len(self.columns) + 1)
        shape = GAUSSIAN if isinstance(self.component, RBF) else POLYNOMIAL
        terms = self._terms(each, each[:-1], np.full(len(self.columns), shape))
        uncentred = core.AnovaGram(
            terms, np.ones(len(self.columns)), _beside(self.anchors, 0.0), _beside(values, 0.0)
        )
        return uncentred.term_products(self.shares[:, None]).T


def learn_anova(kernel: Spline | Anova, x: Floats, weights: Floats) -> FittedAnova:
    """Learn ranges and centres from the training rows. Every part starts with theta = 1."""
    anova = kernel if isinstance(kernel, Anova) else Anova(kernel)
    component = anova.component
    levels = _levels(anova, x)
    factor = levels > 0
    low, high = x.min(axis=0), x.max(axis=0)
    varies = high > low
    shares = weights / weights.sum()
    shape, shift, scale = _standardise(component, x, shares, low, high)

    starts, variables, shapes = members(anova, np.where(factor, FACTOR, shape))
    # A constant column gets the zero kernel, or its interactions would copy their other members.
    shapes[~varies[variables]] = LINEAR
    coef0 = component.coef0 if isinstance(component, Polynomial) else 0.0
    fitted = FittedAnova(
        component,
        columns=np.arange(x.shape[1]),
        shift=np.where(factor, 0.0, shift),
        scale=np.where(varies, np.where(factor, 1.0, scale), 0.0),
        constants=np.where(factor, 1 / np.maximum(levels, 1), coef0),
        clamped=np.where(factor | (shape != SPLINE), np.inf, 0.5),
        theta=np.ones(len(starts) - 1),
        starts=starts,
        variables=variables,
        shapes=shapes,
    )
    if shape not in (GAUSSIAN, POLYNOMIAL):
        return fitted
    anchors = fitted._scaled(x)
    fitted = replace(fitted, anchors=anchors, shares=shares)
    return replace(fitted, grand_means=shares @ fitted._means(anchors))


def _standardise(
    component: Kernel, x: Floats, shares: Floats, low: Floats, high: Floats
) -> tuple[int, Floats, Floats]:
    """The shape of a numeric column's kernel, and each column's shift and scale."""
    if isinstance(component, Spline):
        return SPLINE, low + (high - low) / 2, 1 / np.where(high > low, high - low, 1.0)
    mean = shares @ x
    if isinstance(component, Linear):
        return LINEAR, mean, np.ones_like(mean)
    if not isinstance(component, RBF | Polynomial):
        raise ValueError(
            f"An ANOVA component must be Spline, Linear, Polynomial or RBF, not {component!r}."
        )
    if any(isinstance(value, tuple) for value in vars(component).values()):
        raise ValueError(f"{component!r} lists several values; an estimator takes one of each.")
    if isinstance(component, RBF) and component.width is not None:
        scale = np.full_like(mean, np.sqrt(0.5) / np.asarray(component.width))
    elif component.gamma is not None:
        scale = np.full_like(mean, np.sqrt(component.gamma))
    else:
        scale = 1 / np.sqrt(np.where(high > low, shares @ (x - mean) ** 2, 1.0))
    if isinstance(component, RBF):
        return GAUSSIAN, mean, scale
    return POLYNOMIAL, np.zeros_like(mean), scale


def _levels(anova: Anova, x: Floats) -> Codes:
    if anova.levels is None:
        return np.zeros(x.shape[1], np.int64)
    levels = np.asarray(anova.levels, np.int64)
    if len(levels) != x.shape[1]:
        raise ValueError(f"Anova's levels has {len(levels)} entries, for {x.shape[1]} columns.")
    factors = np.flatnonzero(levels)
    codes = x[:, factors]
    wrong = ((codes != np.floor(codes)) | (codes < 0) | (codes >= levels[factors])).any(axis=0)
    if wrong.any():
        column = factors[wrong.argmax()]
        raise ValueError(f"Column {column} must hold the codes 0 to {levels[column] - 1}.")
    return levels


def _beside(values: Floats, offsets: Floats | float) -> Floats:
    points = np.empty((len(values), 2 * values.shape[1]))
    points[:, : values.shape[1]], points[:, values.shape[1] :] = values, offsets
    return points
