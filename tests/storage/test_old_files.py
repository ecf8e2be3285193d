"""Files from every released format must open whole. Never edit or remove one."""

import json
from pathlib import Path

import pandas as pd
import pytest
from reference.results import answers, as_plain

import pystructsvm as ssvm
from pystructsvm import storage
from pystructsvm.models import Result
from pystructsvm.storage._catalogue import MIGRATIONS

SAVED = Path(__file__).parent / "saved"
CURRENT = SAVED / f"format_{storage.FORMAT}"


def close_to(value):
    """Rounding differs between processors."""
    return pytest.approx(value, rel=1e-7, abs=1e-9) if isinstance(value, float) else value


@pytest.mark.parametrize(
    "path", sorted(SAVED.glob("*/*.ssvm")), ids=lambda path: f"{path.parent.name}-{path.stem}"
)
def test_an_old_file_gives_its_old_answers(path):
    result = ssvm.load(path)
    found = answers(result, pd.read_csv(path.parent / "data.csv", index_col=0))
    for name, columns in json.loads(path.with_suffix(".json").read_text()).items():
        plain = as_plain(found[name])
        for column, expected in columns.items():
            assert plain[column] == list(map(close_to, expected)), (name, column)
    assert "Formula" in result.summary().facts
    assert result.plot_data().panels


def test_fields_change_only_with_the_format():
    advice = "Raise storage.FORMAT, add a migration, and run tests/storage/keep_examples.py."
    assert storage.schema() == json.loads((CURRENT / "schema.json").read_text()), advice


def test_every_earlier_format_has_its_files_and_its_migration():
    assert set(MIGRATIONS) == set(range(1, storage.FORMAT))
    assert len(list(SAVED.glob("*/schema.json"))) == storage.FORMAT


def test_every_kind_of_result_has_a_file():
    exported = [getattr(ssvm, name) for name in ssvm.__all__]
    kinds = {each for each in exported if isinstance(each, type) and issubclass(each, Result)}
    assert {type(ssvm.load(path)) for path in CURRENT.glob("*.ssvm")} == kinds
