import dataclasses
import io
import os
import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from reference.results import MAKERS, answers, result, trial

import pystructsvm as ssvm
from pystructsvm import storage


def assert_same_answers(found, expected):
    found, expected = answers(found, trial()), answers(expected, trial())
    for name, table in expected.items():
        assert found[name].equals(table), name


@pytest.mark.parametrize("name", MAKERS)
def test_a_loaded_result_is_identical(name, tmp_path):
    result(name).save(tmp_path / "result.ssvm")
    loaded = ssvm.load(tmp_path / "result.ssvm")
    assert type(loaded) is type(result(name))
    assert_same_answers(loaded, result(name))
    assert storage.to_bytes(loaded) == (tmp_path / "result.ssvm").read_bytes()


@pytest.mark.parametrize("name", MAKERS)
def test_pickle_and_joblib(name):
    assert_same_answers(pickle.loads(pickle.dumps(result(name))), result(name))
    joblib.dump(result(name), file := io.BytesIO())
    assert_same_answers(joblib.load(io.BytesIO(file.getvalue())), result(name))


def test_a_loaded_fit_can_be_cross_validated():
    fit = result("svm_mtl")
    loaded = storage.from_bytes(storage.to_bytes(fit))
    assert_same_answers(*(ssvm.cross_validate(each, "centre") for each in (loaded, fit)))


def test_shared_arrays_are_stored_once():
    fit = result("svm_by_group")
    loaded = storage.from_bytes(storage.to_bytes(fit))
    for member in loaded.predictor.members:
        assert member.scaling.x.encoding.layout is loaded.design.inputs.layout


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(100, 28, -2, name="id"),
        pd.Index(np.arange(36) + 2**62),
        pd.Index(np.arange(36, dtype=np.uint64) + 2**63),
        pd.Index([1, "two", 3.5] * 12),
        pd.CategoricalIndex(["b", "a"] * 18),
        pd.date_range("2020-03-01", periods=36),
        pd.date_range("2020-03-01", periods=36, tz="Europe/Vienna"),
        pd.MultiIndex.from_product([["a", "b"], range(18)], names=["site", "visit"]),
    ],
    ids=lambda index: str(index.dtype),
)
def test_fitted_values_keep_their_index(index):
    fit = ssvm.svm("amount ~ u", trial().set_axis(index), C=1, epsilon=0.1, kernel=ssvm.Linear())
    loaded = storage.from_bytes(storage.to_bytes(fit)).fitted.index
    assert (loaded.tolist(), loaded.names) == (index.tolist(), index.names)


def test_other_labels_become_text():
    data = trial().set_axis(pd.period_range("2020-01", periods=36, freq="M"))
    fit = ssvm.svm("label ~ u", data, C=1, kernel=ssvm.Linear())
    assert storage.from_bytes(storage.to_bytes(fit)).fitted.index[1] == "2020-02"


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def disk_full(_):
        raise OSError("No space left")

    path = tmp_path / "fit"
    result("svm").save(path)
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match="No space"):
        result("msvm").save(path)
    assert list(tmp_path.iterdir()) == [path]
    assert_same_answers(ssvm.load(path), result("svm"))


def test_saving_again_keeps_permissions_and_links(tmp_path):
    path, link = tmp_path / "fit", tmp_path / "link"
    path.touch(0o600)
    link.symlink_to(path)
    result("svm").save(link)
    assert path.stat().st_mode & 0o777 == 0o600
    assert_same_answers(ssvm.load(path), result("svm"))


def test_a_write_protected_file_stays(tmp_path, monkeypatch):
    path = tmp_path / "fit"
    path.write_text("final")
    path.chmod(0o400)
    if os.geteuid() == 0:  # root may write anything
        monkeypatch.setattr(os, "access", lambda file, _: bool(os.stat(file).st_mode & 0o200))
    with pytest.raises(PermissionError, match="write-protected"):
        result("svm").save(path)
    assert path.read_text() == "final"


def test_names_that_the_formula_left_out_are_not_saved():
    data = trial().assign(name=[f"Person {i}" for i in range(36)], ward=["east", "west"] * 18)
    saved = storage.to_bytes(ssvm.svm("label ~ u", data, C=1, kernel=ssvm.Linear()))
    assert b"Person" not in saved
    assert ssvm.cross_validate(storage.from_bytes(saved), "ward").folds.index[0] == (1, "east")


def test_what_cannot_be_saved(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"no folder .*absent"):
        result("svm").save(tmp_path / "absent" / "fit")
    with pytest.raises(ValueError, match="is a folder"):
        result("svm").save(tmp_path)
    with pytest.raises(TypeError, match="Only results"):
        storage.to_bytes(ssvm.RBF())
    with pytest.raises(TypeError, match="function cannot be saved"):
        storage.to_bytes(dataclasses.replace(result("svm"), calibration=trial))
