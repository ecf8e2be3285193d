"""Refusals of jobs with too many classes to fit in memory."""

import math

MOST_CLASSES = 500
MOST_PAIR_VALUES = 50_000_000  # the pairs' coefficients or their groups' intercepts
MOST_MSVM_MARGINS = 5_000_000


def check_classes(n_rows: int, n_classes: int, n_groups: int = 1) -> None:
    """Every pair of classes has a coefficient for each of its rows, and an intercept per group."""
    if n_classes > MOST_CLASSES:
        raise ValueError(
            f"The response has {n_classes:,} classes, and the limit is {MOST_CLASSES}. Merge rare "
            "classes or, if these are amounts, fit a regression."
        )
    by_row, by_group = n_rows * (n_classes - 1), n_groups * math.comb(n_classes, 2)
    if max(by_row, by_group) > MOST_PAIR_VALUES:
        count = f"{n_rows:,} rows" if by_row > by_group else f"{n_groups:,} groups"
        raise ValueError(
            f"{n_classes} classes with {count} are too many: rows x (classes - 1), and groups x "
            f"pairs of classes, may each be at most {MOST_PAIR_VALUES:,}. Merge rare classes."
        )


def check_msvm_size(n_rows: int, n_classes: int) -> None:
    """The multicategory SVM solves for all its margins at once."""
    if n_rows * (n_classes - 1) > MOST_MSVM_MARGINS:
        raise ValueError(
            f"{n_classes} classes with {n_rows:,} rows are too many for the multicategory SVM: "
            f"rows x (classes - 1) may be at most {MOST_MSVM_MARGINS:,}. Fit an SVM, which takes "
            "the classes a pair at a time."
        )
