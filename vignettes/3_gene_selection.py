# %% [markdown]
# # Gene selection
#
# Khan and colleagues measured gene expression in four kinds of childhood tumour. The structured
# multicategory SVM gives each gene a smooth function and a weight, theta, and sets most weights to
# zero. We repeat the two bootstrap studies in Yoonkyung Lee's slides on the method.

# %%
import numpy as np
import pandas as pd

import pystructsvm as ssvm


def standardised(split):
    """Each sample's log ratios, standardised across its genes."""
    data = ssvm.datasets.load("srbct", split=split)
    genes = data.drop(columns="tumor_type")
    genes = genes.sub(genes.mean(axis=1), axis=0).div(genes.std(axis=1), axis=0)
    return genes.join(data["tumor_type"])


train, test = standardised("train"), standardised("test")
penalties = {"lam": 2**-8, "lam_theta": 2**-10}
fit = ssvm.structured_svm("tumor_type ~ .", train, **penalties)
fit

# %%
axes = fit.plot("theta")

# %%
axes = fit.plot("components", terms=fit.sizes.nlargest(6).index)

# %% [markdown]
# Prediction needs the selected genes only.

# %%
pd.crosstab(test["tumor_type"], fit.predict(test[fit.selected]).rename("predicted"))

# %% [markdown]
# ## All genes
#
# A list of genes from so few tumours is unstable, so we refit on bootstrap samples drawn within
# each class. `lam_theta` was picked to give about the slides' number of genes, so the quartiles are
# no independent check; the other rows are. The column "slides" is quoted from them.

# %%
study = ssvm.selection_frequency(
    "tumor_type ~ .", train, replicates=100, test=test, progress=False, **penalties
)
sizes, frequency, errors = study.replicates["n_selected"], study.frequency, study.errors
rows = {
    "genes selected, lower quartile": (212, sizes.quantile(0.25)),
    "genes selected, median": (221, sizes.median()),
    "genes selected, upper quartile": (228, sizes.quantile(0.75)),
    "genes in over 95% of samples": (67, (frequency > 0.95).sum()),
    "genes in under 20% (slides: about)": (2000, (frequency < 0.2).sum()),
    "test error, all genes": (0.0455, errors.loc["full", "mean"]),
    "test error, selected genes": (0.0225, errors.loc["selected", "mean"]),
    "standard error of the difference": (0.0048, errors.loc["difference", "se"]),
}
pd.DataFrame(rows, index=["slides", "ours"]).T.map("{:.4g}".format)

# %%
ax = study.plot("frequency")

# %%
ax = study.plot("cumulative")

# %% [markdown]
# ## A miniature with a known answer
#
# Take the 20 genes with the largest F-ratios, and the 80 with the smallest. Shuffling the rows of
# those 80 leaves them no information at all. This time every bootstrap sample tunes its own
# penalties, once on the share misclassified and once on the hinge loss.

# %%
ranked = study.terms.sort_values("f_rank").index
informative, noise = ranked[:20], ranked[-80:]
random = np.random.default_rng(0)


def miniature(data):
    shuffled = data[noise].iloc[random.permutation(len(data))].set_axis(data.index)
    return pd.concat([data[informative], shuffled, data["tumor_type"]], axis=1)


small_train, small_test = miniature(train), miniature(test)
miniatures = {
    metric: ssvm.selection_frequency(
        "tumor_type ~ .", small_train, test=small_test, folds=10, metric=metric, progress=False
    )
    for metric in ("error", "hinge")
}
pd.DataFrame(
    {
        f"tuned on {metric}": {
            "mean frequency, informative genes": each.frequency[informative].mean(),
            "mean frequency, noise": each.frequency[noise].mean(),
            "median number of genes": each.replicates["n_selected"].median(),
            "test error, all genes": each.errors.loc["full", "mean"],
            "test error, selected genes": each.errors.loc["selected", "mean"],
        }
        for metric, each in miniatures.items()
    }
).round(4)

# %%
ax = miniatures["hinge"].plot("frequency")
