"""How often the structured SVM selects each term, over bootstrap samples."""

from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd

from .._checks import check_count
from ..estimators import Sample, f_ratios
from ..formula import Design
from ..kernels import Spline
from ..report import SELECTION_STUDY
from ..selection import Replicates, StructuredRecipe, bootstrap, job, response
from ._keywords import STUDY_DOC, StudyKeywords, documented, refuse_unknown
from ._parameters import Costs, Kernels, Numbers
from ._result import Result
from ._structured_recipe import Counts, Names, part_names, part_table, read_structured
from ._study import Study

MOST_REPLICATES = 100_000


@dataclass(frozen=True, repr=False, eq=False)
class SelectionStudy(Result):
    """The structured SVM on bootstrap samples.

    Attributes
    ----------
    study : Study
    recipe : StructuredRecipe
    results : Replicates
    metric : str
        What the errors measure.
    n_test : int
        The test rows, or 0 if each sample was tested on the rows that it left out.
    """

    study: Study
    recipe: StructuredRecipe
    results: Replicates
    metric: str
    n_test: int

    _presentation = SELECTION_STUDY

    @property
    def design(self) -> Design:
        return self.study.design

    @property
    def frequency(self) -> "pd.Series[float]":
        """The share of samples that selected each term."""
        names = part_names(self.design.inputs, self.recipe.kernel[0])
        return pd.Series(self.results.selected.mean(axis=0), names, name="frequency")

    @property
    def terms(self) -> pd.DataFrame:
        """Each term's `frequency`, and its marginal `f_ratio` and `f_rank` in the original rows.

        Interactions and factors have no F-ratio.
        """
        inputs, rows, setup = self.design.inputs, self.study.rows, self.study.setup
        sample = Sample(rows.variables, response(rows), setup.n_classes, setup.weights(rows))
        by_variable = np.where(np.array(inputs.levels) > 0, np.nan, f_ratios(sample))
        by_term = pd.Series([by_variable[t[0]] if len(t) == 1 else np.nan for t in inputs.terms])
        ranks = by_term.rank(method="first", ascending=False)
        parts = [term for term, _ in part_table(inputs, self.recipe.kernel[0])]
        return self.frequency.to_frame().assign(
            f_ratio=by_term.to_numpy()[parts], f_rank=ranks.to_numpy()[parts]
        )

    @property
    def replicates(self) -> pd.DataFrame:
        """Each sample's number of terms, errors without and with selection, and penalties."""
        results = self.results
        columns = {
            "n_selected": results.selected.sum(axis=1),
            "error_full": results.error_full,
            "error_selected": results.error_selected,
        } | dict(zip(("lam", "lam_theta", "lam_final"), results.penalties.T, strict=True))
        return pd.DataFrame(columns, pd.RangeIndex(1, len(results.selected) + 1, name="replicate"))

    @property
    def errors(self) -> pd.DataFrame:
        """The mean, variance and standard error over samples: `full`, `selected`, `difference`.

        The standard error reflects the resampling only, not the choice of test rows.
        """
        full, selected = self.results.error_full, self.results.error_selected
        table = pd.DataFrame({"full": full, "selected": selected, "difference": full - selected})
        return pd.DataFrame({"mean": table.mean(), "variance": table.var(), "se": table.sem()})

    def __repr__(self) -> str:
        frequency, sizes = self.frequency, self.replicates["n_selected"].quantile([0.25, 0.5, 0.75])
        tested = f"{self.n_test:,} test rows" if self.n_test else "the rows left out"
        errors = self.errors["mean"]
        return (
            f"Selection in {len(self.results.selected):,} bootstrap samples: "
            f"{self.design.formula}\n"
            f"  terms selected, of {len(frequency):,}: quartiles "
            f"{', '.join(f'{size:g}' for size in sizes)}\n"
            f"  {(frequency > 0.95).sum():,} in over 95% of samples, "
            f"{(frequency < 0.2).sum():,} in under 20%\n"
            f"  mean {self.metric} on {tested}: {errors['full']:.4g} with all terms, "
            f"{errors['selected']:.4g} after selection"
        )


@documented(STUDY_DOC)
def selection_frequency(
    formula: str,
    data: Any,
    *,
    replicates: int = 100,
    test: Any = None,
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
    **common: Unpack[StudyKeywords],
) -> SelectionStudy:
    """Rerun `structured_svm`, tuning included, on bootstrap samples drawn within each class.

    The copies of a row stay in one fold. With `cluster`, whole clusters are drawn.

    Parameters
    ----------
    formula : str
    data : DataFrame
    replicates : int, default 100
    test : DataFrame, optional
        Rows on which to measure errors. By default, those that each sample left out. The errors
        follow `metric`, except that a model tuned on "hinge" reports the share misclassified.
    lam, lam_theta, kernel, theta_max, update, lam_final, epsilon, cost, keep, screen, one_se
        As in `structured_svm`.

    Returns
    -------
    SelectionStudy
    """
    refuse_unknown(selection_frequency, common, StudyKeywords)
    count = check_count("replicates", replicates)
    if count > MOST_REPLICATES:
        raise ValueError(f"replicates may be at most {MOST_REPLICATES:,}, not {count:,}.")
    own = {
        "lam": lam, "lam_theta": lam_theta, "kernel": kernel, "theta_max": theta_max,
        "update": update, "lam_final": lam_final, "epsilon": epsilon, "cost": cost, "keep": keep,
        "screen": screen, "one_se": one_se,
    }  # fmt: skip
    study, recipe = read_structured("selection_frequency", formula, data, own, common)
    if len({each == Spline(split=True) for each in recipe.kernel}) > 1:
        raise ValueError("A split spline has other parts than the other kernels. Study it alone.")
    held_out = None if test is None else study.design.read(test, groups=False, response=True)
    if held_out is not None and not len(held_out):
        raise ValueError("test has no complete rows.")
    metric = "error" if study.setup.metric == "hinge" else study.setup.metric
    with job(common.get("n_jobs"), common.get("progress")):
        results = bootstrap(recipe, study.setup, study.rows, held_out, count, metric)
    return SelectionStudy(study, recipe, results, metric, len(held_out or ()))
