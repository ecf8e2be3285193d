"""Decides whether a training kernel matrix is stored, cached or computed as needed."""

from .. import _core as core
from .._arrays import Codes, Floats
from ..kernels import RBF, Kernel, Linear
from ._anova import FittedAnova
from ._fitted_kernels import kernel_matrix, number

# A stored matrix takes 12 bytes an entry, so 110 MB at this size.
MOST_STORED_ROWS = 3000
CACHE_BYTES = 400 << 20
# With fewer columns than this, computing a kernel value is as quick as reading it from memory.
COSTLY_COLUMNS = 100


class GramSource:
    """The kernel matrices of one set of training rows, for a run of `fits` fits.

    Gaussian kernels share their distances, and the latest matrix is kept for the next request.
    """

    def __init__(self, x: Floats, fits: int) -> None:
        self.x = x
        self._fits = fits
        self._distances: core.StoredGram | None = None
        self._latest: dict[Kernel, core.Gram] = {}

    def gram(self, kernel: Kernel) -> core.Gram:
        return self._grams((kernel,))[0]

    def grouped(self, kernels: tuple[Kernel, ...], groups: Codes, constant: float) -> core.Gram:
        """The matrix with kernels[r] + constant within group r, and zeros across groups."""
        gram = core.GroupedGram(self._grams(kernels), groups, groups, constant)
        return gram.stored() if self._small_and_reused() else gram

    def _small_and_reused(self) -> bool:
        """Whether reading a stored matrix beats even the products that exploit structure."""
        return self._fits > 1 and self.x.shape[0] <= 300

    def _grams(self, kernels: tuple[Kernel, ...]) -> list[core.Gram]:
        distinct = dict.fromkeys(kernels)
        self._latest = {k: gram for k, gram in self._latest.items() if k in distinct}
        for kernel in distinct:
            if kernel not in self._latest:
                self._latest[kernel] = self._build(kernel, len(distinct))
        return [self._latest[kernel] for kernel in kernels]

    def _build(self, kernel: Kernel, sharers: int) -> core.Gram:
        rows, columns = self.x.shape
        fits_in_memory = rows * rows * sharers <= MOST_STORED_ROWS**2
        if isinstance(kernel, Linear):
            gram = kernel_matrix(kernel, self.x)
            wide = rows <= 4 * columns or self._small_and_reused()
            return gram.stored() if fits_in_memory and wide else gram

        costly = columns >= COSTLY_COLUMNS or isinstance(kernel, FittedAnova)
        if fits_in_memory and self._fits > 1 and isinstance(kernel, RBF):
            if self._distances is None:
                self._distances = core.distance_gram(self.x).stored()
            return self._distances.gaussian(number(kernel.gamma))
        gram = kernel_matrix(kernel, self.x)
        if fits_in_memory and (self._fits > 1 or (costly and rows <= 1000)):
            return gram.stored()
        return core.CachedGram(gram, CACHE_BYTES // sharers) if costly else gram
