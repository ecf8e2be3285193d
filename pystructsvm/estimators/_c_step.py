"""The c-step: an ordinary fit on the kernel sum_v theta_v K_v."""

from .. import _core as core
from ..kernels import Kernel
from ._anova import FittedAnova
from ._subproblem import Subproblem


class CStep(Subproblem):
    """A subproblem whose kernel matrix may be handed to it."""

    gram: core.Gram | None = None

    def _decision_gram(self, kernel: Kernel) -> core.Gram:
        if self.gram is not None:
            return self.gram
        if isinstance(kernel, FittedAnova) and kernel.is_quick(len(self.rows)):
            return kernel.gram(self.sample.x)
        return super()._decision_gram(kernel)
