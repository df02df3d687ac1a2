"""Which columns hold a document's text, date, id and facet."""

import re
from collections.abc import Iterable
from functools import lru_cache

from vecstore.errors import InputError
from vecstore.read.options import ReadOptions

# A header stands within this many rows of the top, below any title.
HEADER_ROWS = 50


@lru_cache(maxsize=4096)
def fold(name: object) -> str:
    return re.sub(r"[\s_]+", " ", str(name)).strip().casefold()


def wanted_names(options: ReadOptions) -> dict[str, str]:
    names = {
        "text": options.text or "text",
        "date": options.date or "date",
        "facet": options.facet or "facet",
    }
    return names if options.no_id else names | {"id": options.id or "id"}


def is_header(cells: Iterable[object], options: ReadOptions) -> bool:
    names = wanted_names(options)
    return {fold(names["text"]), fold(names["date"])} <= set(map(fold, cells))


def find_columns(header: Iterable[object], options: ReadOptions, source: str) -> dict[str, int]:
    """The position of each role that the header has a column for."""
    present = list(map(str, header))
    positions = {}
    for role, name in wanted_names(options).items():
        matches = [position for position, cell in enumerate(present) if fold(cell) == fold(name)]
        exact = [position for position in matches if present[position] == name]
        matches = exact or matches
        if len(matches) > 1:
            raise InputError(
                f"{source}: {len(matches)} columns are named {name!r}",
                f"Rename all but one, or give its exact spelling with --{role}.",
            )
        if matches:
            positions[role] = matches[0]
        elif role in ("text", "date") or getattr(options, role):
            listed = ", ".join(repr(cell[:40]) for cell in present[:40] if cell) or "none"
            raise InputError(
                f"{source}: no column named {name!r}; the columns are {listed}",
                f"Name the {role} column with --{role}.",
            )
    return positions
