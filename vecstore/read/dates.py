"""One date as people write it."""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import lru_cache
from typing import NamedTuple

from vecstore.read.schema import Precision

UNIX_EPOCH = datetime(1970, 1, 1)
MICROSECOND = timedelta(microseconds=1)
UNIX_UNITS = {"%s": timedelta(seconds=1), "%Q": timedelta(milliseconds=1)}

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
# The zone names that RFC 2822 defines, in hours from UTC.
_ZONES = {"z": 0, "ut": 0, "utc": 0, "gmt": 0}
_ZONES |= {"edt": -4, "est": -5, "cdt": -5, "cst": -6, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8}

_YEAR = r"(?P<year>\d{4})"
_NAME = rf"(?P<month>{'|'.join(_MONTHS)})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_CLOCK = (
    r"(?:(?:t|,? | at )(?P<hour>\d\d?)"
    r"(?::?(?P<minute>\d\d)(?::?(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?)?"
    rf" ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<zone>{'|'.join(_ZONES)})?"
    r"(?:(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>[0-5]\d)(?::(?P<seconds>\d\d))?)?)?"
    r"(?: \([a-z ]+\))?)?"
)
_FORMS = [
    (re.compile(pattern), precision)
    for pattern, precision in [
        (rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?){_CLOCK}", Precision.DAY),
        (r"(?P<year>\d{3,4})(?:\.0)?", Precision.YEAR),
        (r"(?P<year>\d{2,3}0)['’]?s", Precision.DECADE),
        (rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d){_CLOCK}", Precision.DAY),
        (rf"{_YEAR}[-/](?P<month>\d\d?)", Precision.MONTH),
        (rf"(?P<month>\d\d?)[-/.]{_YEAR}", Precision.MONTH),
        (rf"{_NAME},?[- ]{_YEAR}", Precision.MONTH),
        (rf"{_YEAR}[- ]{_NAME}", Precision.MONTH),
        (rf"{_YEAR}[- ]?q(?P<quarter>[1-4])", Precision.QUARTER),
        (rf"q(?P<quarter>[1-4])[- /]{_YEAR}", Precision.QUARTER),
        (rf"{_YEAR}-?w(?P<week>\d\d?)", Precision.WEEK),
        (rf"{_YEAR}-?w(?P<week>\d\d)-?(?P<weekday>[1-7])", Precision.DAY),
        (rf"{_WEEKDAY}(?P<first>\d\d?)[-/](?P<other>\d\d?)[-/]{_YEAR}{_CLOCK}", Precision.DAY),
        (rf"{_WEEKDAY}(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}{_CLOCK}", Precision.DAY),
        (rf"{_WEEKDAY}{_DAY}(?: of |[- /])?{_NAME},?[- /]?{_YEAR}{_CLOCK}", Precision.DAY),
        (rf"{_WEEKDAY}{_NAME}[- ]{_DAY}(?:, ?|[- ]){_YEAR}{_CLOCK}", Precision.DAY),
        (rf"{_YEAR}[- ]{_NAME}[- ]{_DAY}{_CLOCK}", Precision.DAY),
        (rf"{_WEEKDAY}{_NAME} {_DAY}{_CLOCK} {_YEAR}", Precision.DAY),
    ]
]
_DIRECTIVES = [
    ("zZ", Precision.INSTANT),
    ("HIXc", Precision.CLOCK),
    ("djxuw", Precision.DAY),
    ("mbB", Precision.MONTH),
]


class Reading(NamedTuple):
    """One way to read a date. `day_first` is set where day and month could be written in either order."""

    moment: int  # microseconds from 1970
    precision: Precision
    day_first: bool | None = None


@lru_cache(maxsize=1 << 16)
def readings(text: str, date_format: str | None = None) -> tuple[Reading, ...]:
    """No reading for what is not a date, two for 03/04/1990, and one for the rest."""
    if date_format:
        try:
            return (_formatted(text, date_format),)
        except (ValueError, OverflowError, re.error):
            return ()
    plain = " ".join(text.lower().split())
    for form, precision in _FORMS:
        if match := form.fullmatch(plain):
            groups = {name: value for name, value in match.groupdict().items() if value}
            return tuple(reading for order in _orders(groups) if (reading := _read(*order, precision)))
    return ()


def _orders(groups: dict[str, str]) -> list[tuple[dict[str, str], bool | None]]:
    if "first" not in groups:
        return [(groups, None)]
    day_first = groups | {"day": groups["first"], "month": groups["other"]}
    if int(groups["first"]) == int(groups["other"]):
        return [(day_first, None)]
    return [(day_first, True), (groups | {"month": groups["first"], "day": groups["other"]}, False)]


def _read(groups: dict[str, str], day_first: bool | None, precision: Precision) -> Reading | None:
    try:
        moment = datetime.combine(_day(groups), _time(groups))
        if "hour" in groups:
            precision = Precision.INSTANT if moment.tzinfo else Precision.CLOCK
        return Reading(_microseconds(moment), precision, day_first)
    except (ValueError, OverflowError):
        return None


def _day(groups: dict[str, str]) -> date:
    year = int(groups["year"])
    if "week" in groups:
        return date.fromisocalendar(year, int(groups["week"]), int(groups.get("weekday", 1)))
    if "quarter" in groups:
        return date(year, 3 * int(groups["quarter"]) - 2, 1)
    month = groups.get("month", "1")
    return date(year, _MONTHS.get(month) or int(month), int(groups.get("day", 1)))


def _time(groups: dict[str, str]) -> time:
    hour, minute, second, hours, minutes, seconds = (
        int(groups.get(name, 0)) for name in ("hour", "minute", "second", "hours", "minutes", "seconds")
    )
    if "half" in groups and hour <= 12:
        hour = hour % 12 + (12 if groups["half"] == "p" else 0)
    zone = None
    if "sign" in groups:
        offset = timedelta(hours=hours, minutes=minutes, seconds=seconds)
        zone = timezone(-offset if groups["sign"] == "-" else offset)
    elif "zone" in groups:
        zone = timezone(timedelta(hours=_ZONES[groups["zone"]]))
    return time(hour, minute, second, int(groups.get("fraction", "")[:6].ljust(6, "0")), zone)


def _formatted(text: str, date_format: str) -> Reading:
    if date_format in UNIX_UNITS:
        return Reading(_microseconds(UNIX_EPOCH + float(text) * UNIX_UNITS[date_format]), Precision.INSTANT)
    used = set(re.findall("%(.)", date_format))
    precision = next((p for letters, p in _DIRECTIVES if used & set(letters)), Precision.YEAR)
    moment = datetime.strptime(text, date_format)
    if precision == Precision.INSTANT and moment.tzinfo is None and not re.search("UTC|GMT", text.upper()):
        raise ValueError("strptime drops the names of other zones")
    return Reading(_microseconds(moment), precision)


def _microseconds(moment: datetime) -> int:
    if moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return (moment - UNIX_EPOCH) // MICROSECOND
