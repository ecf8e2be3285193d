"""Intervals for cross-validated differences, and the association of groups with a response."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from .._arrays import Codes, Floats
from ..formula import Rows
from ._response import classes_of


def corrected_t(
    differences: Floats, held_out_ratio: float, level: float = 0.95
) -> tuple[float, float, float, float]:
    """The mean of per-fold differences, its interval, and the p-value for a mean of zero.

    Folds share training rows, so their errors are correlated and the usual interval is too
    narrow. Nadeau and Bengio's correction adds `held_out_ratio`, the held-out rows over the
    training rows, to the 1 / folds that multiplies the variance.
    """
    differences = differences[~np.isnan(differences)]
    count = len(differences)
    if count < 2:
        return float(differences[0]) if count else np.nan, np.nan, np.nan, np.nan
    mean = float(differences.mean())
    se = float(np.sqrt(differences.var(ddof=1) * (1 / count + held_out_ratio)))
    if se == 0:
        return mean, mean, mean, float(mean == 0)
    half = se * float(special.stdtrit(count - 1, (1 + level) / 2))
    return mean, mean - half, mean + half, float(2 * special.stdtr(count - 1, -abs(mean) / se))


@dataclass(frozen=True)
class Association:
    """How strongly the groups go with the response.

    Attributes
    ----------
    measure : str
        "Cramer's V" for classes, "correlation ratio" for amounts.
    value : float
        From 0, for none, to 1, where the group determines the response.
    p_value : float
        Of Pearson's chi-squared test or the one-way F test. Both take rows as independent.
    """

    measure: str
    value: float
    p_value: float


def association(rows: Rows) -> Association:
    """The association of the rows' groups with their response."""
    assert rows.groups is not None
    if (classes := classes_of(rows)) is not None:
        return _cramers_v(rows.groups, classes, rows.weights)
    return _correlation_ratio(rows.groups, np.asarray(rows.y, dtype=float), rows.weights)


def _cramers_v(groups: Codes, y: Codes, weights: Floats) -> Association:
    """With weights as counts."""
    table = np.zeros((groups.max() + 1, y.max() + 1))
    np.add.at(table, (groups, y), weights)
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    if min(table.shape) < 2:
        return Association("Cramer's V", 0.0, 1.0)
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    statistic = np.sum((table - expected) ** 2 / expected)
    value = np.sqrt(statistic / (table.sum() * (min(table.shape) - 1)))
    freedom = (table.shape[0] - 1) * (table.shape[1] - 1)
    return Association("Cramer's V", float(value), float(special.chdtrc(freedom, statistic)))


def _correlation_ratio(groups: Codes, y: Floats, weights: Floats) -> Association:
    """The root of the share of variance that lies between groups, with weights as counts."""
    _, groups = np.unique(groups, return_inverse=True)
    centred = y - np.average(y, weights=weights)
    sizes, total = np.bincount(groups, weights), weights @ centred**2
    if len(sizes) < 2 or total == 0:
        return Association("correlation ratio", 0.0, 1.0)
    share = min(1.0, float(np.sum(np.bincount(groups, weights * centred) ** 2 / sizes) / total))
    p_value = special.betainc((sizes.sum() - len(sizes)) / 2, (len(sizes) - 1) / 2, 1 - share)
    return Association("correlation ratio", float(np.sqrt(share)), float(p_value))
