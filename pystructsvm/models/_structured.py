"""The structured SVM's formula function, and its result."""

from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd

from .._arrays import Floats
from ..formula import Rows
from ..report import STRUCTURED_FIT
from ..selection import StructuredPredictor, StructuredRecipe
from ._fit import Fit
from ._keywords import FIT_DOC, FitKeywords, documented, refuse_unknown
from ._parameters import Costs, Kernels, Numbers
from ._structured_recipe import Counts, Names, part_names, read_structured


@dataclass(frozen=True, repr=False, eq=False)
class StructuredFit(Fit):
    """A fit that has selected its terms. Prediction reads only their columns."""

    tuned: StructuredRecipe
    predictor: StructuredPredictor

    _presentation = STRUCTURED_FIT

    @property
    def theta(self) -> "pd.Series[float]":
        """The weight of each term or, with `Spline(split=True)`, of each linear or smooth part."""
        return pd.Series(self.predictor.theta, self._names, name="theta", copy=True)

    @property
    def selected(self) -> list[str]:
        """The names in `theta` whose weight is positive."""
        return list(self._names[self.predictor.theta > 0])

    @property
    def sizes(self) -> "pd.Series[float]":
        """Each component's standard deviation over the training rows, zero if it is not selected.

        With more than two classes, the variances are averaged over the classes' functions.
        """
        rows = self.study.rows
        values, shares = self._components(rows), rows.weights / rows.weights.sum()
        values = values - np.einsum("i,ivk->vk", shares, values)
        sizes = np.zeros(len(self.predictor.theta))
        variances = np.einsum("i,ivk,ivk->v", shares, values, values) / values.shape[2]
        sizes[self.predictor.theta > 0] = np.sqrt(variances)
        return pd.Series(sizes, self._names, name="size")

    @property
    def intercept(self) -> "float | pd.Series[float]":
        """The constant of the decision values: one for each class, if there are more than two."""
        values, classes = self.predictor.machine.intercept, self.design.classes
        if len(classes) <= 2:
            return float(values[-1])
        return pd.Series(values, pd.Index(classes), name="intercept", copy=True)

    def components(self, data: Any = None) -> pd.DataFrame:
        """The function of each selected term. With `intercept`, they add up to the decision values.

        Parameters
        ----------
        data : DataFrame, optional
            Defaults to the training data.

        Returns
        -------
        DataFrame
            With a column for each selected term or, with more than two classes, for each
            (term, class).
        """
        rows = self.study.rows if data is None else self._read(data, False)
        values, classes = self._components(rows), self.design.classes
        columns = pd.Index(self.selected, name="term")
        if len(classes) <= 2:
            values = values[..., -1]
        else:
            columns = pd.MultiIndex.from_product([columns, classes], names=["term", "class"])
        frame = self.design.spread(rows, values.reshape(len(rows), len(columns)))
        return pd.DataFrame(frame).set_axis(columns, axis=1)

    @property
    def _names(self) -> "pd.Index[str]":
        return part_names(self.design.inputs, self.tuned.kernel[0])

    def _components(self, rows: Rows) -> Floats:
        return self.predictor.structured.components(self.predictor.scaling.read(rows)[0])

    def _read(self, data: Any, allow_unseen: bool) -> Rows:
        terms = self.predictor.structured.selected_terms.tolist()
        return self.design.read(data, groups=False, terms=terms)

    def __repr__(self) -> str:
        selected = self.selected
        shown = ", ".join(selected[:8] + ["..."] * (len(selected) > 8))
        count = f"{len(selected):,} of {len(self.predictor.theta):,} terms selected"
        return f"{super().__repr__()}\n  {count}" + (f": {shown}" if shown else "")


@documented(FIT_DOC)
def structured_svm(
    formula: str,
    data: Any,
    *,
    lam: Numbers = None,
    lam_theta: Numbers = None,
    kernel: Kernels = None,
    theta_max: float = 1.0,
    update: str | int = "one_step",
    lam_final: Numbers = None,
    epsilon: Numbers = None,
    cost: Costs = None,
    keep: Names = None,
    screen: Counts = None,
    one_se: bool = False,
    **common: Unpack[FitKeywords],
) -> StructuredFit:
    """Fit an SVM with one function for each term of the formula, and select among the terms.

    Tuning has three stages: `lam` with every term in, then `lam_theta`, then `lam_final`. Ties go
    to the larger penalty.

    Parameters
    ----------
    formula : str
        Such as ``"tumor_type ~ ."`` or ``"y ~ (a + b + c)^2"``.
    data : DataFrame
    lam : float or list, optional
        The penalty on roughness, as in `msvm`.
    lam_theta : float or list, optional
        The penalty on the sum of the terms' weights theta. Larger values select fewer terms.
    kernel : kernel or list of kernels, default Spline()
        The kernel of each numeric variable.
    theta_max : float, default 1
        The cap on each theta. It may be infinite.
    update : "one_step", "optimal" or int, default "one_step"
        One theta-step between two c-steps, the joint optimum, or a number of theta-steps.
    lam_final : float or list, optional
        Replaces `lam` in the last c-step. If omitted, it is `lam` where that is fixed or the update
        is "optimal", and otherwise tuned as `lam` was.
    epsilon : float or list, optional
        The half-width of the regression tube.
    cost : optional
        As in `msvm`.
    keep : str or list of str, optional
        Terms that stay in the model, with theta = 1.
    screen : int or list of int, optional
        Consider only this many numeric variables, those with the largest F-ratios, beside factors
        and the variables of kept terms. It is redone in every fold.
    one_se : bool, default False
        Take the largest `lam_theta` whose error is within a standard error of the best.

    Returns
    -------
    StructuredFit
    """
    refuse_unknown(structured_svm, common, FitKeywords)
    own = {
        "lam": lam, "lam_theta": lam_theta, "kernel": kernel, "theta_max": theta_max,
        "update": update, "lam_final": lam_final, "epsilon": epsilon, "cost": cost, "keep": keep,
        "screen": screen, "one_se": one_se,
    }  # fmt: skip
    return StructuredFit.run(*read_structured("structured_svm", formula, data, own, common), common)
