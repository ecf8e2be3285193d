# %% [markdown]
# # A report on your own data
#
# Copy this file, change the first cell, and run it with `python`. It writes one HTML report with
# the fit, its nested error, a comparison of methods if there are groups, and a selection of terms.

# %%
import pystructsvm as ssvm

data = ssvm.datasets.load("heart")  # for example, pandas.read_csv("/full/path/to/trial.csv")
formula = "heart_disease ~ . - sex"  # classes or amounts
groups = "sex"  # a column, "bins(age, 3)", or None
cluster = None  # a column such as "patient", if one patient has several rows
output = "my_report.html"

# %% [markdown]
# ## The fit
#
# With groups, this is SVM+MTL: a shared function and a correction for each group. Every parameter
# is tuned. Check the rows that were dropped, and which class is the positive one.

# %%
common = {"cluster": cluster, "seed": 0}
if groups:
    fit = ssvm.svm_mtl(f"{formula} | {groups}", data, **common)
else:
    fit = ssvm.svm(formula, data, **common)
fit.summary()

# %% [markdown]
# ## Its error on new rows
#
# This is the figure to quote.

# %%
sections = [ssvm.cross_validate(fit)]
sections[0]

# %% [markdown]
# ## Do the groups help?

# %%
if groups:
    sections.append(ssvm.compare_methods(f"{formula} | {groups}", data, **common))
    print(sections[-1].summary().facts["Verdict"])

# %% [markdown]
# ## Which terms matter?

# %%
structured = ssvm.structured_svm(formula, data, **common)
sections.append(structured)
axes = structured.plot("theta")

# %% [markdown]
# ## The report
#
# [This one file](my_report.html) holds the tables, the plots, a methods paragraph, the versions
# and the seed.

# %%
print(fit.report(output, title=formula, also=sections))
