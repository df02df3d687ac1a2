"""JSON Lines. Arrow decodes the blocks whose records are all alike, and Python the rest."""

import io
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.json

from vecstore.read.mappings import Keys, absent_keys, find_keys, mapping_records
from vecstore.read.options import ReadOptions
from vecstore.read.records import Records, numbered, show
from vecstore.read.rejects import BadRecord
from vecstore.read.streams import Block
from vecstore.read.tables import column_values


def read_json_lines(
    blocks: Iterable[Block], options: ReadOptions, source: str, keys: Keys | None = None
) -> Iterator[Records]:
    """`keys` are given for a range of a file, whose start decided them."""
    for block in blocks:
        keys = keys or json_keys(block, options, source)
        regular = keys and _by_arrow(block, keys, options, source)
        yield regular or _line_by_line(block, keys, options, source)


def json_keys(block: Block, options: ReadOptions, source: str) -> Keys | None:
    return find_keys((record for _, record in _decoded(block, source, [])), options, source)


def _by_arrow(block: Block, keys: Keys, options: ReadOptions, source: str) -> Records | None:
    """None unless every line is a record with the keys and types of the first."""
    _, first = next(_decoded(block, source, []), (0, None))
    # Arrow crashes the process on a block that starts with `null`.
    if not block.data.startswith(b"{") or not isinstance(first, dict) or max(map(len, keys.values())) > 1:
        return None
    # A value under an absent key fails as not null, and so is seen.
    kinds = {
        spelling: pa.null()
        for _, name in absent_keys(keys, options)
        for spelling in (name, name.upper(), name.title())
    }
    kinds |= {
        key: pa.int64() if type(first.get(key)) is int else pa.large_string() for (key,) in keys.values()
    }
    try:
        table = pyarrow.json.read_json(
            pa.BufferReader(block.data),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(block.data) + 1),
            pyarrow.json.ParseOptions(pa.schema(kinds), unexpected_field_behavior="ignore"),
        )
    except (pa.ArrowException, UnicodeError):
        return None
    if len(table) != block.line_count or any(table[key].null_count for (key,) in keys.values()):
        return None
    columns = {role: column_values(table[key].combine_chunks(), role) for role, (key,) in keys.items()}
    return Records(source, numbered(block.first_line, len(table)), columns, block.data)


def _line_by_line(block: Block, keys: Keys | None, options: ReadOptions, source: str) -> Records:
    unreadable: list[BadRecord] = []
    records = mapping_records(_decoded(block, source, unreadable), keys, options, source)
    records.unreadable += unreadable
    return records


def _decoded(block: Block, source: str, unreadable: list[BadRecord]) -> Iterator[tuple[int, object]]:
    for number, line in enumerate(io.BytesIO(block.data), block.first_line):
        try:
            if not line.isspace():
                yield number, _decode(line)
        except (ValueError, RecursionError) as error:
            detail = (
                f"{error.msg}: column {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else error
            )
            cause = "nested too deeply" if isinstance(error, RecursionError) else f"not valid JSON ({detail})"
            hint = "JSON Lines has one whole object on each line."
            unreadable.append(BadRecord(source, number, cause, hint, show(line)))


def _decode(line: bytes) -> Any:
    with suppress(ValueError, msgspec.DecodeError):
        return msgspec.json.decode(line)
    # Python's decoder is slower, but takes the NaN that Python writes, and names the column of a mistake.
    return json.loads(line.decode())
