# %% [markdown]
# # Grouped data
#
# Rows often come in groups: sexes, hospitals, schools. Cherkassky, Cai and Liang compare four ways
# to treat them.
#
# | Function | Model |
# |:--|:--|
# | `svm` | One function; the groups are ignored |
# | `svm_by_group` | A separate function for each group |
# | `svm_plus` | One function, with slacks that are modelled in each group |
# | `svm_mtl` | A shared function, plus a correction for each group |
#
# ## The paper's tables
#
# `protocol="cherkassky"` takes the paper's folds and grids. The paper states neither its scaling
# nor its RBF convention, so those are ours. The hepatitis and Ljubljana data are not bundled: to
# add them, render with `--data` and a folder that holds `hepatitis.csv` and `ljubljana.csv`.

# %%
import os
from pathlib import Path

import pandas as pd

import pystructsvm as ssvm

load = ssvm.datasets.load
studies = {
    "Heart": ("heart_disease ~ . | sex", load("heart")),
    "Wisconsin": ("diagnosis ~ . | bins(clump_thickness, c(4, 6))", load("wisconsin")),
}
if folder := os.environ.get("SSVM_DATA"):
    hepatitis = pd.read_csv(Path(folder) / "hepatitis.csv").dropna()
    ljubljana = pd.read_csv(Path(folder) / "ljubljana.csv").dropna()
    studies["Hepatitis"] = ("outcome ~ . | histology", hepatitis)
    studies["Ljubljana"] = ("recurrence ~ . | bins(age, c(47, 55))", ljubljana)

comparisons = {
    name: ssvm.compare_methods(formula, data, protocol="cherkassky", progress=False)
    for name, (formula, data) in studies.items()
}

# %% [markdown]
# Test error in per cent. The rows marked "paper" are quoted from it, and "sd" is the spread of our
# errors between folds.

# %%
methods = ["svm_linear", "svm_rbf", "by_group_linear", "by_group_rbf", "svm_plus", "svm_mtl"]
published = {
    "Heart": [19.3, 18.2, 16.6, 21.5, 16.3, 15.2],
    "Wisconsin": [3.4, 3.8, 3.4, 3.1, 3.1, 2.9],
    "Hepatitis": [16.3, 17.5, 16.3, 16.3, 16.3, 15.0],
    "Ljubljana": [29.3, 25.7, 29.6, 24.2, 24.9, 23.5],
    "Boston by rad": [12.1, 14.2, 11.4, 9.0],
    "Boston by dis": [11.1, 12.1, 10.4, 9.9],
}


def beside_the_paper(comparisons, unit):
    rows = {}
    for name, comparison in comparisons.items():
        table = comparison.table
        rows[name, "paper"] = pd.Series(published[name], table.index)
        rows[name, "ours"] = unit * table["error"]
        rows[name, "sd"] = unit * table["sd"]
    return pd.DataFrame(rows).T.round(1)


beside_the_paper(comparisons, unit=100)[methods]

# %% [markdown]
# The regression study reports the mean squared error of Boston's house values.

# %%
boston = {
    f"Boston by {name}": ssvm.compare_methods(
        f"median_value ~ . | bins({name}, c({cuts}))",
        load("boston"),
        protocol="cherkassky",
        methods=["svm_rbf", "by_group_rbf", "svm_plus", "svm_mtl"],
        progress=False,
    )
    for name, cuts in {"rad": "5, 7.5", "dis": "2.5, 4.5"}.items()
}
beside_the_paper(boston, unit=1)

# %% [markdown]
# ## Do the methods differ?
#
# A lowest error always exists. Whether it means anything depends on the intervals.

# %%
for name, comparison in (comparisons | boston).items():
    print(f"{name}: {comparison.summary().facts['Verdict']}")

# %%
axes = comparisons["Heart"].plot()

# %% [markdown]
# ## Many small groups: London schools
#
# Goldstein, Rasbash and colleagues recorded pupils' reading scores at intake and their later exam
# scores. Some schools have very few pupils, so a line for each school is noisy, and one line for
# all hides real differences. SVM+MTL with shrunk intercepts lies between the two, as a mixed model
# with random slopes does.

# %%
exam = load("exam")
exam.groupby("school").size().describe().to_frame("pupils in a school").T

# %%
formula = "exam_score ~ reading_test_score"
line = {"kernel": ssvm.Linear(), "C": 1, "epsilon": 0.5, "progress": False}
fits = {
    "one line": ssvm.svm(formula, exam, **line),
    "a line for each school": ssvm.svm_by_group(f"{formula} | school", exam, **line),
    "SVM+MTL": ssvm.svm_mtl(
        f"{formula} | school", exam, correction=ssvm.Linear(), intercepts="shrunk", **line
    ),
}

# %% [markdown]
# All three are tested on the same folds, which deal each school's pupils in turn.

# %%
fold = exam.groupby("school").cumcount() % 5
nested = {name: ssvm.cross_validate(fit, fold, progress=False) for name, fit in fits.items()}
pd.DataFrame({name: {"nested MSE": each.error, "sd": each.sd} for name, each in nested.items()}).T

# %% [markdown]
# `coef` has the shared line and each school's whole line, in the data's units.

# %%
schools = fits["SVM+MTL"]
schools.coef.T.head(6)

# %%
axes = schools.plot("corrections")
