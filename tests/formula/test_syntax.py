"""Any text gives a design or a plain ValueError, and never runs as code."""

import random

import numpy as np
import pandas as pd
import pytest

from pystructsvm.formula import read_training
from pystructsvm.formula._syntax import deparse, parse, quote

ATOMS = ["a", "b", "g", "t", "y", "when", ".", "0", "1", "2", "3", "0.5", "1e999", "'u'", "''"]
ATOMS += ["NA", "TRUE", "Inf", "pi", "`a`", "c()", "c(0, 1)", "c('u', 1)", "base = 2"]
OPERATORS = [*"+-*/:^|&<~", "==", "%in%", "%%"]
CALLS = ["", "I", "log", "factor", "bins", "ifelse", "round", "pmin", "is.na", "c", "-", "!"]
NOISE = [*"()`'\"\\,=%$[]{};#\n\0é²", "\ud800", "__import__"]


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(30, 3)), columns=["y", "a", "b"])
    data.loc[3, "b"] = np.nan
    when = pd.to_datetime(["2020-01-01", "2021-01-01"] * 15)
    return data.assign(g=["u", "v", "w"] * 10, t=[True, False] * 15, when=when)


def wide(n_columns):
    values = np.random.default_rng(0).normal(size=(12, n_columns + 1))
    return pd.DataFrame(values, columns=["y", *(f"x{i}" for i in range(n_columns))])


def random_text(rng, depth):
    if depth == 0 or rng.random() < 0.25:
        return rng.choice(ATOMS[:4] if rng.random() < 0.5 else ATOMS)
    parts = [random_text(rng, depth - 1) for _ in range(3)]
    if rng.random() < 0.5:
        return f"{parts[0]} {rng.choice(OPERATORS)} {parts[1]}"
    return f"{rng.choice(CALLS)}({', '.join(parts[: rng.choice([0, 1, 1, 1, 1, 2, 2, 3])])})"


@pytest.mark.filterwarnings("ignore::UserWarning", "error::RuntimeWarning")
def test_fuzz(frame):
    rng = random.Random(0)
    shapes = ["y ~ {}", "y ~ I({})", "y ~ a | {}", "{} ~ a", "y ~ a | bins(a, {})"]
    accepted, errors = 0, []
    for _ in range(8000):
        formula = rng.choice(shapes).format(random_text(rng, 3))
        if rng.random() < 0.2:
            at = rng.randrange(len(formula))
            formula = formula[:at] + rng.choice(NOISE) + formula[at + rng.randrange(2) :]
        try:
            design, rows = read_training(formula, frame)
        except ValueError as error:
            errors.append((formula, error))
            continue
        accepted += 1
        again = design.read(frame, groups=True, response=True)
        for part in ("variables", "y", "groups", "position"):
            assert np.array_equal(getattr(again, part), getattr(rows, part)), formula
        assert parse(deparse(parse(formula))) == parse(formula) or "1e999" in formula
    assert accepted > 500
    for formula, error in errors:
        trace = error.__traceback__
        while trace.tb_next:
            trace = trace.tb_next
        # Raised on purpose by this package, and worded as a sentence.
        assert trace.tb_frame.f_globals["__name__"].startswith("pystructsvm"), formula
        assert str(error).endswith((".", "?")), (formula, error)


def test_any_name_can_be_quoted():
    rng = random.Random(0)
    for _ in range(2000):
        name = "".join(rng.choices([*NOISE, *"a1._ ", "NA", "if"], k=rng.randint(1, 4)))
        assert parse(quote(name)).names() == [name]


def test_thousands_of_terms_spelt_out():
    data = wide(5000)
    total = " + ".join(data.columns[1:])
    assert read_training(f"y ~ {total}", data)[0].inputs.term_names == tuple(data.columns[1:])
    _, rows = read_training(f"y ~ I({total})", data)
    np.testing.assert_allclose(rows.variables[:, 0], data.iloc[:, 1:].sum(axis=1))


@pytest.mark.parametrize(
    "right", ["(" * 5000 + "a" + ")" * 5000, "-" * 5000 + "a", "I(a" + "^a" * 5000 + ")"], ids=len
)
def test_deep_nesting_is_refused(frame, right):
    with pytest.raises(ValueError, match="nested"):
        read_training(f"y ~ {right}", frame)


@pytest.mark.parametrize(
    "right", [".^3", ".^2", ".:.", ".^1000000", "*".join(f"x{i}" for i in range(40))], ids=len
)
def test_huge_expansions_are_refused(right):
    with pytest.raises(ValueError, match="too many interactions"):
        read_training(f"y ~ {right}", wide(2308))


def test_huge_matrix_is_refused():
    data = pd.DataFrame({name: np.arange(200.0) for name in "yabc"})
    with pytest.raises(ValueError, match="8,000,000 columns"):
        read_training("y ~ factor(a):factor(b):factor(c)", data)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ print(a)", r"cannot call print\(\)"),
        ("y ~ I(a - mean(a))", r"cannot call mean\(\)"),
        ("y ~ a b", "unexpected 'b' after 'y ~ a'"),
        ("y ~ (a + b", "ends too early"),
        ("~ a", "a response and one ~"),
        (None, "must be text"),
        ("y + a ~ b", "one response"),
        ("y ~ a + 2", "not a term"),
        ("y ~ a + (b | g)", "not a term"),
        ("y ~ a^0.5", r"I\(x\^0.5\)"),
        ("y ~ 1", "no inputs"),
        ("y ~ y + a", "cannot also be an input"),
        ("y ~ a | g + t", "a:b"),
        ("y ~ a | bins(y, 2)", "made from the response"),
        ("y ~ a | bins(a, c(1, 0))", "increasing"),
        ("y ~ a | bins(a, 2.5)", "whole number"),
        ("y ~ log(g)", "'g' must hold numbers"),
    ],
)
def test_messages(frame, formula, message):
    with pytest.raises(ValueError, match=message):
        read_training(formula, frame)


@pytest.mark.parametrize("formula", ["y ~ a - 1", "y ~ 0 + a", "y ~ -1 + a"])
def test_removing_the_intercept_warns(frame, formula):
    with pytest.warns(UserWarning, match="intercept stays"):
        read_training(formula, frame)
