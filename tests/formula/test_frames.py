"""Frames as people have them give the clean result, or a message that names the cause."""

import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from pystructsvm.formula import read_training

pytestmark = pytest.mark.filterwarnings("error")

FORMULA = "y ~ . + I(count^2) | site"
N = 60


@pytest.fixture
def clean():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(
        {
            "y": rng.choice(["no", "yes"], N),
            "x": rng.normal(size=N),
            "count": rng.integers(0, 9, N),
            "colour": rng.choice(["blue", "red", "vert é"], N),
            "flag": rng.random(N) < 0.5,
            "site": rng.integers(1, 4, N),
        }
    )
    for row, name in enumerate(["x", "colour", "y"]):
        data.loc[row, name] = None
    return data


FORMS = {
    "nullable": lambda d: d.convert_dtypes(),
    "arrow-backed": lambda d: d.convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda d: d.astype(object),
    "categorical": lambda d: d.astype(dict.fromkeys(["y", "colour", "site"], "category")),
    "unused level": lambda d: d.assign(y=pd.Categorical(d.y, ["maybe", "no", "yes"])),
    "floats": lambda d: d.astype({"site": float, "count": "float32"}),
    "1 and '1'": lambda d: d.assign(site=[str(s) if i % 2 else s for i, s in enumerate(d.site)]),
    "blank for missing": lambda d: d.fillna({"colour": " ", "y": ""}),
    "repeated index": lambda d: d.set_axis(["r"] * N),
    "two-level index": lambda d: d.set_axis(pd.MultiIndex.from_product([range(N // 2), [0, 1]])),
    "column twice": lambda d: pd.concat([d, d.x], axis=1),
    "empty rows": lambda d: d.reindex(range(N + 2)),
    "dict": lambda d: d.to_dict("list"),
    "polars": pl.from_pandas,
    "polars enum": lambda d: pl.from_pandas(d).cast({"y": pl.Enum(["no", "yes"])}),
    "polars categorical": lambda d: pl.from_pandas(d).cast({"colour": pl.Categorical}),
    "arrow table": pa.Table.from_pandas,
}


@pytest.mark.parametrize("form", FORMS)
def test_same_result_in_training_and_prediction(clean, form):
    design, expected = read_training(FORMULA, clean)
    other_design, trained = read_training(FORMULA, FORMS[form](clean))
    assert other_design.classes == ("no", "yes")
    assert other_design.group_levels == (1, 2, 3)
    assert other_design.inputs.column_names == design.inputs.column_names
    new = design.read(FORMS[form](clean), groups=True, response=True)
    for part in ("variables", "y", "groups", "position"):
        np.testing.assert_array_equal(getattr(trained, part), getattr(expected, part))
        np.testing.assert_array_equal(getattr(new, part), getattr(expected, part))


def test_new_data_in_another_shape(clean):
    design, rows = read_training(FORMULA, clean)
    other = clean.iloc[3:, ::-1].assign(extra=object(), site=clean.site.astype(str))
    new = design.read(other.astype({"flag": int}), groups=True)
    np.testing.assert_array_equal(new.variables, rows.variables)
    np.testing.assert_array_equal(new.groups, rows.groups)
    one = design.read(clean.iloc[3].to_dict(), groups=True)
    np.testing.assert_array_equal(one.variables, rows.variables[:1])


def test_unusual_names(clean):
    names = ["class", "Sepal.Length", "âge", "a b", "lambda", 7]
    design, _ = read_training(
        "class ~ . + abs(Sepal.Length) + I(âge * lambda) | `7`", clean.set_axis(names, axis=1)
    )
    assert design.inputs.term_names == (
        "Sepal.Length", "âge", "`a b`", "lambda", "abs(Sepal.Length)", "I(âge * lambda)",
    )  # fmt: skip


def test_long_identifiers_stay_apart(clean):
    data = clean.assign(site=clean.site + 2**60)
    design, rows = read_training("y ~ x | site", data, cluster="site")
    assert design.group_levels == (2**60 + 1, 2**60 + 2, 2**60 + 3)
    np.testing.assert_array_equal(rows.cluster, rows.groups)


@pytest.mark.parametrize("frame", [pl.DataFrame, pa.table])
def test_long_identifiers_stay_apart_beside_a_missing_one(frame):
    sites = [*cycle(2**60 + 1, 2**60 + 2)[1:], None]
    design, _ = read_training(
        "y ~ x | site", frame({"y": cycle(0, 1), "x": cycle(1, 2, 4), "site": sites})
    )
    assert design.group_levels == (2**60 + 1, 2**60 + 2)


def test_data_is_neither_changed_nor_shared():
    data = pd.DataFrame(np.random.default_rng(0).uniform(1, 2, (20, 3)), columns=["y", "x", "w"])
    before = data.copy()
    design, rows = read_training("y ~ . | bins(x, 2)", data, weights="w")
    design.inputs.learn(rows.variables, rows.weights, "standard").matrix(rows.variables)
    for array in (rows.variables, rows.y, rows.weights, rows.group_order):
        array[:] = 0
    pd.testing.assert_frame_equal(data, before)


def cycle(*values):
    return [values[i % len(values)] for i in range(N)]


DAYS = pd.date_range("2024-01-01", periods=4)


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("x", cycle("1", "2", "10", "?"), r"'x' looks like numbers.*'\?'.*na_values"),
        ("x", cycle(1.5, 2, "n/a"), "'x' looks like numbers.*'n/a'"),
        ("x", pd.Categorical(cycle("1", "2", "?")), "'x' looks like numbers"),
        ("x", cycle("1,5", "2,25", "3"), "'x' looks like numbers.*'1,5'.*decimal"),
        ("x", cycle("1.5", "2.5", "7", "<0.1"), "'x' looks like numbers.*'<0.1'"),
        ("x", cycle("5%", "10%"), "'x' looks like numbers"),
        ("x", cycle("1.5", "2.5"), "'x' looks like numbers"),
        ("y", [f"{i},5" for i in range(N)], "'y' looks like numbers"),
        ("colour", cycle("red", "blue", "?"), r"'colour' has '\?'"),
        ("colour", cycle("red", "Red", "blue"), "'colour'.*'Red' and 'red'"),
        ("y", cycle("no", "yes", "yes "), "'y'.*'yes' and 'yes '"),
        ("y", cycle("no", "s\u00ed", "si\u0301"), "'y'.*Unicode form"),
        ("y", cycle("no", "yes", "\ufeffyes"), r"'y'.*'yes' and '\\ufeffyes'"),
        ("y", cycle("no", "yes", "yes."), r"'y'.*punctuation: 'yes' and 'yes\.'.*factor\(y\)"),
        ("y", cycle("no", "yes", '"yes";'), "'y'.*punctuation"),
        ("y", cycle("0", "1", "1.0"), "'y'.*'1' and '1.0'"),
        ("y", cycle("no", "yes", "NA"), "'y' has 'NA' among its labels"),
        ("colour", cycle("pale red", "pale  red", "blue"), "'colour'.*spacing"),
        ("colour", cycle("pale red", "pale-red", "blue"), "'colour'.*punctuation"),
        ("x", [f"{i % 20} kg" for i in range(N)], "'x' looks like numbers.*'0 kg'"),
        ("x", ["1", "units", *cycle("1", "2")[2:]], "'x' looks like numbers.*such as 'units'"),
        ("site", cycle("A", "a", "b"), "'site'.*'A' and 'a'"),
        ("id", [f"p{i}" for i in range(N)], r"'id' has a different value.*\. - id"),
        ("day", cycle(*DAYS), "'day' holds dates"),
        ("day", cycle(*DAYS.date), "'day' holds dates"),
        ("day", cycle(*DAYS.strftime("%Y-%m-%d")), "'day' holds dates.*2024-01-01"),
        ("day", cycle(*DAYS.strftime("%d.%m.%Y")), "'day' holds dates"),
        ("y", cycle(1, 2, 3), "'y' holds the whole numbers 1, 2, 3.*task="),
        ("y", cycle("yes"), "'y' has one class only, 'yes'"),
        ("y", [*np.arange(N - 1.0), np.inf], "'y' is infinite"),
        ("x", cycle(1.0, -np.inf), r"'x' is infinite \(-inf\)"),
        ("x", cycle(None), r"no complete rows.*'x' \(60\)"),
        ("x", cycle([1, 2]), "'x' holds lists"),
        ("site", np.linspace(0, 1, N), r"'site' has a different value.*bins\(x, 3\)"),
    ],
)
def test_misreads_are_refused(clean, name, values, message):
    with pytest.raises(ValueError, match=message):
        read_training("y ~ . | site", clean.assign(**{name: values}))


@pytest.mark.parametrize(
    ("term", "values"),
    [
        ("x", cycle("0-2", "3-5", "6-8")),
        ("x", cycle("1", "2", "3+")),
        ("x", pd.Categorical(cycle("1", "2", "3"))),
        ("x", cycle("A+", "A-", "A")),
        ("x", cycle("A*", "A", "NA")),
        ("x", cycle("<5 years", ">5 years", "5 years")),
        ("x", cycle("T1.1", "T1.10", "T11")),
        ("x", cycle("5 mg", "10 mg", "20 mg")),
        ("x", cycle("C", "C++", "C#")),
        ("x", cycle("A", "A'", "A''")),
        ("x", cycle("pipe 5'", 'pipe 5"', "pipe 6'")),
        ("factor(x)", cycle("A", "A?", "A!")),
        ("factor(x)", cycle("1", "2", "?")),
        ("factor(x)", cycle("AA", "Aa", "aa")),
        ("factor(x)", cycle(*DAYS[:3])),
    ],
)
def test_real_categories_are_accepted(clean, term, values):
    assert read_training(f"y ~ {term}", clean.assign(x=values))[0].inputs.levels == (3,)


@pytest.mark.parametrize("stray", ["Red", "red.", "?"])
@pytest.mark.parametrize(
    "formula",
    ["y ~ I(colour == 'red')", "I('red' != colour) ~ x", "y ~ x | I(colour %in% c('red', 'pink'))"],
)
def test_a_comparison_does_not_quietly_fail(clean, formula, stray):
    dirty = clean.assign(colour=cycle("red", stray, "blue"))
    message = f"'colour'.*'{re.escape(stray)}'"
    with pytest.raises(ValueError, match=message):
        read_training(formula, dirty)
    design, _ = read_training(formula, clean)
    with pytest.raises(ValueError, match=message):
        design.read(dirty, groups=True, response=True)


@pytest.mark.parametrize(
    ("formula", "label"), [("y ~ x | z", "{}A"), ("y ~ z", "20{}Q1"), ("y ~ z", "20{}-1")]
)
def test_numbered_labels_are_not_measurements(clean, formula, label):
    design, _ = read_training(formula, clean.assign(z=cycle(*map(label.format, range(10, 22)))))
    assert (len(design.group_levels) or design.inputs.levels[0]) == 12


@pytest.mark.parametrize("labels", [("EU", "NA"), ("alternative", "null")])
def test_one_of_two_classes_is_no_missing_mark(clean, labels):
    assert read_training("y ~ x", clean.assign(y=cycle(*labels)))[0].classes == labels


def test_what_is_nearly_a_frame_gets_its_own_advice(clean):
    design, _ = read_training("y ~ x", clean)
    near = {"iloc": clean.iloc[0], "collect": pl.from_pandas(clean).lazy(), "read_csv": "a.csv"}
    for advice, data in near.items():
        with pytest.raises(ValueError, match=advice):
            design.read(data, groups=False)


def test_factor_makes_a_comparison_exact(clean):
    data = clean.assign(gene=cycle("AA", "Aa", "aa"))
    _, rows = read_training("count ~ I(factor(gene) == 'Aa')", data, task="regression")
    np.testing.assert_array_equal(rows.variables[:, 0], data.gene == "Aa")


def test_an_arrow_dictionary_keeps_its_order(clean):
    table = pa.Table.from_pandas(clean.assign(y=pd.Categorical(clean.y, ["yes", "no"])))
    design, _ = read_training("y ~ x", table.to_pandas(types_mapper=pd.ArrowDtype))
    assert design.classes == ("yes", "no")


def test_a_column_in_the_index(clean):
    with pytest.raises(ValueError, match="reset_index"):
        read_training("y ~ x | site", clean.set_index("site"))


@pytest.mark.parametrize("formula", ["y ~ color", "y ~ . - Colour", "y ~ x | colur", "color ~ x"])
def test_misspelt_column(clean, formula):
    with pytest.raises(ValueError, match="Did you mean colour"):
        read_training(formula, clean)


def test_different_columns_of_one_name(clean):
    with pytest.raises(ValueError, match="different columns named 'x'"):
        read_training("y ~ .", clean.rename(columns={"count": "x"}))


def test_losing_over_a_tenth_warns(clean):
    clean.loc[:5, "x"] = np.nan
    assert read_training("y ~ x", clean)[0].n_dropped == 6
    clean.loc[6, "x"] = np.nan
    with pytest.warns(UserWarning, match=r"7 of 60 rows.*'x' \(7\)"):
        design, _ = read_training("y ~ x", clean)
    assert design.dropped_by == {"x": 7, "y": 1}


def test_undefined_values_warn(clean):
    data = clean.assign(x=[1.0] * (N - 1) + [-1.0])
    with pytest.warns(UserWarning, match=r"log\(x\) is undefined in 1 "):
        read_training("y ~ log(x)", data)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("colour", "pink", "'colour'.*not seen: 'pink'"),
        ("site", 9, "'site'.*not seen: 9"),
        ("x", "?", r"'x' must hold numbers.*'\?'"),
        ("x", np.inf, "'x' is infinite"),
    ],
)
def test_bad_new_data(clean, name, value, message):
    design, _ = read_training(FORMULA, clean)
    with pytest.raises(ValueError, match=message):
        design.read(clean.assign(**{name: value}), groups=True)
