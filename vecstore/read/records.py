"""Records as a format's reader found them, before any check of their values."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vecstore.read.rejects import BadRecord

# Readers work in chunks small enough to stay in the processor's cache.
CHUNK_BYTES = 2 << 20
CHUNK_ROWS = 20_000


@dataclass
class Records:
    source: str | list[str]  # one name, or one for each record
    lines: NDArray[np.int64]
    columns: dict[str, Any]  # by role; each a list or an Arrow array
    # For the rejects file, where there is more than the columns. Bytes hold one record a line.
    records: Sequence[Any] | bytes | None = None
    unreadable: list[BadRecord] = field(default_factory=list)

    def bad_record(self, row: int, cause: str, hint: str | None) -> BadRecord:
        if isinstance(self.records, bytes):
            self.records = self.records.splitlines()
        source = self.source if isinstance(self.source, str) else self.source[row]
        record = self.records[row] if self.records else {role: c[row] for role, c in self.columns.items()}
        return BadRecord(source, int(self.lines[row]), cause, hint, show(record))


def show(record: object) -> str:
    if isinstance(record, bytes):
        return record.decode(errors="backslashreplace").removesuffix("\n")
    return json.dumps(record, ensure_ascii=False, default=str, skipkeys=True)


def numbered(first: int, count: int) -> NDArray[np.int64]:
    return np.arange(first, first + count, dtype=np.int64)
