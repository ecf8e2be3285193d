"""Run the vignettes and write each as one HTML file.

Needs pandoc and the extra `docs`; the R vignette also needs the extra `r`, and R with rmarkdown.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import jupytext
import nbclient
import nbformat
from traitlets.config import Config

HERE = Path(__file__).resolve().parent


def render_python(source: Path, folder: Path) -> None:
    notebook = jupytext.read(source)
    with tempfile.TemporaryDirectory() as private:  # sockets in a folder, not on the network
        config = Config(KernelManager={"transport": "ipc", "ip": f"{private}/kernel"})
        nbclient.execute(notebook, str(folder), kernel_name="python3", config=config)
    title = notebook.cells[0].source.splitlines()[0].lstrip("# ")
    notebook.metadata = {"language_info": {"name": "python"}}
    command = [
        "pandoc",
        "--from=ipynb",
        "--self-contained",
        "--mathml",
        "--css",
        HERE / "style.css",
    ]
    command += [f"--metadata=pagetitle:{title}", "--output", folder / f"{source.stem}.html"]
    subprocess.run(command, input=nbformat.writes(notebook).encode(), check=True)


def render_r(source: Path, folder: Path) -> None:
    bridge, page = [sys.executable, "-m", "pystructsvm.rbridge"], folder / f"{source.stem}.html"
    with tempfile.TemporaryDirectory() as library:  # the user's R libraries stay as they are
        for step in (["install"], ["render", str(source), "--output", str(page)]):
            subprocess.run([*bridge, *step, "--library", library], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", type=Path, help="default: every vignette")
    parser.add_argument("--output", type=Path, default=HERE.parent / "build" / "vignettes")
    parser.add_argument("--data", type=Path, help="a folder with hepatitis.csv and ljubljana.csv")
    arguments = parser.parse_args()
    if arguments.data:
        os.environ["SSVM_DATA"] = str(arguments.data.resolve())
    folder = arguments.output.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    for source in arguments.sources or sorted([*HERE.glob("[0-9]*.py"), *HERE.glob("*.Rmd")]):
        start = time.perf_counter()
        (render_r if source.suffix == ".Rmd" else render_python)(source.resolve(), folder)
        print(f"{folder / source.stem}.html in {time.perf_counter() - start:.0f} s", flush=True)


if __name__ == "__main__":
    main()
