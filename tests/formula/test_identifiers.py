"""A dot does not sweep in row numbers or IDs, and does sweep in measurements."""

import io
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest

from pystructsvm import datasets
from pystructsvm.formula import read_training

N = 270


@pytest.fixture
def heart():
    return datasets.load("heart").sort_values("heart_disease", ignore_index=True)


FORMS = {
    "pandas": lambda d: pd.read_csv(io.StringIO(d.to_csv())),
    "polars": lambda d: pl.read_csv(io.StringIO(d.to_csv())),
    "read.csv": lambda d: d.set_axis(np.arange(N) ** 2).reset_index(names="X"),
    "reset_index": lambda d: d.reset_index(),
    "shuffled sample": lambda d: d.reset_index(names="case").sample(frac=0.6, random_state=0),
    "floats with gaps": lambda d: d.assign(record=1e6 + 3.0 * np.arange(N)),
    "serial": lambda d: d.assign(**{"Sl. No.": np.arange(N) + 1}),
    "row number": lambda d: d.assign(RowNumber=np.arange(N) + 1),
    "repeated": lambda d: d.assign(patient_id=np.arange(N) // 3),
    "scattered": lambda d: d.assign(SubjectID=np.arange(N) ** 3),
}


@pytest.mark.parametrize("form", FORMS)
def test_an_identifier_is_refused_and_the_advice_works(heart, form):
    data = FORMS[form](heart)
    with pytest.raises(ValueError, match="row number") as refusal:
        read_training("heart_disease ~ .", data)
    name = re.search(r"'\. - (.*?)'", str(refusal.value))[1]
    without, _ = read_training(f"heart_disease ~ . - {name}", data)
    assert without.inputs.term_names == tuple(heart.columns[:-1])
    assert name in read_training(f"heart_disease ~ . + {name}", data)[0].inputs.term_names


def test_privileged_columns_are_checked_too(heart):
    with pytest.raises(ValueError, match="'index' looks like an ID"):
        read_training("heart_disease ~ age", heart.reset_index(), privileged="~ .")


@pytest.mark.parametrize(
    "make",
    [
        lambda d, rng: d.assign(income=np.sort(rng.choice(10**6, N, replace=False))),
        lambda d, rng: d.assign(year=2000 + np.arange(N) // 10),
        lambda d, rng: d.assign(year=1750 + np.arange(N)),
        lambda d, rng: d.assign(time_index=np.arange(N), dose=np.arange(N) + 1, x=np.arange(N)),
        lambda d, rng: d[:40].assign(age=np.arange(20, 60), heart_disease=np.arange(40) % 2),
        lambda d, rng: d.assign(rank=rng.permutation(N), cases=rng.permutation(N)),
        lambda d, rng: d.assign(index=rng.normal(100, 5, N), case=rng.integers(0, 40, N)),
        lambda d, rng: d[["heart_disease"]].assign(X=np.arange(N), Z=rng.random(N)),
        lambda d, rng: d.assign(lipid=rng.integers(0, 200, N), arm_id=rng.integers(0, 3, N)),
        lambda d, rng: d.assign(time=np.arange(N) / 4),
        lambda d, rng: d.rank(method="first", numeric_only=True).join(d.heart_disease),
        lambda d, rng: d[["heart_disease"]].assign(x=np.arange(N)),
        lambda d, rng: d[::14].assign(X=rng.permutation(200)[:20]),
    ],
)
def test_measurements_are_accepted(heart, make):
    data = make(heart, np.random.default_rng(0))
    assert len(read_training("heart_disease ~ .", data)[0].inputs.terms) == data.shape[1] - 1


@pytest.mark.parametrize("n_rows", [8, 20, 60])
def test_thousands_of_counts_are_accepted(n_rows):
    rng = np.random.default_rng(0)
    counts = rng.integers(0, np.geomspace(2, 10**5, 5000).astype(int), (n_rows, 5000))
    data = pd.DataFrame(counts).add_prefix("gene").assign(y=np.arange(n_rows) % 2)
    assert len(read_training("y ~ .", data)[0].inputs.terms) == 5000
