"""What the estimators with correcting functions have in common: their groups."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from .._arrays import Codes
from ..kernels import RBF, Kernel
from ._base import KernelEstimator
from ._inputs import Sample

Correction = Kernel | Mapping[Any, Kernel] | None


class Grouped(KernelEstimator):
    correction: Correction
    groups_: NDArray[Any] | None

    def _with_groups(self, sample: Sample, kept: Codes, X: Any, groups: ArrayLike | None) -> Sample:
        self.groups_ = None
        if groups is None:
            return sample
        codes, self.groups_ = pd.factorize(group_labels(groups, X)[kept], sort=True)
        return replace(sample, groups=codes.astype(np.int64), n_groups=len(self.groups_))

    def _correction(self) -> Kernel | tuple[Kernel, ...]:
        if not isinstance(self.correction, Mapping):
            return self.correction or RBF()
        if self.groups_ is None:
            raise ValueError("correction maps groups to kernels, but fit was given no groups.")
        groups = self.groups_.tolist()
        if missing := [group for group in groups if group not in self.correction]:
            raise ValueError(f"correction has no kernel for the groups {missing}.")
        return tuple(self.correction[group] for group in groups)


def group_labels(groups: ArrayLike, X: Any) -> NDArray[Any]:
    labels = np.asarray(groups)
    if labels.shape != (np.shape(X)[0],):
        raise ValueError(f"groups has shape {labels.shape}, but X has {np.shape(X)[0]} rows.")
    if pd.isna(labels).any():
        raise ValueError("groups has missing values.")
    return labels
