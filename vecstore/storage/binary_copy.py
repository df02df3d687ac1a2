"""Postgres's binary COPY format, laid out from whole columns with no Python object for a row."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import psycopg
import pyarrow as pa
from numpy.typing import NDArray

from vecstore.compiled import compiled
from vecstore.db.database import Connection
from vecstore.read import arrays

_HEADER = b"PGCOPY\n\xff\r\n\0" + bytes(8)
_TRAILER = b"\xff\xff"
_NULL = -1


class Column(NamedTuple):
    """Value i is `lengths[i]` bytes of `data` from `starts[i]`, or NULL where the length is -1."""

    data: NDArray[np.uint8]
    starts: NDArray[np.int64]
    lengths: NDArray[np.int64]

    def take(self, rows: NDArray[np.integer]) -> "Column":
        return Column(self.data, self.starts[rows], self.lengths[rows])

    def where(self, present: NDArray[np.bool_]) -> "Column":
        return Column(self.data, self.starts, np.where(present, self.lengths, _NULL))


def fixed(values: NDArray[Any], wire_type: str) -> Column:
    """One value for each row of `values`, which may have a second axis."""
    wire = np.ascontiguousarray(values, wire_type)
    width = wire.itemsize * (wire.shape[1] if wire.ndim > 1 else 1)
    return Column(wire.reshape(-1).view(np.uint8), np.arange(len(wire)) * width, np.full(len(wire), width))


def strings(values: pa.Array) -> Column:
    values = values.cast(pa.large_string())
    data = np.frombuffer(values.buffers()[2] or b"", np.uint8)
    return Column(data, arrays.offsets(values)[:-1].copy(), arrays.sizes(values))


def scattered(column: Column, present: NDArray[np.bool_]) -> Column:
    """A column's values in the rows where `present` is true, and NULL in the others."""
    starts, lengths = np.zeros(len(present), np.int64), np.full(len(present), _NULL)
    starts[present], lengths[present] = column.starts, column.lengths
    return Column(column.data, starts, lengths)


def copy_in(connection: Connection, target: str, chunks: Iterable[Sequence[Column]]) -> None:
    """Send chunks of rows to `target`, a table and its list of columns."""
    statement = f"COPY {target} FROM STDIN (FORMAT binary)".encode()
    with psycopg.Cursor(connection) as cursor, cursor.copy(statement) as copy:
        copy.write(_HEADER)
        for columns in chunks:
            copy.write(encode(columns).data)
        copy.write(_TRAILER)


def encode(columns: Sequence[Column]) -> NDArray[np.uint8]:
    sizes = np.sum([np.maximum(column.lengths, 0) for column in columns], axis=0) + 2 + 4 * len(columns)
    cursors = sizes.cumsum() - sizes
    encoded = np.empty(sizes.sum(), np.uint8)
    encoded[cursors], encoded[cursors + 1] = 0, len(columns)
    cursors += 2
    for column in columns:
        data = column.data.view()
        data.flags.writeable = False
        _place(encoded, cursors, data, column.starts, column.lengths)
    return encoded


@compiled
def _place(
    encoded: NDArray[np.uint8],
    cursors: NDArray[np.int64],
    data: NDArray[np.uint8],
    starts: NDArray[np.int64],
    lengths: NDArray[np.int64],
) -> None:
    """Write each row's length and value at its cursor, and move the cursor on."""
    for row in range(len(cursors)):
        at, start, length = cursors[row], starts[row], lengths[row]
        for byte in range(4):
            encoded[at + byte] = length >> (24 - 8 * byte) & 0xFF
        target, source = encoded[at + 4 :], data[start:]
        for byte in range(length):
            target[byte] = source[byte]
        cursors[row] = at + 4 + max(length, 0)
