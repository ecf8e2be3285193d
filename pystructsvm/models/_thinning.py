"""Fits on a chosen subset of the basis functions."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .._arrays import Codes
from .._checks import check_count
from ..estimators import Options
from ..formula import Rows
from ..selection import SVMRecipe, ThinnedRecipe, Tuning, job
from ._fit import Fit


@dataclass(frozen=True, repr=False, eq=False)
class ThinnedFit(Fit):
    """A fit made of the kernel functions of some rows. Its gap is to the best fit on those."""

    @property
    def basis(self) -> "pd.Index[Any]":
        """The labels of the rows whose kernel functions the fit may use."""
        rows = self.study.rows
        _, sample, _ = self._thinned.prepare(self.study.setup, rows)
        assert sample.basis is not None
        return row_labels(rows, np.flatnonzero(sample.basis))

    def thinning_cost(self) -> "pd.Series[float]":
        """What the smaller basis costs. This fits the model on the whole basis.

        Returns
        -------
        Series
            `objective`, `full_objective`, and the `relative_cost` of the one over the other.
        """
        exactly = replace(self.study.setup, options=Options(tol=1e-8))
        full = self._thinned.whole.fit(exactly, self.study.rows).objective
        cost = (self.objective - full) / full if full else 0.0
        return pd.Series(
            {"objective": self.objective, "full_objective": full, "relative_cost": cost}
        )

    @property
    def _thinned(self) -> ThinnedRecipe:
        assert isinstance(self.tuned, ThinnedRecipe)
        return self.tuned


def thin(fit: Fit, basis: Any, *, n_jobs: int | None = None) -> ThinnedFit:
    """Fit again, with the same parameters and rows, on fewer basis functions.

    Parameters
    ----------
    fit : Fit
        From `svm`, `msvm`, `svm_mtl` or `lambda_path`.
    basis : int, list of index labels, or one boolean for each row of the data
        The rows whose kernel functions may be used, or how many to choose.
    n_jobs : int, optional

    Returns
    -------
    ThinnedFit
    """
    asked, fixed = (fit.recipe, fit.tuned) if isinstance(fit, Fit) else (None, None)
    if not (isinstance(asked, SVMRecipe) and isinstance(fixed, SVMRecipe)) or (
        fixed.model == "svm_plus"
    ):
        raise TypeError(f"thin needs a fit from svm, msvm or svm_mtl, not {fit!r:.60}.")
    study, chosen = fit.study, read_basis(basis, fit.study.rows)
    recipe, tuned = ThinnedRecipe.of(asked, chosen), ThinnedRecipe.of(fixed, chosen)
    with job(n_jobs, False):
        # The search's error is that of the whole basis, and says nothing about this fit.
        return ThinnedFit(study, recipe, tuned, Tuning(), tuned.fit(study.setup, study.rows), None)


def read_basis(given: Any, rows: Rows) -> int | tuple[int, ...]:
    """A count, or the rows' positions in the data. Rows that the fit leaves out are passed over."""
    if np.ndim(given) == 0:
        return check_count("basis, if not a list of rows,", given)
    index = rows.input_index
    if pd.api.types.infer_dtype(given) == "boolean":
        wanted = rows.beside("A boolean basis", given).to_numpy(bool, na_value=False)
    else:
        labels = pd.Index(given)
        if len(unknown := labels[~labels.isin(index)]):
            raise ValueError(f"basis names rows that the data lack: {unknown[:5].tolist()}.")
        wanted = index.isin(labels)
    positions = rows.position[wanted[rows.position]]
    if not len(positions):
        raise ValueError("basis holds none of the rows being fitted.")
    return tuple(positions.tolist())


def row_labels(rows: Rows, which: Codes | slice = slice(None)) -> "pd.Index[Any]":
    """The data's own labels for some of the complete rows."""
    labels: pd.Index[Any] = rows.input_index.to_flat_index()[rows.position[which]]
    return labels.rename("row")
