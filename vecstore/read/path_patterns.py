"""A pattern such as `{genre}_{date}_{id}.txt`, which takes values from the end of a file's path."""

import re
from functools import lru_cache

import pyarrow.compute as pc

from vecstore.errors import ArgumentError
from vecstore.read import arrays

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_DATE_PARTS = {"year": r"\d{3,4}", "month": r"\d\d?|[A-Za-z]{3,9}", "day": r"\d\d?"}
_USUAL_DATE = r"\d{4}[-_./]\d\d[-_./]\d\d|\d{4}-\d\d|[12]\d{7}|[12]\d{3}s?"
_ANYTHING = "[^/]+?"
_LONGEST = 1_000
_HINT = "Write the end of a path with names in braces and * for what to skip, as in '{genre}_{date}_*.txt'."


@lru_cache
def pattern_names(pattern: str) -> tuple[str, ...]:
    """The names of the values that a path gives. {year}, {month} and {day} together give `date`."""
    names = _PLACEHOLDER.findall(pattern)
    parts = [name for name in _DATE_PARTS if name in names]
    if len(pattern) > _LONGEST or not pattern.isprintable():
        fault = f"is longer than {_LONGEST:,} characters, or holds one that cannot be printed"
    elif not names or not all(map(str.strip, names)) or re.search("[{}]", _PLACEHOLDER.sub("", pattern)):
        fault = "needs a name in each pair of braces, and at least one pair"
    elif len(set(names)) < len(names) or (parts and "date" in names):
        fault = "gives one value twice"
    elif parts != list(_DATE_PARTS)[: len(parts)]:
        fault = "has a {month} without a {year}, or a {day} without a {month}"
    else:
        return tuple(dict.fromkeys("date" if name in parts else name for name in names))
    raise ArgumentError(f"--path-pattern {pattern[:_LONGEST]!r} {fault}", _HINT)


def match_path(pattern: str, path: str) -> dict[str, str] | None:
    """The value of each name. The pattern may leave out the file's suffixes."""
    paths = arrays.from_strings([path.encode(errors="backslashreplace").decode()])
    # A date of a usual shape is tried first, so that it stays whole and a title may hold the separator.
    for date in (_USUAL_DATE, _ANYTHING):
        # Unlike Python's, Arrow's regular expressions take linear time however many names there are.
        if groups := pc.extract_regex(paths, _expression(pattern, date))[0].as_py():
            values = dict(zip(_PLACEHOLDER.findall(pattern), groups.values(), strict=True))
            if parts := [values.pop(part) for part in _DATE_PARTS if part in values]:
                values["date"] = "-".join([parts[0].zfill(4), *parts[1:]])
            return values
    return None


@lru_cache
def _expression(pattern: str, date: str) -> str:
    shapes = _DATE_PARTS | {"date": date}
    pieces = [
        f"(?P<group{place}>{shapes.get(piece, _ANYTHING)})"
        if place % 2
        else "[^/]*?".join(map(re.escape, piece.split("*")))
        for place, piece in enumerate(_PLACEHOLDER.split(pattern.removeprefix("./").lstrip("/")))
    ]
    return rf"/{''.join(pieces)}(?:\.[A-Za-z]\w*)?(?:\.(?:gz|xz|bz2|zstd?))?$"
