"""Fits one machine, or a whole grid of them on shared distances with warm starts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from .._arrays import Floats
from .._checks import warn
from .._parallel import parallel_map
from ..kernels import RBF, Kernel
from ._assembly import assemble
from ._decisions import class_pairs
from ._fitted_kernels import learn_kernel, number
from ._inputs import Model, Options, Sample, Setting
from ._machine import Machine
from ._subproblem import Subproblem

Result = TypeVar("Result")


def fit_machine(model: Model, sample: Sample, setting: Setting, options: Options) -> Machine:
    """Fit a model at one setting. More than two classes go one against one, except in "msvm"."""
    sample = _as_read_by(model, sample)
    (learnt,) = learn_settings(model, sample, [setting])
    solved = _each_subproblem(model, sample, 1, lambda part: part.solve([learnt], options))
    machine = assemble(model, sample, learnt, solved)
    warn_unless_converged(machine.duality_gap, options)
    return machine


def grid_decisions(
    model: Model, sample: Sample, settings: Sequence[Setting], held_out: Sample, options: Options
) -> Floats:
    """Fit every setting, and return the outputs on `held_out`, of shape (settings, n, outputs)."""
    sample = _as_read_by(model, sample)
    sweeps = _sweeps(model, sample, settings)

    def decide(part: Subproblem) -> tuple[Floats, float]:
        outputs = sample.n_classes if model == "msvm" else 1
        decisions, gap = np.empty((len(settings), len(held_out.x), outputs)), 0.0
        for learnt, sweep in sweeps:
            run = [learnt, *(settings[index] for index in sweep[1:])]
            solved = part.solve(run, options, proof=False)
            machine = assemble(model, sample, learnt, [solved])
            values = machine.decision(held_out.x, held_out.group_codes(), held_out.z)
            decisions[sweep] = values.reshape(len(values), outputs, len(sweep)).transpose(2, 0, 1)
            gap = max(gap, machine.duality_gap)
        return decisions, gap

    decisions, gaps = zip(*_each_subproblem(model, sample, len(settings), decide), strict=True)
    warn_unless_converged(max(gaps), options)
    return np.concatenate(decisions, axis=2)


def warn_unless_converged(gap: float, options: Options) -> None:
    if not gap <= options.tol:
        from sklearn.exceptions import ConvergenceWarning  # slow to import

        warn(
            f"The solver stopped at a relative duality gap of {gap:.1e}, above "
            f"tol={options.tol:g}. Unscaled inputs or an extreme penalty are the usual causes.",
            ConvergenceWarning,
        )


def learn_settings(model: Model, sample: Sample, settings: Sequence[Setting]) -> list[Setting]:
    """The settings with learnt kernels, and a correcting kernel for each group or none at all."""
    z = sample.x if sample.z is None else sample.z
    kernels = dict.fromkeys(setting.kernel for setting in settings)
    on_x = {kernel: learn_kernel(kernel, sample.x, sample.weights) for kernel in kernels}
    on_z: dict[Kernel, Kernel] = {}

    def correcting(kernel: Any) -> Kernel:
        if kernel not in on_z:
            on_z[kernel] = learn_kernel(kernel, z, sample.weights)
        return on_z[kernel]

    def by_group(correction: Kernel | tuple[Kernel, ...] | None) -> tuple[Kernel, ...] | None:
        if model in ("svm", "msvm"):
            return None
        if isinstance(correction, tuple):
            return tuple(map(correcting, correction))
        return (correcting(correction),) * sample.n_groups

    return [
        replace(setting, kernel=on_x[setting.kernel], correction=by_group(setting.correction))
        for setting in settings
    ]


def _as_read_by(model: Model, sample: Sample) -> Sample:
    if model in ("svm", "msvm") and (sample.groups is not None or sample.z is not None):
        return replace(sample, groups=None, n_groups=1, z=None)
    return sample


def _each_subproblem(
    model: Model, sample: Sample, fits: int, work: Callable[[Subproblem], Result]
) -> list[Result]:
    def run(pair: tuple[int, int] | None) -> Result:
        return work(Subproblem(model, sample, pair, fits))

    if model == "msvm" or not sample.n_classes:
        return [run(None)]
    if sample.n_classes == 2:
        return [run((0, 1))]
    pairs = class_pairs(sample.n_classes)
    # Threads pay when the core's share of each pair outweighs Python's, and the pairs are alike.
    n, largest = len(sample.y), max(map(len, sample.members))
    if n * fits < 100 * sample.n_classes or 2 * largest > n > 5000:
        return [run(pair) for pair in pairs]
    return parallel_map(run, pairs)


def _sweeps(
    model: Model, sample: Sample, settings: Sequence[Setting]
) -> list[tuple[Setting, list[int]]]:
    """Runs of settings that differ only in their penalties, from the smoothest fit onwards.

    Each run is its first setting with the kernels learnt, and the indices of all of them.
    """
    alike: dict[object, list[int]] = {}
    for index, each in enumerate(settings):
        key = each.kernel, each.correction, each.epsilon, each.intercepts, each.cost
        alike.setdefault(key, []).append(index)
    runs = [
        sorted(
            run, key=lambda i: (-settings[i].correction_penalty, settings[i].C, -settings[i].lam)
        )
        for run in alike.values()
    ]
    learnt = learn_settings(model, sample, [settings[run[0]] for run in runs])
    return sorted(zip(learnt, runs, strict=True), key=lambda sweep: _roughness(sweep[0]))


def _roughness(setting: Setting) -> list[float]:
    corrections = setting.correction if isinstance(setting.correction, tuple) else ()
    kernels = (setting.kernel, *corrections[:1])
    return [number(k.gamma) if isinstance(k, RBF) else 0.0 for k in kernels] + [-setting.epsilon]
