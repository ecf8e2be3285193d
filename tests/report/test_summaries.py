import html

import numpy as np
import pandas as pd
import pytest
from reference.results import MAKERS, result, trial
from sklearn.svm import SVC

import pystructsvm as ssvm
from pystructsvm.report._study_summaries import verdict


@pytest.mark.parametrize("name", MAKERS)
def test_every_result_says_what_data_it_used(name):
    summary = result(name).summary()
    for text in (str(summary), html.unescape(summary._repr_html_())):
        assert "35 used; 1 dropped for missing u (1)" in text
        assert all(title in text for title in summary.tables)
    assert "35 rows" in summary.methods


def test_errors_by_class_and_group_are_weighted(data):
    data = data.assign(w=np.arange(len(data)) % 3 + 1)
    fit = ssvm.svm_by_group("grade ~ u | arm", data, C=1, kernel=ssvm.Linear(), weights="w")
    summary, wrong = fit.summary(), (fit.predict(data) != data["grade"]) * data["w"]
    for title, column in (("class", "grade"), ("group", "arm")):
        expected = wrong.groupby(data[column]).sum() / data.groupby(column)["w"].sum()
        table = summary.tables[f"Training error by {title}"]
        assert table["error"].to_dict() == pytest.approx(expected.to_dict())
    counts = summary.tables["Training error by class"].filter(like="as ")
    np.testing.assert_array_equal(counts, pd.crosstab(data["grade"], fit.predict(data)))
    assert summary.facts["Training error"].startswith(f"{wrong.sum() / data['w'].sum():.4g} ")


def test_nested_error_by_group():
    nested, data = result("cross_validation"), trial().dropna()
    expected = (nested.predictions.dropna() != data["label"]).groupby(data["arm"]).mean()
    table = nested.summary().tables["Nested error by group"]
    assert table["error"].to_dict() == pytest.approx(expected.to_dict())


def test_support_vectors_are_libsvms(data):
    kernel = ssvm.RBF(gamma=0.5)
    summary = ssvm.svm(
        "label ~ u + scan", data, C=1, kernel=kernel, scale=False, tol=1e-10
    ).summary()
    peer = SVC(gamma=0.5, tol=1e-9).fit(data[["u", "scan"]], data["label"])
    assert summary.tables["Training error by class"]["support vectors"].tolist() == [
        *peer.n_support_
    ]
    assert summary.facts["Kernel"] == "RBF, exp(-0.5 |x - x'|^2)"
    assert summary.facts["Tuning error"] == "nothing was tuned"


def test_the_positive_class_is_named(data):
    fit = ssvm.svm("label ~ u", data, positive="no")
    assert fit.summary().facts["Classes"].endswith("a positive value means no")
    assert fit.summary().facts["Tuning error"].startswith(f"{fit.tuning_error:.4g} ")


@pytest.mark.parametrize(
    ("lower", "words"),
    [
        ([-0.1, 0, -0.2], "cannot tell any method apart from b,"),
        ([np.nan] * 3, "cannot tell any method apart from b,"),
        ([0.1, 0, -0.2], "does better than a. These data cannot tell it apart from c."),
        ([0.1, 0, 0.01], "does better than a, c."),
    ],
)
def test_the_verdict_follows_the_intervals(lower, words):
    assert words in verdict(pd.DataFrame({"error": [0.3, 0.1, 0.2], "lower": lower}, [*"abc"]))


def test_an_anova_kernel_is_not_called_linear(data):
    fit = ssvm.svm("label ~ u", data, C=1, kernel=ssvm.Anova(ssvm.RBF(width=1)))
    assert fit.summary().facts["Kernel"] == "Anova(component=RBF(width=1))"


def test_long_tables_are_cut_only_in_display():
    train = ssvm.datasets.load("srbct", split="train")
    summary = ssvm.svm("tumor_type ~ .", train, C=1, kernel=ssvm.Linear()).summary()
    assert len(summary.tables["Coefficients, in the data's units"]) == 2309
    assert "first 20 of 2,309 rows" in str(summary)
    assert len(str(summary).splitlines()) < 100
