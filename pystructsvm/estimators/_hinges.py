"""The loss of a structured SVM, written the same way for classes and for amounts."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .._arrays import Codes, Floats
from ._inputs import Sample, Setting


@dataclass(frozen=True)
class Hinges:
    """The loss sum_j weights_j (signs_j f[rows_j, outputs_j] + offsets_j)_+.

    `centring` projects a row of f on the values allowed: for classes, those that sum to zero.
    """

    rows: Codes
    outputs: Codes
    signs: Floats
    offsets: Floats
    weights: Floats
    centring: Floats
    n_rows: int

    @classmethod
    def of(cls, sample: Sample, setting: Setting) -> Self:
        n, k, shares = len(sample.y), sample.n_classes, sample.weights / sample.weights.sum()
        if not k:
            rows, signs = np.tile(np.arange(n), 2), np.repeat([1.0, -1.0], n)
            offsets = -signs * sample.y[rows] - setting.epsilon
            return cls(rows, np.zeros_like(rows), signs, offsets, shares[rows], np.eye(1), n)
        cost = 1 - np.eye(k) if setting.cost is None else np.array(setting.cost)
        weights = cost[np.asarray(sample.y, np.int64)].T * shares
        outputs, rows = np.nonzero(weights)
        ones = np.ones(len(rows))
        return cls(
            rows, outputs, ones, ones / (k - 1), weights[outputs, rows], np.eye(k) - 1 / k, n
        )

    def __len__(self) -> int:
        return len(self.rows)

    def read(self, products: Floats) -> Floats:
        """What each row of `term_products` adds inside each hinge."""
        values = np.take(products, self.outputs * self.n_rows + self.rows, axis=1)
        values *= self.signs
        return values

    def at_constant(self, intercept: Floats) -> Floats:
        """What is inside each hinge when f is constant."""
        return self.signs * intercept[self.outputs] + self.offsets

    def coefficients(self, multipliers: Floats, lam: float) -> Floats:
        """The kernel coefficients, (rows, outputs), that go with the hinges' multipliers."""
        sums = np.zeros((self.n_rows, len(self.centring)))
        np.add.at(sums, (self.rows, self.outputs), self.signs * multipliers)
        return sums @ self.centring / -lam
