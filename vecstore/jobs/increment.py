"""What a batch of documents adds to a corpus."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from vecstore import limits
from vecstore.db.database import Connection, query
from vecstore.jobs import vector_rows
from vecstore.jobs.binary_copy import Column, copy_in, strings
from vecstore.jobs.cells import Cells
from vecstore.jobs.corpora import StoredCorpus
from vecstore.jobs.presum import Presum
from vecstore.jobs.problems import problems_at
from vecstore.read import arrays
from vecstore.read.epochs import epoch_starts
from vecstore.read.rejects import BadRecord
from vecstore.seeds.hashed import ORDER_DIMENSIONS, order_contexts
from vecstore.seeds.seed_set import SeedSet
from vecstore.sums.accumulate import Rows, Uses
from vecstore.text.tokenizer import tokenize


class Increment:
    """Tokenizes documents at once, and sums them as their rows are asked for.

    Documents that this corpus cannot hold are left out of `documents`, and listed in `refused`.
    """

    def __init__(self, corpus: StoredCorpus, seeds: SeedSet, documents: pa.Table) -> None:
        self.corpus, self._seeds = corpus, seeds
        self.refused: list[BadRecord] = []
        settings = corpus.settings
        # The epoch may have changed since the documents were read.
        starts = epoch_starts(documents["moment"], documents["precision"], settings.epoch, settings.timezone)
        self.documents = documents.set_column(documents.schema.get_field_index("starts"), "starts", starts)
        placed = self.documents["label" if settings.epoch == "label" else "starts"].combine_chunks()
        self._refuse(
            np.flatnonzero(arrays.to_numpy(placed.is_null(), np.uint8)),
            f"its date does not settle an epoch of one {settings.epoch}",
            "Choose a longer --epoch.",
        )
        while len(self.documents):
            self.cells = Cells.of(self.documents)
            found = tokenize(
                self.documents["text"].combine_chunks(),
                settings.tokenizer,
                settings.tokenizer_version,
                self.cells.order,
            )
            self._lengths, self.tokens = found.lengths, seeds.windowed(found)
            if not self._refuse_long_terms():
                break

    @property
    def token_counts(self) -> NDArray[np.int64]:
        """For each document, before phrases are joined and stop words removed."""
        return self.cells.unsorted(self._lengths)

    def covered_tokens(self) -> int:
        """The tokens whose seed is no mere stand-in for a learned one."""
        if self.corpus.settings.kind == "hashed":
            return int(self._lengths.sum())
        return int(self._lengths.sum() - self.tokens.counts()[self._places < 0].sum())

    def cell_keys(self) -> list[list[Any]]:
        """The cells' starts, labels and facets."""
        firsts = arrays.from_numpy(self.cells.first_rows(), pa.int64())
        return [self.documents[name].take(firsts).to_pylist() for name in ("starts", "label", "facet")]

    def cell_sizes(self) -> NDArray[np.int64]:
        """A row for each cell: its documents and its tokens."""
        return np.column_stack([self.cells.sizes, np.add.reduceat(self._lengths, self.cells.bounds[:-1])])

    def open(self, connection: Connection, sign: int) -> tuple[NDArray[np.int64], list[str]]:
        """Make a part for each cell. Returns their ids and the names of their epochs."""
        opened = query(
            connection,
            "SELECT * FROM vecstore._open_increments("
            "%s, %s::timestamp[], %s::text[], %s::text[], %s::bigint[], %s::bigint[])",
            [self.corpus.id, *self.cell_keys(), *(sign * self.cell_sizes()).T.tolist()],
        )
        return np.array([part for part, _ in opened], np.int64), [epoch for _, epoch in opened]

    def write(
        self, connection: Connection, parts: NDArray[np.int64], sign: int, presum: Presum | None = None
    ) -> None:
        terms = strings(arrays.from_strings([*self.tokens.terms, ""]))
        layers = presum.watch(self, parts) if presum else self.rows()
        chunks: Iterator[list[Column]] = (
            vector_rows.vector_columns(rows, layer * parts, terms, sign) for layer, rows in layers
        )
        copy_in(connection, vector_rows.TARGET, chunks)

    @property
    def widths(self) -> dict[int, int]:
        """The dimensions of each layer of `rows`."""
        settings = self.corpus.settings
        return {1: settings.dim, -1: ORDER_DIMENSIONS} if settings.order else {1: settings.dim}

    def rows(self) -> Iterator[tuple[int, Rows]]:
        """Context vectors with 1, then any order vectors with -1: the sign of the part id they go under."""
        settings, terms = self.corpus.settings, self.tokens.terms
        for rows in self.uses.rows(
            self._seeds.contexts(terms, self._places, settings.kind == "learned"), settings.split
        ):
            yield 1, rows
        if settings.order:
            for rows in self.uses.rows(order_contexts(terms), None):
                yield -1, rows

    @cached_property
    def uses(self) -> Uses:
        return Uses(self.tokens, self.cells.bounds)

    @cached_property
    def _places(self) -> NDArray[np.int64]:
        return self._seeds.places(self.tokens.terms)

    def _refuse_long_terms(self) -> bool:
        long = [
            place
            for place, term in enumerate(self.tokens.terms)
            if len(term) > limits.TERM_BYTES // 4 and len(term.encode()) > limits.TERM_BYTES
        ]
        positions = np.flatnonzero(np.isin(self.tokens.ids, long) if long else [])
        holders = np.unique(np.searchsorted(self.tokens.offsets, positions, "right") - 1)
        self._refuse(
            self.cells.order[holders],
            f"it holds a token of more than {limits.TERM_BYTES:,} bytes",
            "Remove encoded data from the text, and put spaces between the words of an unsegmented script.",
        )
        return bool(len(holders))

    def _refuse(self, rows: NDArray[np.int64], cause: str, hint: str) -> None:
        if len(rows):
            self.refused += problems_at(self.documents, np.sort(rows), cause, hint)
            kept = np.delete(np.arange(len(self.documents)), rows)
            self.documents = self.documents.take(arrays.from_numpy(kept, pa.int64()))
