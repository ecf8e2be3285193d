"""Summaries of fits."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .._arrays import Flags
from ..formula import Rows
from ..selection import SCORES, ByGroupPredictor, MachinePredictor, Predictor, response, tally
from . import _methods
from ._facts import (
    assignments,
    data_facts,
    error_tables,
    measured,
    parameter_facts,
    written_out,
)
from ._summary import Summary, listing, number

if TYPE_CHECKING:
    from ..models import Fit, StructuredFit


def summarise_fit(fit: Fit) -> Summary:
    study, setup, rows, model = fit.study, fit.study.setup, fit.study.rows, fit.tuned.reading
    decisions, support = fit.predictor.decision(rows), _support(fit.predictor, rows)
    training = tally(setup.metric, model, decisions, response(rows), rows.weights, setup.n_classes)
    facts = data_facts(study) | parameter_facts(fit.params)
    if fit.search.rounds:
        facts["Tuned"] = f"{listing(_tuned(fit.tuning))}, over {_methods.folds_used(study)}"
    facts |= {
        "Support vectors": f"{support.sum():,} of {len(rows):,} rows",
        "Objective": f"{number(fit.objective)}, relative duality gap {fit.duality_gap:.1e}",
        "Training error": measured(float(training.mean()), setup.metric),
        "Tuning error": (
            measured(fit.tuning_error, setup.metric) if fit.search.rounds else "nothing was tuned"
        ),
        "Nested error": "not part of a fit; cross_validate(fit) estimates it",
    }
    if fit.calibration:
        facts["Probabilities"] = "Platt's sigmoid, fitted on held-out folds"
    tables = error_tables(setup, model, rows, decisions, "Training", support) | _by_group(fit)
    if (coef := getattr(fit, "coef", None)) is not None:
        tables["Coefficients, in the data's units"] = pd.DataFrame(coef)
    return Summary(f"{fit.tuned.name} {fit.design.task}", facts, tables, _notes(fit), _told(fit))


def summarise_structured_fit(fit: StructuredFit) -> Summary:
    summary = summarise_fit(fit)
    terms = pd.concat([fit.theta, fit.sizes], axis=1).loc[lambda table: table["theta"] > 0]
    terms = terms.sort_values("size", ascending=False, kind="stable")
    facts = summary.facts | {
        "Terms": f"{len(terms):,} of {len(fit.theta):,} selected",
        "Kernel": f"the sum of theta times each term's kernel: {summary.facts['Kernel']}",
    }
    note = (
        "size is the standard deviation of a term's function over the training rows. Selection is "
        "not a test; selection_frequency shows how stable it is."
    )
    tables = ({"Selected terms": terms} if len(terms) else {}) | summary.tables
    return replace(summary, facts=facts, tables=tables, notes=(*summary.notes, note))


def _support(predictor: Predictor, rows: Rows) -> Flags:
    flags = np.zeros(len(rows), bool)
    if isinstance(predictor, ByGroupPredictor):
        for code, member in enumerate(predictor.members):
            own = np.asarray(rows.groups) == code
            flags[own] = _support(member, rows.take(own))
    elif isinstance(predictor, MachinePredictor):
        flags[predictor.machine.support] = True
    return flags


def _tuned(tuning: pd.DataFrame) -> list[str]:
    names = tuning.columns.difference([*SCORES, "group", "stage"], sort=False)
    return [name for name in names if tuning[name].nunique() > 1]


def _by_group(fit: Fit) -> dict[str, pd.DataFrame]:
    columns = {
        name: [written_out(v) if name in ("kernel", "correction") else v for v in own.values()]
        for name, own in fit.params.items()
        if isinstance(own, dict)
    }
    index = pd.Index(fit.design.group_levels, name=fit.design.group_name)
    return {"Parameters by group": pd.DataFrame(columns, index)} if columns else {}


def _notes(fit: Fit) -> tuple[str, ...]:
    setup = fit.study.setup
    notes = ["Training error is measured on the rows that were fitted, and is optimistic."]
    if fit.search.rounds:
        notes[0] += " So is tuning error, which the parameters were chosen to make small."
        if setup.class_weight or getattr(fit.tuned, "cost", None):
            notes.append("Tuning error counts class weights and costs; training error does not.")
    if fit.one_class_groups:
        notes.append(f"These groups hold one class only: {listing(fit.one_class_groups)}.")
    if fit.duality_gap > setup.options.tol:
        notes.append(f"The duality gap is above tol = {setup.options.tol:g}.")
    return tuple(notes)


def _told(fit: Fit) -> str:
    study = fit.study
    by_group = any(isinstance(value, dict) for value in fit.params.values())
    common = {name: value for name, value in fit.params.items() if not isinstance(value, dict)}
    return (
        _methods.data_used(study)
        + _methods.model_used(study, fit.tuned)
        + _methods.tuning_used(study, fit.search)
        + f"The fit had {assignments(common)}. " * bool(common)
        + "Each group's own parameters are tabulated. " * by_group
        + "Probabilities were calibrated on held-out folds. " * bool(fit.calibration)
        + f"The relative duality gap was {fit.duality_gap:.1e}."
    )
