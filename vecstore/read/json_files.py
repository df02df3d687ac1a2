"""JSON Lines and JSON arrays."""

import io
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from operator import attrgetter
from typing import Any

import msgspec

from vecstore.errors import InputError
from vecstore.read.batch import Batch, numbered, show
from vecstore.read.mappings import SAMPLE_RECORDS, find_keys, mapping_batch
from vecstore.read.options import ReadOptions
from vecstore.read.rejects import BadRecord
from vecstore.read.streams import ENCODING_HINT, Block


def read_json_lines(
    blocks: Iterable[Block], options: ReadOptions, source: str, keys: dict[str, str] | None = None
) -> Iterator[Batch]:
    """`keys` are given for a range of a file, whose start decided them."""
    decoder = None
    for block in blocks:
        keys = keys or json_keys(block, options, source)
        decoder = decoder or (_RegularDecoder(keys) if keys else None)
        yield (decoder and decoder.batch(block, source)) or _line_by_line(block, keys, source)


def json_keys(block: Block, options: ReadOptions, source: str) -> dict[str, str] | None:
    sample = []
    for line in islice(io.BytesIO(block.data), SAMPLE_RECORDS):
        with suppress(ValueError, RecursionError):
            sample.append(json.loads(line))
    return find_keys(sample, options, source)


class _RegularDecoder:
    """Decodes a whole block at once, provided that every line is a record with the expected keys."""

    def __init__(self, keys: dict[str, str]) -> None:
        # One key may serve two roles, but a struct names it once.
        names = {key: role for role, key in keys.items()}
        fields: list[Any] = [(name, Any) for name in names.values()]
        self.fields = {role: names[key] for role, key in keys.items()}
        self.fields.setdefault("facet", names.get("facet", "facet"))
        if "facet" not in keys and "facet" not in names:
            fields.append(("facet", Any, ""))
        rename = {name: key for key, name in names.items()}
        self.decoder = msgspec.json.Decoder(msgspec.defstruct("Record", fields, rename=rename, gc=False))

    def batch(self, block: Block, source: str) -> Batch | None:
        try:
            records = self.decoder.decode_lines(block.data)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            return None
        if len(records) != block.line_count:
            return None
        columns = {role: list(map(attrgetter(name), records)) for role, name in self.fields.items()}
        if columns["facet"].count("") == len(records):
            del columns["facet"]
        return Batch(source, numbered(block.first_line, len(records)), columns, block.data)


def _line_by_line(block: Block, keys: dict[str, str] | None, source: str) -> Batch:
    records, unreadable = [], []
    for number, line in enumerate(io.BytesIO(block.data), block.first_line):
        if line.isspace():
            continue
        try:
            # Unlike msgspec, json accepts the NaN that Python programs write.
            records.append((number, json.loads(line)))
        except (ValueError, RecursionError) as error:
            detail = (
                f"{error.msg}: column {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else error
            )
            hint = "JSON Lines has one whole object on each line."
            unreadable.append(BadRecord(source, number, f"not valid JSON ({detail})", hint, show(line)))
    batch = mapping_batch(records, keys, source)
    batch.unreadable += unreadable
    return batch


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
