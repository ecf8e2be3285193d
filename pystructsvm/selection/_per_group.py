"""A correcting kernel that differs between groups."""

import itertools
import math
from dataclasses import dataclass
from typing import Any

from ..kernels import Kernel

MOST_CORRECTIONS = 1000


@dataclass(frozen=True)
class PerGroup:
    """One correcting kernel for each group code."""

    kernels: tuple[Kernel, ...]

    def candidates(self) -> tuple["PerGroup", ...]:
        """Every combination of the groups' own candidates."""
        options = [kernel.candidates() for kernel in self.kernels]
        if math.prod(map(len, options)) > MOST_CORRECTIONS:
            raise ValueError(
                f"The lists in correction make more than {MOST_CORRECTIONS:,} combinations across "
                "the groups. Give one kernel for all groups, or fix most groups' kernels."
            )
        return tuple(map(PerGroup, itertools.product(*options)))

    def by_label(self, group_levels: tuple[Any, ...]) -> dict[Any, Kernel]:
        """The kernels as users give them."""
        return dict(zip(group_levels, self.kernels, strict=True))
