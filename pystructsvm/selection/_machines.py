"""From a design's rows to the estimators' arrays, with the scaling learnt on the training part."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .._arrays import Floats
from ..estimators import Machine, Model, Sample, Setting, grid_decisions
from ..formula import Encoding, Inputs, Rows
from ..kernels import Anova, Kernel, Spline
from ._method import Predictor, Setup
from ._response import response


@dataclass(frozen=True)
class View:
    """What one kernel reads: the model matrix or, for splines, the variables themselves."""

    encoding: Encoding
    by_variable: bool

    def read(self, variables: Floats) -> Floats:
        if self.by_variable:
            return self.encoding.scaled_variables(variables)
        return self.encoding.matrix(variables)


@dataclass(frozen=True)
class Scaling:
    """The views of a model's kernels. `z` is None where the correction reads `x`, or is absent."""

    x: View
    z: View | None
    privileged: bool

    def read(self, rows: Rows) -> tuple[Floats, Floats | None]:
        """x and z. New rows have no privileged columns, and so no z."""
        source = rows.privileged if self.privileged else rows.variables
        z = None if self.z is None or source is None else self.z.read(source)
        return self.x.read(rows.variables), z


@dataclass(frozen=True)
class MachinePredictor(Predictor):
    """One machine and its scaling."""

    machine: Machine
    scaling: Scaling

    def decision(self, rows: Rows) -> Floats:
        x, z = self.scaling.read(rows)
        if self.machine.model == "svm_mtl":
            return self.machine.decision(x, rows.groups, z)
        return self.machine.decision(x)

    @property
    def objective(self) -> float:
        return self.machine.objective

    @property
    def duality_gap(self) -> float:
        return self.machine.duality_gap

    @property
    def one_class_groups(self) -> tuple[int, ...]:
        return tuple(map(int, self.machine.one_class_groups))


def prepare_setting(
    model: Model, setting: Setting, setup: Setup, rows: Rows
) -> tuple[Scaling, Sample, Setting]:
    """The scaling that the rows teach, and the rows and the setting as the estimators take them."""
    scaling = _learn(model, _splines(setting), setup, rows)
    return scaling, _sample(model, scaling, setup, rows), _on_terms(setting, scaling, setup)


def decide_settings(
    model: Model, settings: Sequence[Setting], setup: Setup, train: Rows, held_out: Rows
) -> Floats:
    """Fit each setting to `train`; its decision values on `held_out`, (settings, rows, outputs)."""
    alike = defaultdict(list)
    for index, setting in enumerate(settings):
        alike[_splines(setting)].append(index)
    blocks = []
    for splines, indices in alike.items():
        scaling = _learn(model, splines, setup, train)
        fitted, new = (_sample(model, scaling, setup, rows) for rows in (train, held_out))
        grid = [_on_terms(settings[index], scaling, setup) for index in indices]
        blocks.append(grid_decisions(model, fitted, grid, new, setup.options))
    if len(blocks) == 1:
        return blocks[0]
    return np.concatenate(blocks)[np.argsort(np.concatenate(list(alike.values())))]


def _splines(setting: Setting) -> tuple[bool, bool]:
    """Whether the decision kernel and the correcting kernel are splines."""
    correction = setting.correction or setting.kernel
    first = correction[0] if isinstance(correction, tuple) else correction
    return isinstance(setting.kernel, Spline), isinstance(first, Spline)


def _learn(model: Model, splines: tuple[bool, bool], setup: Setup, rows: Rows) -> Scaling:
    design = setup.design
    x = View(design.inputs.learn(rows.variables, rows.weights, setup.scale), splines[0])
    if model == "svm_plus" and design.privileged is not None and rows.privileged is not None:
        encoding = design.privileged.learn(rows.privileged, rows.weights, setup.scale)
        return Scaling(x, View(encoding, splines[1]), privileged=True)
    z = None if splines[0] == splines[1] else View(x.encoding, splines[1])
    return Scaling(x, z, privileged=False)


def _sample(model: Model, scaling: Scaling, setup: Setup, rows: Rows) -> Sample:
    x, z = scaling.read(rows)
    sample = Sample(x, response(rows), setup.n_classes, setup.weights(rows), z=z)
    if model in ("svm", "msvm") or rows.groups is None:
        return sample
    return replace(sample, groups=rows.groups, n_groups=len(setup.design.group_levels))


def _on_terms(setting: Setting, scaling: Scaling, setup: Setup) -> Setting:
    """The setting with each spline summed over its formula's terms."""

    def summed(kernel: Kernel, inputs: Inputs) -> Kernel:
        return Anova(kernel, inputs.terms, inputs.levels)

    design, correction = setup.design, setting.correction
    if scaling.x.by_variable:
        setting = replace(setting, kernel=summed(setting.kernel, design.inputs))
    if correction is not None and (scaling.z or scaling.x).by_variable:
        inputs = design.privileged if scaling.privileged and design.privileged else design.inputs
        if isinstance(correction, tuple):
            return replace(setting, correction=tuple(summed(each, inputs) for each in correction))
        return replace(setting, correction=summed(correction, inputs))
    return setting
