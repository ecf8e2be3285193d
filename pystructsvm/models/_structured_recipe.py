"""The keywords of the structured SVM, checked and turned into a recipe."""

import difflib
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from .._checks import check_count
from ..estimators import Structure, count_parts, part_shapes
from ..formula import Inputs
from ..kernels import RBF, Anova, Kernel, Linear, Polynomial, Spline
from ..selection import StructuredRecipe
from . import _parameters as given
from ._study import Study, read_study

Names = str | Sequence[str] | None
Counts = int | Sequence[int] | None


def read_structured(
    function: str, formula: str, data: Any, own: Mapping[str, Any], common: Mapping[str, Any]
) -> tuple[Study, StructuredRecipe]:
    """Read the data, and the model's `own` keywords, of which any may be absent or None."""
    asked = {name: value for name, value in own.items() if value is not None}
    study = read_study(formula, data, common)
    study.refuse_groups(function)
    design = study.design
    if "cost" in asked and not design.classes:
        raise ValueError(f"cost is for classes, but {design.response_name!r} is read as amounts.")
    kernels = given.kernels("kernel", asked.get("kernel"), Spline())
    if not all(isinstance(kernel, Spline | Linear | Polynomial | RBF) for kernel in kernels):
        raise ValueError(
            "kernel must be Spline, Linear, Polynomial or RBF: the formula has the terms."
        )
    if asked.get("one_se") not in (None, True, False):
        raise ValueError(f"one_se must be True or False, not {asked['one_se']!r}.")

    structure = Structure(
        asked.get("theta_max", 1.0),
        asked.get("update", "one_step"),
        _term_positions(asked.get("keep", ()), design.inputs),
    )
    terms, levels = design.inputs.terms, design.inputs.levels
    parts = max(count_parts(Anova(kernel, terms, levels), len(levels)) for kernel in kernels)
    structure.check_size(parts, len(study.rows), len(design.classes))
    lam, lam_final = (given.numbers(name, asked.get(name)) for name in ("lam", "lam_final"))
    one_lam = lam is not None and len(lam) == 1
    optimal = structure.update == "optimal"
    if optimal and lam_final is not None and not (one_lam and lam_final == lam):
        raise ValueError('With update="optimal" there is one lam: leave lam_final out.')
    epsilon = given.c_and_epsilon(design, None, asked.get("epsilon"))["epsilon"]
    if epsilon == "analytic":
        raise ValueError(f"{function} has no analytic epsilon. Give a number, or leave it out.")
    screens = given.numbers("screen", asked.get("screen"))
    return study, StructuredRecipe(
        kernels,
        lam=lam,
        lam_theta=given.numbers("lam_theta", asked.get("lam_theta")),
        lam_final="same" if optimal or (one_lam and not lam_final) else lam_final or lam,
        epsilon=epsilon,
        screen=tuple(sorted(check_count("screen", n) for n in screens)) if screens else (None,),
        structure=structure,
        cost=given.costs(asked.get("cost"), design, common.get("positive") is not None),
        one_se=bool(asked.get("one_se")),
        regression=not design.classes,
    )


def part_table(inputs: Inputs, kernel: Kernel) -> list[tuple[int, str]]:
    """The term behind each theta, and its name: under a split spline, such as `age [smooth]`."""
    if kernel != Spline(split=True):
        return list(enumerate(inputs.term_names))
    parts = part_shapes(Anova(kernel, inputs.terms, inputs.levels), len(inputs.levels))
    return [
        (term, inputs.term_names[term] + (f" [{':'.join(shapes)}]" if shapes else ""))
        for term, shapes in parts
    ]


def part_names(inputs: Inputs, kernel: Kernel) -> "pd.Index[str]":
    return pd.Index([name for _, name in part_table(inputs, kernel)], name="term")


def _term_positions(keep: Any, inputs: Inputs) -> tuple[int, ...]:
    """A term may be named with or without back-ticks, and with its variables in any order."""
    names = [keep] if isinstance(keep, str) or not hasattr(keep, "__iter__") else list(keep)
    if not names:
        return ()
    exact = {name: at for at, name in enumerate(inputs.term_names)}
    loose = {_unordered(name): at for name, at in exact.items()}
    positions = [exact.get(name, loose.get(_unordered(str(name)))) for name in names]
    for name, position in zip(names, positions, strict=True):
        if position is None:
            near = difflib.get_close_matches(str(name), inputs.term_names, n=1)
            advice = f" Did you mean {near[0]!r}?" if near else ""
            raise ValueError(f"keep names {name!r}, which is not a term of the formula.{advice}")
    return tuple(sorted({at for at in positions if at is not None}))


def _unordered(name: str) -> frozenset[str]:
    return frozenset(part.strip(" `") for part in name.split(":"))
