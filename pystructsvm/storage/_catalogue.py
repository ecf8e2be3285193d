"""The only classes that a file can name, and the format's history.

A file names a class by its tag, so classes may be renamed and moved. When the fields of one
change, raise `FORMAT` and add the migration that rewrites the older records.
"""

from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any

FORMAT = 1

Record = dict[str, Any]
Check = Callable[[Any], bool]

# MIGRATIONS[v] turns the records of format v into those of format v + 1.
MIGRATIONS: dict[int, Callable[[list[Record]], list[Record]]] = {}

CLASSES: dict[str, type] = {}
TAGS: dict[type, str] = {}
CHECKS: dict[type, Check] = {}
RESULTS: set[type] = set()


def register(
    results: Mapping[str, type], parts: Mapping[str, type], checks: Mapping[type, Check]
) -> None:
    """Allow dataclasses in files.

    Parameters
    ----------
    results, parts : mapping from tag to class
        What a file may be, and what else it may hold.
    checks : mapping from class to function
        Whether a loaded object's sizes agree with one another.
    """
    CLASSES.update({**results, **parts})
    TAGS.update({kind: tag for tag, kind in CLASSES.items()})
    CHECKS.update(checks)
    RESULTS.update(results.values())


def schema() -> dict[str, list[str]]:
    """The names of the fields behind each tag."""
    return {tag: sorted(field.name for field in fields(kind)) for tag, kind in CLASSES.items()}
