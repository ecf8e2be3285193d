import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_digits, load_iris
from sklearn.preprocessing import scale
from sklearn.svm import SVC, SVR

import pystructsvm as ssvm

KERNELS = [
    (ssvm.Linear(), {"kernel": "linear"}),
    (ssvm.RBF(width=2), {"kernel": "rbf", "gamma": 1 / 8}),
    (ssvm.Polynomial(3, 0.1, 1), {"kernel": "poly", "gamma": 0.1, "coef0": 1}),
]


def arrays(name):
    data = ssvm.datasets.load(name).dropna()
    return scale(data.iloc[:, :-1].to_numpy(float)), data.iloc[:, -1].to_numpy()


@pytest.mark.parametrize(("kernel", "theirs"), KERNELS)
def test_two_classes_with_row_and_class_weights(kernel, theirs):
    x, y = arrays("heart")
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    class_weight = {"present": 3}
    ours = ssvm.SVMClassifier(2, kernel=kernel, class_weight=class_weight, tol=1e-8)
    libsvm = SVC(C=2, class_weight=class_weight, tol=1e-7, **theirs).fit(x, y, weights)
    ours.fit(x, y, weights)
    # LIBSVM keeps its kernel values in single precision.
    np.testing.assert_allclose(ours.decision_function(x), libsvm.decision_function(x), atol=2e-3)
    assert set(ours.support_) == set(libsvm.support_)


@pytest.mark.parametrize(("kernel", "theirs"), KERNELS)
def test_regression(kernel, theirs):
    x, y = arrays("boston")
    ours = ssvm.SVMRegressor(2, epsilon=0.5, kernel=kernel, tol=1e-8).fit(x, y)
    libsvm = SVR(C=2, epsilon=0.5, tol=1e-7, **theirs).fit(x, y)
    np.testing.assert_allclose(ours.predict(x), libsvm.predict(x), atol=2e-3)


@pytest.mark.parametrize(("kernel", "theirs"), KERNELS[:2])
def test_one_against_one(kernel, theirs):
    x, y = load_digits(return_X_y=True)
    x = x / 16
    ours = ssvm.SVMClassifier(kernel=kernel, tol=1e-8).fit(x[:800], y[:800])
    libsvm = SVC(tol=1e-7, break_ties=True, **theirs).fit(x[:800], y[:800])
    np.testing.assert_array_equal(ours.predict(x), libsvm.predict(x))
    libsvm.decision_function_shape = "ovo"
    np.testing.assert_allclose(ours.machine_.decision(x), -libsvm.decision_function(x), atol=1e-4)


def test_default_gamma_is_one_over_the_total_variance():
    x, y = load_iris(return_X_y=True)
    ours = ssvm.SVMClassifier(tol=1e-8).fit(x, y == 1)
    libsvm = SVC(gamma=1 / x.var(0).sum(), tol=1e-7).fit(x, y == 1)
    np.testing.assert_allclose(ours.decision_function(x), libsvm.decision_function(x), atol=1e-4)


@pytest.mark.parametrize("columns", [8, 3000], ids=["tall", "wide"])
@pytest.mark.parametrize("regression", [False, True])
def test_many_rows_with_a_linear_kernel_dense_or_sparse(columns, regression):
    rng = np.random.default_rng(columns)
    x = sparse.random_array((2500, columns), density=min(0.6, 20 / columns), rng=rng, format="csr")
    score = x @ rng.normal(size=columns) + 0.3 * rng.normal(size=2500)
    y = score if regression else np.where(score > np.median(score), 1, -1)
    libsvm = (SVR if regression else SVC)(C=0.5, kernel="linear", tol=1e-5).fit(x, y)
    w = libsvm.coef_.toarray()[0]
    f = x @ w + libsvm.intercept_
    loss = np.abs(y - f) - 0.1 if regression else 1 - y * f
    objective = w @ w / 2 + 0.5 * np.maximum(loss, 0).sum()
    for inputs in (x, x.tocoo(), x.toarray()):
        model = ssvm.SVMRegressor if regression else ssvm.SVMClassifier
        ours = model(0.5, kernel=ssvm.Linear(), tol=1e-6).fit(inputs, y)
        assert ours.objective_ == pytest.approx(objective, rel=1e-5)
        values = ours.predict(inputs) if regression else ours.decision_function(inputs)
        np.testing.assert_allclose(values, f, atol=0.02)
