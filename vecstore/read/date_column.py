"""A column of dates: each distinct value is parsed once, and the column settles day and month order."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from vecstore.errors import InputError
from vecstore.read import arrays
from vecstore.read.dates import Reading
from vecstore.read.loose_dates import evident_readings
from vecstore.read.records import Records
from vecstore.read.schema import Precision
from vecstore.read.values import to_strings

UNREADABLE = -1

# The range of years keeps an offset from carrying a moment out of 1..9999.
_ISO_CLOCK = r"^[12]\d{3}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?"
_ISO_FORMS = [
    (r"^[12]\d{3}-\d\d-\d\d$", pa.timestamp("us"), Precision.DAY),
    (_ISO_CLOCK + r"(Z|[+-]\d\d(:?\d\d)?)$", pa.timestamp("us", "UTC"), Precision.INSTANT),
    (_ISO_CLOCK + "$", pa.timestamp("us"), Precision.CLOCK),
]
_UNIX_SECONDS = r"^1[0-8]\d{8}$"
_ORDER_HINT = "Pass --date-format '%d/%m/%Y' or --date-format '%m/%d/%Y'."


class UnsettledOrder(InputError):
    """A date reads both ways, and nothing so far says which is meant."""


@dataclass
class DateColumn:
    """The dates of one file."""

    date_format: str | None
    day_first: bool | None = None
    settled_by: str = ""
    # For a span of a file: all of the file's records, as any of them may settle the order.
    whole_file: Iterable[Records] = ()

    def parse(self, records: Records, strings: pa.Array) -> tuple[NDArray[np.int64], NDArray[np.int8]]:
        """Each row's moment and precision, which is UNREADABLE for what is not a date."""
        encoded = strings.dictionary_encode()
        distinct, codes = encoded.dictionary, arrays.to_numpy(encoded.indices, np.int32)
        moments = np.zeros(len(distinct), np.int64)
        precisions = np.full(len(distinct), UNREADABLE, np.int8)
        if not self.date_format:
            _parse_iso(distinct, moments, precisions)
        if self.date_format in (None, "%s") and UNREADABLE in precisions:
            rows = _matching(distinct, _UNIX_SECONDS)
            moments[rows] = arrays.to_numpy(arrays.take(distinct, rows).cast(pa.int64()), np.int64) * 10**6
            precisions[rows] = Precision.INSTANT

        def place(code: int) -> str:
            return f"line {records.lines[np.argmax(codes == code)]}: {distinct[code].as_py()!r}"

        rest = np.flatnonzero(precisions == UNREADABLE)
        native = _native_dates(records.columns["date"]) if self.date_format else set()
        found = {
            code: evident_readings(text, None if text in native else self.date_format)
            for code, text in zip(rest.tolist(), arrays.take(distinct, rest).to_pylist(), strict=True)
        }
        if self.whole_file and any(way.day_first is not None for ways in found.values() for way in ways):
            earlier, self.whole_file = self.whole_file, ()
            any(map(self.settle_order, earlier))
        for code, ways in found.items():
            if len(ways) == 1 and ways[0].day_first not in (None, self.day_first):
                self._settle(ways[0], records, place(code))
        for code, ways in found.items():
            if len(ways) == 2 and self.day_first is None:
                cause = "could be day/month or month/day, and no other date settles the order"
                raise UnsettledOrder(f"{records.source}, {place(code)} {cause}", _ORDER_HINT)
            for way in ways:
                if way.day_first in (None, self.day_first):
                    moments[code], precisions[code] = way.moment, way.precision
        return moments[codes], precisions[codes]

    def settle_order(self, records: Records) -> bool:
        """True once the order of day and month is known."""
        with suppress(UnsettledOrder):
            self.parse(records, to_strings(records.columns["date"], "date", {}))
        return self.day_first is not None

    def _settle(self, reading: Reading, records: Records, place: str) -> None:
        evidence = f"{place} puts the {'day' if reading.day_first else 'month'} first"
        if self.day_first is not None:
            raise InputError(
                f"{records.source}, {evidence}, but {self.settled_by}",
                "Write every date in one order, or choose one with --date-format.",
            )
        self.day_first, self.settled_by = reading.day_first, evidence


def _parse_iso(distinct: pa.Array, moments: NDArray[np.int64], precisions: NDArray[np.int8]) -> None:
    """Timestamps are all distinct, so Arrow takes the usual forms. One impossible date sends back its lot."""
    for pattern, kind, precision in _ISO_FORMS:
        rows = _matching(distinct, pattern)
        with suppress(pa.ArrowInvalid):
            moments[rows] = arrays.to_numpy(arrays.take(distinct, rows).cast(kind), np.int64)
            precisions[rows] = precision
        if len(rows) == len(distinct):
            return


def _matching(strings: pa.Array, pattern: str) -> NDArray[np.int64]:
    return np.flatnonzero(arrays.to_numpy(pc.match_substring_regex(strings, pattern), np.bool_))


def _native_dates(values: Any) -> set[str]:
    """Values that were never text, so that a date format does not apply to them."""
    return (
        {value.isoformat() for value in values if isinstance(value, date)}
        if isinstance(values, list)
        else set()
    )
