"""Support vector machines for grouped, multicategory and structured data."""

from .kernels import RBF, Anova, Linear, Polynomial, Spline

__version__ = "0.1.0"

__all__ = [
    "RBF",
    "Anova",
    "Linear",
    "Polynomial",
    "Spline",
]
