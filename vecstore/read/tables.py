"""Typed tables: Arrow, polars, pandas and Parquet."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

import pyarrow as pa

from vecstore.errors import InputError
from vecstore.read import arrays
from vecstore.read.columns import FIELD, find_columns, wanted_names
from vecstore.read.mappings import read_mappings
from vecstore.read.options import ReadOptions
from vecstore.read.records import CHUNK_BYTES, CHUNK_ROWS, Records, numbered


def read_arrow(table: Any, options: ReadOptions, source: str) -> Iterator[Records]:
    """Anything that exports an Arrow stream."""
    try:
        reader = pa.RecordBatchReader.from_stream(table)
    except pa.ArrowInvalid as error:
        raise InputError(f"{source}: not a table ({error})", "Pass a text and a date column.") from error
    if reader.schema.names:
        yield from _records(reader, find_columns(column_names(reader.schema), options, source), source, 1)


def read_pandas(frame: Any, options: ReadOptions, source: str) -> Iterator[Records]:
    """By way of Python values, since Arrow refuses a column of mixed types."""
    if not len(frame):
        return
    if levels := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(levels)
    if any("." in name and name not in frame.columns for name in chain(*wanted_names(options).values())):
        rows = frame.itertuples(index=False, name=None)
        yield from read_mappings(
            (dict(zip(frame.columns, row, strict=True)) for row in rows), options, source
        )
        return
    positions = find_columns(frame.columns, options, source)
    sample = frame.iloc[:: len(frame) // 100 + 1, positions["text"]]
    step = _rows_per_chunk(len(sample), sum(len(str(text)) for text in sample))
    for start in range(0, len(frame), step):
        rows = frame.iloc[start : start + step]
        columns = {role: rows.iloc[:, position].tolist() for role, position in positions.items()}
        yield Records(source, numbered(start + 1, len(rows)), columns)


def open_parquet(file: Any, source: str) -> Any:
    import pyarrow.parquet

    try:
        # Spark's timestamps would be read as nanoseconds, which wrap around outside 1678 to 2262.
        return pyarrow.parquet.ParquetFile(
            file, buffer_size=CHUNK_BYTES, pre_buffer=False, coerce_int96_timestamp_unit="us"
        )
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"{source}: not a whole Parquet file ({error})") from error


def read_parquet(
    file: Any, options: ReadOptions, source: str, groups: range | None = None
) -> Iterator[Records]:
    parquet = open_parquet(file, source)
    header = column_names(parquet.schema_arrow)
    names = {role: header[position] for role, position in find_columns(header, options, source).items()}
    line = 1
    for index in range(parquet.num_row_groups):
        group = parquet.metadata.row_group(index)
        if groups is None or index in groups:
            step = _rows_per_chunk(group.num_rows, group.total_byte_size)
            tables = parquet.iter_batches(step, [index], list(set(names.values())), use_threads=False)
            try:
                yield from _records(tables, names, source, line)
            except (pa.ArrowException, OSError) as error:
                raise InputError(f"{source}: the Parquet file is damaged ({error})") from error
        line += group.num_rows


def column_names(schema: pa.Schema) -> list[str]:
    return list(_flat(pa.Table.from_batches([], schema)).column_names)


def _flat(table: pa.Table) -> pa.Table:
    """The members of a struct become columns with dotted names."""
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


def _rows_per_chunk(rows: int, size: int) -> int:
    return max(1, min(CHUNK_ROWS, rows * CHUNK_BYTES // max(size, 1)))


def _records(
    tables: Iterable[pa.RecordBatch], keys: dict[str, Any], source: str, line: int
) -> Iterator[Records]:
    for batch in tables:
        table = _flat(pa.Table.from_batches([batch]))
        text = table.column(keys["text"])
        # Not every version of Arrow can measure a slice of polars' string views.
        size = text.get_total_buffer_size() if text.type == pa.string_view() else text.nbytes
        step = _rows_per_chunk(len(table), size)
        for start in range(0, len(table), step):
            rows = table.slice(start, step)
            columns = {role: column_values(rows.column(key).chunk(0), role) for role, key in keys.items()}
            yield Records(source, numbered(line, len(rows)), columns)
            line += len(rows)


def column_values(column: pa.Array, role: str) -> Any:
    """Valid strings stay in Arrow. Other values take the same path as Python's."""
    if pa.types.is_integer(column.type) and not role.startswith(FIELD):
        column = column.cast(pa.large_string())
    if pa.types.is_dictionary(column.type):
        column = column.dictionary.cast(_plain(column.type.value_type)).take(column.indices)
    column = column.cast(_plain(column.type), safe=False)
    if column.type != pa.large_string():
        with suppress(OverflowError):
            return column.to_pylist()
        # Python has no date outside the years 1 to 9999. As text, such a date is one bad record.
        column = column.cast(pa.large_string())
    try:
        column.validate(full=True)
    except pa.ArrowInvalid:
        return column.cast(pa.large_binary()).to_pylist()
    return column.fill_null(arrays.from_strings([""])[0]) if column.null_count else column


def _plain(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", kind.tz and "UTC")
    return pa.large_string() if kind in (pa.string(), pa.string_view()) else kind
