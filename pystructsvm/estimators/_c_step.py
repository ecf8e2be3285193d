"""The c-step: an ordinary fit on the kernel sum_v theta_v K_v."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from .. import _core as core
from .._arrays import Floats
from .._parallel import check_stop
from ..kernels import Kernel
from ._anova import FittedAnova
from ._assembly import assemble
from ._fitting import warn_unless_converged
from ._inputs import Model, Options, Sample, Setting
from ._machine import Machine
from ._subproblem import Solved, Subproblem


class CStep:
    """C-steps on one sample, each from the solution of the one before."""

    def __init__(
        self, sample: Sample, setting: Setting, kernel: FittedAnova, options: Options
    ) -> None:
        self._sample, self._setting, self._kernel, self._options = sample, setting, kernel, options
        self._model: Model = "msvm" if sample.n_classes else "svm"
        self._solver = _Solver(self._model, sample, fits=2)

    def solve(self, theta: Floats, lams: Sequence[float], tol: float) -> tuple[FittedAnova, Solved]:
        """The kernel at theta, and the solutions to within `tol` or the options' own tolerance."""
        kernel = self._kernel.reweighted(theta)
        options = replace(self._options, tol=min(tol, self._options.tol))
        return kernel, self._solver.solve([self._at(lam, kernel) for lam in lams], options)

    def machine(self, theta: Floats, lam: float, tol: float) -> Machine:
        """The fit, with the structured objective short of lam_theta's penalty."""
        kernel, solved = self.solve(theta, [lam], tol)
        machine = assemble(self._model, self._sample, self._at(lam, kernel), [solved])
        # The regression machine's objective is the structured one divided by lam.
        return replace(machine, objective=machine.objective * (1 if machine.n_classes else lam))

    def decisions(self, theta: Floats, lams: Sequence[float], new_x: Floats) -> Floats:
        """The outputs on new rows at each lam, with shape (lams, rows, outputs)."""
        kernel, solved = self.solve(theta, lams, self._options.tol)
        warn_unless_converged(solved.gaps.max(), self._options)
        coef = solved.coef.reshape(len(solved.coef), -1)
        support = coef.any(axis=1)
        gram = kernel.gram_of(kernel.points(self._sample.x)[support], kernel.points(new_x))
        values = gram.times(coef[support]).reshape(len(new_x), -1, len(lams)) + solved.intercept
        return values.transpose(2, 0, 1)

    def decisions_at_each(self, thetas: Iterable[Floats], new_x: Floats) -> Iterator[Floats]:
        """The same at the setting's lam, for each theta."""
        previous = None
        for theta in thetas:
            if previous is None or not np.array_equal(theta, previous):
                previous, (values,) = theta, self.decisions(theta, [self._setting.lam], new_x)
            yield values

    def decisions_along(self, thetas: Iterable[Floats], new_x: Floats) -> Iterator[Floats]:
        """The same, for many thetas that each differ from the one before in a few parts."""
        kernel, solver = self._kernel, _Solver(self._model, self._sample)
        points, new_points = kernel.points(self._sample.x), kernel.points(new_x)
        settings, held, worst = [self._at(self._setting.lam, kernel)], kernel.theta, 0.0
        for count, theta in enumerate(thetas):
            check_stop()
            # Starting afresh now and then keeps rounding from building up.
            if count % 100 == 0 or np.count_nonzero(theta) <= np.count_nonzero(theta - held):
                held, grams = np.zeros_like(theta), [np.zeros(())] * 2
            grams = [
                gram + kernel.gram_of(points, rows, theta=theta - held).dense()
                for gram, rows in zip(grams, (None, new_points), strict=True)
            ]
            held, solver.gram = theta, core.StoredGram(grams[0])
            solved = solver.solve(settings, self._options)
            worst = max(worst, solved.gaps[0])
            yield grams[1] @ solved.coef[..., 0] + solved.intercept[:, 0]
        warn_unless_converged(worst, self._options)

    def _at(self, lam: float, kernel: Kernel) -> Setting:
        c = 1 / (float(self._sample.weights.sum()) * lam)
        return replace(self._setting, kernel=kernel, lam=lam, C=c)


class _Solver(Subproblem):
    """A subproblem whose kernel matrix may be handed to it."""

    gram: core.Gram | None = None

    def solve(self, settings: Sequence[Setting], options: Options, proof: bool = True) -> Solved:
        if options.solver == "auto" and self._descent_crawls(settings[0].kernel):
            solved = super().solve(settings, replace(options, solver="active_set"), proof)
            if solved.gaps.max() <= options.tol:  # unless the free set outgrew its factor
                return solved
        return super().solve(settings, options, proof)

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
