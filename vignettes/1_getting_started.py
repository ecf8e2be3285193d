# %% [markdown]
# # Getting started
#
# We predict heart disease from a clinic's records, read the fit, estimate its error, and save it.
# The data are the StatLog project's, from R. Detrano's Cleveland study.

# %%
import pystructsvm as ssvm

heart = ssvm.datasets.load("heart")
heart.head()

# %% [markdown]
# ## Fit
#
# Formulas mean what they mean in R. A parameter given as a number is fixed, a list is tuned by
# cross-validation, and one that is left out is tuned over a grid chosen from the data. Here both
# `C` and the kernel's width are left out.

# %%
fit = ssvm.svm("heart_disease ~ .", heart, probability=True)
fit.summary()

# %%
axes = fit.plot("tuning")

# %%
axes = fit.plot("decision", x="max_heart_rate", y="st_depression")

# %% [markdown]
# ## The error to report
#
# Training error and tuning error are both optimistic, because the same rows chose the model.
# `cross_validate` repeats everything, scaling and tuning included, without each fold.

# %%
nested = ssvm.cross_validate(fit)
nested.summary()

# %% [markdown]
# ## Predict
#
# Predictions keep the rows' index and the response's labels.

# %%
patients = heart.sample(5, random_state=0)
fit.predict_proba(patients).assign(predicted=fit.predict(patients))

# %% [markdown]
# ## Weights
#
# A linear kernel gives a weight for each column, in that column's own units. A positive decision
# value means the second class.

# %%
formula = "heart_disease ~ age + max_heart_rate + major_vessels + factor(chest_pain_type)"
ssvm.svm(formula, heart, kernel=ssvm.Linear()).coef.to_frame()

# %% [markdown]
# ## Save and send
#
# `report` writes [one HTML file](heart_fit.html) for a colleague. `save` writes a file that later
# releases can read. It holds the training rows, so treat it as you treat the data.

# %%
fit.report("heart_fit.html", also=nested)
fit.save("heart_fit.ssvm")
ssvm.load("heart_fit.ssvm").decision_function(heart).equals(fit.decision_function(heart))
