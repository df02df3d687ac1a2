"""The epoch that a date falls in."""

from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from vecstore.read import arrays
from vecstore.read.dates import MICROSECOND
from vecstore.read.schema import Precision

_DAY = 86_400_000_000
_FIRST, _LAST = np.array([datetime.min, datetime.max], "datetime64[us]").view(np.int64).tolist()


def epoch_starts(moment: Any, precision: Any, epoch: str, timezone: str) -> pa.Array:
    """The local start of each moment's epoch; null where the date is too coarse to settle it."""
    if epoch == "label":
        return pa.nulls(len(moment), pa.timestamp("us"))
    local = arrays.to_numpy(moment.cast(pa.timestamp("us")), np.int64).copy()
    precisions = arrays.to_numpy(precision.cast(pa.int8()), np.int8)
    if timezone != "UTC":
        instants = precisions == Precision.INSTANT
        local[instants] += _utc_offsets(local[instants], ZoneInfo(timezone))
    starts = _floor(local, epoch)
    settled = precisions >= Precision["CLOCK" if epoch in ("hour", "minute") else epoch.upper()]
    settled &= arrays.to_numpy(moment.is_valid(), np.bool_)
    # A week may straddle two months or years.
    weeks = precisions == Precision.WEEK
    settled[weeks] &= starts[weeks] == _floor(local[weeks] + 6 * _DAY, epoch)
    return arrays.from_numpy(starts, pa.timestamp("us"), settled)


def _floor(moments: NDArray[np.int64], epoch: str) -> NDArray[np.int64]:
    inside = arrays.from_numpy(moments.clip(_FIRST, _LAST), pa.timestamp("us"))
    starts = (
        pc.floor_temporal(inside, 10, "year") if epoch == "decade" else pc.floor_temporal(inside, 1, epoch)
    )
    # The first decade starts in year 1.
    return arrays.to_numpy(starts, np.int64).clip(_FIRST)


def _utc_offsets(moments: NDArray[np.int64], zone: ZoneInfo) -> NDArray[np.int64]:
    """Asks the zone twice a day, and for each moment only on a day when the clocks change.

    Arrow's own `local_timestamp` knows no summer time after 2037.
    """

    def at(instants: NDArray[np.int64]) -> NDArray[np.int64]:
        inside = instants.clip(_FIRST + _DAY, _LAST - _DAY).view("datetime64[us]").tolist()
        shifts = (each.replace(tzinfo=UTC).astimezone(zone).utcoffset() for each in inside)
        return np.array([shift // MICROSECOND for shift in shifts], np.int64)

    days, day_of = np.unique(moments // _DAY * _DAY, return_inverse=True)
    offsets = at(days)[day_of]
    changing = offsets != at(days + _DAY)[day_of]
    offsets[changing] = at(moments[changing])
    return offsets
