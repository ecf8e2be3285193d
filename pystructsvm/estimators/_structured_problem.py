"""The structured SVM on one sample: c-steps, theta-steps and the ways to combine them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from .. import _core as core
from .._arrays import Flags, Floats
from .._checks import check_number
from .._parallel import check_stop
from ..kernels import Anova, Kernel
from ._anova import FittedAnova, learn_anova
from ._assembly import assemble
from ._c_step import CStep
from ._fitting import warn_unless_converged
from ._hinges import Hinges
from ._inputs import Model, Options, Sample, Setting
from ._joint import joint_optimum
from ._parts import part_terms
from ._screening import screened
from ._structure import Structure, StructuredMachine
from ._subproblem import Solved
from ._theta_step import ThetaProblem, ThetaStep

EXACT = 1e-10  # a theta-step magnifies the errors of the c-step before it
LAM_THETAS = 20  # values in the default grid
DEEPEST = 2.0**-14  # the least share of its first value that it falls to
MODEST_PARTS = 500


class StructuredProblem:
    """Rows, a kernel and lam, ready to be fitted at any lam_theta.

    Each c-step starts from the solution of the one before.
    """

    def __init__(
        self, sample: Sample, setting: Setting, structure: Structure, options: Options
    ) -> None:
        self.sample, self.setting, self.structure = sample, setting, structure
        self.options = options
        self.model: Model = "msvm" if sample.n_classes else "svm"
        anova = _as_anova(setting.kernel)
        self.terms = part_terms(anova, sample.x.shape[1])
        structure.check_size(len(self.terms), len(sample.y), sample.n_classes)
        self.kernel = learn_anova(anova, sample.x, sample.weights)
        if any(term not in range(self.terms[-1] + 1) for term in structure.keep):
            raise ValueError(f"keep must hold positions of terms, from 0 to {self.terms[-1]}.")
        kept = np.isin(self.terms, structure.keep)
        self.free = self._passing(anova, kept) & ~kept
        self.fixed: Floats = np.where(kept, min(1.0, structure.theta_max), 0.0)
        self.start = self.fixed + self.free
        self._solver = CStep(self.model, sample, fits=2)

    def fit(self, lam_theta: float, lam_final: float | None = None) -> StructuredMachine:
        """Find theta, and end with a c-step at `lam_final`, which defaults to lam."""
        check_number("lam_theta", lam_theta)
        if self.structure.update != "optimal":
            return self.fit_at(next(self.thetas([lam_theta])), lam_theta, lam_final)
        if lam_final not in (None, self.setting.lam):
            raise ValueError('With update="optimal" there is one lam: leave lam_final out.')
        theta, bound = self._optimum(lam_theta)
        machine = self._fit_at(theta, lam_theta, self.setting.lam, EXACT).machine
        gap = max(0.0, 1 - bound / machine.objective) if machine.objective else 0.0
        warn_unless_converged(gap, self.options)
        certified = replace(machine, duality_gap=gap)
        return StructuredMachine(certified, theta, self.terms)

    def fit_at(
        self, theta: Floats, lam_theta: float, lam_final: float | None = None
    ) -> StructuredMachine:
        """The last c-step."""
        lam = self.setting.lam if lam_final is None else check_number("lam_final", lam_final)
        fitted = self._fit_at(theta, lam_theta, lam, self.options.tol)
        warn_unless_converged(fitted.machine.duality_gap, self.options)
        return fitted

    def thetas(self, lam_thetas: Sequence[float]) -> Iterator[Floats]:
        """Theta at each of these falling penalties, found as it is asked for."""
        if self.structure.update == "optimal":
            return (self._optimum(value)[0] for value in lam_thetas)
        if not self.structure.steps:
            return (self.start for _ in lam_thetas)
        return map(self._alternate, lam_thetas, self.first_step.solve(lam_thetas))

    def decisions(self, theta: Floats, lams: Sequence[float], new_x: Floats) -> Floats:
        """The outputs on new rows of a c-step at each lam, with shape (lams, rows, outputs)."""
        setting, solved = self._c_step(theta, lams, self.options.tol)
        warn_unless_converged(solved.gaps.max(), self.options)
        kernel, coef = setting.kernel, solved.coef.reshape(len(solved.coef), -1)
        assert isinstance(kernel, FittedAnova)
        support = coef.any(axis=1)
        gram = kernel.gram_of(kernel.points(self.sample.x)[support], kernel.points(new_x))
        values = gram.times(coef[support]).reshape(len(new_x), -1, len(lams)) + solved.intercept
        return values.transpose(2, 0, 1)

    def decisions_at_each(self, thetas: Iterable[Floats], new_x: Floats) -> Iterator[Floats]:
        """The same at lam, for each theta."""
        previous = None
        for theta in thetas:
            if previous is None or not np.array_equal(theta, previous):
                previous, (values,) = theta, self.decisions(theta, [self.setting.lam], new_x)
            yield values

    def decisions_along(self, thetas: Iterable[Floats], new_x: Floats) -> Iterator[Floats]:
        """The same, for many thetas that each differ little from the one before."""
        points, new_points = self._theta_problem.points, self.kernel.points(new_x)
        solver, held, worst = CStep(self.model, self.sample), self.fixed * np.nan, 0.0
        settings, grams = [self._at(self.setting.lam, self.kernel)], [np.zeros(0)] * 2
        for count, theta in enumerate(thetas):
            check_stop()
            # Starting afresh now and then keeps rounding from building up.
            if count % 100 == 0 or np.count_nonzero(theta) <= np.count_nonzero(theta - held):
                held, grams = np.zeros_like(theta), [np.zeros(())] * 2
            grams = [
                gram + self.kernel.gram_of(points, rows, theta=theta - held).dense()
                for gram, rows in zip(grams, (None, new_points), strict=True)
            ]
            held, solver.gram = theta, core.StoredGram(grams[0])
            solved = solver.solve(settings, self.options)
            worst = max(worst, solved.gaps[0])
            yield grams[1] @ solved.coef[..., 0] + solved.intercept[:, 0]
        warn_unless_converged(worst, self.options)

    def lam_theta_grid(self) -> Floats:
        """Penalties that go from the constant model to about the full one.

        Where the parts far outnumber the hinges, all but the last select a modest number of them.
        """
        step = self.first_step
        gains, prices = step.gains(), step.prices[step.prices > 0]
        high = gains.max(initial=0)
        if self.structure.update == "optimal":
            high = self._theta_step(self.fixed).prices.max(initial=high)
        if high <= 0 or not len(prices):
            return np.ones(1)
        low = np.clip(prices.min() / 2, high * DEEPEST, high / 16)
        modest = max(MODEST_PARTS, len(self._theta_problem.hinges))
        if self.structure.update != "optimal" and len(gains) > 2 * modest:
            low = max(low, gains[modest])
        grid = np.geomspace(1.25 * high, low, LAM_THETAS)
        return np.append(grid, step.full_below / 2) if 0 < step.full_below < low else grid

    @cached_property
    def first_step(self) -> ThetaStep:
        """The theta-step that follows the c-step at theta = 1."""
        return self._theta_step(self.start)

    @cached_property
    def _theta_problem(self) -> ThetaProblem:
        points, hinges = self.kernel.points(self.sample.x), Hinges.of(self.sample, self.setting)
        lam, cap = self.setting.lam, self.structure.theta_max
        return ThetaProblem(self.kernel, points, hinges, lam, cap, self.free, self.fixed)

    def _passing(self, anova: Anova, kept: Flags) -> Flags:
        """The parts all of whose columns pass the screen. Factors and kept columns always do."""
        if self.structure.screen is None:
            return np.ones(len(kept), bool)
        starts, members = self.kernel.starts, self.kernel.variables
        exempt = np.array(anova.levels or [0] * self.sample.x.shape[1]) > 0
        exempt[members[np.repeat(kept, np.diff(starts))]] = True
        passed = screened(self.sample, int(self.structure.screen), exempt)
        return np.logical_and.reduceat(passed[members], starts[:-1])

    def _at(self, lam: float, kernel: Kernel) -> Setting:
        c = 1 / (float(self.sample.weights.sum()) * lam)
        return replace(self.setting, kernel=kernel, lam=lam, C=c)

    def _c_step(self, theta: Floats, lams: Sequence[float], tol: float) -> tuple[Setting, Solved]:
        kernel = self.kernel.reweighted(theta)
        settings = [self._at(lam, kernel) for lam in lams]
        options = replace(self.options, tol=min(tol, self.options.tol))
        return settings[0], self._solver.solve(settings, options)

    def _fit_at(self, theta: Floats, lam_theta: float, lam: float, tol: float) -> StructuredMachine:
        setting, solved = self._c_step(theta, [lam], tol)
        machine = assemble(self.model, self.sample, setting, [solved])
        # The regression machine's objective is the structured one divided by lam.
        objective = machine.objective * (1 if self.sample.n_classes else lam)
        machine = replace(machine, objective=objective + lam_theta * float(theta.sum()))
        return StructuredMachine(machine, theta, self.terms)

    def _theta_step(self, theta: Floats) -> ThetaStep:
        _, solved = self._c_step(theta, [self.setting.lam], EXACT)
        return ThetaStep(self._theta_problem, theta, solved.coef[..., 0], solved.intercept[:, 0])

    def _alternate(self, lam_theta: float, theta: Floats) -> Floats:
        """The steps after the first, which gave `theta`."""
        for _ in range(self.structure.steps - 1):
            previous, theta = theta, next(self._theta_step(theta).solve([lam_theta]))
            if np.array_equal(theta, previous):
                break
        return theta

    def _optimum(self, lam_theta: float) -> tuple[Floats, float]:
        """The jointly optimal theta, and a lower bound on the objective."""
        smallest = self._fit_at(self.fixed, lam_theta, self.setting.lam, EXACT).machine
        constant_is_lossless = smallest.objective <= lam_theta * self.fixed.sum()
        if constant_is_lossless or not self.free.any():
            return self.fixed, smallest.objective * (1 - smallest.duality_gap)
        return joint_optimum(self._theta_problem, lam_theta, smallest.objective)


def _as_anova(kernel: object) -> Anova:
    if not isinstance(kernel, Kernel):
        raise TypeError(f"kernel must be an object such as Spline() or Linear(), not {kernel!r}.")
    return kernel if isinstance(kernel, Anova) else Anova(kernel)
