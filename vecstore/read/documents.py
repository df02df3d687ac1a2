"""Any source as a stream of document tables."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa

from vecstore.ahead import one_ahead
from vecstore.errors import InputError
from vecstore.read import arrays
from vecstore.read.convert import Converter
from vecstore.read.files import File, find_files, path_values, require_use
from vecstore.read.formats import read_file
from vecstore.read.mappings import nested_records, read_mappings
from vecstore.read.options import ReadOptions
from vecstore.read.query import QueryRows
from vecstore.read.records import CHUNK_BYTES, Records
from vecstore.read.rejects import Reject
from vecstore.read.shards import Shard, is_paths, read_span
from vecstore.read.tables import read_arrow, read_pandas
from vecstore.read.text_files import read_text_files

TABLE_BYTES = 16 << 20
TABLE_ROWS = 100_000


def read_documents(
    source: Any, options: ReadOptions, *, epoch: str, timezone: str, reject: Reject
) -> Iterator[pa.Table]:
    """Tables of DOCUMENT_SCHEMA, in the order of the input. None is empty, and each column is one chunk.

    `source` is a path, glob, folder or "-", or a list of them; a Shard; a mapping or an iterable of them;
    QueryRows; or a pandas, polars or Arrow table. A bad record goes to `reject`;
    a bad file raises InputError.
    """
    new_converter = partial(Converter, options, epoch, timezone, reject)
    tables: Iterator[pa.Table]
    if isinstance(source, Shard) and source.span:
        (file,), converter = source.files, new_converter()
        converter.dates.whole_file = _with_path(read_file(file, options, epoch), file, options)
        tables = map(converter.table, _with_path(read_span(source, source.span, options), file, options))
    elif isinstance(source, Shard):
        tables = _file_tables(source.files, options, epoch, new_converter)
    elif is_paths(source):
        files = find_files(source, options)
        require_use(files, options)
        tables = _file_tables(files, options, epoch, new_converter)
    else:
        tables = new_converter().tables(_read_objects(source, options))
    return regrouped(tables)


def regrouped(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Join small tables and cut large ones, up to TABLE_BYTES of text and TABLE_ROWS."""
    held: list[pa.Table] = []
    size = rows = 0
    for table in tables:
        while len(table):
            ends = arrays.sizes(table["text"].chunk(0))[: TABLE_ROWS - rows].cumsum()
            fitting = max(int(np.searchsorted(ends, TABLE_BYTES - size, "right")), 0 if held else 1)
            if fitting:
                held.append(table.slice(0, fitting))
                size, rows, table = size + int(ends[fitting - 1]), rows + fitting, table.slice(fitting)
            if len(table):
                yield pa.concat_tables(held).combine_chunks()
                held, size, rows = [], 0, 0
    if held:
        yield pa.concat_tables(held).combine_chunks()


def _read_objects(source: Any, options: ReadOptions) -> Iterator[Records]:
    if isinstance(source, QueryRows):
        options.require_use(["table"], "--query")
        return iter(source)
    pandas = sys.modules.get("pandas")
    is_frame = pandas and isinstance(source, pandas.DataFrame)
    if is_frame or hasattr(source, "__arrow_c_stream__"):
        options.require_use(["table"], "a table in memory")
        return (read_pandas if is_frame else read_arrow)(source, options, "records")
    if not isinstance(source, Iterable):
        raise InputError(
            f"cannot read documents from a {type(source).__name__}", "Pass paths, mappings or a table."
        )
    options.require_use(["mappings"], "Python records")
    records = [source] if isinstance(source, Mapping) else source
    if options.records:
        records = nested_records(records, options.records, "records")
    return read_mappings(records, options, "records")


def _file_tables(
    files: Iterable[File], options: ReadOptions, epoch: str, new_converter: Callable[[], Converter]
) -> Iterator[pa.Table]:
    for are_documents, group in groupby(files, lambda file: file.format == "txt" and not options.lines):
        if are_documents:
            for records in read_text_files(group, options, epoch):
                yield new_converter().table(records)
        else:
            for file in group:
                chunks = _with_path(read_file(file, options, epoch), file, options)
                # A small file is not worth a thread. A pipe, which has no size, may wait for ever.
                is_large = file.path and file.path.stat().st_size > CHUNK_BYTES
                yield from new_converter().tables(one_ahead(chunks) if is_large else chunks)


def _with_path(chunks: Iterable[Records], file: File, options: ReadOptions) -> Iterator[Records]:
    values = path_values(file, options)
    for records in chunks:
        records.columns |= {role: [value] * len(records.lines) for role, value in values.items()}
        yield records
