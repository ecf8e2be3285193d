"""Each test starts its own R or Python: a process can embed the other language only once."""

import os
import subprocess
import sys

import pytest

from pystructsvm import rbridge


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    return rbridge.install(tmp_path_factory.mktemp("r") / "a library")


@pytest.fixture
def run(library, tmp_path):
    """Run a command in an empty folder, where R finds the package. Returns all that it printed."""

    def run(*command, fails=False, **variables):
        inherited = {name: value for name, value in os.environ.items() if "RETICULATE" not in name}
        variables = {"R_LIBS": library, "LC_ALL": "C.UTF-8", "TZ": "UTC"} | variables
        done = subprocess.run(
            command,
            cwd=tmp_path,
            env=inherited | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
        )
        assert bool(done.returncode) == fails, done.stdout
        return done.stdout

    return run


@pytest.fixture
def rscript(run, tmp_path):
    """Run R code with R as the host."""

    def rscript(code, **options):
        (tmp_path / "script.R").write_text(f"library(structsvm)\n{code}", encoding="utf-8")
        return run("Rscript", "script.R", **options)

    return rscript


@pytest.fixture(params=["reticulate", "rpy2"])
def host(request, run, rscript, tmp_path):
    """Run R code, once under each host."""

    def through_rpy2(code, **options):
        (tmp_path / "script.R").write_text(code, encoding="utf-8")
        return run(sys.executable, "-m", "pystructsvm.rbridge", "run", "script.R", **options)

    return rscript if request.param == "reticulate" else through_rpy2
