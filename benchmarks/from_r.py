"""One RBF fit from R against e1071::svm, through the formula, with the bridge included."""

from collections.abc import Iterator

import pandas as pd
from harness import Row, arrays, compared, main
from in_r import rscript

CASES = [("spam", 2000), ("spam", None), ("satellite", None), ("dna", None), ("letter", 10_000)]

# Both fit two classes with C = 1 and gamma = 1 / p, on inputs that are already standardised.
SCRIPT = """
gamma <- 1 / (ncol(data) - 1)

peer <- function() e1071::svm(y ~ ., data, cost = 1, gamma = gamma, scale = FALSE, fitted = FALSE)
theirs <- peer()
values <- drop(attr(predict(theirs, data, decision.values = TRUE), "decision.values"))
signs <- ifelse(as.integer(data$y) == theirs$labels[1], 1, -1)
squared_norm <- sum(theirs$coefs * (values[theirs$index] + theirs$rho))
objective <- squared_norm / 2 + sum(pmax(0, 1 - signs * values))

ours <- function() {
  svm(y ~ ., data, C = 1, kernel = RBF(gamma = gamma), scale = FALSE, tol = tol, n_jobs = threads)
}
for (tol in 10^-(4:6)) if (ours()$objective <= objective * (1 + 1e-6)) break
stopifnot(abs(ours()$objective / objective - 1) < 1e-3, ours()$objective <= objective * (1 + 1e-6))
write.csv(data.frame(ours = timed(ours), theirs = timed(peer), tol), row.names = FALSE)
"""


def fits(threads: int) -> Iterator[Row]:
    for name, rows in CASES:
        x, y = arrays(name, rows)
        halves = pd.Series(y > y.max() / 2).map({False: "first", True: "second"})
        ours, theirs, tol = rscript(SCRIPT, pd.DataFrame(x).assign(y=halves), threads)
        yield compared(f"{name}, {len(x):,} x {x.shape[1]}", ours, theirs) | {"tol": f"{tol:g}"}


if __name__ == "__main__":
    main(__doc__, {"fits": fits})
