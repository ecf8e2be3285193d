"""The weights of linear fits, in the data's own units."""

from typing import Any

import numpy as np
import pandas as pd

from .._arrays import Floats
from ..estimators import Expansion, LinearFunction, Model, pair_names
from ..formula import Design
from ..kernels import Kernel, Linear, Polynomial
from ..selection import ByGroupPredictor, MachinePredictor, Predictor, StructuredPredictor
from ._outputs import Output

INTERCEPT, SHARED = "(Intercept)", "(shared)"
# A thinned fit writes the linear kernel as the second.
_LINEAR = (Linear(), Polynomial(degree=1, gamma=1.0, coef0=0.0))


def coefficients(design: Design, model: Model, predictor: Predictor, kernel: Any) -> Output:
    """See `Fit.coef`. `kernel` is the decision kernel, or a mapping from groups to theirs."""
    kernels = kernel.values() if isinstance(kernel, dict) else [kernel]
    if any(each != Linear() for each in kernels):
        raise AttributeError("Only a fit with kernel=Linear() has coef.")
    if isinstance(predictor, ByGroupPredictor):
        labels = list(design.group_levels)
        blocks = [_functions(design, member)[0] for member in predictor.members]
    else:
        blocks = _functions(design, predictor)
        labels = [SHARED, *design.group_levels][: len(blocks)] if model == "svm_mtl" else []

    classes, index = design.classes, pd.Index([INTERCEPT, *design.inputs.column_names], name="term")
    levels: dict[Any, Any] = {"group": labels} if labels else {}
    if len(classes) > 2:
        levels["class"] = list(classes) if model == "msvm" else pair_names(classes)
    values = np.hstack([block if len(classes) > 2 else block[:, -1:] for block in blocks])
    if not levels:
        return pd.Series(values[:, 0], index, name="coef")
    columns = pd.MultiIndex.from_product(list(levels.values()), names=list(levels))
    return pd.DataFrame(values, index, columns if len(levels) > 1 else columns.get_level_values(0))


def _functions(design: Design, predictor: Predictor) -> list[Floats]:
    """The shared function, then each group's whole function if all corrections are linear.

    Each is of shape (1 + columns, outputs), with the intercept first.
    """
    assert isinstance(predictor, MachinePredictor)
    machine, encoding = predictor.machine, predictor.scaling.x.encoding
    n_groups = len(design.group_levels) * (machine.model == "svm_mtl")
    if n_groups and not all(_is_linear(part) for part in machine.correction):
        n_groups = 0
    scaled = np.zeros((1 + n_groups, 1 + len(encoding.centre), len(machine.intercept)))
    scaled[:, 0] = machine.intercept
    if isinstance(predictor, StructuredPredictor):
        scaled[0] += _main_effects(design, predictor)
    else:
        for part in machine.shared:
            _add(scaled[:, 1:], part, slice(None))
    for code in range(n_groups):
        scaled[1 + code, 0] += machine.offsets[code]
        for part in machine.correction:
            assert isinstance(part, Expansion)
            _add(scaled[1 + code, 1:], part, part.groups == code)
    scaled[:, 1:] /= encoding.spread[:, None]
    scaled[:, 0] -= encoding.centre @ scaled[:, 1:]
    return list(scaled)


def _is_linear(part: LinearFunction | Expansion) -> bool:
    kernels: tuple[Kernel, ...] = getattr(part, "kernels", ())
    return all(kernel in _LINEAR for kernel in kernels)


def _add(weights: Floats, part: LinearFunction | Expansion, rows: Any) -> None:
    if isinstance(part, LinearFunction):
        weights += part.weights
    else:
        weights[..., part.outputs] += part.support[rows].T @ part.coef[rows]


def _main_effects(design: Design, predictor: StructuredPredictor) -> Floats:
    """Read off the components: a number's at 0 and 1, and a factor's at each level."""
    inputs, layout = design.inputs, design.inputs.layout
    if layout.variable.shape[1] > 1:
        raise AttributeError("A structured fit with interactions has components(), but no coef.")
    highest = np.where(np.array(inputs.levels) > 0, np.array(inputs.levels) - 1, 1)
    probes = np.minimum(np.arange(max(highest.max(), 1) + 1.0)[:, None], highest)
    values = np.zeros((len(probes), len(inputs.terms), len(predictor.machine.intercept)))
    values[:, predictor.theta > 0] = predictor.structured.components(probes)
    level = layout.level[:, 0]
    at_zero = values[0, layout.term] * (level < 0)[:, None]
    return np.vstack([at_zero.sum(axis=0), values[np.abs(level), layout.term] - at_zero])
