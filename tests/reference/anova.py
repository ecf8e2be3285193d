"""The functional ANOVA kernel from its definition, one dense matrix for each part."""

import itertools

import numpy as np

from pystructsvm import RBF, Anova, Linear, Spline


def term_grams(kernel, x, new_x=None, weights=None):
    """An array of shape (parts, rows of new_x, rows of x)."""
    kernel = kernel if isinstance(kernel, Anova) else Anova(kernel)
    new_x = x if new_x is None else new_x
    shares = np.ones(len(x)) / len(x) if weights is None else weights / weights.sum()
    levels = kernel.levels or [0] * x.shape[1]
    pieces = [
        [(s[:, None] == t) - 1 / count] if count else _numeric(kernel.component, s, t, shares)
        for s, t, count in zip(new_x.T, x.T, levels, strict=True)
    ]
    return np.array(
        [
            np.prod(members, axis=0)
            for term in kernel.terms or [(column,) for column in range(x.shape[1])]
            for members in itertools.product(*(pieces[column] for column in term))
        ]
    )


def _numeric(component, s, t, shares):
    if isinstance(component, Spline):
        s, t = (np.clip((v - t.min()) / np.ptp(t), 0, 1) - 0.5 for v in (s, t))
        u = np.abs(s[:, None] - t) - 0.5
        linear = np.outer(s, t)
        smooth = np.outer(s**2 - 1 / 12, t**2 - 1 / 12) / 4 - (u**4 - u**2 / 2 + 7 / 240) / 24
        return [linear, smooth] if component.split else [linear + smooth]

    def uncentred(a):
        if isinstance(component, Linear):
            return np.outer(a, t)
        gamma = component.gamma or 1 / (shares @ (t - shares @ t) ** 2)
        if isinstance(component, RBF):
            gamma = 0.5 / component.width**2 if component.width else gamma
            return np.exp(-gamma * (a[:, None] - t) ** 2)
        return (gamma * np.outer(a, t) + component.coef0) ** component.degree

    means = uncentred(t) @ shares
    return [uncentred(s) - (uncentred(s) @ shares)[:, None] - means + shares @ means]
