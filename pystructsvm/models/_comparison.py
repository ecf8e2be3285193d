"""The six ways to treat grouped data, compared by nested cross-validation."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np
import pandas as pd

from .._checks import check_choice
from ..report import COMPARISON
from ..selection import (
    METHODS,
    METRIC_NAMES,
    Association,
    Balanced,
    Sorted,
    association,
    corrected_t,
    job,
    six_methods,
)
from ._keywords import STUDY_DOC, StudyKeywords, documented, refuse_unknown
from ._result import Result
from ._study import read_study
from ._validation import Nested


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Result):
    """Nested errors of several methods on the same folds.

    Attributes
    ----------
    methods : tuple of str
    protocol : str
    nested : Nested
    """

    methods: tuple[str, ...]
    protocol: str
    nested: Nested

    _presentation = COMPARISON

    @property
    def metric(self) -> str:
        """What the errors measure."""
        return self.nested.study.setup.metric

    @property
    def fold_errors(self) -> pd.DataFrame:
        """A row for each fold, and a column for each method."""
        errors = np.transpose([each.fold_errors for each in self.nested.assessments])
        return pd.DataFrame(errors, self.nested.index, pd.Index(self.methods, name="method"))

    @property
    def table(self) -> pd.DataFrame:
        """The mean and sd of the folds' errors, and the excess over the best, with its interval."""
        errors = self.fold_errors
        best = str(errors.mean().idxmin())
        excess = self._paired([(method, best) for method in self.methods]).set_axis(errors.columns)
        spread = pd.DataFrame({"error": errors.mean(), "sd": errors.std()})
        return spread.join(excess[["difference", "lower", "upper"]])

    @property
    def differences(self) -> pd.DataFrame:
        """The first method's error minus the second's, for each pair.

        The 95% intervals and p-values allow for overlapping training sets, but not for the number
        of pairs.
        """
        pairs = list(itertools.combinations(self.methods, 2))
        index = pd.MultiIndex.from_tuples(pairs, names=["first", "second"])
        return self._paired(pairs).set_axis(index)

    @property
    def folds(self) -> pd.DataFrame:
        """The size, error and chosen parameters of each method in each fold."""
        frames = map(self.nested.folds, self.nested.assessments)
        return pd.concat(frames, keys=self.methods, names=["method"])

    @property
    def association(self) -> Association:
        """How strongly the groups go with the response."""
        return association(self.nested.study.rows)

    def _paired(self, pairs: list[tuple[str, str]]) -> pd.DataFrame:
        errors, ratio = self.fold_errors, self.nested.n_test.sum() / self.nested.n_train.sum()
        tests = [corrected_t((errors[a] - errors[b]).to_numpy(), ratio) for a, b in pairs]
        return pd.DataFrame(tests, columns=["difference", "lower", "upper", "p_value"])

    def __repr__(self) -> str:
        design, link = self.nested.study.design, self.association
        return (
            f"{design.formula}, {self.protocol} protocol\n"
            f"Nested error ({METRIC_NAMES[self.metric]}) over {len(self.nested.n_test)} folds; "
            "difference from the best, with its 95% interval\n\n"
            f"{self.table.rename_axis(None).to_string(float_format='{:#.3g}'.format)}\n\n"
            f"{design.group_name} and {design.response_name}: {link.measure} {link.value:.2f}, "
            f"p = {link.p_value:.2g}"
        )


@documented(STUDY_DOC)
def compare_methods(
    formula: str,
    data: Any,
    *,
    protocol: str = "default",
    methods: Sequence[str] = METHODS,
    repeats: int = 1,
    privileged: str | None = None,
    **common: Unpack[StudyKeywords],
) -> Comparison:
    """Compare one SVM, an SVM for each group, SVM+ and SVM+MTL by nested cross-validation.

    Parameters
    ----------
    formula : str
        With the groups after a bar, such as ``"heart_disease ~ . | sex"``.
    data : DataFrame
    protocol : {"default", "cherkassky"}
        "default" tunes each method as its own function does. "cherkassky" takes the grids and
        folds of Cherkassky, Cai and Liang, and makes "range" the default `scale`.
    methods : list of str, optional
        Some of "svm_linear", "svm_rbf", "by_group_linear", "by_group_rbf", "svm_plus" and
        "svm_mtl". Defaults to all.
    repeats : int, default 1
        The number of times to draw the outer folds.
    privileged : str, optional
        Columns that only SVM+ sees, and only in training.

    Returns
    -------
    Comparison
    """
    refuse_unknown(compare_methods, common, StudyKeywords)
    paper = check_choice("protocol", protocol, ("default", "cherkassky")) == "cherkassky"
    asked = [methods] if isinstance(methods, str) else list(methods)
    names = tuple(dict.fromkeys(check_choice("Each of methods", name, METHODS) for name in asked))
    if not names:
        raise ValueError("methods is an empty list.")
    if paper and common.get("scale") is None:
        common["scale"] = "range"
    study = read_study(formula, data, common, privileged)
    study.require_groups("compare_methods")
    if paper and isinstance(folds := study.setup.folds, Balanced):
        study = replace(study, setup=replace(study.setup, folds=Sorted(folds.count)))
    recipes = six_methods(study.design, paper)
    with job(common.get("n_jobs"), common.get("progress")):
        nested = Nested.run([recipes[name] for name in names], study, study, repeats)
    return Comparison(names, protocol, nested)
