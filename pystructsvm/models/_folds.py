"""The `folds` keyword: a count, a column or a scikit-learn splitter."""

import warnings
from typing import Any

import numpy as np

from .._checks import check_count
from ..formula import Rows
from ..selection import Balanced, ByLevel, Folds, Listed, check_fold_count


def is_column(folds: object) -> bool:
    """Whether `folds` names a column or has a level for each row."""
    return isinstance(folds, str) or (hasattr(folds, "__len__") and np.ndim(folds) > 0)  # type: ignore[arg-type]


def read_folds(folds: Any, rows: Rows) -> Folds:
    """The rule that `folds` stands for, if it can divide the rows and keeps clusters whole."""
    plan: Folds
    if folds is None:
        plan = Balanced()
    elif isinstance(folds, Folds):
        plan = folds
    elif is_column(folds):
        plan = ByLevel(folds if isinstance(folds, str) else "folds")
        if rows.fold is None or np.ptp(rows.fold) == 0:
            raise ValueError(f"{plan.column!r} has one level only, so none can be left out.")
        check_fold_count(int(rows.fold.max()) + 1, len(rows))
    elif hasattr(folds, "split"):
        plan = _listed(folds, rows)
    else:
        plan = Balanced(check_count("folds, if not a column or a splitter,", folds, least=2))
        check_fold_count(min(plan.count, len(rows)), len(rows))

    if rows.cluster is not None:
        if np.ptp(rows.cluster) == 0:
            raise ValueError("cluster has one level only, so no rows can be held out.")
        splits = [] if isinstance(plan, Balanced) else plan.split(rows, seed=0)
        if any(np.isin(rows.cluster[test], rows.cluster[train]).any() for train, test in splits):
            raise ValueError(
                "These folds put rows of one cluster on both sides. Give folds as a count, a "
                "column that is constant in each cluster, or a splitter such as GroupKFold."
            )
    return plan


def _listed(splitter: Any, rows: Rows) -> Listed:
    """Run the splitter once. Its folds, unlike itself, can be saved and applied to subsets."""
    groups = rows.groups if rows.cluster is None else rows.cluster
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The groups parameter is ignored")
        if hasattr(splitter, "get_n_splits"):
            check_fold_count(splitter.get_n_splits(rows.variables, rows.y, groups), len(rows))
        splits = list(splitter.split(rows.variables, rows.y, groups))
    if not splits or any(np.max(part, initial=0) >= len(rows) for s in splits for part in s):
        raise ValueError(
            f"The splitter must divide the {len(rows):,} complete rows of positive weight. To fix "
            "each row's fold, name a column in folds."
        )
    train, test = (
        tuple(rows.position[part] for part in side) for side in zip(*splits, strict=True)
    )
    return Listed(train, test)
