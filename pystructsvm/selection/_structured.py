"""The recipe of the structured SVM, which is tuned in three stages."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, Self

import numpy as np

from .._arrays import Codes, Floats
from ..estimators import Model, Sample, Setting, Structure, StructuredMachine, StructuredProblem
from ..formula import Design, Rows
from ..kernels import RBF, Anova, Kernel
from ._analytic import standard_deviation
from ._grids import Space, epsilon_axis, kernel_axis, ladder, lam_axis
from ._machines import MachinePredictor, Scaling, View
from ._method import Recipe, Setup
from ._metrics import Cost
from ._response import response
from ._search import Axis, Candidate, search
from ._svm import Numbers
from ._theta_search import FoldThetas, few_at_once, search_lam_theta, within_one_se
from ._tuning import Tuning


@dataclass(frozen=True)
class StructuredPredictor(MachinePredictor):
    """A machine on the selected terms, with every part's theta and term."""

    theta: Floats
    terms: Codes

    @property
    def structured(self) -> StructuredMachine:
        return StructuredMachine(self.machine, self.theta, self.terms)


@dataclass(frozen=True)
class Scaled:
    """A structured problem on rows that were scaled for it."""

    problem: StructuredProblem
    view: View

    def predictor(self, fitted: StructuredMachine) -> StructuredPredictor:
        scaling = Scaling(self.view, None, privileged=False)
        return StructuredPredictor(fitted.machine, scaling, fitted.theta, fitted.terms)


@dataclass(frozen=True)
class StructuredRecipe(Recipe):
    """Each parameter holds the values to try, or None for a default grid.

    `lam_final="same"` keeps lam in the last c-step.
    """

    kernel: tuple[Kernel, ...]
    lam: Numbers = None
    lam_theta: Numbers = None
    lam_final: Numbers | Literal["same"] = "same"
    epsilon: Numbers = None
    screen: tuple[int | None, ...] = (None,)
    structure: Structure = Structure()  # noqa: RUF009 (immutable)
    cost: Cost | None = None
    one_se: bool = False
    regression: bool = False

    @property
    def name(self) -> str:
        return "Structured SVM"

    @property
    def reading(self) -> Model:
        return "svm" if self.regression else "msvm"

    def tune(self, setup: Setup, rows: Rows) -> tuple[Self, Tuning]:
        tuned, first = self.tune_lam(setup, rows)
        thetas = FoldThetas(partial(tuned._problem, setup), setup, rows)
        tuned, second = tuned._tune_lam_theta(setup, rows, thetas, first.error)
        if self.lam_final == "same":
            return tuned, first.then(second)
        around_lam = ladder(tuned._value("lam"), 1 / 4, range(-1, 4), range(-4, 8))
        axis = _descending(self.lam_final) if self.lam_final else around_lam
        tuned, third = tuned._search({"lam_final": axis}, setup, rows, "lam_final", thetas)
        return tuned, first.then(second).then(third)

    def tune_lam(self, setup: Setup, rows: Rows) -> tuple[Self, Tuning]:
        """The first stage: lam, with the kernel, epsilon and the screen, at theta = 1."""
        space = Space(setup.design.inputs, rows.variables, rows.weights, setup.scale)
        y = np.asarray(response(rows), np.float64)
        kernels = self._kernel_axis(space)
        axes = {"lam": _descending(self.lam) if self.lam else self._lam_axis(kernels, space, y)}
        if self.regression:
            axes["epsilon"] = Axis(self.epsilon) if self.epsilon else epsilon_axis(space, y)
        axes["kernel"] = kernels
        if self.screen != (None,):
            axes["screen"] = Axis(self.screen)
        return self._search(axes, setup, rows, "lam")

    def fit(self, setup: Setup, rows: Rows) -> StructuredPredictor:
        scaled = self.scaled(setup, rows)
        return scaled.predictor(scaled.problem.fit(self._value("lam_theta"), self._lam_final()))

    def params(self, design: Design) -> dict[str, Any]:
        structure, names = self.structure, design.inputs.term_names
        params = {name: self._value(name) for name in ("lam", "lam_theta")}
        params |= {"lam_final": self._lam_final(), "kernel": self.kernel[0]}
        params |= {"theta_max": structure.theta_max, "update": structure.update}
        params |= {"epsilon": self._value("epsilon")} if self.regression else {}
        params |= {"keep": [names[term] for term in structure.keep]} if structure.keep else {}
        return params | ({"screen": self.screen[0]} if self.screen[0] else {})

    def scaled(self, setup: Setup, rows: Rows) -> Scaled:
        """The problem on these rows, once `tune_lam` has fixed what it depends on."""
        inputs = setup.design.inputs
        view = View(inputs.learn(rows.variables, rows.weights, setup.scale), by_variable=True)
        x = view.read(rows.variables)
        sample = Sample(x, response(rows), setup.n_classes, setup.weights(rows))
        setting = Setting(
            Anova(self.kernel[0], inputs.terms, inputs.levels),
            epsilon=self._value("epsilon") if self.regression else 0.0,
            lam=self._value("lam"),
            cost=self.cost,
        )
        structure = replace(self.structure, screen=self.screen[0])
        return Scaled(StructuredProblem(sample, setting, structure, setup.options), view)

    def _value(self, name: str) -> Any:
        return getattr(self, name)[0]

    def _lam_final(self) -> float:
        return float(self._value("lam" if self.lam_final == "same" else "lam_final"))

    def _with(self, candidate: Candidate) -> Self:
        fixed: dict[str, Any] = {name: (value,) for name, value in candidate.items()}
        return replace(self, **fixed)

    def _kernel_axis(self, space: Space) -> Axis:
        """As in other models, but an omitted width is on the scale of one variable."""
        if RBF() not in self.kernel:
            return kernel_axis(self.kernel, space)
        unit = math.sqrt(space.variance / space.x.shape[1])
        widths = RBF(width=[unit * factor for factor in (4, 2, 1, 0.5)])
        return kernel_axis(tuple(widths if k == RBF() else k for k in self.kernel), space)

    def _lam_axis(self, kernels: Axis, space: Space, y: Floats) -> Axis:
        """The grid for a kernel of one term, which never grows upwards.

        A penalty that suits the sum of many terms would flatten the few that the next stage tries.
        """
        size = space.size(kernels)
        if not isinstance(kernels.values[0], RBF):
            size /= len(space.inputs.terms)
        if self.regression and np.ptp(y) > 0:
            size *= 2 / standard_deviation(y, space.weights)
        wide = lam_axis(size, space, self.cost)
        return Axis(wide.values[wide.start.start :], range(len(wide.start)))

    def _problem(self, setup: Setup, rows: Rows) -> StructuredProblem:
        return self.scaled(setup, rows).problem

    def _tune_lam_theta(
        self, setup: Setup, rows: Rows, thetas: FoldThetas, full_error: float
    ) -> tuple[Self, Tuning]:
        """The second stage. `full_error` is that of theta = 1, or NaN."""
        grid = self.lam_theta or tuple(self._problem(setup, rows).lam_theta_grid().tolist())
        values = _descending(grid).values

        def score(some: tuple[float, ...]) -> Tuning:
            return self._search({"lam_theta": Axis(some)}, setup, rows, "lam_theta", thetas)[1]

        tuning = search_lam_theta(values, score, thetas, np.nan if self.lam_theta else full_error)
        if not tuning.rounds:
            return self._with({"lam_theta": values[(len(values) - 1) // 2]}), tuning
        tuning = within_one_se(tuning) if self.one_se else tuning
        return self._with({"lam_theta": values[tuning.rounds[0].chosen]}), tuning

    def _search(
        self,
        axes: dict[str, Axis],
        setup: Setup,
        rows: Rows,
        stage: str,
        thetas: FoldThetas | None = None,
    ) -> tuple[Self, Tuning]:
        def decide(candidates: list[Candidate], train: Rows, held_out: Rows) -> Floats:
            """Candidates that differ only in the stage's own parameter share one problem."""
            alike = defaultdict(list)
            for at, candidate in enumerate(candidates):
                alike[tuple(value for name, value in candidate.items() if name != stage)].append(at)
            decisions = np.empty((len(candidates), len(held_out), setup.n_classes or 1))
            for places in alike.values():
                values = [candidates[at][stage] for at in places]
                scaled = self._with(candidates[places[0]]).scaled(setup, train)
                problem, new_x = scaled.problem, scaled.view.read(held_out.variables)
                if thetas is None:
                    decisions[places] = problem.c_step.decisions(problem.start, values, new_x)
                elif stage == "lam_theta":
                    each = (thetas.at(value, train, problem) for value in values)
                    decisions[places] = list(problem.c_step.decisions_at_each(each, new_x))
                else:
                    theta = thetas.at(self._value("lam_theta"), train, problem)
                    decisions[places] = problem.c_step.decisions(theta, values, new_x)
            return decisions

        with few_at_once(setup, rows):
            best, tuning = search(
                axes, decide, setup, rows, self.reading, cost=self.cost, stage=stage
            )
        return self._with(best), tuning


def _descending(values: tuple[float, ...]) -> Axis:
    """Ties go to the larger penalty."""
    return Axis(tuple(sorted(set(values), reverse=True)))
