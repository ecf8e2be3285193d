"""Installing the R package for this Python."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).with_name("structsvm")


def install(library: str | os.PathLike[str] | None = None) -> Path:
    """Install the R package `structsvm`, and record this Python as the one that it uses.

    Parameters
    ----------
    library : str or Path, optional
        The R library, which is made if needed. Defaults to R's `R_LIBS_USER`.

    Returns
    -------
    Path
        The library.
    """
    if library is None:
        listed = _r("--no-echo", "--no-init-file", "-e", "cat(Sys.getenv('R_LIBS_USER'))")
        library = listed.split(os.pathsep)[0]
    folder = Path(library).expanduser().absolute()
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        package = Path(shutil.copytree(SOURCE, Path(scratch, SOURCE.name)))
        (package / "inst").mkdir(exist_ok=True)
        (package / "inst" / "python").write_bytes(os.fsencode(sys.executable) + b"\n")
        _r("CMD", "INSTALL", "-l", str(folder), str(package))
    return folder


def _r(*arguments: str) -> str:
    program = shutil.which("R")
    if program is None:
        raise RuntimeError("R is not on the PATH. Install it (on Debian: apt install r-base).")
    done = subprocess.run([program, *arguments], capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise RuntimeError(
            f"R could not install structsvm:\n{done.stderr}\nIt needs the R packages generics, "
            'reticulate and rlang. In R: install.packages(c("generics", "reticulate", "rlang"))'
        )
    return done.stdout
