"""Checks of scalar arguments, and the wording of errors and warnings."""

import inspect
import math
import warnings
from collections.abc import Sequence
from numbers import Integral, Real

# The built-in types come first: a check against the abstract one is slow, and grids make many.
_NUMBERS = (float, int, Real)


def check_number(name: str, value: object, *, zero_allowed: bool = False) -> float:
    """Return `value` as a float, if it is finite and positive."""
    if isinstance(value, _NUMBERS) and not isinstance(value, bool):
        number = float(value)
        if math.isfinite(number) and (number > 0 or (zero_allowed and number == 0)):
            return number
    wanted = "zero or a positive number" if zero_allowed else "a positive number"
    raise ValueError(f"{name} must be {wanted}, not {value!r}.")


def check_count(name: str, value: object, *, least: int = 1) -> int:
    """Return `value` as an int, if it is a whole number of at least `least`."""
    whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if whole and not isinstance(value, bool) and int(value) >= least:  # type: ignore[call-overload]
        return int(value)  # type: ignore[call-overload,no-any-return]
    raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}.")


def check_choice(name: str, value: object, choices: Sequence[str]) -> str:
    """Return `value`, if it is one of `choices`."""
    if isinstance(value, str) and value in choices:
        return value
    raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def show(values: Sequence[object], limit: int = 6) -> str:
    """The first few values, for a message."""
    texts = map(repr, values[:limit])
    shown = ", ".join(text if len(text) <= 60 else f"{text[:57]}..." for text in texts)
    return shown + (f" and {len(values) - limit:,} more" if len(values) > limit else "")


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the caller's own line, however deep in the package the cause was found."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
