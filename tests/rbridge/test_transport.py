"""The bytes between the languages, against R's own reader and writer, and fuzzed."""

import contextlib
import signal

import numpy as np
import pandas as pd
import pytest

import pystructsvm as ssvm
from pystructsvm.rbridge import _results, answer
from pystructsvm.rbridge._from_r import from_r
from pystructsvm.rbridge._operations import OPERATIONS
from pystructsvm.rbridge._serial import serialize, unserialize
from pystructsvm.rbridge._to_r import to_r
from pystructsvm.rbridge._wording import in_r_terms


def request(operation, *arguments, version=ssvm.__version__):
    listed = to_r(dict(enumerate(arguments)))
    listed.attributes.clear()
    message = to_r([version, operation, None])
    message.values[2] = listed
    return serialize(message)


def test_random_frames_come_back_identical(host):
    host(r"""
        set.seed(1)
        words <- c("NA", "", " a", "\u00e9", "\U0001F600", "a\nb", "'\"\\", "nan", "<NA>x", "1")
        words <- c(words, iconv("\u00fc", "UTF-8", "latin1"))
        makers <- list(
          function(n) sample(c(rnorm(3), Inf, -Inf, 5e-324, .Machine$double.xmax, 2), n, TRUE),
          function(n) sample(c(-3:3, .Machine$integer.max, -.Machine$integer.max), n, TRUE),
          function(n) runif(n) < 0.5,
          function(n) sample(words, n, TRUE),
          function(n) factor(sample(words, n, TRUE), sample(words), ordered = runif(1) < 0.5),
          function(n) .POSIXct(round(runif(n, -2e9, 4e9)), "UTC")
        )
        for (trial in 1:100) {
          n <- sample(c(0, 1, 2, 9), 1)
          columns <- lapply(sample(makers, sample(c(1:6, 120), 1), TRUE), function(make) {
            replace(make(n), runif(n) < sample(c(0, 0.3, 1), 1), NA)
          })
          frame <- list2DF(setNames(columns, sample(words, length(columns), TRUE)), n)
          if (n && runif(1) < 0.5) row.names(frame) <- sample(if (n > 1) words else 5:9, n)
          back <- structsvm:::python("echo", frame)
          if (!identical(back, frame)) stop(trial, ": ", all.equal(back, frame), deparse(frame))
        }
    """)


@pytest.mark.filterwarnings("ignore")
def test_damaged_requests_get_an_answer():
    rng = np.random.default_rng(0)
    frame = ssvm.datasets.load("heart").head(20).astype({"heart_disease": "category"})
    frame["text"] = list("ab") * 10
    keywords = {"data": frame, "C": 1.0, "kernel": ssvm.RBF(width=2)}
    arguments = unserialize(request("call", None, "svm", [None], keywords))
    arguments.values[2].values[2].values[0] = to_r("heart_disease ~ .")  # in a list, as R sends it
    good = serialize(arguments)
    assert from_r(unserialize(answer(good)))["status"] == "ok"

    seen = set()
    for _ in range(1500):
        bad, at = bytearray(good), rng.integers(len(good) - 4)
        match rng.integers(4):
            case 0:
                del bad[at:]
            case 1:
                bad[at] ^= 1 << rng.integers(8)
            case 2:
                bad[at : at + 4] = np.int32(rng.choice([-(2**31), -1, 0, 19, 2**31 - 1])).tobytes()
            case 3:
                bad[at:at] = rng.bytes(rng.integers(1, 9))
        with contextlib.suppress(ValueError):  # the only error that the reader may raise
            unserialize(bad)
        reply = from_r(unserialize(answer(bad)))
        seen.add(reply["status"])
        assert reply["status"] == "ok" or reply["message"]
    assert seen == {"ok", "error"}


def test_an_error_in_the_hosts_signal_handler_is_an_interrupt(monkeypatch):
    def handler(*_):
        raise RuntimeError

    monkeypatch.setitem(OPERATIONS, "interrupted", lambda: signal.raise_signal(signal.SIGINT))
    monkeypatch.setitem(OPERATIONS, "failed", lambda: 1 / 0)
    previous = signal.signal(signal.SIGINT, handler)
    try:
        replies = [from_r(unserialize(answer(request(name)))) for name in ("interrupted", "failed")]
    finally:
        signal.signal(signal.SIGINT, previous)
    assert [reply["status"] for reply in replies] == ["interrupt", "error"]


def test_deep_lists_are_refused():
    nested = None
    for _ in range(60):
        nested = [nested]
    with pytest.raises(ValueError, match="nested 50 deep"):
        unserialize(serialize(to_r(nested)))


def test_whole_numbers_too_long_for_r_stay_distinct():
    frame = pd.DataFrame({"id": [2**53, 2**53 + 1], "large": [2**31, -(2**31)]})
    back = from_r(unserialize(serialize(to_r(frame))))
    assert list(back["id"]) == [str(2**53), str(2**53 + 1)]
    assert list(back["large"]) == [2**31, -(2**31)]


def test_a_kept_result_is_not_read_again():
    fit = ssvm.svm("heart_disease ~ .", ssvm.datasets.load("heart"), C=1, kernel=ssvm.Linear())
    key, _ = _results.keep(fit)
    assert _results.find(key, b"") is fit


def test_halves_of_different_versions_name_the_command():
    reply = from_r(unserialize(answer(request("echo", 1, version="0.0.1"))))
    assert "0.0.1" in reply["message"]
    assert reply["message"].endswith("-m pystructsvm.rbridge install")


def test_only_the_packages_own_words_are_put_in_rs_terms():
    said = "The fit's 'None' isn't True, unlike \"False\" or `inf`: None."
    assert in_r_terms(said) == "The fit's 'None' isn't TRUE, unlike \"False\" or `inf`: NULL."
