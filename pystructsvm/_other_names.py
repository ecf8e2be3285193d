"""What other packages call our models' parameters."""

import difflib
from collections.abc import Mapping, Sequence

_PARAMETERS = {
    "cost": "C=, or lam= in msvm",
    "C": "lam = 1 / (2 n C) in msvm, and C= in the other models",
    "lam": "C = 1 / (2 n lam)",
    "gamma": "kernel=RBF(gamma=...), or correction_penalty= for the gamma of the SVM+ papers",
    "sigma": "kernel=RBF(width=...), or RBF(gamma=...) for kernlab's sigma",
    "width": "kernel=RBF(width=...)",
    "kpar": "a kernel object, such as kernel=RBF(gamma=...)",
    "degree": "kernel=Polynomial(degree=...)",
    "coef0": "kernel=Polynomial(coef0=...)",
    "nu": "C=, and epsilon= in regression: there is no nu-SVM",
    "tolerance": "tol=",
    "max_iter": "tol=: a fit runs until it has reached that duality gap",
}


def unknown_keyword(
    owner: str, name: str, own: Sequence[str], more: Mapping[str, str]
) -> TypeError:
    """The error for a keyword that is not among `own`. `more` has advice for further names."""
    near = [f"{each}=" for each in difflib.get_close_matches(name, own, n=1, cutoff=0.75)]
    advice = _PARAMETERS.get(name) or more.get(name) or next(iter(near), None)
    message = f"{owner}() has no argument {name!r}."
    return TypeError(f"{message} Use {advice}." if advice else message)
