"""The tumour data as the gene studies use them."""

import numpy as np
from sklearn.feature_selection import f_classif

import pystructsvm as ssvm

FORMULA = "tumor_type ~ ."
PENALTIES = {"lam": 2**-8, "lam_theta": 2**-10}


def standardised(split):
    """Each sample's log ratios, standardised across genes."""
    data = ssvm.datasets.load("srbct", split=split)
    genes = data.drop(columns="tumor_type")
    genes = genes.sub(genes.mean(axis=1), axis=0).div(genes.std(axis=1), axis=0)
    return genes.join(data["tumor_type"])


def miniature(seed=0):
    """Training and test rows of the 20 genes of largest F-ratio, then the 80 smallest, jumbled."""
    train, test = standardised("train"), standardised("test")
    genes = train.drop(columns="tumor_type")
    ranked = genes.columns[np.argsort(-f_classif(genes, train["tumor_type"])[0])]
    rng = np.random.default_rng(seed)
    return [
        data[ranked[:20]]
        .join(data[ranked[-80:]].iloc[rng.permutation(len(data))].set_axis(data.index))
        .join(data["tumor_type"])
        for data in (train, test)
    ]
