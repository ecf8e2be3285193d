import numpy as np
import sklearn
from sklearn.model_selection import GridSearchCV, KFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import pystructsvm as ssvm


@parametrize_with_checks(
    [
        ssvm.SVMClassifier(tol=1e-12),
        ssvm.SVMClassifier(kernel=ssvm.Linear(), tol=1e-10),
        ssvm.SVMRegressor(tol=1e-12),
        ssvm.SVMPlusClassifier(tol=1e-8),
        ssvm.SVMPlusRegressor(tol=1e-8),
        ssvm.MultiTaskSVMClassifier(tol=1e-10),
        ssvm.MultiTaskSVMRegressor(tol=1e-12),
        ssvm.MSVMClassifier(tol=1e-12),
    ]
)
def test_estimator_protocol(estimator, check):
    check(estimator)


def test_groups_are_routed_to_fit_predict_and_score():
    rng = np.random.default_rng(0)
    x, groups = rng.normal(size=(200, 2)), rng.integers(0, 2, 200)
    y = (x[:, 0] > 0) ^ (groups == 1)  # hopeless without the groups
    with sklearn.config_context(enable_metadata_routing=True):
        model = ssvm.MultiTaskSVMClassifier(correction=ssvm.RBF(gamma=1))
        pipeline = make_pipeline(StandardScaler(), model)
        grid = {"multitasksvmclassifier__correction__gamma": [0.5, 1e6]}
        search = GridSearchCV(pipeline, grid, cv=KFold(3)).fit(x, y, groups=groups)
        scores = cross_validate(pipeline, x, y, cv=KFold(3), params={"groups": groups})
        predictions = search.best_estimator_.predict(x, groups=groups)
    assert search.best_estimator_[-1].correction == ssvm.RBF(gamma=0.5)
    assert np.mean(predictions == y) > 0.9
    for (train, test), score in zip(KFold(3).split(x), scores["test_score"], strict=True):
        scaler = StandardScaler().fit(x[train])
        model.fit(scaler.transform(x[train]), y[train], groups=groups[train])
        assert score == np.mean(model.predict(scaler.transform(x[test]), groups[test]) == y[test])
