import numpy as np
import pytest
from scipy import stats
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

import pystructsvm as ssvm
from pystructsvm.__main__ import main

METHODS = ["svm_linear", "svm_rbf", "by_group_linear", "by_group_rbf", "svm_plus", "svm_mtl"]


# The expected errors come from the same protocol run with LIBSVM and a dense interior-point solver.
# They are rounded, and one row on the boundary may fall either way.
def test_the_main_command_prints_the_papers_heart_table(capsys):
    main()
    printed = capsys.readouterr().out
    table = [line.split() for line in printed.splitlines() if line.startswith(tuple(METHODS))]
    assert [row[0] for row in table] == METHODS
    expected = [0.163, 0.174, 0.193, 0.181, 0.156, 0.167]
    assert [float(row[1]) for row in table] == pytest.approx(expected, abs=0.001 + 1 / 270)
    assert "sex and heart_disease: Cramer's V 0.30" in printed


def test_the_papers_wisconsin_table():
    formula = "diagnosis ~ . | bins(clump_thickness, c(4, 6))"
    result = ssvm.compare_methods(formula, ssvm.datasets.load("wisconsin"), protocol="cherkassky")
    expected = [0.034, 0.035, 0.035, 0.032, 0.038, 0.037]
    assert result.table["error"].tolist() == pytest.approx(expected, abs=0.0005 + 1 / 683)


@pytest.mark.parametrize(
    ("groups", "mse"),
    [
        ("bins(rad, c(5, 7.5))", [11.2, 12.5, 11.2, 9.4]),
        ("bins(dis, c(2.5, 4.5))", [13.9, 11.4, 11.3, 9.6]),
    ],
)
def test_the_papers_regression_tables(groups, mse):
    table = ssvm.compare_methods(
        f"median_value ~ . | {groups}",
        ssvm.datasets.load("boston"),
        protocol="cherkassky",
        methods=["svm_rbf", "by_group_rbf", "svm_plus", "svm_mtl"],
    ).table
    assert table["error"].tolist() == pytest.approx(mse, abs=0.1)
    assert table["error"].idxmin() == "svm_mtl"


def test_the_papers_protocol_is_this_loop_over_libsvm(heart):
    result = ssvm.compare_methods(
        "heart_disease ~ . | sex", heart, protocol="cherkassky", methods="svm_rbf", tol=1e-8
    )
    heart = heart.sort_values("sex", kind="stable")
    x, y = heart.drop(columns=["sex", "heart_disease"]).to_numpy(), heart["heart_disease"]
    grid = {"svc__C": [0.1, 1, 10, 100], "svc__gamma": 0.5 / np.array([0.25, 0.5, 1, 2, 4]) ** 2}
    for fold, ours in enumerate(result.folds.itertuples()):
        test = np.arange(270) % 5 == fold
        peer = GridSearchCV(
            make_pipeline(MinMaxScaler(), SVC(tol=1e-6)),
            grid,
            cv=PredefinedSplit(np.arange(216) % 5),
            scoring=lambda model, x, y: np.sum(model.predict(x) == y),
        ).fit(x[~test], y[~test].to_numpy())
        assert (ours.C, 0.5 / ours.width**2) == tuple(peer.best_params_.values())
        assert ours.error == pytest.approx(np.mean(peer.predict(x[test]) != y[test]))


def test_the_default_protocol_is_each_function_cross_validated(trial):
    formula = "label ~ u + v | arm"
    result = ssvm.compare_methods(formula, trial, folds=3, repeats=2, n_jobs=2)
    for method, function in [("svm_mtl", ssvm.svm_mtl), ("by_group_rbf", ssvm.svm_by_group)]:
        alone = ssvm.cross_validate(function(formula, trial, folds=3), repeats=2, n_jobs=1)
        assert result.fold_errors[method].tolist() == alone.folds["error"].tolist()

    errors = result.fold_errors
    assert result.table["sd"].tolist() == errors.std().tolist()
    paired = errors["svm_linear"] - errors["svm_mtl"]
    se = paired.std() * np.sqrt(1 / 6 + 30 / 60)
    interval = result.differences.loc[("svm_linear", "svm_mtl"), ["lower", "upper"]]
    assert interval.tolist() == pytest.approx(stats.t.interval(0.95, 5, paired.mean(), se))
    assert result.table["difference"].tolist() == pytest.approx(
        (errors.mean() - errors.mean().min()).tolist()
    )
