"""Records that are mappings: Python's own, and decoded JSON objects."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from vecstore.read.columns import find_columns, normalised, wanted_names
from vecstore.read.options import ReadOptions
from vecstore.read.records import Records, in_chunks, show
from vecstore.read.rejects import BadRecord

# The keys of this many records, at the start, are taken for the columns.
SAMPLE_RECORDS = 1_000
# The test for a dict is much the quicker.
_MAPPING = (dict, Mapping)


def find_keys(sample: Iterable[object], options: ReadOptions, source: str) -> dict[str, Any] | None:
    """The key of each role, or None if the sample has no keys at all."""
    keys = list(dict.fromkeys(key for record in sample if isinstance(record, Mapping) for key in record))
    if not keys:
        return None
    # Records may spell one key in several ways. Keep one spelling, by preference the one asked for.
    names = [name for names in wanted_names(options).values() for name in names]
    spellings = {normalised(key): key for key in reversed(keys)} | {
        normalised(key): key for key in keys if key in names
    }
    keys = [key for key in keys if spellings[normalised(key)] == key]
    return {role: keys[position] for role, position in find_columns(keys, options, source).items()}


def mapping_records(
    records: Iterable[tuple[int, object]], keys: dict[str, Any] | None, source: str
) -> Records:
    """Numbered records as columns."""
    keys = {"text": "text", "date": "date", "facet": "facet"} | (keys or {})
    lines, rows, unreadable = [], [], []
    for line, record in records:
        if not isinstance(record, _MAPPING):
            cause = f"the record is of type {type(record).__name__}, and has no named fields"
            unreadable.append(BadRecord(source, line, cause, None, show(record)))
        elif keys["text"] in record or normalised(keys["text"]) in map(normalised, record):
            lines.append(line)
            rows.append(record)
        elif record:
            cause = f"the record has no {keys['text']!r}"
            unreadable.append(
                BadRecord(source, line, cause, "Name the text field with --text.", show(record))
            )
    columns = {role: _column(rows, key) for role, key in keys.items()}
    return Records(source, np.array(lines, np.int64), columns, rows, unreadable)


def read_mappings(records: Iterable[object], options: ReadOptions, source: str) -> Iterator[Records]:
    # A generator may hand over one dict again and again.
    copies = (dict(record) if isinstance(record, _MAPPING) else record for record in records)
    keys, line = None, 1
    for chunk in in_chunks(copies, _text_size):
        keys = keys or find_keys(chunk[:SAMPLE_RECORDS], options, source)
        yield mapping_records(enumerate(chunk, line), keys, source)
        line += len(chunk)


def _text_size(record: object) -> int:
    values = record.values() if isinstance(record, dict) else ()
    return sum([len(value) for value in values if isinstance(value, (str, bytes))])


def _column(rows: list[Mapping[Any, Any]], key: object) -> list[Any]:
    spellings = [
        other for other in set().union(*rows) if other != key and normalised(other) == normalised(key)
    ]
    if not spellings:
        return [row.get(key, "") for row in rows]
    return [next((row[each] for each in (key, *spellings) if each in row), "") for row in rows]
