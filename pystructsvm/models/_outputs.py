"""Decision values as pandas objects, with the input's index and the response's labels."""

from typing import Any, TypeAlias

import pandas as pd

from .._arrays import Floats
from ..estimators import Model, class_scores, classify, pair_names
from ..formula import Design, Rows

Output: TypeAlias = "pd.Series[Any] | pd.DataFrame"


def predictions(design: Design, model: Model, rows: Rows, decisions: Floats) -> Output:
    """Labels or amounts."""
    if not design.classes:
        return design.spread(rows, decisions[:, 0])
    return design.spread(rows, classify(model, decisions, len(design.classes)), labels=True)


def scores(design: Design, model: Model, rows: Rows, decisions: Floats, pairwise: bool) -> Output:
    """One value for each row or, with more than two classes, for each class or pair."""
    classes = design.classes
    if len(classes) <= 2:
        return design.spread(rows, decisions[:, -1])
    if not pairwise:
        return design.spread(
            rows, class_scores(model, decisions, len(classes)), columns=design.labels
        )
    if model == "msvm":
        raise ValueError("The multicategory SVM has a function for each class, not for each pair.")
    return design.spread(rows, decisions, columns=pair_names(classes))
