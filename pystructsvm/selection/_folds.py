"""Ways to divide rows into training and held-out parts.

Each applies to any subset of the rows that it was made for, so tuning can be rerun inside a fold.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._arrays import Codes, Flags
from ..formula import Rows
from ._response import classes_of

DEFAULT_FOLDS = 5
MOST_FOLDS = 100_000
MOST_FOLD_ROWS = 100_000_000  # folds times rows: every fold lists its rows


class Split(NamedTuple):
    """Indices of the rows to fit, and of the rows to hold out."""

    train: Codes
    test: Codes


@dataclass(frozen=True)
class Folds(ABC):
    """A rule for making folds."""

    @abstractmethod
    def split(self, rows: Rows, seed: int, repeat: int = 0) -> list[Split]:
        """The folds, none with an empty part. There are none if the rows cannot be divided."""


@dataclass(frozen=True)
class Balanced(Folds):
    """Random folds with equal shares of every class and group, and no cluster divided."""

    count: int = DEFAULT_FOLDS

    def split(self, rows: Rows, seed: int, repeat: int = 0) -> list[Split]:
        random = np.random.default_rng([seed, repeat])
        keys = [key for key in (rows.groups, classes_of(rows)) if key is not None]
        if rows.cluster is None:
            return _hold_out_each(_deal(np.lexsort([random.random(len(rows)), *keys]), self.count))
        _, first, cluster = np.unique(rows.cluster, return_index=True, return_inverse=True)
        # Sizes count only roughly, or clusters of distinct sizes would never be shuffled.
        size = np.round(np.log2(np.bincount(cluster, rows.weights)))
        strata = [key[first] for key in keys]
        order = np.lexsort(np.vstack([random.random(len(first)), size, *strata]))
        return _hold_out_each(_deal(order, self.count)[cluster])


@dataclass(frozen=True)
class Sorted(Balanced):
    """The folds of Cherkassky, Cai and Liang: rows sorted by the group variable, dealt in turn.

    That can be done in one way only, and row by row, so repeats and clusters get balanced folds.
    """

    def split(self, rows: Rows, seed: int, repeat: int = 0) -> list[Split]:
        if repeat > 0 or rows.cluster is not None or rows.group_order is None:
            return super().split(rows, seed, repeat)
        return _hold_out_each(_deal(np.argsort(rows.group_order, kind="stable"), self.count))


@dataclass(frozen=True)
class ByLevel(Folds):
    """One fold for each level of `rows.fold`; inside a single level, balanced folds."""

    column: str

    def split(self, rows: Rows, seed: int, repeat: int = 0) -> list[Split]:
        assert rows.fold is not None
        return _hold_out_each(rows.fold) or Balanced().split(rows, seed, repeat)


@dataclass(frozen=True)
class Listed(Folds):
    """Given folds, as values of `rows.position`. If none divides the rows, balanced folds."""

    train: tuple[Codes, ...]
    test: tuple[Codes, ...]

    def split(self, rows: Rows, seed: int, repeat: int = 0) -> list[Split]:
        return _usable(
            (np.isin(rows.position, train), np.isin(rows.position, test))
            for train, test in zip(self.train, self.test, strict=True)
        ) or Balanced().split(rows, seed, repeat)


def check_fold_count(count: int, n_rows: int) -> None:
    """Refuse more folds, counting those of all repeats, than can be listed."""
    most = max(DEFAULT_FOLDS, min(MOST_FOLDS, MOST_FOLD_ROWS // n_rows))
    if count > most:
        raise ValueError(
            f"With {n_rows:,} rows there can be at most {most:,} folds, over all repeats. Ask for "
            "fewer; to keep the rows of each level together, name the column in cluster."
        )


def thin(rows: Rows, indices: Codes, size: int, seed: int) -> Codes:
    """At most `size` of `indices`, at random, with each class at its share and none lost."""
    if len(indices) <= size:
        return indices
    shuffled = np.random.default_rng(seed).permutation(indices)
    classes = classes_of(rows)
    if classes is not None:
        shuffled = shuffled[np.argsort(classes[shuffled], kind="stable")]
        counts = np.bincount(classes[shuffled])
        rank = np.arange(len(shuffled)) - np.repeat(np.cumsum(counts) - counts, counts)
        shuffled = shuffled[np.argsort(rank / np.repeat(counts, counts), kind="stable")]
    return np.sort(shuffled[:size])


def _deal(order: Codes, count: int) -> Codes:
    fold = np.empty_like(order)
    fold[order] = np.arange(len(order)) % count
    return fold


def _hold_out_each(fold: Codes) -> list[Split]:
    return _usable((fold != level, fold == level) for level in np.unique(fold))


def _usable(masks: Iterable[tuple[Flags, Flags]]) -> list[Split]:
    splits = (Split(np.flatnonzero(train), np.flatnonzero(test)) for train, test in masks)
    return [split for split in splits if len(split.train) and len(split.test)]
