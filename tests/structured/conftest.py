import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def simulate():
    """A curved effect of x0, a pure interaction of x1 and x2, and noise columns."""

    def frame(seed, n=120, columns=6, classes=0):
        rng = np.random.default_rng(seed)
        x = rng.uniform(-1, 1, (n, columns))
        y = 1.5 * np.cos(np.pi * x[:, 0]) + 3 * x[:, 1] * x[:, 2] + 0.4 * rng.normal(size=n)
        data = pd.DataFrame(x, columns=[f"x{j}" for j in range(columns)])
        return data.assign(y=pd.qcut(y, classes, list("abcd")[:classes]) if classes else y)

    return frame
