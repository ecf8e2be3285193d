import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

import pystructsvm as ssvm


@pytest.fixture
def heart():
    return ssvm.datasets.load("heart")


@pytest.fixture
def iris():
    x, y = load_iris(return_X_y=True)
    species = np.array(["setosa", "versicolor", "virginica"])[y]
    return pd.DataFrame(x, columns=list("abcd")).assign(species=species)


@pytest.fixture
def trial():
    """90 visits of 30 patients in 3 centres and 2 arms, with an amount and a label."""
    random = np.random.default_rng(0)
    u, v, noise = random.normal(size=(3, 90))
    patient = np.arange(90) // 3
    arm = patient % 2
    amount = u + np.sin(2 * v) + arm * v + 0.4 * noise
    return pd.DataFrame(
        {
            "u": u,
            "v": 100 + 20 * v,
            "scan": noise,
            "arm": np.array(["control", "drug"])[arm],
            "centre": np.array(["Graz", "Lund", "Pisa"])[patient % 3],
            "patient": patient,
            "amount": amount,
            "label": np.where(amount > 0, "yes", "no"),
        },
        index=[f"visit {i}" for i in range(90)],
    )


@pytest.fixture(
    params=[
        (ssvm.svm, "label ~ u + v", {}),
        (ssvm.svm, "amount ~ u + v", {}),
        (ssvm.svm_by_group, "label ~ u + v | arm", {}),
        (ssvm.svm_plus, "label ~ u + v | arm", {}),
        (ssvm.svm_plus, "amount ~ u + v", {"privileged": "~ scan"}),
        (ssvm.svm_mtl, "label ~ u + v | arm", {}),
        (ssvm.svm_mtl, "amount ~ u + v | arm", {}),
        (ssvm.msvm, "bins(amount, c(-0.5, 0.5)) ~ u + v", {}),
    ],
    ids=lambda case: f"{case[0].__name__}-{case[1].split()[0]}",
)
def fit_each(request):
    """Each model and task, as a function of the trial's data and further keywords."""
    function, formula, own = request.param
    return lambda data, **keywords: function(formula, data, **own, **keywords)
