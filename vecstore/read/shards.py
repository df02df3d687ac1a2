"""Input cut into shards that separate workers can read."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeGuard

from vecstore.errors import ArgumentError
from vecstore.read.columns import find_columns
from vecstore.read.files import File, Paths, find_files, require_use
from vecstore.read.formats import text_layout
from vecstore.read.json_lines import json_keys, read_json_lines
from vecstore.read.mappings import Keys
from vecstore.read.options import ReadOptions
from vecstore.read.records import Records
from vecstore.read.streams import (
    DECOMPRESSORS,
    count_lines,
    file_chunks,
    line_blocks,
    opened,
    unix_lines,
    utf8_chunks,
)
from vecstore.read.tables import column_names, open_parquet, read_parquet

_TYPICAL_COMPRESSION = 4


@dataclass(frozen=True)
class Shard:
    """Whole files, or a span of one: bytes of JSON Lines, or row groups of Parquet."""

    files: tuple[File, ...]
    size: int
    span: range | None = None
    first_line: int = 1
    keys: Keys | None = None


def split_shards(paths: Paths, options: ReadOptions, shard_bytes: int = 64 << 20) -> list[Shard]:
    """Shards that together give the documents of `paths`, in order.

    A file without ids stays whole, because its repeats are numbered from its start.
    """
    shards: list[Shard] = []
    small: list[File] = []
    small_size = 0
    files = find_files(paths, options)
    require_use(files, options)
    for file in files:
        if file.path is None or not file.path.is_file():
            raise ArgumentError(
                f"workers cannot read {file.name}", "Save it to a file that they all can reach."
            )
        size = _size(file)
        if small and small_size + size > shard_bytes:
            shards.append(Shard(tuple(small), small_size))
            small, small_size = [], 0
        if size > shard_bytes and (spans := list(_spans(file, options, shard_bytes))):
            shards += spans
        else:
            small.append(file)
            small_size += size
    return [*shards, Shard(tuple(small), small_size)] if small else shards


def read_span(shard: Shard, span: range, options: ReadOptions) -> Iterator[Records]:
    (file,) = shard.files
    if file.format == "parquet":
        with opened(file.path, file.name) as stream:
            yield from read_parquet(stream, options, file.name, span)
    else:
        chunks = file_chunks(file.path, file.name, span.start, span.stop)
        blocks = line_blocks(
            chunks if span.start else utf8_chunks(chunks, file.name, None), file.name, shard.first_line
        )
        yield from read_json_lines(blocks, options, file.name, shard.keys)


def is_paths(source: object) -> TypeGuard[Paths]:
    items = source if isinstance(source, Sequence) and not isinstance(source, str) else [source]
    return all(isinstance(item, str | os.PathLike) for item in items)


def _size(file: File) -> int:
    size = file.path.stat().st_size if file.path else 0
    return size * _TYPICAL_COMPRESSION if _is_compressed(file) else size


def _is_compressed(file: File) -> bool:
    return file.path is not None and file.path.suffix.lower() in DECOMPRESSORS


def _spans(file: File, options: ReadOptions, shard_bytes: int) -> Iterator[Shard]:
    if _is_compressed(file):
        return
    if file.format == "parquet":
        yield from _row_groups(file, options, shard_bytes)
    elif file.format == "jsonl" and not (options.encoding or options.records):
        yield from _byte_ranges(file, options, shard_bytes)


def _row_groups(file: File, options: ReadOptions, shard_bytes: int) -> Iterator[Shard]:
    with opened(file.path, file.name) as stream:
        parquet = open_parquet(stream, file.name)
        if "id" not in find_columns(column_names(parquet.schema_arrow), options, file.name):
            return
        start = size = 0
        for stop in range(1, parquet.num_row_groups + 1):
            size += parquet.metadata.row_group(stop - 1).total_byte_size
            if size >= shard_bytes or stop == parquet.num_row_groups:
                yield Shard((file,), size, range(start, stop))
                start, size = stop, 0


def _byte_ranges(file: File, options: ReadOptions, shard_bytes: int) -> Iterator[Shard]:
    """Passes over the file once, to count the lines before each range."""
    first = next(
        line_blocks(utf8_chunks(file_chunks(file.path, file.name), file.name, None), file.name), None
    )
    is_lines = first and text_layout(first.data, file) == "jsonl"
    keys = json_keys(first, options, file.name) if first and is_lines else None
    if not keys or "id" not in keys:
        return
    with opened(file.path, file.name) as stream:
        start, line = 0, 1
        while data := stream.read(shard_bytes) + stream.readline():
            yield Shard((file,), len(data), range(start, start + len(data)), line, keys)
            start += len(data)
            line += count_lines(unix_lines(data))
