"""The c-step: an ordinary fit on the kernel sum_v theta_v K_v."""

from collections.abc import Sequence
from dataclasses import replace

from .. import _core as core
from ..kernels import Kernel
from ._anova import FittedAnova
from ._inputs import Options, Setting
from ._subproblem import Solved, Subproblem


class CStep(Subproblem):
    """A subproblem whose kernel matrix may be handed to it."""

    gram: core.Gram | None = None

    def solve(self, settings: Sequence[Setting], options: Options) -> Solved:
        if options.solver == "auto" and self._descent_crawls(settings[0].kernel):
            solved = super().solve(settings, replace(options, solver="active_set"))
            if solved.gaps.max() <= options.tol:  # unless the free set outgrew its factor
                return solved
        return super().solve(settings, options)

    def _descent_crawls(self, kernel: Kernel) -> bool:
        """Many classes and parts put many hinges at their elbows, on an ill-conditioned kernel."""
        many_parts = isinstance(kernel, FittedAnova) and len(kernel.theta) >= 8
        return many_parts and self.sample.n_classes >= 5 and len(self.rows) <= 5000

    def _decision_gram(self, kernel: Kernel) -> core.Gram:
        if self.gram is not None:
            return self.gram
        if isinstance(kernel, FittedAnova) and kernel.is_quick(len(self.rows)):
            return kernel.gram(self.sample.x)
        return super()._decision_gram(kernel)
