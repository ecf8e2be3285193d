"""Results in the shapes of R's `tidy`, `glance` and `augment`. Nothing is computed here."""

from numbers import Real
from typing import Any

import pandas as pd

from ..models import Comparison, CrossValidation, Fit, SelectionStudy, StructuredFit
from ..selection import flatten


def study_of(result: Any) -> Any:
    """The design and the training rows behind any result."""
    return getattr(result, "nested", result).study


def tidy(result: Any) -> pd.DataFrame:
    """A row for each term, coefficient, parameter, method, fold or event."""
    match result:
        case StructuredFit():
            return pd.concat([result.theta, result.sizes], axis=1).reset_index(names="term")
        case Fit() if hasattr(result, "coef"):
            coef = result.coef
            long = coef if isinstance(coef, pd.Series) else coef.stack(coef.columns.names)
            return pd.Series(long).reset_index(name="estimate")
        case Fit():
            numbers = {k: v for k, v in flatten(result.params).items() if isinstance(v, Real)}
            return pd.Series(numbers, dtype=float).rename_axis("term").reset_index(name="estimate")
        case Comparison():
            return result.table.reset_index()
        case CrossValidation():
            return result.folds.reset_index()
        case SelectionStudy():
            return result.terms.reset_index(names="term")
    return pd.DataFrame(result.events)


def glance(result: Any) -> pd.DataFrame:
    """One row for the whole result."""
    row: dict[Any, Any]
    match result:
        case Fit():
            row = {
                name: getattr(result, name) for name in ("objective", "duality_gap", "tuning_error")
            }
        case Comparison():
            best = result.table.sort_values("error", kind="stable").iloc[0]
            row = {"best": best.name, "error": best["error"], "sd": best["sd"]}
        case CrossValidation():
            row = {"metric": result.metric, "error": result.error, "sd": result.sd}
        case SelectionStudy():
            row = dict(result.errors["mean"].add_prefix("error_"))
        case _:
            row = {"n_breakpoints": len(result.breakpoints)}
    return pd.DataFrame([row | {"nobs": len(study_of(result).rows)}])


def model_frame(fit: Fit) -> pd.DataFrame:
    """The response, the variables and the groups, missing in the rows that were left out."""
    design, rows = fit.design, fit.study.rows
    frame = pd.DataFrame(design.spread(rows, rows.variables, columns=design.inputs.variable_names))
    named = zip(design.inputs.variable_names, design.inputs.level_names, strict=True)
    factors: dict[str, Any] = {name: (frame[name], levels) for name, levels in named if levels}
    if design.group_name and rows.groups is not None:
        factors[design.group_name] = (design.spread(rows, rows.groups), design.group_levels)
    for name, (codes, levels) in factors.items():
        frame[name] = pd.Categorical.from_codes(codes.fillna(-1).astype(int), pd.Index(levels))
    return pd.concat([observed(fit), frame], axis=1)


def observed(fit: Fit) -> "pd.Series[Any]":
    """The training rows' responses."""
    design, rows = fit.design, fit.study.rows
    assert rows.y is not None
    return pd.Series(design.spread(rows, rows.y, labels=bool(design.classes)))
