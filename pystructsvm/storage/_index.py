"""A pandas index as plain values, so that a loaded fit's rows keep their labels."""

from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

_PLAIN = str | int | float | None


def index_to_parts(index: "pd.Index[Any]") -> tuple[dict[str, Any], ...]:
    """One part for each level. Labels that are not numbers, text or times become text."""
    return tuple(_to_part(index.get_level_values(level)) for level in range(index.nlevels))


def index_from_parts(parts: tuple[dict[str, Any], ...]) -> "pd.Index[Any]":
    levels = [_from_part(**part) for part in parts]
    return levels[0] if len(levels) == 1 else pd.MultiIndex.from_arrays(levels)


def _to_part(level: "pd.Index[Any]") -> dict[str, Any]:
    part: dict[str, Any] = {"name": _plain(level.name)}
    if isinstance(level, pd.DatetimeIndex):
        times = level if level.tz is None else level.tz_convert(None)
        zone = level.tz and (getattr(level.tz, "key", None) or "UTC")
        return part | {"labels": times.to_numpy().view(np.int64), "unit": level.unit, "zone": zone}
    if isinstance(level.dtype, np.dtype) and level.dtype.kind in "fib":
        return part | {"labels": level.to_numpy()}
    return part | {"labels": tuple(map(_plain, level.tolist()))}


def _from_part(
    name: Any, labels: Any, unit: str | None = None, zone: str | None = None
) -> "pd.Index[Any]":
    if unit is None:
        return pd.Index(labels, name=name, tupleize_cols=False)  # type: ignore[no-any-return]
    times = pd.DatetimeIndex(labels.view(f"datetime64[{unit}]"), name=name)
    if zone is None:
        return times
    # Given text, pandas would open any path after "dateutil/".
    return times.tz_localize("UTC").tz_convert(ZoneInfo(zone))


def _plain(label: Any) -> Any:
    if isinstance(label, np.integer | np.floating | np.bool_):
        return label.item()
    if isinstance(label, _PLAIN):
        return label
    return None if label is pd.NA or label is pd.NaT else str(label)
