"""A machine that may use the kernel functions of some rows only."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from ..estimators import Sample, Setting, check_basis_size, choose_basis, learn_settings
from ..formula import Rows
from ..kernels import Kernel, Linear, Polynomial
from ._machines import Scaling
from ._method import Setup
from ._svm import SVMRecipe


@dataclass(frozen=True)
class ThinnedRecipe(SVMRecipe):
    """Tuned on the whole basis, and then fitted on a part of it.

    `basis` is how many rows to choose among those being fitted, or their positions in the data.
    """

    basis: int | tuple[int, ...] = ()

    @classmethod
    def of(cls, recipe: SVMRecipe, basis: int | tuple[int, ...]) -> Self:
        return cls(**_shared_fields(recipe), basis=basis)  # type: ignore[arg-type]

    @property
    def name(self) -> str:
        return f"Thinned {super().name}"

    @property
    def whole(self) -> SVMRecipe:
        """The same recipe on every row's function."""
        return SVMRecipe(**_shared_fields(self))  # type: ignore[arg-type]

    def prepare(self, setup: Setup, rows: Rows) -> tuple[Scaling, Sample, Setting]:
        count = self.basis if isinstance(self.basis, int) else len(self.basis)
        check_basis_size(len(rows), min(count, len(rows)))
        scaling, sample, setting = super().prepare(setup, rows)
        setting = replace(setting, kernel=_expanded(setting.kernel))
        if isinstance(self.basis, int):
            (learnt,) = learn_settings(self.model, sample, [setting])
            basis = choose_basis(sample, learnt, self.basis, setup.seed)
        else:
            basis = np.isin(rows.position, self.basis)
        return scaling, replace(sample, basis=basis), setting


def _shared_fields(recipe: SVMRecipe) -> dict[str, object]:
    return {field.name: getattr(recipe, field.name) for field in fields(SVMRecipe)}


def _expanded(kernel: Kernel) -> Kernel:
    """The kernel in a form whose fits keep a coefficient for each row."""
    return Polynomial(degree=1, gamma=1.0, coef0=0.0) if isinstance(kernel, Linear) else kernel
