"""Records that are mappings: Python's own, and decoded JSON objects."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np

from vecstore.errors import InputError
from vecstore.read.columns import find_columns, normalised, wanted_names
from vecstore.read.options import ReadOptions
from vecstore.read.records import Records, in_chunks, show
from vecstore.read.rejects import BadRecord

# The keys of this many records, at the start, are taken for the columns.
SAMPLE_RECORDS = 1_000
# The test for a dict is much the quicker.
_MAPPING = (dict, Mapping)

# For each role, the keys that lead to its value: one, or several in a nested record.
Keys = dict[str, tuple[Any, ...]]


def find_keys(records: Iterable[object], options: ReadOptions, source: str) -> Keys | None:
    """None if no record has any key."""
    sample = list(islice((each for each in records if isinstance(each, _MAPPING) and each), SAMPLE_RECORDS))
    if not sample:
        return None
    names = list(chain(*wanted_names(options).values()))
    # One level more than is asked for, so that an error can list it.
    paths = list(_paths(sample, 2 + max(name.count(".") for name in names)))
    # Records may spell one key in several ways. Keep one spelling, by preference the one asked for.
    spellings: dict[str, tuple[Any, ...]] = {}
    for path in sorted(paths, key=lambda path: (_dotted(path) not in names, len(path))):
        spellings.setdefault(normalised(_dotted(path)), path)
    paths = [path for path in paths if spellings[normalised(_dotted(path))] == path]
    try:
        positions = find_columns(map(_dotted, paths), options, source)
    except InputError as error:
        lists = (_dotted(path) for path in paths if _holds_records(_column(sample[:1], path)[0]))
        if len(sample) == 1 and (name := next(lists, None)):
            name = f"{options.records}.{name}" if options.records else name
            hint = f"If the documents are the items of {name!r}, pass --records {name}. {error.hint}"
            raise InputError(error.message, hint) from None
        raise
    return {role: paths[position] for role, position in positions.items()}


def absent_keys(keys: Keys, options: ReadOptions) -> list[tuple[str, str]]:
    """The roles that the first records had no key for, with each name that a later record may give them."""
    return [
        (role, name) for role, names in wanted_names(options).items() if role not in keys for name in names
    ]


def mapping_records(
    records: Iterable[tuple[int, object]], keys: Keys | None, options: ReadOptions, source: str
) -> Records:
    """Numbered records as columns."""
    keys = keys or {"text": ("text",), "date": ("date",)}
    text_key = keys["text"][0]
    lines, rows, unreadable = [], [], []
    for line, record in records:
        if not isinstance(record, _MAPPING):
            kind = "null" if record is None else f"of type {type(record).__name__}"
            cause = f"the record is {kind}, and has no named fields"
            unreadable.append(BadRecord(source, line, cause, None, show(record)))
        elif text_key in record or normalised(text_key) in map(normalised, record):
            lines.append(line)
            rows.append(record)
        elif record:
            cause = f"the record has no {_dotted(keys['text'])!r}"
            unreadable.append(
                BadRecord(source, line, cause, "Name the text field with --text.", show(record))
            )
    spellings = set().union(*rows)
    columns = {role: _column(rows, path, spellings) for role, path in keys.items()}
    for role, name in absent_keys(keys, options):
        if normalised(name) not in map(normalised, spellings):
            continue
        values = _column(rows, (name,), spellings)
        if role != "id":
            columns[role] = values
        elif line := next((n for n, value in zip(lines, values, strict=True) if _is_filled(value)), 0):
            raise InputError(
                f"{source}, line {line}: this record has an id, and the first records have none",
                "Give every record an id, or ignore the ids with --no-id.",
            )
    return Records(source, np.array(lines, np.int64), columns, rows, unreadable)


def read_mappings(records: Iterable[object], options: ReadOptions, source: str) -> Iterator[Records]:
    # A generator may hand over one dict again and again.
    copies = (dict(record) if isinstance(record, _MAPPING) else record for record in records)
    keys, line = None, 1
    for chunk in in_chunks(copies, _text_size):
        keys = keys or find_keys(chunk, options, source)
        yield mapping_records(enumerate(chunk, line), keys, options, source)
        line += len(chunk)


def nested_records(values: Iterable[object], path: str, source: str) -> Iterator[object]:
    """The items of the lists that a dotted path leads to."""
    key, _, rest = path.partition(".")
    for value in values:
        if not isinstance(value, _MAPPING) or key not in value:
            raise InputError(f"{source}: a record has no {key!r}", "Check the path that --records names.")
        items = value[key] if isinstance(value[key], list | tuple) else [value[key]]
        yield from nested_records(items, rest, source) if rest else items


def _text_size(value: object, depth: int = 4) -> int:
    size = 0
    for each in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        if isinstance(each, (str, bytes)):
            size += len(each)
        elif depth and isinstance(each, (dict, list)):
            size += _text_size(each, depth - 1)
    return size


def _paths(rows: Sequence[Mapping[Any, Any]], depth: int) -> Iterator[tuple[Any, ...]]:
    inner: dict[Any, list[Mapping[Any, Any]]] = {key: [] for key in dict.fromkeys(chain(*rows))}
    for row in rows if depth > 1 else ():
        for key, value in row.items():
            if isinstance(value, dict):
                inner[key].append(value)
    for key, values in inner.items():
        yield (key,)
        yield from ((key, *path) for path in _paths(values, depth - 1))


def _dotted(path: tuple[Any, ...]) -> str:
    return ".".join(map(str, path))


def _holds_records(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _is_filled(value: object) -> bool:
    return value is not None and str(value) != ""


def _column(
    rows: Sequence[Mapping[Any, Any]], path: tuple[Any, ...], spellings: Iterable[Any] = ()
) -> list[Any]:
    key, rest = path[0], path[1:]
    others = [other for other in spellings if other != key and normalised(other) == normalised(key)]
    if others:
        values = [next((row[each] for each in (key, *others) if each in row), "") for row in rows]
    else:
        values = [row.get(key, "") for row in rows]
    if not rest:
        return values
    inner = [value if isinstance(value, _MAPPING) else {} for value in values]
    return _column(inner, rest, set().union(*inner))
