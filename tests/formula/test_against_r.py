"""Terms, values and model matrices equal those of R."""

import io
import random
import subprocess

import numpy as np
import pandas as pd
import pytest

from pystructsvm.formula import read_training

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    n = 40
    data = pd.DataFrame({name: rng.normal(size=n).round(3) for name in ["y", "a", "b", "x.1"]})
    data["k"] = rng.integers(-3, 4, n)
    data["class"] = rng.choice(["lo", "mid", "top"], n)
    data["my dose"] = rng.uniform(1, 9, n).round(2)
    data["flag"] = rng.random(n) < 0.5
    data["gap"] = np.where(rng.random(n) < 0.3, np.nan, rng.integers(0, 3, n))
    return data


@pytest.fixture
def run_r(tmp_path):
    """Apply the body of an R function of `f` and `d` to formulas; one line of fields for each."""

    def run(body, formulas, data):
        data.to_csv(tmp_path / "data.csv", index=False)
        (tmp_path / "formulas.txt").write_text("\n".join(formulas) + "\n")
        (tmp_path / "script.R").write_text(f"""
            d <- read.csv("data.csv", check.names = FALSE, stringsAsFactors = TRUE)
            if ("flag" %in% names(d)) d$flag <- d$flag == "True"
            digits <- function(x) sprintf("%.17g", as.numeric(x))
            answer <- function(f) {{ {body} }}
            for (text in readLines("formulas.txt"))
              writeLines(paste(suppressWarnings(answer(as.formula(text))), collapse = "\\t"))
        """)
        done = subprocess.run(["Rscript", "script.R"], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        lines = [line.rstrip("\n") for line in io.StringIO(done.stdout)]
        return zip(formulas, (line.split("\t") if line else [] for line in lines), strict=True)

    return run


def random_terms(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(["a", "b", "x.1", "class", "`my dose`", "k", "abs(a)", "I(b^2)", "."])
    left, right = random_terms(rng, depth - 1), random_terms(rng, depth - 1)
    operator = rng.choice(["+", "+", "+", "-", ":", ":", "*", "*", "/", "%in%", "^"])
    if operator == "^":
        return f"(({left} + {right})^{rng.choice([2, 3])})"
    # R loses the other terms if the left side of * or / is empty, so a difference keeps a term.
    if operator == "-":
        return f"({left} - {right} + exp(k))"
    return rng.choice(["{} {} {}", "({} {} {})"]).format(left, operator, right)


def test_term_labels_and_order(run_r, frame):
    rng = random.Random(0)
    formulas = [
        "y ~ .", "y ~ . - a", "y ~ .^2", "y ~ b:a + a", "y ~ (a + b + k)^3 - a:b", "y ~ a*b*k",
        "exp(y) ~ .", "I(y - a) ~ .", "y ~ a/b/k", "y ~ a + b %in% k", "y ~ a - 1", "y ~ 0 + a",
        "y ~ -a + b + a", "y ~ a:a", "y ~ (a+b)**2", "y ~ `a` + a", "y ~ . + a:b - b", "y ~ +a",
        "y ~ a - (b - a) + b", "y ~ k - k + a:k", "y ~ a:b - b:a + k", "y ~ (a + b)^9",
        "y ~ I(a*100000+b/0.0001-1e3+.50+5L+123456.7e-2)",
        "y ~ I(class=='lo') + log(`my dose`,base=2)",
        *(f"y ~ {random_terms(rng, 3)}" for _ in range(600)),
    ]  # fmt: skip
    data = frame.drop(columns=["flag", "gap"])
    for formula, labels in run_r("labels(terms(f, data = d))", formulas, data):
        assert list(read_training(formula, data)[0].inputs.term_names) == labels, formula


def random_arithmetic(rng, depth):
    if depth == 0 or rng.random() < 0.1:
        return rng.choice(["a", "b", "k", "`my dose`", "flag", "gap", "2", "0.5", "pi", "TRUE"])
    x, y, z = (random_arithmetic(rng, depth - 1) for _ in range(3))
    return rng.choice([
        f"{x}+{y}", f"{x} - {y}", f"{x}*{y}", f"{x}/4", f"-{x}", f"({x})", f"{x}^2", f"(!{x})",
        f"({x}>{y})", f"({x} <= {y})", f"({x} & {y})", f"({x}|{y})", f"(!{x} | {y} & {z})",
        f"abs({x})", f"pmin({x},{y})", f"ifelse({x} > b, {y}, {z})", f"is.na({x})",
    ])  # fmt: skip


def test_values(run_r, frame):
    rng = random.Random(0)
    one_argument = """abs sign sqrt exp expm1 log log2 log10 log1p floor ceiling trunc round sin cos
        tan asin acos atan sinh cosh tanh asinh acosh atanh plogis qlogis pnorm qnorm lgamma
        as.numeric as.integer"""
    expressions = [
        *(f"{name}(a)" for name in one_argument.split()),
        "I(-a^2)", "I(2^-a)", "I(2^k^2)", "I(a - b - k)", "I(a/b/2)", "I(k %% 3)", "I(k %/% -2)",
        "I(a %% -0.7)", "I(-k %% 3 * 2)", "I(gap^0)", "log(`my dose`, 3)", "round(a, 2)",
        "round(`my dose`, digits = 1)", "round(k * 5, -1)", "round(k / 2)", "pmax(a, b, 0)",
        "I(class == 'lo')", 'I("top" != class)', "I(class %in% c('lo', 'top'))", "I(!a > 0)",
        "I(gap %in% c(1, 2))", "I(k %in% -1)", "I(gap > 0 & flag)", "I(gap > 0 | flag)",
        "I(flag == T)", "ifelse(a > 0, NA, b)", "I(ifelse(a > 0, 'u', 'v') == 'u')",
        "I(factor(k) == 2)", "I(k == '2')",
        *(f"I(0 * a + {random_arithmetic(rng, 3)})" for _ in range(400)),
    ]  # fmt: skip
    body = "m <- model.frame(f, d, na.action = na.pass); c(names(m)[2], digits(m[[2]]))"
    for formula, (name, *fields) in run_r(body, [f"y ~ {e}" for e in expressions], frame):
        expected = np.array([field.replace("NA", "nan") for field in fields], float)
        design, rows = read_training(formula, frame)
        values = rows.variables[:, 0]
        if levels := design.inputs.recipes[0].levels:
            values = np.array(levels, float)[values.astype(int)]
        assert design.inputs.variable_names == (name,)
        actual = design.spread(rows, values)
        np.testing.assert_allclose(actual, expected, rtol=1e-12, atol=1e-15, err_msg=formula)


def test_model_matrix_with_every_level(run_r, frame):
    formulas = [
        "y ~ .", "y ~ a * class", "y ~ class:flag:b + factor(k)", "y ~ (a + class + flag)^3",
        "y ~ I(a > 0):class + log(`my dose`):b",
    ]  # fmt: skip
    body = """
        m <- droplevels(model.frame(f, d))
        coded <- Filter(Negate(is.numeric), m)
        full <- lapply(coded, function(x) contrasts(factor(x), contrasts = FALSE))
        x <- model.matrix(terms(m), m, contrasts.arg = full)
        digits(t(rbind(attr(x, "assign") - 1, x)[, -1]))
    """
    for formula, fields in run_r(body, formulas, frame):
        design, rows = read_training(formula, frame)
        matrix = design.inputs.learn(rows.variables, rows.weights, False).matrix(rows.variables)
        expected = np.array(fields, float).reshape(len(matrix) + 1, -1)
        assert design.inputs.column_terms == tuple(expected[0])
        np.testing.assert_allclose(matrix, expected[1:], rtol=1e-14, err_msg=formula)
