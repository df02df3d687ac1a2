"""Dates as catalogues, news archives and programs write them, reduced to what is evident in them.

Only a column of dates is read this way. In a path, `1990-1995` or ten digits is more likely a name.
"""

import re
from functools import lru_cache

from vecstore.read.dates import Reading, readings

_LONGEST = 100

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_PART = rf"(?:spring|summer|fall|autumn|winter|early|mid|late|{_MONTH})"
# Spring, Mar-Apr, Mar 3-9 or Mar 28-Apr 3.
_PARTS = rf"{_PART}(?:(?: \d\d?)? ?[-/] ?{_PART}(?: \d\d?)?| \d\d?-\d\d?)?"
# Each is applied once, in this order.
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"[\[\]()?~©]|\.$", ""),
        (r"[–—_]", "-"),
        (r"^ ?(?:circa|ca?\.?|about|approx\.?|a\.?d\.?) ?", ""),
        (r"(?<=\d) ?(?:a\.?d|c\.?e)$", ""),
        (r",? (?:mon|tues|wednes|thurs|fri|satur|sun)day\b,?(?:\D*$)?", ""),
        (r"^(\d{3})[-ux]$", r"\g<1>0s"),
        (r"^(\d{4})(?:[-/.](?:00|xx|uu)){1,2}(?:[t ]00:00:00z?)?$|^(\d{4})0000$", r"\1\2"),
        (r"^(\d{4}[-/]\d\d)[-/](?:00|xx|uu)(?:[t ]00:00:00z?)?$", r"\1"),
        (r"^00[-/.]00[-/.](\d{4})$", r"\1"),
        (r"^((?:19|20)\d{6})(\d{6})$", r"\1t\2"),
    ]
]
_WITHIN_A_YEAR = re.compile(rf"(\d{{4}}),?[ -]{_PARTS}|{_PARTS},?[ -](?:of )?(\d{{4}}s?)")
# 1901-05 is a month, so a short end follows a hyphen only if it cannot be one.
_SPAN = re.compile(r"(\d{4}) ?(?:[-/]|to|or) ?(\d{4}|1[3-9]|[2-9]\d)")
# From 1973 on, in seconds or milliseconds. What also reads as 1990053114(30) is left out.
_UNIX_TIME = re.compile(
    r"(?!(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d[0-2]\d(?:[0-5]\d)?(?:\.|$))"
    r"(?:[1-9]\d{8}|[12]\d{9})(?P<milliseconds>\d{3})?(?:\.\d+)?"
)
_BEFORE_YEAR_1 = re.compile(r"^[-−]\d{1,6}(?:-|$)|^0000(?:$|-(?!00))|(?<![a-z])b\.? ?c\.?(?:e\.?)?(?![a-z])")


@lru_cache(maxsize=1 << 16)
def _loose_readings(text: str) -> tuple[Reading, ...]:
    plain = _plain(text)
    if unix := _UNIX_TIME.fullmatch(plain):
        return readings(plain, "%Q" if unix["milliseconds"] else "%s")
    if found := readings(plain):
        return found
    if part := _WITHIN_A_YEAR.fullmatch(plain):
        return readings(part[1] or part[2])
    if (years := _years(plain)) and years[0][:3] == years[1][:3]:
        return readings(years[0] if years[0] == years[1] else f"{years[0][:3]}0s")
    return ()


def evident_readings(text: str, date_format: str | None) -> tuple[Reading, ...]:
    """Like `readings`, but `c. 1850` is a year, `1851-1855` a decade and `1712011200` a Unix time."""
    if len(text) > _LONGEST:
        return ()
    return readings(text, date_format) or (() if date_format else _loose_readings(text))


def why_unreadable(text: str, date_format: str | None) -> tuple[str, str | None]:
    """The cause and the hint."""
    text = text[:_LONGEST]
    if date_format:
        return f"the date {text!r} does not match --date-format {date_format!r}", None
    if _BEFORE_YEAR_1.search(text.lower()):
        return (
            f"the date {text!r} is before the year 1, where the calendar of epochs starts",
            "With --epoch label, the date column names each epoch, such as '1st century BC'.",
        )
    if _years(_plain(text)):
        return (
            f"the date {text!r} is a span of years that does not fall within one decade",
            "Give one date, or keep such dates as names with --epoch label.",
        )
    if re.fullmatch(r"-?\d{9,}(\.\d+)?", text):
        hint = "Pass --date-format %s for Unix seconds, %Q for milliseconds, or a format such as %Y%m%d%H."
    elif re.fullmatch(r"[1-6]\d{4}(\.\d+)?", text):
        hint = "It may be a spreadsheet's count of days. Format that column as dates, and save it again."
    else:
        hint = "Write 1990-05-31, or pass a --date-format such as '%d/%m/%y'. For names, use --epoch label."
    return f"cannot read the date {text!r}", hint


def _plain(text: str) -> str:
    plain = " ".join(text.lower().split())
    for pattern, replacement in _REWRITES:
        plain = pattern.sub(replacement, plain).strip()
    return plain


def _years(plain: str) -> tuple[str, str] | None:
    """The first and last year of a span."""
    if span := _SPAN.fullmatch(plain):
        first, last = span[1], span[1][: 4 - len(span[2])] + span[2]
        return (first, last) if first <= last else None
    return None
