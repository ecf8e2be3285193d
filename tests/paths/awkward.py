"""Seeded data sets of the kinds that make a path's linear systems singular."""

import numpy as np
import pandas as pd

import pystructsvm as ssvm

KINDS = (
    "plain", "repeated", "contradictory", "integer", "tall_linear", "tied", "unbalanced",
    "lone_class", "one_input", "noise",
)  # fmt: skip
MODELS = ("msvm2", "msvm3", "msvm4", "svm", "svr", "mtl", "mtl_regression")
KERNELS = (ssvm.RBF(gamma=0.4), ssvm.Linear(), ssvm.Polynomial(2, 0.5, 1), ssvm.Spline())


def draw(kind, model, seed):
    """A formula, its data, and the keywords that a path and a direct fit share."""
    random = np.random.default_rng([seed, KINDS.index(kind), MODELS.index(model)])
    k = int(model[-1]) if model.startswith("msvm") else 2
    n = 12 * int(random.integers(10, 16) if kind == "tall_linear" else random.integers(2, 7))
    y = random.permutation(np.r_[np.arange(k), random.integers(k, size=n - k)])
    if kind == "tied":
        y = np.arange(n) % k
    elif kind == "unbalanced":
        y = np.r_[np.arange(k), np.arange(k), np.where(random.random(n - 2 * k) < 0.85, 1, 0)]
    elif kind == "lone_class":
        y = np.r_[0, 1 + np.arange(n - 1) % (k - 1)]
    d = {"one_input": 1, "tall_linear": 2}.get(kind, 3)
    x = random.normal(size=(n, d)) + (kind != "noise") * random.normal(size=(k, d))[y]
    if kind == "integer":
        x = np.rint(x)
    if kind == "contradictory":
        x[n // 2 :] = x[: n // 2]
    data = pd.DataFrame(x).add_prefix("x")
    keywords = {"kernel": ssvm.Linear() if kind == "tall_linear" else KERNELS[seed % 4]}
    if model in ("svr", "mtl_regression"):
        amounts = y + np.sin(x[:, 0]) + random.normal(size=n) / 3
        data["y"] = np.rint(amounts) if kind in ("integer", "tied") else amounts
        keywords |= {"task": "regression", "epsilon": random.choice([0, 0.1, 0.5])}
    else:
        data["y"] = np.array(list("abcd"))[y]
    if model.startswith("mtl"):
        data["g"] = np.r_[3, random.integers(3, size=n - 1)]
        keywords |= {"correction": KERNELS[seed // 2 % 2], "correction_penalty": 10.0 ** (seed % 3)}
        keywords["intercepts"] = "shrunk" if seed % 5 == 4 else "free"
    if kind == "repeated":
        rows = np.r_[np.unique(y, return_index=True)[1], random.integers(n // 2, size=n)]
        data = data.iloc[rows].reset_index(drop=True)
    if seed % 3 == 1 and kind != "tied":
        keywords["weights"] = random.choice([0.5, 1, 1, 2, 3.7], len(data))
    if seed % 3 == 2 and model.startswith("msvm"):
        keywords["cost"] = random.choice([0.5, 1, 2], (k, k)) * (1 - np.eye(k))
    return ("y ~ . | g" if "g" in data else "y ~ ."), data, keywords


def trace(model, formula, data, **keywords):
    return ssvm.lambda_path(formula, data, model="svm" if model == "svm" else None, **keywords)


def direct(model, formula, data, lam, **keywords):
    """The model's own function at the same penalty."""
    keywords = {"tol": 1e-8} | keywords
    if model.startswith("msvm"):
        return ssvm.msvm(formula, data, lam=lam, **keywords)
    n = np.sum(keywords.get("weights", np.ones(len(data))))
    c = 1 / (n * np.asarray(lam) * (1 if "epsilon" in keywords else 2))
    return (ssvm.svm_mtl if "|" in formula else ssvm.svm)(formula, data, C=c, **keywords)
