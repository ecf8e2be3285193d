"""Refusals of columns that would give a fit, but hardly the one that was meant."""

import re
from collections.abc import Sequence

import numpy as np

from .._arrays import Floats
from .._checks import show
from ._column import Label

_PLAIN_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*")
# Also with a decimal comma, thousands marks, a currency, a percent sign or brackets for a minus.
_NUMBER = re.compile(r"[-+\u2212(\s$€£¥']*[.,]?\d[\d.,'\u2019\s]*([eE][-+]?\d+)?[-%$€£)\s]*")
_MISSING = re.compile(r"\s*([-?.*\u2013\u2014]+|#.*|n/?a|n\.a\.|nan|null|missing|-?inf)\s*", re.I)
_DATE = re.compile(
    r"\s*(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d{2,4}|\d\d?[- ][a-z]{3,9}[-, ]+\d{2,4}"
    r"|[a-z]{3,9}\.? \d\d?, \d{4})([T ].*)?\s*",
    re.I,
)
_WITH_UNIT = re.compile(r"\s*[-+]?\d[\d.,]*\s*(°?[^\W\d_]\D*?)\s*")
_MOST_DOSES = 10  # so few labels like "5 mg" may well be categories


def check_finite(values: Floats, names: Sequence[str]) -> None:
    """`values` has one column for each name."""
    infinite = np.isinf(values)
    if infinite.any():
        first = int(infinite.any(axis=0).argmax())
        found = values[infinite[:, first], first]
        raise ValueError(
            f"{names[first]!r} is infinite ({found[0]}) in {len(found):,} of {len(values):,} rows. "
            "Replace these values, or make them missing to leave the rows out."
        )


def check_numbers_as_text(
    name: str, labels: Sequence[Label], unused: Sequence[Label], *, codes_allowed: bool
) -> None:
    """Refuse labels that are really numbers. `codes_allowed` lets "1", "2", "3" be labels.

    The cause may be among the `unused` labels, of rows that were left out.
    """
    texts = [str(label) for label in labels]
    words = [text for text in texts if not _NUMBER.fullmatch(text) or _DATE.fullmatch(text)]
    if not codes_allowed and len(words) > _MOST_DOSES and _share_a_unit(words):
        words = []
    odd = [text for text in texts if not _PLAIN_NUMBER.fullmatch(text)]
    n_numbers = len(texts) - len(words)
    if not n_numbers or (codes_allowed and not odd):
        return
    mostly_numbers = n_numbers > max(2 * len(words), 10 if codes_allowed else 0)
    if mostly_numbers or all(map(_MISSING.fullmatch, words)):
        causes = [label for label in unused if not _PLAIN_NUMBER.fullmatch(str(label))]
        raise ValueError(
            f"{name!r} looks like numbers but arrived as text, with values such as "
            f"{show(words or odd or causes or texts)}. Convert it, or read the file again with its "
            "missing-value and decimal marks (pandas: na_values='?', decimal=','; R: na.strings, "
            f"dec). If these are categories, write factor({name})."
        )


def _share_a_unit(texts: list[str]) -> bool:
    units = {(found := _WITH_UNIT.fullmatch(text)) and found[1] for text in texts}
    return len(units) == 1 and None not in units


def check_missing_marks(name: str, labels: Sequence[Label], marks: Sequence[str] = ("?",)) -> None:
    """Refuse labels that may stand for a missing value."""
    for label in labels:
        if (mark := str(label).strip()) in marks:
            raise ValueError(
                f"{name!r} has {mark!r} among its labels ({show(labels)}). If that means missing, "
                f"read the file again with na_values={mark!r} (R: na.strings). If not, write "
                f"factor({name})."
            )


def check_repeats(name: str, labels: Sequence[Label], n_rows: int, advice: str) -> None:
    """Refuse labels that identify rows instead of grouping them."""
    if len(labels) > max(5, 0.8 * n_rows):
        raise ValueError(
            f"{name!r} has a different value in nearly every row ({show(labels, 3)}). {advice}"
        )


def check_swept_in(name: str, labels: Sequence[Label], n_rows: int) -> None:
    """Refuse identifiers and dates that only a dot has put among the inputs."""
    advice = f"Leave it out with '. - {name}', or name it in the formula to use it as categories."
    if all(_DATE.fullmatch(str(label)) for label in labels):
        raise ValueError(f"{name!r} holds dates ({show(labels, 3)}). {advice}")
    check_repeats(name, labels, n_rows, advice)
