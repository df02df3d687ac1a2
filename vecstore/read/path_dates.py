"""The date in a text file's path."""

import re
from collections.abc import Sequence

from vecstore.read.dates import readings

_DATE = re.compile(
    r"(?<!\d)(?P<year>[12]\d{3})(?:"
    r"(?P<gap>[-_.]?)(?P<month>0[1-9]|1[0-2])(?P=gap)(?P<day>[0-3]\d)"
    r"(?:T(?P<hour>\d\d)(?:[-_:.]?(?P<minute>\d\d)(?:[-_:.]?(?P<second>\d\d))?)?(?P<utc>Z)?)?"
    r"|-(?P<only_month>0[1-9]|1[0-2])"
    r"|[-_]?(?P<within>Q[1-4]|W\d\d)"
    r"|(?<=0)(?P<decade>s)(?![a-z])"
    r")?(?!\d)",
    re.IGNORECASE,
)
_NUMBERED_FOLDERS = re.compile(r"(?:^|/)(\d{4})/(\d\d?)(?:/(\d\d?))?(?=/|$)")


def dated_folders(folders: Sequence[str]) -> int:
    """How many of the last folders make up a date, as in `1990` or `1990/05/01`."""
    for count in (1, 2, 3):
        if len(folders) >= count and _is_date("-".join(folders[-count:])):
            return count
    return 0


def path_date(folders: Sequence[str], stem: str, date_format: str | None) -> str | None:
    """The date as text for the date parser. None if the path has no date, or no single one."""
    if date_format:
        names = [*folders, stem]
        spans = (
            "/".join(names[start:end]) for start in range(len(names)) for end in range(len(names), start, -1)
        )
        prefixes = (stem[: gap.start()] for gap in reversed(list(re.finditer(r"[-_. ]", stem))))
        return next((text for text in (*spans, *prefixes) if readings(text, date_format)), None)

    folders = _NUMBERED_FOLDERS.sub(_hyphenated, "/".join(folders)).split("/")
    folder = next(filter(_date_within, reversed(folders)), "")
    of_folder, of_name = _date_within(folder), _date_within(stem)
    if not (of_folder and of_name and of_name.isdigit()) or of_folder == f"{of_name[:3]}0s":
        return of_name or of_folder
    # In 1990/1234.txt the number is not a year. In export-2024/1990.txt either may be.
    return of_folder if _is_date(folder) or of_folder.startswith(of_name) else None


def _is_date(name: str) -> bool:
    """Folders such as 001 are numbered, not dated."""
    return bool(re.search(r"(?<!\d)[12]\d{3}", name) and readings(name))


def _hyphenated(match: re.Match[str]) -> str:
    return "/" + "-".join(filter(None, match.groups()))


def _date_within(name: str) -> str | None:
    if _is_date(name):
        return name
    found = {_written(match) for match in _DATE.finditer(name)}
    found = {text for text in found if not text.isdigit()} or found
    return found.pop() if len(found) == 1 else None


def _written(match: re.Match[str]) -> str:
    day = "-".join(filter(None, match.group("year", "month", "only_month", "day", "within")))
    clock = ":".join(filter(None, match.group("hour", "minute", "second")))
    return f"{day}T{clock}{match['utc'] or ''}" if clock else day + (match["decade"] or "").lower()
