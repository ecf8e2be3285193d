"""R's own checks of the package. `R CMD check` runs the examples and testthat under reticulate."""

import re
import shutil
import sys
from pathlib import Path

import pytest

import pystructsvm as ssvm
from pystructsvm.rbridge._install import SOURCE

VIGNETTE = Path(__file__).parents[2] / "vignettes" / "from_r.Rmd"
PAGES = [Path(__file__).parents[2] / name for name in ("docs/r.md", "README.md")]


def test_r_cmd_check(run, tmp_path):
    run("R", "CMD", "build", shutil.copytree(SOURCE, tmp_path / "source"))
    archive = f"structsvm_{ssvm.__version__}.tar.gz"
    # The check would otherwise ask CRAN for its list of packages.
    (tmp_path / "src" / "contrib").mkdir(parents=True)
    (tmp_path / "src" / "contrib" / "PACKAGES").touch()
    (tmp_path / "profile").write_text(f"options(repos = c(CRAN = '{tmp_path.as_uri()}'))\n")
    options = {"RETICULATE_PYTHON": sys.executable, "R_PROFILE_USER": tmp_path / "profile"}
    printed = run("R", "CMD", "check", "--no-manual", archive, **options)
    assert re.search(r"^Status: (OK|\d+ NOTEs?)$", printed, re.MULTILINE), printed
    results = (tmp_path / "structsvm.Rcheck" / "tests" / "testthat.Rout").read_text()
    assert re.search(r"FAIL 0 \| WARN 0 \| SKIP 0 \| PASS \d{3}", results), results


def test_testthat_under_rpy2(run, tmp_path):
    shutil.copytree(SOURCE / "tests" / "testthat", tmp_path / "testthat")
    (tmp_path / "all.R").write_text("""
        results <- testthat::test_dir("testthat",
          package = "structsvm", load_package = "installed", reporter = "check")
        stopifnot(sum(as.data.frame(results)$passed) > 100, !isNamespaceLoaded("reticulate"))
    """)
    run(sys.executable, "-m", "pystructsvm.rbridge", "run", "all.R")


def test_lintr(rscript):
    rscript(f"""
        lints <- lintr::lint_package("{SOURCE.resolve()}")
        print(as.data.frame(lints)[c("filename", "line_number", "message")])
        stopifnot(length(lints) == 0)
    """)


def test_r_has_every_formula_function_and_kernel(rscript):
    exported = rscript("cat(getNamespaceExports('structsvm'))").split()
    functions = {name for name in ssvm.__all__ if name.islower()} - {"datasets", "load"}
    assert functions | {"Linear", "Polynomial", "RBF", "Spline"} <= set(exported)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(rscript, page):
    blocks = re.findall(r"^```r\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    assert "Training error" in rscript("".join(blocks))


def test_the_vignette_renders_through_rpy2(run, tmp_path):
    run(sys.executable, "-m", "pystructsvm.rbridge", "render", VIGNETTE, "--output", "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "data:image/png" in page
    assert not re.search(r"<script[^>]+src=|## (Error|Warning)", page)
