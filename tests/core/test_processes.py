"""Threads, forks, interrupts and instruction sets."""

import os
import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pystructsvm as ssvm

DATA = """
import numpy as np, pystructsvm as ssvm
rng = np.random.default_rng(0)
x = rng.normal(size=({rows}, 20))
y = x[:, 0] + rng.normal(size=len(x)) > 0
"""


def script(rows, body):
    return [sys.executable, "-c", DATA.format(rows=rows) + textwrap.dedent(body)]


def fit(n_jobs, kernel=None, classes=2):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(5000, 20))
    y = np.digitize(x[:, 0] + rng.normal(size=len(x)), range(classes - 1))
    return ssvm.SVMClassifier(kernel=kernel, n_jobs=n_jobs).fit(x, y).decision_function(x)


@pytest.mark.parametrize(("kernel", "classes"), [(None, 2), (None, 3), (ssvm.Linear(), 2)])
def test_results_do_not_depend_on_the_number_of_threads(kernel, classes):
    np.testing.assert_array_equal(fit(1, kernel, classes), fit(3, kernel, classes))


def test_concurrent_fits_agree():
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(fit, [2] * 4)
    for other in others:
        np.testing.assert_array_equal(first, other)


def test_a_forked_child_can_fit_after_its_parent():
    body = """
        import multiprocessing
        def objective(_):
            return ssvm.SVMClassifier(n_jobs=2).fit(x, y).objective_
        parent = objective(0)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            assert pool.map(objective, range(2)) == [parent, parent]
    """
    subprocess.run(script(4000, body), check=True, timeout=300)


# Each of these would run for many minutes, so ending at all shows that the interrupt was heard.
@pytest.mark.parametrize(
    "call",
    [
        "ssvm.SVMClassifier(1e4).fit(x, y)",
        "ssvm.SVMClassifier(1e4, solver='active_set').fit(x, y)",
        "ssvm.SVMClassifier(1e4, n_jobs=2).fit(x, np.arange(len(x)) % 3)",
    ],
)
def test_ctrl_c_stops_a_fit_and_leaves_the_package_usable(call):
    body = f"""
        import os, signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(1, os.kill, (os.getpid(), {signal.SIGINT.value})).start()
        try:
            {call}
        except KeyboardInterrupt:
            print(ssvm.SVMClassifier().fit(x[:50], y[:50]).duality_gap_ <= 1e-4)
    """
    done = subprocess.run(script(300_000, body), capture_output=True, text=True, timeout=60)
    assert done.stdout == "True\n", done.stderr


def test_an_instruction_set_that_is_not_there_is_refused():
    env = os.environ | {"PYSTRUCTSVM_INSTRUCTIONS": "sse9"}
    done = subprocess.run(script(1, ""), env=env, capture_output=True, text=True)
    assert "no 'sse9' core" in done.stderr
