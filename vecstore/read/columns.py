"""Which columns hold a document's text, date, id, facet and fields."""

import re
from collections.abc import Iterable
from functools import lru_cache

from vecstore.errors import InputError
from vecstore.read.options import ReadOptions
from vecstore.read.path_patterns import pattern_names

# A header stands within this many rows of the top, below any title.
HEADER_ROWS = 50
# A role is "text", "date", "id", "facet", or this followed by a field's name.
FIELD = "field "


@lru_cache(maxsize=4096)
def normalised(name: object) -> str:
    return re.sub(r"[\s_]+", " ", str(name)).strip().casefold()


def wanted_names(options: ReadOptions) -> dict[str, list[str]]:
    """The names that each role's column may have. A role that the path fills has no column."""
    from_path = path_roles(options)
    return {role: names for role, names in _names(options).items() if role not in from_path}


@lru_cache
def path_roles(options: ReadOptions) -> dict[str, str]:
    """The roles that --path-pattern fills, each with its name there. A name without a role is a field."""
    in_pattern = pattern_names(options.path_pattern) if options.path_pattern else ()
    spellings = {normalised(name): name for name in in_pattern}
    roles = {
        role: spellings[normalised(name)]
        for role, names in _names(options).items()
        for name in reversed(names)
        if normalised(name) in spellings and role != "text"
    }
    unused = [
        name for name in in_pattern if name not in roles.values() and not (options.no_id and name == "id")
    ]
    return roles | {FIELD + name: name for name in unused}


def _names(options: ReadOptions) -> dict[str, list[str]]:
    """A remembered name gives way to the default one."""
    names = {}
    for role in ("text", "date", "facet") if options.no_id else ("text", "date", "facet", "id"):
        name = str(getattr(options, role) or role)
        names[role] = [name, role] if role in options.remembered else [name]
    return names | {FIELD + name: [name] for name in options.field if name}


def is_header(values: Iterable[object], options: ReadOptions) -> bool:
    names, present = wanted_names(options), set(map(normalised, values))
    return all(present.intersection(map(normalised, names[role])) for role in names.keys() & {"text", "date"})


def find_columns(header: Iterable[object], options: ReadOptions, source: str) -> dict[str, int]:
    """The position of each role that the header has a column for."""
    present = list(map(str, header))
    positions = {}
    for role, names in wanted_names(options).items():
        option = role.split()[0]
        name = next((name for name in names if normalised(name) in map(normalised, present)), names[0])
        matches = [
            position for position, value in enumerate(present) if normalised(value) == normalised(name)
        ]
        exact = [position for position in matches if present[position] == name]
        matches = exact or matches
        if len(matches) > 1:
            raise InputError(
                f"{source}: {len(matches)} columns are named {name!r}",
                f"Rename all but one, or give its exact spelling with --{option}.",
            )
        if matches:
            positions[role] = matches[0]
        elif is_required(option, options):
            listed = ", ".join(repr(value[:40]) for value in present[:40] if value) or "none"
            raise InputError(
                f"{source}: no column named {name!r}; the columns are {listed}", missing_hint(option, options)
            )
    return positions


def is_required(option: str, options: ReadOptions) -> bool:
    if option == "id" and option in options.remembered:
        return False
    return option in ("text", "date") or option in options.named_columns()


def missing_hint(option: str, options: ReadOptions) -> str:
    if option in options.remembered and option in ("facet", "field"):
        return (
            f"The corpus's first ingest had this {option}. Name its column with --{option}, "
            f"or pass --{option} '' to go without."
        )
    return f"Name the {option} column with --{option}."
