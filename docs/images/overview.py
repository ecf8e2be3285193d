"""Draw overview.png, the README's picture."""

from pathlib import Path

import matplotlib.pyplot as plt

import pystructsvm as ssvm

load = ssvm.datasets.load
figure, axes = plt.subplots(1, 3, figsize=(12, 3.6), layout="constrained")

formula = "heart_disease ~ max_heart_rate + st_depression | sex"
fit = ssvm.svm_mtl(formula, load("heart"), C=1, correction=ssvm.RBF(width=1), correction_penalty=1)
fit.plot("decision", axes[:2], x="max_heart_rate", y="st_depression")
axes[0].set_title("SVM+MTL: heart disease in women")
axes[1].set_title("and in men")

tumours = load("srbct", split="train")
study = ssvm.selection_frequency("tumor_type ~ .", tumours, lam=2**-8, lam_theta=2**-10)
study.plot("frequency", axes[2])
axes[2].set_title(f"Structured SVM: {len(study.frequency):,} genes")

figure.savefig(Path(__file__).with_suffix(".png"), dpi=120)
