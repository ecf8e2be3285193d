"""Installing the R package, and the messages when a half is missing."""

import shutil
import site
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pystructsvm as ssvm

CHECKOUT = Path(__file__).parents[2]
MEND = "-m pystructsvm.rbridge install"


def empty_python(folder):
    venv.create(folder, symlinks=True)
    return folder / "bin" / "python", Path(sysconfig.get_path("purelib", vars={"base": folder}))


def test_the_r_package_installs_from_a_wheel_built_from_the_sdist(run, rscript, tmp_path):
    build = "import os, sys, scikit_build_core.build as b; os.chdir(sys.argv[1]); b.build_{}"
    run(sys.executable, "-c", build.format("sdist(sys.argv[2])"), CHECKOUT, tmp_path)
    shutil.unpack_archive(next(tmp_path.glob("*.tar.gz")), tmp_path / "source", filter="data")
    # Compiling would take minutes, so the wheel borrows the modules that are already built.
    without_core = build.format("wheel(sys.argv[2], {'wheel.cmake': 'false'})")
    run(sys.executable, "-c", without_core, *(tmp_path / "source").iterdir(), tmp_path)
    python, packages = empty_python(tmp_path / "an environment")
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(packages)
    for module in Path(sys.modules["pystructsvm._cpu"].__file__).parent.glob("*.so"):
        shutil.copy(module, packages / "pystructsvm")
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))

    where = {"R_LIBS": "", "R_LIBS_USER": tmp_path / "new" / "library"}
    run(python, "-m", "pystructsvm.rbridge", "install", **where)
    (tmp_path / "pystructsvm.py").write_text("raise SystemExit('the working directory was used')")
    code = """
        stopifnot(nobs(svm_mtl(heart_disease ~ . | sex, dataset("heart"), C = 1)) == 270)
        cat(reticulate::import("pystructsvm")$`__file__`, packageDescription("structsvm")$Version)
    """
    assert f"{packages}/pystructsvm/__init__.py {ssvm.__version__}" in rscript(code, **where)


def test_r_without_the_python_half_names_the_command(rscript, tmp_path):
    for python in (tmp_path / "gone", empty_python(tmp_path / "bare")[0]):
        assert MEND in rscript("dataset('heart')", fails=True, RETICULATE_PYTHON=python)


def test_python_without_the_r_half_names_the_command(run, tmp_path):
    nowhere = {"R_LIBS": "", "R_LIBS_USER": tmp_path, "R_LIBS_SITE": tmp_path}
    command = (sys.executable, "-m", "pystructsvm.rbridge")
    assert MEND in run(*command, "run", "any.R", fails=True, R_ENVIRON="none", **nowhere)
    assert "R is not on the PATH" in run(*command, "install", fails=True, PATH=tmp_path)
