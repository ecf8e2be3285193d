"""The theta-step: the linear program in theta at fixed coefficients and intercepts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from .._arrays import Flags, Floats
from ._anova import FittedAnova
from ._hinge_program import HingeProgram
from ._hinges import Hinges
from ._theta_events import ThetaEvents

MOST_EVENTS = 20_000_000


@dataclass(frozen=True)
class ThetaProblem:
    """What every search for theta is given. It moves the `free` parts, between 0 and `cap`.

    `fixed` holds the theta of the other parts, and zero for these.
    """

    kernel: FittedAnova
    points: Floats
    hinges: Hinges
    lam: float
    cap: float
    free: Flags
    fixed: Floats

    def completed(self, free: Floats) -> Floats:
        """Every part's theta, from that of the free ones."""
        theta = self.fixed.copy()
        theta[self.free] = free
        return theta

    def products(self, coef: Floats) -> Floats:
        """A row K_v c for each part, left at zero for those that are screened out."""
        parts = self.kernel.gram_of(self.points, theta=np.sign(self.free + self.fixed))
        return parts.term_products(coef)


class ThetaStep:
    """The program that follows a c-step at `theta`.

    Attributes
    ----------
    prices : ndarray
        lam/2 c'K_v c for each free part.
    full_below : float
        The lam_theta below which theta is known to stay as it was.
    """

    def __init__(
        self, problem: ThetaProblem, theta: Floats, coef: Floats, intercept: Floats
    ) -> None:
        hinges, free, fixed = problem.hinges, problem.free, problem.fixed
        products = problem.products(coef)
        # einsum sums in one order however many threads there are.
        norms = np.einsum("vi,i->v", products, coef.T.ravel())
        columns = hinges.read(products)
        del products
        self._problem = problem
        self.prices = problem.lam / 2 * np.maximum(norms[free], 0)
        offsets = hinges.at_constant(intercept) + fixed[fixed > 0] @ columns[fixed > 0]
        columns = columns if free.all() else columns[free]
        self._program = HingeProgram(columns, offsets, hinges.weights, self.prices, problem.cap)
        # The c-step's multipliers prove this, at the vertex where the simplex method is slowest.
        at_cap = self.prices.any() and (theta[free] == problem.cap).all()
        self.full_below = float(self.prices[self.prices > 0].min()) if at_cap else 0.0

    def gains(self) -> Floats:
        """What a unit of each free theta would save if all were zero, from the largest down."""
        program = self._program
        slopes = program.weights * (program.offsets > 0)
        return -np.sort(np.einsum("vj,j->v", program.columns, slopes) + self.prices)

    def solve(self, lam_thetas: Sequence[float]) -> Iterator[Floats]:
        """Theta at each of these falling penalties."""
        unknown = np.array([value for value in lam_thetas if value > self.full_below])
        yield from map(self._problem.completed, self._program.solutions(unknown))
        full = self._problem.completed(np.where(self.prices > 0, self._problem.cap, 0.0))
        yield from [full] * (len(lam_thetas) - len(unknown))

    def path(self, floor: float) -> ThetaEvents:
        try:
            breakpoints, ends, variables, values = self._program.simplex.path(floor, MOST_EVENTS)
        except ValueError:
            raise ValueError(
                f"The path changes theta more than {MOST_EVENTS:,} times. Stop it earlier with "
                "lam_theta_min, or use screen."
            ) from None
        parts = np.flatnonzero(self._problem.free)[variables]
        return ThetaEvents(self._problem.fixed, breakpoints, ends, parts, values, floor)
