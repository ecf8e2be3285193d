"""Runs a benchmark's R code, with this checkout's R package."""

import io
import os
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pandas as pd
from harness import ROOT

from pystructsvm import rbridge

PRELUDE = """
library(structsvm)
arguments <- commandArgs(TRUE)
data <- read.csv(arguments[1], stringsAsFactors = TRUE)
threads <- as.integer(arguments[2])
arguments <- arguments[-(1:2)]
timed <- function(work, repeats = 30, budget = 1) {
  times <- NULL
  while (length(times) < repeats && sum(times) < budget) {
    start <- Sys.time()
    work()
    times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
  }
  min(times)
}
"""


@cache
def library() -> Path:
    return rbridge.install(ROOT / "build" / "r-library")


def rscript(code: str, data: pd.DataFrame, threads: int, *arguments: object) -> pd.Series:
    """The row that `code` writes as CSV. It has `data`, `threads`, `arguments` and `timed`."""
    limits = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"], str(threads))
    variables = os.environ | limits | {"R_LIBS": str(library())}
    with tempfile.TemporaryDirectory() as scratch:
        script, path = Path(scratch, "script.R"), Path(scratch, "data.csv")
        script.write_text(PRELUDE + code)
        data.to_csv(path, index=False)
        command = ["Rscript", *map(str, [script, path, threads, *arguments])]
        printed = subprocess.check_output(command, env=variables, text=True)
    return pd.read_csv(io.StringIO(printed)).iloc[0]
