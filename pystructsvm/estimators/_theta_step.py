"""The theta-step: the linear program in theta at fixed coefficients and intercepts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from .. import _core as core
from .._arrays import Codes, Flags, Floats
from ._hinges import Hinges

MOST_EVENTS = 20_000_000


@dataclass(frozen=True)
class ThetaEvents:
    """Theta as a step function of lam_theta, from infinity down to `floor`.

    Attributes
    ----------
    start : ndarray of shape (parts,)
        Theta above the first breakpoint.
    breakpoints : ndarray of shape (b,)
        Decreasing.
    ends : ndarray of shape (b,)
        Just below breakpoint j, the events before `ends[j]` have happened.
    parts, values : ndarray of shape (events,)
        Each event gives one part a new theta.
    floor : float
    """

    start: Floats
    breakpoints: Floats
    ends: Codes
    parts: Codes
    values: Floats
    floor: float

    def thetas(self, segments: Iterable[int] | None = None) -> Iterator[Floats]:
        """Theta after each of these rising numbers of breakpoints; by default, after every one."""
        theta, done = self.start, 0
        for segment in range(len(self.ends) + 1) if segments is None else segments:
            end = self.ends[segment - 1] if segment else 0
            latest = np.full(len(theta), -1)
            np.maximum.at(latest, self.parts[done:end], np.arange(done, end))
            theta, done = theta.copy(), end
            theta[latest >= 0] = self.values[latest[latest >= 0]]
            yield theta

    def at_each(self, lam_thetas: Sequence[float]) -> Floats:
        """A row of theta for each penalty. A breakpoint belongs to the segment above it."""
        above = np.searchsorted(-self.breakpoints, np.negative(lam_thetas))
        segments, places = np.unique(above, return_inverse=True)
        return np.reshape(list(self.thetas(segments)), (-1, len(self.start)))[places]

    def switches(self) -> tuple[Codes, Codes, Flags]:
        """In order, each entry or exit: its breakpoint, its part, and whether the part enters."""
        order = np.argsort(self.parts, kind="stable")
        present = self.values[order] > 0
        before = np.r_[False, present[:-1] & (np.diff(self.parts[order]) == 0)]
        events = np.sort(order[present != before[: len(present)]])
        return (
            np.searchsorted(self.ends, events, "right"),
            self.parts[events],
            self.values[events] > 0,
        )


class ThetaStep:
    """The program over the `free` parts. `fixed` holds the others' theta, and zero for these."""

    def __init__(
        self,
        products: Floats,
        coef: Floats,
        intercept: Floats,
        hinges: Hinges,
        lam: float,
        cap: float,
        free: Flags,
        fixed: Floats,
    ) -> None:
        # einsum sums in one order however many threads there are. Rounding can turn a norm of zero
        # negative.
        prices = np.maximum(lam / 2 * np.einsum("vi,i->v", products, coef.T.ravel()), 0)
        columns = hinges.read(products)
        offsets = hinges.at_constant(intercept) + fixed[fixed > 0] @ columns[fixed > 0]
        self._free, self._fixed = np.flatnonzero(free), fixed
        self._columns, self._prices = columns if free.all() else columns[free], prices[free]
        self._slopes = hinges.weights * (offsets > 0)
        self._program = core.HingeProgram(self._columns, offsets, hinges.weights, self._prices, cap)

    def span(self) -> tuple[float, float]:
        """Roughly the values of lam_theta that give the constant model and the full one."""
        gains = -np.einsum("vj,j->v", self._columns, self._slopes) - self._prices
        useful = self._prices[self._prices > 0]
        return float(gains.max(initial=0)), float(useful.min()) if len(useful) else 0.0

    def dearest(self) -> float:
        """The largest lam/2 c'K_v c, above which a part cannot repay lam_theta at a small theta."""
        return float(self._prices.max(initial=0))

    def solve(self, lam_theta: float) -> Floats:
        theta = self._fixed.copy()
        theta[self._free] = self._program.solve(lam_theta)
        return theta

    def path(self, floor: float) -> ThetaEvents:
        try:
            breakpoints, ends, free, values = self._program.path(floor, MOST_EVENTS)
        except ValueError:
            raise ValueError(
                f"The path changes theta more than {MOST_EVENTS:,} times. Stop it earlier with "
                "lam_theta_min, or use screen."
            ) from None
        return ThetaEvents(self._fixed, breakpoints, ends, self._free[free], values, floor)
