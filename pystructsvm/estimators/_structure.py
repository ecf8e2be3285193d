"""What a structured fit is asked for, and what it returns."""

from dataclasses import dataclass

import numpy as np

from .._arrays import Codes, Flags, Floats
from .._checks import check_count, check_number
from ._anova import FittedAnova
from ._functions import Expansion
from ._limits import check_msvm_size
from ._machine import Machine

MOST_PRODUCTS = 250_000_000  # parts times rows times outputs: 2 GB, held twice
MOST_HINGES = 8000  # the joint optimum's Newton system is dense, with a row for each


@dataclass(frozen=True)
class Structure:
    """How theta is found. The kernel, lam, epsilon and the costs are in a `Setting`.

    Attributes
    ----------
    theta_max : float
    update : "one_step", "optimal" or int
        A count is the number of theta-steps; with 0, theta stays at 1.
    keep : tuple of int
        Terms whose theta is held at 1, or at `theta_max` if that is smaller.
    screen : int, optional
        How many numeric columns pass a screen by F-ratio.
    """

    theta_max: float = 1.0
    update: str | int = "one_step"
    keep: tuple[int, ...] = ()
    screen: int | None = None

    def __post_init__(self) -> None:
        if self.theta_max != np.inf:
            check_number("theta_max, if not infinite,", self.theta_max)
        if self.update not in ("one_step", "optimal"):
            check_count("update, if not 'one_step' or 'optimal',", self.update, least=0)
        if self.screen is not None:
            check_count("screen", self.screen)

    @property
    def steps(self) -> int:
        """The number of theta-steps, unless the update is "optimal"."""
        return 1 if isinstance(self.update, str) else int(self.update)

    def check_size(self, parts: int, n_rows: int, n_classes: int) -> None:
        """Refuse a problem that would not fit in memory."""
        check_msvm_size(n_rows, n_classes)
        if parts * n_rows * (n_classes or 2) > MOST_PRODUCTS:
            raise ValueError(
                f"{parts:,} terms on {n_rows:,} rows are too many: terms x rows x classes (2 in "
                f"regression) may be at most {MOST_PRODUCTS:,}. Use fewer interactions."
            )
        most_rows = MOST_HINGES // (n_classes - 1 if n_classes else 2)
        if self.update == "optimal" and n_rows > most_rows:
            raise ValueError(
                f'update="optimal" takes at most {most_rows:,} rows of this response, not '
                f'{n_rows:,}. Use "one_step", or a number of alternations.'
            )


@dataclass(frozen=True)
class StructuredMachine:
    """A machine on the kernel sum_v theta_v K_v, whose objective includes lam_theta's penalty.

    Attributes
    ----------
    machine : Machine
    theta : ndarray of shape (parts,)
    terms : ndarray of shape (parts,)
        The term of each part. Only a split spline has more parts than terms.
    """

    machine: Machine
    theta: Floats
    terms: Codes

    @property
    def selected_terms(self) -> Codes:
        return np.unique(self.terms[self.theta > 0])

    def selected_columns(self, n_columns: int) -> Flags:
        return np.isin(np.arange(n_columns), self._expansion()[1].columns)

    def components(self, x: Floats) -> Floats:
        """The function of each selected part, with shape (rows, selected parts, outputs)."""
        expansion, kernel = self._expansion()
        products = kernel.gram(expansion.support, x).term_products(expansion.coef)
        shape = len(kernel.theta), len(self.machine.intercept), len(x)
        return products.reshape(shape).transpose(2, 0, 1)

    def _expansion(self) -> tuple[Expansion, FittedAnova]:
        (expansion,) = self.machine.shared
        assert isinstance(expansion, Expansion)
        assert isinstance(expansion.kernels[0], FittedAnova)
        return expansion, expansion.kernels[0]
