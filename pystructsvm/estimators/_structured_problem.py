"""The structured SVM on one sample: c-steps, theta-steps and the ways to combine them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from .._arrays import Flags, Floats
from .._checks import check_number
from ..kernels import Anova, Kernel
from ._anova import learn_anova
from ._c_step import CStep
from ._fitting import warn_unless_converged
from ._hinges import Hinges
from ._inputs import Options, Sample, Setting
from ._joint import joint_optimum
from ._parts import part_terms
from ._screening import screened
from ._structure import Structure, StructuredMachine
from ._theta_step import ThetaProblem, ThetaStep

EXACT = 1e-10  # a theta-step magnifies the errors of the c-step before it
LAM_THETAS = 20  # values in the default grid
DEEPEST = 2.0**-14  # the least share of its first value that it falls to
MODEST_PARTS = 500


class StructuredProblem:
    """Rows, a kernel and lam, ready to be fitted at any lam_theta."""

    def __init__(
        self, sample: Sample, setting: Setting, structure: Structure, options: Options
    ) -> None:
        self.sample, self.setting, self.structure = sample, setting, structure
        self.options = options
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
        self.c_step = CStep(sample, setting, self.kernel, options)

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

    def _fit_at(self, theta: Floats, lam_theta: float, lam: float, tol: float) -> StructuredMachine:
        machine = self.c_step.machine(theta, lam, tol)
        machine = replace(machine, objective=machine.objective + lam_theta * float(theta.sum()))
        return StructuredMachine(machine, theta, self.terms)

    def _theta_step(self, theta: Floats) -> ThetaStep:
        _, solved = self.c_step.solve(theta, [self.setting.lam], EXACT)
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
