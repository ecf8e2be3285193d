"""The bootstrap, and the two gene studies."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal
from reference import genes

import pystructsvm as ssvm
from pystructsvm.formula import read_training
from pystructsvm.selection import Setup
from pystructsvm.selection._bootstrap import draw


def test_the_gene_study_is_near_its_reference():
    """The reference is an independent run with NumPy, PIQP and HiGHS, on other bootstrap draws."""
    train, test = genes.standardised("train"), genes.standardised("test")
    assert len(ssvm.structured_svm(genes.FORMULA, train, **genes.PENALTIES).selected) == 229
    study = ssvm.selection_frequency(genes.FORMULA, train, test=test, **genes.PENALTIES)
    quartiles = study.replicates["n_selected"].quantile([0.25, 0.5, 0.75])
    assert quartiles.tolist() == pytest.approx([219, 225.5, 233], abs=6)
    assert (study.frequency > 0.95).sum() == pytest.approx(71, abs=10)
    assert (study.frequency < 0.2).sum() == pytest.approx(1978, abs=30)
    for name, reference in [("full", 0.038), ("selected", 0.0185)]:
        mean, se = study.errors.loc[name, ["mean", "se"]]
        assert mean == pytest.approx(reference, abs=3 * np.sqrt(2) * se)
    assert study.errors.loc["difference", "mean"] > 2 * study.errors.loc["difference", "se"]
    assert study.terms.corr("spearman").loc["frequency", "f_ratio"] > 0.5


def test_the_miniature_study_tells_informative_genes_from_jumbled_ones():
    train, test = genes.miniature()
    study = ssvm.selection_frequency(genes.FORMULA, train, test=test, replicates=20, folds=10)
    informative, jumbled = study.frequency[:20], study.frequency[20:]
    assert informative.mean() > 0.5
    assert jumbled.mean() < informative.mean() / 5
    assert set(study.terms["f_rank"][:20]) == set(range(1, 21))


@pytest.mark.parametrize("classes", [0, 3])
def test_a_replicate_is_a_fit_to_repeated_rows(simulate, classes):
    data, test = simulate(0, 60, classes=classes), simulate(1, classes=classes)
    fixed = {"lam": 1e-3, "lam_theta": 0.01, "tol": 1e-10} | ({} if classes else {"epsilon": 0.1})
    study = ssvm.selection_frequency("y ~ .", data, replicates=1, test=test, seed=5, **fixed)
    copies = draw(study.study.rows, np.random.default_rng([5, 0, 1]))
    sample = data.loc[data.index.repeat(copies)]
    fit, full = (ssvm.structured_svm("y ~ .", sample, update=steps, **fixed) for steps in (1, 0))
    assert_array_equal(study.frequency, fit.theta > 0)

    def error(model, rows):
        predicted = model.predict(rows)
        return (predicted != rows.y).mean() if classes else ((predicted - rows.y) ** 2).mean()

    found = study.replicates.loc[1, ["error_full", "error_selected"]].tolist()
    assert found == pytest.approx([error(full, test), error(fit, test)], rel=1e-6)
    out_of_bag = ssvm.selection_frequency("y ~ .", data, replicates=1, seed=5, **fixed)
    assert out_of_bag.errors.loc["selected", "mean"] == pytest.approx(error(fit, data[copies == 0]))


def test_draws_keep_class_sizes_and_whole_clusters():
    data = pd.DataFrame({"x": np.arange(60.0), "y": ["a"] * 12 + ["b"] * 48})
    rng, patient = np.random.default_rng(0), np.arange(60) // 3
    _, rows = read_training("y ~ x", data)
    draws = np.array([draw(rows, rng) for _ in range(400)])
    assert set(draws[:, :12].sum(axis=1)) == {12}
    assert set(draws[:, 12:].sum(axis=1)) == {48}
    assert draws.mean(axis=0) == pytest.approx(np.ones(60), abs=0.2)
    _, rows = read_training("y ~ x", data.assign(patient=patient), cluster="patient")
    copies = draw(rows, rng).reshape(20, 3)
    assert (copies == copies[:, :1]).all()
    assert copies[:4].sum() == 12
    assert (copies != 1).any()


def test_copies_of_a_row_stay_in_one_fold(simulate, monkeypatch):
    folds, divide = [], Setup.divide

    def watched(setup, rows, split):
        folds.append(divide(setup, rows, split))
        return folds[-1]

    monkeypatch.setattr(Setup, "divide", watched)
    ssvm.selection_frequency("y ~ .", simulate(0, 60, classes=2), replicates=2)
    assert len(folds) >= 2 * 3 * 5
    for train, held_out in folds:
        assert train.weights.sum() + held_out.weights.sum() == 60
        assert not set(train.variables[:, 0]) & set(held_out.variables[:, 0])


def test_results_depend_on_the_seed_and_not_on_threads(simulate):
    data = simulate(0, 60, classes=2)
    one, two, other = (
        ssvm.selection_frequency("y ~ .", data, replicates=4, screen=3, seed=seed, n_jobs=n_jobs)
        for seed, n_jobs in [(0, 1), (0, 2), (1, 2)]
    )
    assert_frame_equal(one.replicates, two.replicates, check_exact=True)
    assert_frame_equal(one.terms, two.terms, check_exact=True)
    assert not one.replicates.equals(other.replicates)
    assert one.replicates["n_selected"].max() <= 3
