"""Gathers the solutions of subproblems into one machine."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import issparse

from .._arrays import Codes, Floats
from ..kernels import Linear
from ._decisions import class_pairs
from ._functions import Expansion, Function, LinearFunction
from ._inputs import Model, Sample, Setting
from ._machine import Machine
from ._subproblem import Solved


def assemble(model: Model, sample: Sample, setting: Setting, solved: Sequence[Solved]) -> Machine:
    """The machine of one subproblem or of every pair of classes. Each fit has its own outputs."""
    used = np.zeros(len(sample.y), bool)
    for part in solved:
        used[part.rows[_flat(part.coef).any(axis=1)]] = True
    return Machine(
        model,
        sample.n_classes,
        shared=_shared(sample, setting, solved),
        intercept=np.concatenate([part.intercept.ravel() for part in solved]),
        correction=_correction(sample, setting, solved),
        offsets=np.concatenate([_flat(part.offsets) for part in solved], axis=1),
        objective=sum(float(part.objectives.sum()) for part in solved),
        duality_gap=max(float(part.gaps.max()) for part in solved),
        support=np.flatnonzero(used),
        one_class_groups=_one_class_groups(sample) if model == "svm_mtl" else np.zeros(0, np.int64),
    )


def _shared(sample: Sample, setting: Setting, solved: Sequence[Solved]) -> Function:
    parts = list(_by_class(sample, [(part.rows, _flat(part.coef)) for part in solved]))
    if not isinstance(setting.kernel, Linear):
        return tuple(
            Expansion((setting.kernel,), sample.x[rows], coef, outputs)
            for rows, coef, outputs in parts
        )
    weights = np.zeros((sample.x.shape[1], sum(part.intercept.size for part in solved)))
    for rows, coef, outputs in parts:
        support = sample.x[rows]
        # An output's coefficients sum to zero, so any origin will do: a near one keeps the digits.
        if not issparse(support):
            support -= sample.x[0]
        weights[:, outputs] += support.T @ coef
    return (LinearFunction(weights),)


def _correction(sample: Sample, setting: Setting, solved: Sequence[Solved]) -> Function:
    if not isinstance(setting.correction, tuple):
        return ()
    number = {kernel: index for index, kernel in enumerate(dict.fromkeys(setting.correction))}
    kernel_of_group = np.array([number[kernel] for kernel in setting.correction])
    z, groups = sample.x if sample.z is None else sample.z, sample.group_codes()
    coefs = [(part.rows, _flat(part.correction_coef)) for part in solved]
    return tuple(
        Expansion(tuple(number), z[rows], coef, outputs, groups[rows], kernel_of_group)
        for rows, coef, outputs in _by_class(sample, coefs)
    )


def _by_class(
    sample: Sample, coefs: list[tuple[Codes, Floats]]
) -> Iterator[tuple[Codes, Floats, Codes]]:
    """Support rows, their coefficients and the outputs that they act on.

    A row takes part in k - 1 pairs, and this way prediction evaluates its kernel only once.
    """
    coefs = [(rows[kept], coef[kept]) for rows, coef in coefs for kept in [coef.any(axis=1)]]
    if len(coefs) == 1:
        yield *coefs[0], np.arange(coefs[0][1].shape[1])
        return
    pairs, width = np.array(class_pairs(sample.n_classes)), coefs[0][1].shape[1]
    for label, members in enumerate(sample.members):
        own_pairs = np.flatnonzero((pairs == label).any(axis=1))
        merged = np.zeros((len(members), len(own_pairs), width))
        for place, pair in enumerate(own_pairs):
            rows, coef = coefs[pair]
            own = sample.y[rows] == label
            merged[np.searchsorted(members, rows[own]), place] = coef[own]
        kept = _flat(merged).any(axis=1)
        outputs = own_pairs[:, None] * width + np.arange(width)
        yield members[kept], _flat(merged)[kept], outputs.ravel()


def _one_class_groups(sample: Sample) -> Codes:
    if not sample.n_classes:
        return np.zeros(0, np.int64)
    present = np.zeros((sample.n_groups, sample.n_classes), bool)
    present[sample.group_codes(), sample.y.astype(np.int64)] = True
    return np.flatnonzero(present.sum(axis=1) == 1)


def _flat(array: Floats) -> Floats:
    return array.reshape(len(array), array.shape[1] * array.shape[2])
