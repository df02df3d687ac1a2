"""JSON Lines and JSON arrays."""

import io
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

import pyarrow as pa
import pyarrow.json

from vecstore.errors import InputError
from vecstore.read.mappings import SAMPLE_RECORDS, find_keys, mapping_records
from vecstore.read.options import ReadOptions
from vecstore.read.records import Records, numbered, show
from vecstore.read.rejects import BadRecord
from vecstore.read.streams import ENCODING_HINT, Block


def read_json_lines(
    blocks: Iterable[Block], options: ReadOptions, source: str, keys: dict[str, str] | None = None
) -> Iterator[Records]:
    """`keys` are given for a range of a file, whose start decided them."""
    decoder = None
    for block in blocks:
        keys = keys or json_keys(block, options, source)
        decoder = decoder or (_RegularDecoder(keys, block) if keys and not options.field else None)
        yield (decoder and decoder.records(block, source)) or _line_by_line(block, keys, source)


def json_keys(block: Block, options: ReadOptions, source: str) -> dict[str, str] | None:
    return find_keys(_sample(block), options, source)


def _sample(block: Block) -> Iterator[object]:
    for line in islice(io.BytesIO(block.data), SAMPLE_RECORDS):
        with suppress(ValueError, RecursionError):
            yield json.loads(line)


class _RegularDecoder:
    """Decodes a whole block at once, if every line is a record with the keys and types of the first."""

    def __init__(self, keys: dict[str, str], block: Block) -> None:
        self.keys = {"facet": "facet"} | keys
        first = next((record for record in _sample(block) if isinstance(record, dict)), {})
        kinds = {
            key: pa.int64() if type(first.get(key)) is int else pa.large_string()
            for key in self.keys.values()
        }
        self.parsing = pyarrow.json.ParseOptions(pa.schema(kinds), unexpected_field_behavior="ignore")

    def records(self, block: Block, source: str) -> Records | None:
        reading = pyarrow.json.ReadOptions(use_threads=False, block_size=len(block.data) + 1)
        try:
            records = pyarrow.json.read_json(pa.BufferReader(block.data), reading, self.parsing)
            # An escape can spell half of a surrogate pair.
            records.validate(full=True)
        except pa.ArrowInvalid:
            return None
        columns = {
            role: records[key].combine_chunks().cast(pa.large_string()) for role, key in self.keys.items()
        }
        if columns["facet"].null_count == len(records):
            del columns["facet"]
        if len(records) != block.line_count or any(column.null_count for column in columns.values()):
            return None
        return Records(source, numbered(block.first_line, len(records)), columns, block.data)


def _line_by_line(block: Block, keys: dict[str, str] | None, source: str) -> Records:
    records, unreadable = [], []
    for number, line in enumerate(io.BytesIO(block.data), block.first_line):
        if line.isspace():
            continue
        try:
            records.append((number, json.loads(line)))
        except (ValueError, RecursionError) as error:
            detail = (
                f"{error.msg}: column {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else error
            )
            hint = "JSON Lines has one whole object on each line."
            unreadable.append(BadRecord(source, number, f"not valid JSON ({detail})", hint, show(line)))
    found = mapping_records(records, keys, source)
    found.unreadable += unreadable
    return found


def json_values(chunks: Iterable[bytes], source: str, *, in_array: bool) -> Iterator[object]:
    """The items of an array, or objects that follow one another."""
    import ijson

    values = ijson.sendable_list()
    parser = ijson.items_coro(values, "item" if in_array else "", multiple_values=True)
    count = 0
    try:
        for chunk in chunks:
            if chunk:
                parser.send(chunk)
            yield from values
            count += len(values)
            values.clear()
        parser.close()
    except (ijson.JSONError, UnicodeError) as error:
        place = f"{source}, record {count + len(values) + 1}"
        if isinstance(error, UnicodeError) or "UTF8" in str(error):
            raise InputError(f"{place}: the text is not UTF-8", ENCODING_HINT) from error
        raise InputError(f"{place}: not valid JSON ({str(error).splitlines()[0]})") from error
    yield from values
