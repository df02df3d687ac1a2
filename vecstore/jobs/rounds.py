"""Cuts documents into rounds, which fit in memory, and a round into batches: one transaction each.

A round's batches hold whole cells where they can, so that in any order of input a row is written once.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import IO, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from vecstore.db.disk import spool_file
from vecstore.read import arrays
from vecstore.storage.cells import cell_order

ROUND_BYTES = 210 << 20
BATCH_BYTES = 16 << 20
# What a document costs beside its text, so that short ones make smaller batches.
_DOCUMENT_BYTES = 120


def in_rounds(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    held: list[pa.Table] = []
    size = 0
    for table in tables:
        held.append(table)
        size += int(weights(table).sum())
        if size >= ROUND_BYTES:
            yield pa.concat_tables(held)
            held, size = [], 0
    if held:
        yield pa.concat_tables(held)


def weights(documents: pa.Table) -> NDArray[np.int64]:
    return np.concatenate([arrays.sizes(chunk) for chunk in documents["text"].chunks]) + _DOCUMENT_BYTES


def in_batches(documents: pa.Table) -> list[Callable[[], pa.Table]]:
    """Each batch is gathered when it is called, so only those in work take memory."""
    sizes = weights(documents)
    if sizes.sum() <= BATCH_BYTES:
        return [documents.combine_chunks]
    order, bounds = cell_order(documents)
    filled = np.concatenate([[0], sizes[order].cumsum()])
    batches: list[Callable[[], pa.Table]] = []
    start = 0
    while start < len(documents):
        end = max(start + 1, int(np.searchsorted(filled, filled[start] + BATCH_BYTES, "right")) - 1)
        cell = np.searchsorted(bounds, end)
        if filled[bounds[cell]] - filled[start] <= 2 * BATCH_BYTES:
            end = int(bounds[cell])
        batches.append(partial(rows_of, documents, np.sort(order[start:end])))
        start = end
    return batches


def rows_of(documents: pa.Table, rows: NDArray[np.int64]) -> pa.Table:
    """The rows, which ascend. Arrow's own `take` would first join all the chunks."""
    pieces, first = [], 0
    for chunk in documents.to_batches():
        inside = rows[np.searchsorted(rows, first) : np.searchsorted(rows, first + len(chunk))] - first
        pieces.append(chunk.take(arrays.from_numpy(inside, pa.int64())))
        first += len(chunk)
    return pa.Table.from_batches(pieces, documents.schema).combine_chunks()


class Spool:
    """Reads all its tables now, to be gone through later in rounds. Several rounds wait on disk."""

    def __init__(self, tables: Iterable[pa.Table]) -> None:
        self.documents = 0
        self._file: IO[bytes] | None = None
        self._spilled: list[int] = []
        self._last: pa.Table | None = None
        try:
            for documents in in_rounds(tables):
                self._spill()
                self._last = documents
                self.documents += len(documents)
            if self._spilled:
                self._spill()
        except BaseException:
            self.__exit__()
            raise

    def __iter__(self) -> Iterator[pa.Table]:
        for offset in self._spilled:
            assert self._file
            self._file.seek(offset)
            yield pa.ipc.open_stream(self._file).read_all()
        if self._last is not None:
            yield self._last

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._file:
            self._file.close()

    def _spill(self) -> None:
        if self._last is not None:
            self._file = self._file or spool_file()
            self._spilled.append(self._file.tell())
            with pa.ipc.new_stream(self._file, self._last.schema) as writer:
                writer.write_table(self._last)
            self._last = None
