"""Install the R package, or run R files against it through rpy2."""

import argparse
import sys

from . import RSession, install


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m pystructsvm.rbridge", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    installing = commands.add_parser("install", help="install the R package structsvm")
    running = commands.add_parser("run", help="run an R script")
    rendering = commands.add_parser("render", help="render an R Markdown file")
    for command in (running, rendering):
        command.add_argument("file")
    rendering.add_argument("--output", metavar="FILE", help="by default, beside the source")
    for command in (installing, running, rendering):
        command.add_argument("--library", metavar="DIR", help="the R library, if not R_LIBS_USER")
    given = parser.parse_args()
    try:
        if given.command == "install":
            print(f"Installed structsvm in {install(given.library)}, for {sys.executable}.")
        elif given.command == "run":
            RSession(given.library).source(given.file)
        else:
            print(RSession(given.library).render(given.file, given.output))
    except (ImportError, OSError, RuntimeError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
