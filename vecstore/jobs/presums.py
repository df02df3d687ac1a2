"""Sums a round's rows for its rollups and its total while they are being written.

Compaction would otherwise read every row back, on one core, after the last batch. This is only a short cut:
a presum lists the deltas that it adds up, and compaction does without it unless it finds them all.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from threading import Lock
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from vecstore.ahead import one_ahead
from vecstore.db.database import Connection
from vecstore.read import arrays
from vecstore.storage.cells import Cells, cell_order, cell_values
from vecstore.storage.corpora import StoredCorpus
from vecstore.storage.deltas import Deltas, append_presum
from vecstore.storage.parts import rollup_spans
from vecstore.sums.accumulate import Rows
from vecstore.sums.running_sum import RunningSum

_CHUNK_ROWS = 10_000
# About 750 bytes each, in every span.
_MOST_TERMS = 200_000


@dataclass(eq=False)
class _Span:
    """A rollup's stretch of time, or with no `unit` the whole round. `summed` counts up to `documents`."""

    unit: str | None
    documents: int
    summed: int = 0
    parent: "_Span | None" = None
    deltas: list[int] = field(default_factory=list)
    sum: RunningSum = field(default_factory=RunningSum)
    lock: Lock = field(default_factory=Lock)


class Presums:
    """The threads of one round share it. A span that misses a document, or overflows, is never complete."""

    def __init__(self, connection: Connection, corpus: StoredCorpus, documents: pa.Table) -> None:
        self._lock = Lock()
        self._numbers: dict[str, int] = {}
        self._terms: list[str] = []
        order, bounds = cell_order(documents)
        starts, labels = (cell_values(documents, order[bounds[:-1]], name) for name in ("starts", "label"))
        # At first each cell stands alone. A span takes its members' place if they are enough for a rollup.
        cells = [_Span(None, size) for size in np.diff(bounds).tolist()]
        highest = list(cells)
        for unit, keys, fewest in [
            *rollup_spans(connection, corpus, starts, labels),
            (None, [""] * len(cells), 1),
        ]:
            members: dict[str, set[_Span]] = defaultdict(set)
            for key, span in zip(keys, highest, strict=True):
                members[key].add(span)
            for spans in (spans for spans in members.values() if len(spans) >= fewest):
                parent = _Span(unit, sum(span.documents for span in spans))
                for span in spans:
                    span.parent = parent
            highest = [span.parent or span for span in highest]
        self._spans: dict[Any, _Span | None] = {
            start or label: cell.parent for start, label, cell in zip(starts, labels, cells, strict=True)
        }

    def passing(
        self, connection: Connection, deltas: Deltas, cells: Cells, terms: list[str], chunks: Iterable[Rows]
    ) -> Iterator[Rows]:
        """The same rows, summed on their way. A span that they complete is stored."""
        if len(self._numbers) > _MOST_TERMS:
            yield from chunks
            return
        with self._lock:
            numbers = np.array(
                [self._numbers.setdefault(term, len(self._numbers)) for term in terms], np.int32
            )
            self._terms = list(self._numbers)
        spans = [
            self._spans[start or label]
            for start, label in zip(*map(cells.values, ("starts", "label")), strict=True)
        ]
        changes = [cell for cell in range(1, len(spans)) if spans[cell] is not spans[cell - 1]]
        # The cells that follow each other in one span, last first.
        stretches = list(pairwise([0, *changes, len(spans)]))[::-1]

        def complete_before(cell: int) -> None:
            while stretches and stretches[-1][1] <= cell:
                first, end = stretches.pop()
                documents = int(cells.bounds[end] - cells.bounds[first])
                self._count(connection, deltas, spans[first], deltas.ids[first:end].tolist(), documents)

        for rows in chunks:
            yield rows
            while len(rows.cell):
                complete_before(rows.cell[0])
                first, end = stretches[-1]
                inside = int(np.searchsorted(rows.cell, end))
                _add(spans[first], numbers[rows.term[:inside]], rows[:inside])
                rows = rows[inside:]
        complete_before(len(spans))

    def _count(
        self, connection: Connection, like: Deltas, span: _Span | None, deltas: list[int], documents: int
    ) -> None:
        """Those deltas' rows are all in the span's sum."""
        if span is None:
            return
        with span.lock:
            span.deltas += deltas
            span.summed += documents
            if span.summed < span.documents or span.sum.overflowed:
                return
        terms, counts = span.sum.counts()
        spelled = arrays.from_strings([self._terms[term] for term in terms.tolist()])
        # Common rows lie together, so that queries read few pages.
        order = arrays.to_numpy(pc.sort_indices(spelled), np.int64)
        order = order[np.argsort(counts[order] < like.common_count, kind="stable")]

        def chunks() -> Iterator[Rows]:
            for first in range(0, len(order), _CHUNK_ROWS):
                places = order[first : first + _CHUNK_ROWS]
                rows = span.sum.rows(terms[places])
                _add(span.parent, rows.term, rows)
                yield replace(rows, term=places.astype(np.int32))

        append_presum(connection, like, span.unit, span.deltas, spelled, one_ahead(chunks()))
        span.sum = RunningSum()
        self._count(connection, like, span.parent, span.deltas, span.documents)


def _add(span: _Span | None, terms: NDArray[np.int32], rows: Rows) -> None:
    if span:
        with span.lock:
            span.sum.add(terms, rows.sums, rows.vectors)
