"""Summaries of cross-validations, comparisons, bootstrap studies and paths."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..selection import METRIC_NAMES, association
from . import _methods
from ._facts import data_facts, error_tables, measured, parameter_facts
from ._summary import Summary, listing, number

if TYPE_CHECKING:
    from ..models import Comparison, CrossValidation, LambdaPath, Nested, SelectionStudy, ThetaPath

_NESTED = "Nested error is measured on rows that played no part in scaling, tuning or fitting."


def summarise_cross_validation(result: CrossValidation) -> Summary:
    nested, study = result.nested, result.nested.study
    (assessment,) = nested.assessments
    recipe, rows = assessment.chosen[0], study.rows.take(assessment.held_out)
    spread = f", sd {number(result.sd)} between folds"
    facts = _nested_facts(nested) | {"Nested error": measured(result.error, result.metric) + spread}
    tables = error_tables(study.setup, recipe.reading, rows, assessment.decisions, "Nested", None)
    notes = [_NESTED]
    if nested.n_test.sum() > len(rows):
        notes.append("Errors by class and group take each row from the first fold to hold it out.")
    methods = _methods.data_used(study) + _methods.model_used(study, recipe)
    return Summary(
        f"Cross-validation of {recipe.name}",
        facts,
        tables | {"Folds": result.folds},
        tuple(notes),
        (methods + _methods.nesting_used(nested)).strip(),
    )


def summarise_comparison(result: Comparison) -> Summary:
    nested, study, table = result.nested, result.nested.study, result.table
    link = association(study.rows)
    facts = _nested_facts(nested) | {
        "Protocol": result.protocol,
        "Error": METRIC_NAMES[result.metric],
        "Group and response": f"{link.measure} {link.value:.2f}, p = {link.p_value:.2g}",
        "Verdict": verdict(table),
    }
    tables = {"Nested error": table, "Nested error by fold": result.fold_errors}
    intervals = (
        "Differences were paired by fold. Their 95% intervals use Nadeau and Bengio's correction "
        "for overlapping training sets, and are not adjusted for the number of comparisons."
    )
    columns = "difference is the excess over the lowest error; lower and upper bound it."
    compared = f"The methods {listing(result.methods)} were compared on the same folds. "
    return Summary(
        "Comparison of methods",
        facts,
        tables,
        (_NESTED, f"{columns} {intervals}"),
        _methods.data_used(study) + compared + _methods.nesting_used(nested) + intervals,
    )


def verdict(table: pd.DataFrame) -> str:
    """In words, which methods' intervals lie clear of the lowest error."""
    best = table["error"].idxmin()
    others = table.drop(index=best)
    worse, tied = others.index[others["lower"] > 0], others.index[~(others["lower"] > 0)]
    if others.empty:
        return f"Only {best} was assessed."
    if worse.empty:
        return f"These data cannot tell any method apart from {best}, which has the lowest error."
    alike = f" These data cannot tell it apart from {listing(tied)}." * bool(len(tied))
    return f"{best} has the lowest error, and does better than {listing(worse)}.{alike}"


def summarise_selection(result: SelectionStudy) -> Summary:
    study, frequency, replicates = result.study, result.frequency, result.replicates
    quartiles = replicates["n_selected"].quantile([0.25, 0.5, 0.75])
    tested = f"{result.n_test:,} test rows" if result.n_test else "the rows that each left out"
    drawn = " within classes" * bool(study.design.classes)
    drawn = drawn if study.rows.cluster is None else " of whole clusters"
    facts = data_facts(study) | {
        "Samples": f"{len(replicates):,}, tested on {tested}",
        "Terms selected": f"quartiles {listing(map(number, quartiles))}",
        "In over 95% of samples": f"{(frequency > 0.95).sum():,} of {len(frequency):,}",
        "In under 20%": f"{(frequency < 0.2).sum():,} of {len(frequency):,}",
    }
    tables = {
        f"Test error ({METRIC_NAMES[result.metric]})": result.errors,
        "Terms": result.terms.sort_values(["frequency", "f_rank"], ascending=[False, True]),
    }
    notes = (
        "full is the fit with every term, and selected the fit after selection. The standard error "
        "reflects the resampling only, not the choice of test rows.",
    )
    methods = (
        f"The whole procedure, with any tuning, was rerun on {len(replicates):,} bootstrap "
        f"samples{drawn}, and tested on {tested}."
    )
    methods = _methods.data_used(study) + _methods.model_used(study, result.recipe) + methods
    return Summary("Selection frequencies", facts, tables, notes, methods)


def summarise_lambda_path(path: LambdaPath) -> Summary:
    study, sizes = path.study, path.elbow_sizes.sum(axis=1)
    facts = data_facts(study) | parameter_facts(path.params)
    facts |= {
        "Breakpoints": _span("lam", path.breakpoints),
        "Stopped": f"at lam = {number(path.lam_min)} ({path.stopped})",
        "Largest elbow": f"{sizes.max():,} margins",
    }
    notes = ["Between breakpoints the fit is linear in 1 / lam. at(lam) gives the fit at any lam."]
    if len(validation := path.validation):
        lam, error = validation.to_numpy()[validation["error"].argmin()]
        facts["Validation error"] = f"{measured(error, study.setup.metric)} at lam = {number(lam)}"
        notes.append("The validation error is the lowest on the path, and so is optimistic.")
    traced = f"The solution was followed exactly in lam, down to {number(path.lam_min)}."
    return _path_summary(f"{path.tuned.name} path", path, facts, notes, traced)


def summarise_theta_path(path: ThetaPath) -> Summary:
    facts = data_facts(path.study) | parameter_facts(
        {"kernel": path.tuned.kernel[0], "lam": path.lam}
    )
    facts |= {
        "Breakpoints": _span("lam_theta", path.breakpoints),
        "First to enter": listing(path.order) or "none",
    }
    notes = ["Between breakpoints theta is constant. at(lam_theta) gives the fit at any value."]
    traced = f"Theta was followed exactly in lam_theta, at lam = {number(path.lam)}."
    return _path_summary("Theta path", path, facts, notes, traced)


def _path_summary(
    title: str, path: LambdaPath | ThetaPath, facts: dict[str, str], notes: list[str], traced: str
) -> Summary:
    study, events = path.study, path.events
    tables = {"Events": events.set_axis(pd.RangeIndex(1, len(events) + 1))} if len(events) else {}
    methods = _methods.data_used(study) + _methods.model_used(study, path.tuned)
    methods += _methods.tuning_used(study, path.search) + traced
    return Summary(title, facts, tables, tuple(notes), methods)


def _nested_facts(nested: Nested) -> dict[str, str]:
    repeats = f", {nested.repeats} times" * (nested.repeats > 1)
    return data_facts(nested.study) | {"Outer folds": _methods.folds_used(nested.study) + repeats}


def _span(name: str, points: np.ndarray) -> str:
    if not len(points):
        return "none"
    return f"{len(points):,}, from {name} = {number(points[0])} to {number(points[-1])}"
