"""Refusals of labels that are one label spelt in two ways."""

import re
import unicodedata
from collections.abc import Sequence

from ._column import Label

_INVISIBLE = re.compile("[\0\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_QUOTES = "'\"`\u2018\u2019\u201c\u201d"
# Signs such as + - * < % are not among these, because they tell real labels apart: A+ and A-.
_STRAY = ".,;:!? "
_JOINER = re.compile(r"(?<=[^\W\d_])[-_](?=[^\W\d_])")
_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")


def check_spelling(name: str, labels: Sequence[Label], *, exact: bool = False) -> None:
    """Refuse labels that look the same and, unless `exact`, those that would be read the same."""
    seen: dict[str, Label] = {}
    for label in labels:
        if (other := seen.setdefault(_key(label, exact), label)) != label:
            raise _two_spellings(name, other, label)


def check_new_labels(
    name: str, new: Sequence[Label], known: Sequence[Label], *, exact: bool = False
) -> None:
    """Refuse new labels that are known ones in another spelling."""
    spellings = {_key(label, exact): label for label in known} if new else {}
    for label in new:
        if (other := spellings.get(_key(label, exact))) is not None:
            raise _two_spellings(name, other, label)


def _key(label: Label, exact: bool) -> str:
    """What is left of a label without the differences that may be accidents."""
    if not isinstance(label, str):
        return str(label) if exact else str(label).lower()
    visible = unicodedata.normalize("NFC", _INVISIBLE.sub("", label)).strip()
    if exact:
        return visible
    words = " ".join(unicodedata.normalize("NFKC", visible).casefold().split())
    # Without an opening quote, a closing one is a prime or a unit: A' or 5".
    quotes = _QUOTES if words.startswith(tuple(_QUOTES)) else ""
    bare = _JOINER.sub(" ", words.rstrip(_STRAY + quotes).lstrip(quotes + " "))
    whole = _WHOLE_NUMBER.fullmatch(bare)
    return whole[1] if whole else bare or words


def _two_spellings(name: str, one: Label, other: Label) -> ValueError:
    if _key(one, exact=True) == _key(other, exact=True):
        return ValueError(
            f"{name!r} has labels that differ only by spaces or Unicode form: {one!a} and "
            f"{other!a}. Spell them alike."
        )
    return ValueError(
        f"{name!r} has labels that differ only by case, spacing or punctuation: {one!r} and "
        f"{other!r}. Spell them alike, or write factor({name}) if they do differ."
    )
