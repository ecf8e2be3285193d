import copy
import hashlib
import json
import pickle
import struct
import tracemalloc
import warnings

import numpy as np
import pytest
from reference.results import answers, result, trial

import pystructsvm as ssvm
from pystructsvm import storage
from pystructsvm.storage import _catalogue, _file

HEADER = struct.Struct("<8sIQ")


def unpack(name):
    data = storage.to_bytes(result(name))
    end = HEADER.size + HEADER.unpack_from(data)[2]
    return json.loads(data[HEADER.size : end]), data[end:-32]


def pack(records, arrays, version=storage.FORMAT):
    """A file with a right checksum, as someone who edits one on purpose would write it."""
    text = json.dumps(records).encode()
    body = HEADER.pack(b"\x89SSVM\r\n\x1a", version, len(text)) + text + arrays
    return body + hashlib.sha256(body).digest()


def first(records, tag):
    return next(record for record in records if record.get("tag") == tag)


def test_any_changed_or_lost_byte_is_noticed():
    data, random = storage.to_bytes(result("svm_mtl")), np.random.default_rng(0)
    for at in [*range(64), *random.integers(len(data), size=500), len(data) - 1]:
        flipped = bytearray(data)
        flipped[at] ^= 1 << random.integers(8)
        for broken in (flipped, data[:at], data[:at] + data[at + 1 :]):
            with pytest.raises(ValueError, match="damaged" if at >= 8 else "not a result"):
                storage.from_bytes(broken)


@pytest.mark.parametrize("content", [b"", b"a,b\n1,2\n", b"PK\x03\x04", pickle.dumps([1])])
def test_a_foreign_file_is_named(content, tmp_path):
    (tmp_path / "other.bin").write_bytes(content)
    with pytest.raises(ValueError, match=r"other\.bin' is not a result"):
        ssvm.load(tmp_path / "other.bin")


def test_a_newer_file_asks_for_an_upgrade():
    with pytest.raises(ValueError, match=r"newer pystructsvm.*Upgrade"):
        storage.from_bytes(pack(*unpack("svm"), version=storage.FORMAT + 1))


def test_an_older_file_is_migrated(monkeypatch):
    def rename(records):
        fields = first(records, "options")["fields"]
        fields["tol"] = fields.pop("tolerance")
        return records

    records, arrays = unpack("svm")
    fields = first(records, "options")["fields"]
    fields["tolerance"] = 5 * fields.pop("tol")
    monkeypatch.setattr(_file, "FORMAT", storage.FORMAT + 1)
    monkeypatch.setitem(_catalogue.MIGRATIONS, storage.FORMAT, rename)
    assert storage.from_bytes(pack(records, arrays)).study.setup.options.tol == 5e-4


@pytest.mark.parametrize(
    ("tag", "field", "value", "message"),
    [
        ("rows", "n_input", 10**12, "sizes in rows"),
        ("machine", "n_classes", 10**6, "sizes in machine"),
        ("inputs", "levels", [10**9, 0, 3], "sizes in inputs"),
        ("machine", "model", "other", "model of machine"),
        ("machine", "support", [10**12], "support of machine"),
        ("options", "tol", -1, "tol must be"),
        ("options", "__class__", "os.system", "wrong fields"),
        ("study", "rows", {"ref": 10**6}, "unknown value"),
    ],
)
def test_an_edited_field_is_refused(tag, field, value, message):
    records, arrays = unpack("svm")
    first(records, tag)["fields"][field] = value
    with pytest.raises(ValueError, match=f"damaged.*{message}"):
        storage.from_bytes(pack(records, arrays))


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"tag": "pathlib.Path", "fields": {}}, "unknown record"),
        ({"array": "|O", "shape": [1], "order": "C"}, "type [|]O"),
        ({"array": "<f8", "shape": [10**12, 0], "order": "C"}, "shape"),
        ({"array": "<f8", "shape": [100, 100, 100, 100], "order": "C"}, "buffer"),
        ({"tag": "kernel.linear", "fields": {}}, "no result"),
    ],
)
def test_a_foreign_record_is_refused(record, message):
    with pytest.raises(ValueError, match=f"damaged.*{message}"):
        storage.from_bytes(pack([record], bytes(64)))


def test_a_small_file_cannot_describe_a_vast_tree():
    doubling = [{"members": [{"ref": at}] * 2} for at in range(60)]
    records = [{"tag": "recipe.by_group", "fields": each} for each in [{"members": []}, *doubling]]
    with pytest.raises(ValueError, match="too often"):
        storage.from_bytes(pack(records, b""))


def leaves(node):
    for key, item in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(item, dict | list):
            yield from leaves(item)


@pytest.mark.parametrize(
    "name", ["svm_mtl_regression", "structured_regression", "lambda_path", "theta_path", "msvm"]
)
def test_random_edits_neither_crash_nor_exhaust_memory(name):
    (original, arrays), data, random = unpack(name), trial(), np.random.default_rng(0)
    values = [-1, 0, 1, 2, 7, 10**8, 2**70, 0.5, None, "x", [], [3], {"ref": 3}]
    outcomes = set()
    tracemalloc.start()
    for _ in range(250):
        records, words = copy.deepcopy(original), np.frombuffer(arrays, np.int64).copy()
        if random.random() < 0.5:
            places = list(leaves(records))
            node, key = places[random.integers(len(places))]
            node[key] = values[random.integers(len(values))]
        else:
            small = np.flatnonzero(np.abs(words) < 1000)
            words[random.choice(small, 3)] = random.choice([-1, 1, 5, 900, 10**8])
        try:
            loaded = storage.from_bytes(pack(records, words.tobytes()))
        except ValueError:
            outcomes.add("refused")
            continue
        try:
            with warnings.catch_warnings(action="ignore"):
                answers(loaded, data)
            outcomes.add("used")
        except Exception as error:  # an edited model may fail, as long as Python survives
            outcomes.add("memory" if isinstance(error, MemoryError) else "used")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert outcomes == {"refused", "used"}
    assert peak < 100e6
