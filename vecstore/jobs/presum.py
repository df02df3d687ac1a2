"""The sum of many increments, kept while they are written.

Folding would otherwise read every row back to bring the total up to date. This is only a short cut: if any
of its increments was rolled back or folded by another job, the fold does without it.
"""

from collections.abc import Iterable, Iterator
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from vecstore.db.database import Connection, query
from vecstore.read import arrays

if TYPE_CHECKING:
    from vecstore.jobs.increment import Increment
    from vecstore.sums.accumulate import Rows

_BYTES = 250 << 20
_CHUNK_ROWS = 2_000


class Presum:
    """Threads may share one."""

    def __init__(self) -> None:
        self.parts: list[int] = []
        self._places: dict[str, int] = {}
        self._layers: dict[int, tuple[NDArray[np.int64], NDArray[np.int64]]] = {}
        self._settings: object = None
        self._lock = Lock()

    def watch(self, increment: "Increment", parts: NDArray[np.int64]) -> Iterable[tuple[int, "Rows"]]:
        """The increment's rows. They are summed as they pass, unless there is no room for their terms."""
        terms, widths = [*increment.tokens.terms, ""], increment.widths
        capacity = _BYTES // 8 // sum(4 + width for width in widths.values())
        with self._lock:
            self._settings = self._settings or increment.corpus.settings
            if self._settings != increment.corpus.settings or len(self._places) + len(terms) > capacity:
                return increment.rows()
            # Pages that are never written take no memory.
            self._layers = self._layers or {
                layer: (np.zeros((capacity, 4), np.int64), np.zeros((capacity, width), np.int64))
                for layer, width in widths.items()
            }
            self.parts += parts.tolist()
            known = self._places
            places = np.array([known.setdefault(term, len(known)) for term in terms], np.int64)
        return self._summing(increment.rows(), places)

    def write(self, connection: Connection, corpus_id: int, wait_for_jobs: bool) -> int | None:
        """The part that now holds the sum, for the fold that must follow in this transaction."""
        opening = "SELECT vecstore._open_presum(%s, %s, %s::bigint[])"
        part: int | None = query(connection, opening, [corpus_id, wait_for_jobs, self.parts])[0][0]
        if part is None:
            return None
        from vecstore.jobs.binary_copy import copy_in, strings
        from vecstore.jobs.vector_rows import TARGET, vector_columns

        terms = strings(arrays.from_strings(list(self._places)))
        chunks = (
            vector_columns(rows, np.array([layer * part]), terms, 1, summary=True)
            for layer, rows in self._rows()
        )
        copy_in(connection, TARGET, chunks)
        return part

    def _summing(
        self, layers: Iterable[tuple[int, "Rows"]], places: NDArray[np.int64]
    ) -> Iterator[tuple[int, "Rows"]]:
        from vecstore.sums.accumulate import add_at

        for layer, rows in layers:
            with self._lock:
                for totals, addends in zip(self._layers[layer], (rows.sums, rows.vectors), strict=True):
                    add_at(totals, places[rows.term], addends)
            yield layer, rows

    def _rows(self) -> Iterator[tuple[int, "Rows"]]:
        """Common rows first, so that queries read few pages."""
        from vecstore.jobs.vector_rows import COMMON_COUNT
        from vecstore.sums.accumulate import Rows

        order = np.array([self._places[term] for term in sorted(self._places)])
        counts = self._layers[1][0][order, 0]
        order = np.concatenate([order[counts >= COMMON_COUNT], order[(counts > 0) & (counts < COMMON_COUNT)]])
        for layer, (sums, vectors) in self._layers.items():
            for first in range(0, len(order), _CHUNK_ROWS):
                term = order[first : first + _CHUNK_ROWS].astype(np.int32)
                yield layer, Rows(np.zeros_like(term), term, sums[term], vectors[term])
