"""Arrow arrays to and from NumPy and Python, through their buffers.

`pa.array`, `pa.scalar`, `to_numpy`, and a Python value passed to a compute function all import
pandas where it is installed, which takes longer than reading most files.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def from_numpy(values: NDArray[Any], kind: pa.DataType, valid: NDArray[np.bool_] | None = None) -> pa.Array:
    bitmap = None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))
    return pa.Array.from_buffers(kind, len(values), [bitmap, pa.py_buffer(np.ascontiguousarray(values))])


def to_numpy(array: pa.Array, dtype: type[np.generic]) -> NDArray[Any]:
    """A read-only view of fixed-width values. What stands under a null is arbitrary."""
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    if pa.types.is_boolean(array.type):
        array = array.cast(pa.uint8())
    return np.frombuffer(array.buffers()[1] or b"", dtype, array.offset + len(array))[array.offset :]


def take(array: pa.Array, rows: NDArray[np.integer]) -> pa.Array:
    return array.take(from_numpy(rows.astype(np.int64, copy=False), pa.int64()))


def from_bytes(values: Sequence[bytes]) -> pa.Array:
    """A large_string array of values that the caller knows to be UTF-8."""
    return _from_joined(b"".join(values), values)


def from_strings(values: Sequence[str]) -> pa.Array:
    """A large_string array. Raises TypeError or UnicodeEncodeError for what is not text."""
    if all(map(str.isascii, values)):
        return _from_joined("".join(values).encode(), values)
    return from_bytes(list(map(str.encode, values)))


def _from_joined(joined: bytes, values: Sequence[str] | Sequence[bytes]) -> pa.Array:
    ends = np.zeros(len(values) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, values), np.int64, len(values)), out=ends[1:])
    return pa.Array.from_buffers(
        pa.large_string(), len(values), [None, pa.py_buffer(ends), pa.py_buffer(joined)]
    )


def offsets(strings: pa.Array) -> NDArray[np.int64]:
    """Where each value of a large_string array starts in its data, and where the last one ends."""
    return np.frombuffer(strings.buffers()[1], np.int64, strings.offset + len(strings) + 1)[strings.offset :]


def sizes(strings: pa.Array) -> NDArray[np.int64]:
    return np.diff(offsets(strings))


def holds_byte(strings: pa.Array, byte: bytes) -> bool:
    bounds = offsets(strings)
    data = np.frombuffer(strings.buffers()[2] or b"", np.uint8)[bounds[0] : bounds[-1]]
    return bool((data == ord(byte)).any() if ord(byte) else not data.all())
