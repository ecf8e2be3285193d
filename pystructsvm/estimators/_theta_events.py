"""The theta-step's whole path, stored as events."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from .._arrays import Codes, Flags, Floats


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
