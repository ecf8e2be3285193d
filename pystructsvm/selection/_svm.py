"""The recipe of a single machine: the SVM, SVM+, SVM+MTL or the multicategory SVM."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np

from .._arrays import Floats
from ..estimators import Model, Sample, Setting, check_classes, check_msvm_size, fit_machine
from ..formula import Design, Rows
from ..kernels import Kernel
from ._analytic import analytic_c, analytic_epsilon
from ._grids import Space, c_axis, epsilon_axis, kernel_axis, lam_axis, penalty_axis
from ._machines import MachinePredictor, Scaling, decide_settings, prepare_setting
from ._method import Recipe, Setup
from ._metrics import Cost
from ._per_group import PerGroup
from ._response import response
from ._search import Axis, Candidate, search
from ._tuning import Tuning

NAMES = {"svm": "SVM", "svm_plus": "SVM+", "svm_mtl": "SVM+MTL", "msvm": "Multicategory SVM"}

Numbers = tuple[float, ...] | None


@dataclass(frozen=True)
class SVMRecipe(Recipe):
    """Each parameter holds the values to try, or None for a default grid."""

    model: Model
    kernel: tuple[Kernel, ...]
    C: Numbers | Literal["analytic"] = None
    epsilon: Numbers | Literal["analytic"] = None
    lam: Numbers = None
    correction: tuple[Kernel | PerGroup, ...] = ()
    correction_penalty: Numbers = None
    intercepts: tuple[str, ...] = ("free",)
    cost: Cost | None = None

    @property
    def name(self) -> str:
        return NAMES[self.model]

    @property
    def reading(self) -> Model:
        return self.model

    @property
    def needs_groups(self) -> bool:
        return self.model == "svm_mtl"

    def tune(self, setup: Setup, rows: Rows) -> tuple[Self, Tuning]:
        if self.model == "msvm":
            check_msvm_size(len(rows), setup.n_classes)
        elif self.correction:
            check_classes(len(rows), setup.n_classes, len(setup.design.group_levels))
        axes, tuning = self._axes(setup, rows), Tuning()
        if settled := self._settled_by_single_svm(axes, setup):
            shared = {name: axes[name] for name in axes if name in ("C", "epsilon", "kernel")}
            best, tuning = self._search("svm", shared, setup, rows)
            axes |= {name: Axis((best[name],)) for name in settled}
        best, last = self._search(self.model, axes, setup, rows)
        best |= self._analytic(setup, rows)
        fixed: dict[str, Any] = {name: (value,) for name, value in best.items()}
        return replace(self, **fixed), tuning.then(last)

    def fit(self, setup: Setup, rows: Rows) -> MachinePredictor:
        scaling, sample, setting = self.prepare(setup, rows)
        return MachinePredictor(fit_machine(self.model, sample, setting, setup.options), scaling)

    def prepare(self, setup: Setup, rows: Rows) -> tuple[Scaling, Sample, Setting]:
        """What a recipe that `tune` returned is fitted to."""
        return prepare_setting(self.model, self._setting(self._values(setup.design)), setup, rows)

    def open_parameters(self, setup: Setup, rows: Rows) -> list[str]:
        """The parameters that `tune` would have to choose."""
        return [name for name, axis in self._axes(setup, rows).items() if len(axis.values) > 1]

    def params(self, design: Design) -> dict[str, Any]:
        values = self._values(design)
        if isinstance(correction := values.get("correction"), PerGroup):
            values["correction"] = correction.by_label(design.group_levels)
        return values

    def _names(self, design: Design) -> list[str]:
        """The model's parameters. Ties in tuning are settled in this order."""
        names = ["lam" if self.model == "msvm" else "C"]
        names += ["kernel"] if design.classes else ["epsilon", "kernel"]
        names += ["correction", "correction_penalty"] if self.correction else []
        return [*names, "intercepts"] if self.model == "svm_mtl" else names

    def _values(self, design: Design) -> Candidate:
        return {name: getattr(self, name)[0] for name in self._names(design)}

    def _setting(self, candidate: Candidate) -> Setting:
        if isinstance(correction := candidate.get("correction"), PerGroup):
            candidate = candidate | {"correction": correction.kernels}
        return Setting(**candidate, cost=self.cost)

    def _axes(self, setup: Setup, rows: Rows) -> dict[str, Axis]:
        design = setup.design
        space = z_space = Space(design.inputs, rows.variables, rows.weights, setup.scale)
        if self.model == "svm_plus" and design.privileged and rows.privileged is not None:
            z_space = Space(design.privileged, rows.privileged, rows.weights, setup.scale)
        kernels = kernel_axis(self.kernel, space)
        corrections = kernel_axis(self.correction, z_space)
        y = np.asarray(response(rows), dtype=float)

        def axis(name: str) -> Axis:
            match name, getattr(self, name):
                case "kernel", _:
                    return kernels
                case "correction", _:
                    return corrections
                case _, "analytic":
                    return Axis(("analytic",))
                case "C", None:
                    return c_axis(space.size(kernels), space, None if design.classes else y)
                case "epsilon", None:
                    return epsilon_axis(space, y)
                case "lam", None:
                    return lam_axis(space.size(kernels), space, self.cost)
                case "correction_penalty", None:
                    return penalty_axis(z_space.size(corrections), space.size(kernels))
            return Axis(getattr(self, name))

        return {name: axis(name) for name in self._names(design)}

    def _analytic(self, setup: Setup, rows: Rows) -> Candidate:
        """The analytic parameters. Like the scaling, they are learnt again in each fold."""
        y, values = np.asarray(rows.y, dtype=float), {}
        if self.C == "analytic":
            values["C"] = analytic_c(y, rows.weights)
        if self.epsilon == "analytic":
            x = Space(setup.design.inputs, rows.variables, rows.weights, setup.scale).x
            values["epsilon"] = analytic_epsilon(x, y, rows.weights)
        return values

    def _settled_by_single_svm(self, axes: dict[str, Axis], setup: Setup) -> list[str]:
        """The parameters to take from a single SVM, where one grid over all would be too large."""
        own = (axes[name] for name in ("correction", "correction_penalty") if name in axes)
        if all(len(axis.values) == 1 for axis in own):
            return []
        if setup.n_classes:
            return ["kernel"] if axes["kernel"].window else []
        listed = ["kernel"] if len(axes["kernel"].values) > 1 else []
        return listed + [name for name in ("C", "epsilon") if axes[name].window]

    def _search(
        self, model: Model, axes: dict[str, Axis], setup: Setup, rows: Rows
    ) -> tuple[Candidate, Tuning]:
        made: dict[tuple[Any, ...], Setting] = {}  # every fold asks for the same ones

        def setting(candidate: Candidate) -> Setting:
            key = tuple(candidate.values())
            return made.get(key) or made.setdefault(key, self._setting(candidate))

        def decide(candidates: list[Candidate], train: Rows, held_out: Rows) -> Floats:
            analytic = self._analytic(setup, train)
            settings = [setting(candidate | analytic) for candidate in candidates]
            return decide_settings(model, settings, setup, train, held_out)

        return search(axes, decide, setup, rows, model, cost=self.cost, stage=model)
