"""Kernels on a thinned basis.

Keeping only the kernel functions of the rows S gives the same problem on the kernel
K[:, S] K[S, S]^+ K[S, :], which is a linear kernel on len(S) features.
"""

import numpy as np

from .. import _core as core
from .._arrays import Codes, Flags, Floats
from ..kernels import Kernel
from ._fitted_kernels import kernel_matrix
from ._grams import GramSource
from ._inputs import Sample, Setting

MOST_BASIS_VALUES = 25_000_000  # rows times basis functions
# Weaker directions of K[S, S] would need coefficients that cancel beyond double precision.
_WEAKEST = 1e-10


class ThinnedSource(GramSource):
    """The kernel matrices of training rows, where only those in `basis` may have coefficients."""

    def __init__(self, x: Floats, basis: Flags) -> None:
        super().__init__(x, 1)
        self._basis = np.flatnonzero(basis)
        self._features = self._whitening = np.zeros((0, 0))

    def gram(self, kernel: Kernel) -> core.Gram:
        return self._linear(_columns((kernel,), self.x, None, self._basis))

    def grouped(self, kernels: tuple[Kernel, ...], groups: Codes, constant: float) -> core.Gram:
        gram = self._linear(_columns(kernels, self.x, groups, self._basis))
        return core.GroupedGram([gram] * len(kernels), groups, groups, constant)

    def on_basis(self, coef: Floats) -> Floats:
        """The coefficients of the basis that give the same function as `coef` does here."""
        moved = np.zeros_like(coef)
        weights = np.tensordot(self._features.T, coef, 1)
        moved[self._basis] = np.tensordot(self._whitening, weights, 1)
        return moved

    def _linear(self, columns: Floats) -> core.Gram:
        values, vectors = np.linalg.eigh(columns[self._basis])
        kept = values > _WEAKEST * values.max(initial=0)
        # The column of zeros stands in for a basis that is empty.
        self._whitening = np.pad(vectors[:, kept] / np.sqrt(values[kept]), ((0, 0), (0, 1)))
        self._features = np.ascontiguousarray(columns @ self._whitening)
        return core.linear_gram(self._features)


def check_basis_size(rows: int, count: int) -> None:
    if rows * count > MOST_BASIS_VALUES:
        raise ValueError(
            f"A basis of {count:,} functions on {rows:,} rows is too large: their product can be "
            f"at most {MOST_BASIS_VALUES:,}."
        )


def choose_basis(sample: Sample, setting: Setting, count: int, seed: int) -> Flags:
    """Up to `count` rows, each drawn in proportion to what the rows before leave unexplained of it.

    This is a Cholesky factorisation with random pivots. `setting` has learnt kernels.
    """
    x, z = sample.x, sample.x if sample.z is None else sample.z
    groups, corrections = sample.group_codes(), setting.correction
    unexplained = kernel_matrix(setting.kernel, x).diagonal()
    if isinstance(corrections, tuple):
        unexplained += GramSource(z, 1).grouped(corrections, groups, 0.0).diagonal()
    random, noise = np.random.default_rng(seed), _WEAKEST * unexplained.max()
    chosen, factor = np.zeros(len(x), bool), np.zeros((min(count, len(x)), len(x)))
    for rank in range(len(factor)):
        odds = np.where(unexplained > noise, unexplained, 0) * sample.weights * ~chosen
        if not odds.any():
            break
        pivot = random.choice(len(x), 1, p=odds / odds.sum())
        column = _columns((setting.kernel,), x, None, pivot)
        if isinstance(corrections, tuple):
            column += _columns(corrections, z, groups, pivot)
        factor[rank] = (column.T - factor[:rank, pivot].T @ factor[:rank]) / unexplained[
            pivot
        ] ** 0.5
        unexplained -= factor[rank] ** 2
        chosen[pivot] = True
    return chosen


def _columns(kernels: tuple[Kernel, ...], x: Floats, groups: Codes | None, basis: Codes) -> Floats:
    """K[:, basis], for one kernel or for one in each group."""
    if not len(basis):
        return np.zeros((len(x), 0))
    grams = {kernel: kernel_matrix(kernel, x[basis], x) for kernel in set(kernels)}
    if groups is None:
        return grams[kernels[0]].dense()
    return core.GroupedGram([grams[k] for k in kernels], groups, groups[basis], 0.0).dense()
