"""The epoch that a date falls in."""

from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from vecstore.errors import ArgumentError
from vecstore.read import arrays
from vecstore.read.dates import MICROSECOND
from vecstore.read.schema import Precision

# For each epoch: the precision it needs, the NumPy unit it is counted in, and how many of those it spans.
_EPOCHS = {
    "decade": (Precision.DECADE, "Y", 10),
    "year": (Precision.YEAR, "Y", 1),
    "quarter": (Precision.QUARTER, "M", 3),
    "month": (Precision.MONTH, "M", 1),
    "week": (Precision.WEEK, "D", 7),
    "day": (Precision.DAY, "D", 1),
    "hour": (Precision.CLOCK, "h", 1),
    "minute": (Precision.CLOCK, "m", 1),
}
_DAY = 86_400_000_000
_FIRST, _LAST = np.array([datetime.min, datetime.max], "datetime64[us]").view(np.int64).tolist()


def epoch_starts(moment: Any, precision: Any, epoch: str, timezone: str) -> pa.Array:
    """The local start of each moment's epoch; null where the date is too coarse to settle it."""
    if epoch == "label":
        return pa.nulls(len(moment), pa.timestamp("us"))
    if epoch not in _EPOCHS:
        raise ArgumentError(f"no epoch size {epoch!r}", f"Choose one of {', '.join(_EPOCHS)} or label.")
    moment, precision = (
        c.combine_chunks() if isinstance(c, pa.ChunkedArray) else c for c in (moment, precision)
    )
    dated = arrays.to_numpy(moment.is_valid(), np.uint8).astype(bool)
    local = np.where(dated, arrays.to_numpy(moment.cast(pa.timestamp("us")), np.int64), 0)
    precisions = arrays.to_numpy(precision.cast(pa.int8()), np.int8)
    instants = precisions == Precision.INSTANT
    if timezone != "UTC" and instants.any():
        local[instants] += _utc_offsets(local[instants], ZoneInfo(timezone))

    starts = _floor(local, epoch)
    settled = dated & (precisions >= _EPOCHS[epoch][0])
    # A week may straddle two months or years.
    weeks = precisions == Precision.WEEK
    settled[weeks] &= starts[weeks] == _floor(local[weeks] + 6 * _DAY, epoch)
    return arrays.from_numpy(starts, pa.timestamp("us"), settled)


def _floor(moments: NDArray[np.int64], epoch: str) -> NDArray[np.int64]:
    _, unit, span = _EPOCHS[epoch]
    counts = moments.clip(_FIRST, _LAST).view("datetime64[us]").astype(f"datetime64[{unit}]").view(np.int64)
    # 1970 began on a Thursday.
    counts -= (counts + (3 if epoch == "week" else 0)) % span
    starts: NDArray[np.int64] = counts.view(f"datetime64[{unit}]").astype("datetime64[us]").view(np.int64)
    return starts.clip(_FIRST)


def _utc_offsets(moments: NDArray[np.int64], zone: ZoneInfo) -> NDArray[np.int64]:
    """Asks the zone twice a day, and for each moment only on a day when the clocks change."""
    origin = datetime(1970, 1, 1, tzinfo=UTC)

    def at(instants: NDArray[np.int64]) -> NDArray[np.int64]:
        inside = instants.clip(_FIRST + _DAY, _LAST - _DAY).tolist()
        shifts = (
            (origin + each * MICROSECOND).astimezone(zone).utcoffset() or timedelta() for each in inside
        )
        return np.array([shift // MICROSECOND for shift in shifts], np.int64)

    days, day_of = np.unique(moments // _DAY * _DAY, return_inverse=True)
    offsets = at(days)[day_of]
    changing = offsets != at(days + _DAY)[day_of]
    offsets[changing] = at(moments[changing])
    return offsets
