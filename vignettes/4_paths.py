# %% [markdown]
# # Regularisation paths
#
# An SVM changes with its penalty only at finitely many breakpoints, and is linear in `1 / lam`
# between them. So all fits can be found at once, exactly. We use Fisher's irises, as measured by
# Edgar Anderson.

# %%
import pandas as pd
from sklearn.datasets import load_iris

import pystructsvm as ssvm

source = load_iris()
iris = pd.DataFrame(source.data, columns=["sepal_l", "sepal_w", "petal_l", "petal_w"])
iris["species"] = source.target_names[source.target]

kernel = ssvm.RBF(width=2)
path = ssvm.lambda_path("species ~ .", iris, kernel=kernel, lam_min=1e-4)
path

# %% [markdown]
# ## What happens along the path
#
# Each row has a margin against each wrong class. At a breakpoint, a margin enters or leaves the
# elbow: the set of margins that are met exactly.

# %%
path.events.tail()

# %%
axes = path.plot("elbow")

# %%
axes = path.plot("coefficients")

# %%
axes = path.plot("fitted")

# %% [markdown]
# ## Any point is an ordinary fit
#
# `at` reads it off the path. Its objective is that of a direct fit.

# %%
direct = ssvm.msvm("species ~ .", iris, kernel=kernel, lam=0.02, tol=1e-9)
print(f"from the path {path.at(0.02).objective:.9f}, direct {direct.objective:.9f}")

# %% [markdown]
# ## Cross-validation without a grid
#
# The folds' own paths give the error at every penalty. Like any tuning error, its minimum is
# optimistic.

# %%
ax = path.plot("cross_validation")

# %%
curve = path.cross_validate()
best = path.at(curve.loc[curve["error"].idxmin(), "lam"])
ax = best.plot("decision", x="petal_l", y="petal_w")

# %% [markdown]
# ## Fewer basis functions
#
# `thin` refits on the kernel functions of a few rows, and tells what that costs.

# %%
pd.DataFrame({size: ssvm.thin(best, size).thinning_cost() for size in (5, 10, 20, 40)}).T

# %% [markdown]
# ## The path of the terms' weights
#
# A structured SVM has a second penalty, `lam_theta`. As it falls, terms enter one after another.

# %%
heart = ssvm.datasets.load("heart")
terms = ssvm.theta_path("heart_disease ~ .", heart, lam=2**-8)
axes = terms.plot()

# %%
ax = terms.plot("cross_validation")

# %%
curve = terms.cross_validate()
terms.at(curve.loc[curve["error"].idxmin(), "lam_theta"]).summary()
