"""R's `scale`, `poly`, `ns` and `bs`, learnt on the first `n` values and applied to all."""

from collections.abc import Sequence

import numpy as np

from .._arrays import Floats

_NOTHING_LEFT = 1e-10  # of a polynomial's norm, where the values are too few for its degree


def basis(
    kind: str, x: Floats, n: int, width: int, degree: int = 3, knots: Sequence[float] = ()
) -> Floats:
    """`width` columns. Those that the `n` values cannot determine are zero."""
    if kind == "centre":
        return np.asarray(x - x[:n].mean())[:, None]
    if kind == "spread":
        return np.asarray(x / (np.sqrt(np.sum(x[:n] ** 2) / max(1, n - 1)) or np.inf))[:, None]
    if np.ptp(x[:n]) == 0:
        return np.zeros((len(x), width))
    if kind in ("scale", "poly"):
        return _orthonormal(x, n, width) * float(np.sqrt(n - 1) if kind == "scale" else 1)
    from scipy.interpolate import BSpline  # slow to import

    count = width - (1 if kind == "ns" else degree)
    low, high = x[:n].min(), x[:n].max()
    inner = np.sort(knots) if len(knots) else np.quantile(x[:n], np.linspace(0, 1, count + 2)[1:-1])
    padded = np.r_[[low] * (degree + 1), _inside(inner, low, high), [high] * (degree + 1)]
    splines = BSpline(padded, np.eye(count + degree + 1)[:, 1:], degree)
    if kind == "bs":
        return np.asarray(splines(x))
    # Natural splines have no curvature at the ends, and go straight on from there.
    flat = np.linalg.qr(splines([low, high], 2).T, "complete").Q[:, 2:]
    within = x.clip(low, high)
    straight = splines(within) + splines(within, 1) * (x - within)[:, None]
    return np.asarray(np.einsum("ij,jk->ik", straight, flat))


def _orthonormal(x: Floats, n: int, degree: int) -> Floats:
    """Each polynomial is x times the one before, less its parts along all earlier ones."""
    x = (x - x[:n].mean()) / np.ptp(x[:n])
    columns = np.zeros((degree + 1, len(x)))
    columns[0] = 1 / np.sqrt(n)
    for k in range(1, degree + 1):
        column = x * columns[k - 1]
        for earlier in columns[:k]:
            column -= earlier * np.sum((earlier * column)[:n])
        if (norm := np.sqrt(np.sum(column[:n] ** 2))) > _NOTHING_LEFT:
            columns[k] = column / norm
    return columns[1:].T


def _inside(knots: Floats, low: float, high: float) -> Floats:
    """As in R 4.3, a knot at an end moves an eighth of the way to the next one."""
    others = knots[(knots > low) & (knots < high)]
    first, last = others.min(initial=high), others.max(initial=low)
    moved = np.where(knots <= low, low + (first - low) / 8, knots)
    return np.where(knots >= high, high - (high - last) / 8, moved)
