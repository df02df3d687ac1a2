"""The rows of a word2vec corpus: a cell for each epoch, and a total that lists the terms without vectors."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vecstore.db.database import Connection, query
from vecstore.read import arrays
from vecstore.storage.binary_copy import Column, copy_in, fixed, strings
from vecstore.storage.corpora import StoredCorpus
from vecstore.storage.deltas import Deltas
from vecstore.storage.vector_formats import wide_vectors

_CHUNK_ROWS = 5_000


def training_epochs(connection: Connection, source: StoredCorpus, step: str | None) -> list[tuple[Any, ...]]:
    """For each: its unit, name, start, documents and tokens, and the source's epochs in it."""
    return query(connection, "SELECT * FROM vecstore._training_epochs(%s, %s)", [source.name, step])


def to_terms(connection: Connection, corpus: StoredCorpus, words: list[str]) -> list[str]:
    [(terms,)] = query(
        connection, "SELECT vecstore._terms(vecstore._corpus(%s), %s::text[])", [corpus.name, words]
    )
    return list(terms)


def insert_space(
    connection: Connection,
    delta: Deltas,
    terms: list[str],
    vectors: NDArray[np.float32],
    counts: NDArray[np.int64] | None,
) -> None:
    def chunks() -> Iterator[list[Column]]:
        spelled = strings(arrays.from_strings(terms))
        for first in range(0, len(terms), _CHUNK_ROWS):
            rows = np.arange(first, min(first + _CHUNK_ROWS, len(terms)))
            counted = np.full(len(rows), counts is not None)
            uses = np.zeros_like(rows) if counts is None else counts[rows]
            yield [
                fixed(delta.ids.repeat(len(rows)), ">i8"),
                fixed(counted, "u1"),
                fixed(uses, ">i8").where(counted),
                fixed(~counted | (uses >= delta.common_count), "u1"),
                spelled.take(rows),
                wide_vectors(vectors[rows]),
            ]

    copy_in(connection, "vecstore._vectors (part_id, counted, count, common, term, wide)", chunks())


def finish_corpus(connection: Connection, corpus: StoredCorpus) -> None:
    query(connection, "SELECT vecstore._finish_word2vec(%s)", [corpus.id])
