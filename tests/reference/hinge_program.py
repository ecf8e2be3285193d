"""The theta-step's linear program, solved by HiGHS."""

import numpy as np
from scipy import optimize, sparse


def highs_optimum(columns, offsets, weights, prices, cap, parameter):
    """Minimise weights' (x @ columns + offsets)_+ + (prices + parameter)' x over 0 <= x <= cap."""
    d, m = columns.shape
    result = optimize.linprog(
        np.r_[prices + parameter, weights],
        A_ub=sparse.hstack([columns.T, -sparse.eye(m)]),
        b_ub=-offsets,
        bounds=[(0, cap)] * d + [(0, None)] * m,
    )
    assert result.success, result.message
    return result.fun, result.x[:d]
