"""Stores a word2vec corpus: a cell for each epoch, and a total that lists the terms without vectors."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from vecstore.api.corpus import Corpus
from vecstore.api.rows import Rows
from vecstore.db.database import Connection, query, transaction
from vecstore.errors import ArgumentError, CorpusError
from vecstore.jobs.binary_copy import Column, copy_in, fixed, strings
from vecstore.jobs.corpora import insert_corpus
from vecstore.jobs.runs import logged_run
from vecstore.jobs.vector_rows import COMMON_COUNT, full_vectors
from vecstore.read import arrays
from vecstore.settings import Settings, check_corpus_name
from vecstore.word2vec.space import Space

_CHUNK_ROWS = 5_000


@dataclass(frozen=True)
class Epoch:
    """Without `starts`, `name` is a label. The sizes are None where they are unknown."""

    name: str
    starts: datetime | None
    documents: int | None = None
    tokens: int | None = None


class SpaceWriter:
    def __init__(self, connection: Connection, corpus_id: int) -> None:
        self.connection, self._corpus_id = connection, corpus_id

    def normalised(self, space: Space) -> Space:
        """With each word spelled as a query for it is."""
        [(names,)] = query(
            self.connection,
            "SELECT vecstore._terms(corpus, %s::text[]) FROM vecstore._corpora AS corpus WHERE id = %s",
            [space.terms, self._corpus_id],
        )
        return space.renamed(names)

    def add(self, epoch: Epoch, space: Space) -> None:
        [(part,)] = query(
            self.connection,
            "SELECT id FROM vecstore._open_increments("
            "%s, ARRAY[%s::timestamp], ARRAY[%s::text], ARRAY[''], ARRAY[%s::bigint], ARRAY[%s::bigint])",
            [
                self._corpus_id,
                epoch.starts,
                None if epoch.starts else epoch.name,
                epoch.documents,
                epoch.tokens,
            ],
        )
        query(self.connection, "UPDATE vecstore._parts SET role = 'cell' WHERE id = %s", [part])
        copy_in(
            self.connection, "vecstore._vectors (part_id, count, common, term, wide)", _chunks(part, space)
        )

    def finish(self) -> Rows[tuple[str, int]]:
        """Fill in the total. Returns each epoch's number of terms."""
        query(self.connection, "SELECT vecstore._finish_word2vec(%s)", [self._corpus_id])
        epochs = query(
            self.connection,
            "SELECT epochs.epoch, terms FROM vecstore.epochs JOIN vecstore._corpora ON name = corpus"
            " WHERE id = %s ORDER BY sort_key",
            [self._corpus_id],
        )
        return Rows(("epoch", "terms"), epochs)


@contextmanager
def new_corpus(corpus: Corpus, settings: Settings, action: str, source: str) -> Iterator[SpaceWriter]:
    """One transaction, whose snapshot also holds a source corpus still."""
    if corpus.name is None:
        raise ArgumentError("the new corpus needs a name", "Pass store.corpus(NAME).")
    check_corpus_name(corpus.name)
    with (
        logged_run(corpus.database, corpus.name, action, source),
        transaction(corpus.database, "REPEATABLE READ") as connection,
    ):
        stored = insert_corpus(connection, corpus.name, settings)
        if stored is None:
            raise CorpusError(
                f'corpus "{corpus.name}" exists already', "Choose another name, or `vecstore drop` it first."
            )
        yield SpaceWriter(connection, stored.id)


def _chunks(part: int, space: Space) -> Iterator[list[Column]]:
    terms = strings(arrays.from_strings(space.terms))
    for first in range(0, len(space.terms), _CHUNK_ROWS):
        rows = np.arange(first, min(first + _CHUNK_ROWS, len(space.terms)))
        counted = np.full(len(rows), space.counts is not None)
        counts = np.zeros_like(rows) if space.counts is None else space.counts[rows]
        yield [
            fixed(np.full(len(rows), part), ">i8"),
            fixed(counts, ">i8").where(counted),
            fixed(~counted | (counts >= COMMON_COUNT), "u1"),
            terms.take(rows),
            full_vectors(space.vectors[rows]),
        ]
