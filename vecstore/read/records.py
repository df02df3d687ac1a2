"""Records as a format's reader found them, before any check of their values."""

import json
import pickle
import reprlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from vecstore.db.disk import spool_file
from vecstore.read.rejects import BadRecord

# Readers work in chunks small enough to stay in the processor's cache.
CHUNK_BYTES = 2 << 20
CHUNK_ROWS = 20_000

T = TypeVar("T")


@dataclass
class Records:
    source: str | list[str]  # one name, or one for each record
    lines: NDArray[np.int64]
    columns: dict[str, Any]  # by role; each a list or an Arrow array
    # For the rejects file, where there is more than the columns. Bytes hold the lines of all the records.
    originals: Sequence[Any] | bytes | None = None
    unreadable: list[BadRecord] = field(default_factory=list)

    def bad_record(self, row: int, cause: str, hint: str | None) -> BadRecord:
        if isinstance(self.originals, bytes):
            lines, starts = self.originals.splitlines(), (self.lines - self.lines[0]).tolist()
            self.originals = [b"\n".join(lines[a:b]) for a, b in pairwise([*starts, len(lines)])]
        source = self.source if isinstance(self.source, str) else self.source[row]
        record = self.originals[row] if self.originals else {role: c[row] for role, c in self.columns.items()}
        return BadRecord(source, int(self.lines[row]), cause, hint, show(record))


class HeldRecords:
    """Records that wait in a temporary file."""

    def __init__(self) -> None:
        self._file = spool_file()

    def append(self, records: Records) -> None:
        if isinstance(records.originals, list):
            # A caller's records may hold anything, and not everything pickles.
            records.originals = [show(record).encode(errors="replace") for record in records.originals]
        pickle.dump(records, self._file)

    def __iter__(self) -> Iterator[Records]:
        self._file.seek(0)
        while self._file.peek(1):
            yield pickle.load(self._file)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()


def in_chunks(items: Iterable[T], size_of: Callable[[T], int]) -> Iterator[list[T]]:
    chunk, size = [], 0
    for item in items:
        chunk.append(item)
        size += size_of(item)
        if size >= CHUNK_BYTES or len(chunk) == CHUNK_ROWS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def show(record: object) -> str:
    if isinstance(record, bytes):
        return record.decode(errors="backslashreplace").removesuffix("\n")
    try:
        return json.dumps(record, ensure_ascii=False, default=str, skipkeys=True)
    except (ValueError, RecursionError):
        return reprlib.repr(record)


def numbered(first: int, count: int) -> NDArray[np.int64]:
    return np.arange(first, first + count, dtype=np.int64)
