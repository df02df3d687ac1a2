"""Adds documents to a corpus, or subtracts them, inside a transaction that holds its lock."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vecstore.db.database import Connection
from vecstore.jobs.batches import in_batches
from vecstore.jobs.binary_copy import copy_in, fixed, strings
from vecstore.jobs.corpora import StoredCorpus
from vecstore.jobs.increment import Increment
from vecstore.jobs.presum import Presum
from vecstore.jobs.stored_documents import POSTGRES_EPOCH, digests
from vecstore.read import arrays
from vecstore.read.rejects import stop
from vecstore.seeds.seed_set import SeedSet

_CHUNK_ROWS = 20_000


def add(
    connection: Connection, increment: Increment, presum: Presum | None, with_documents: bool = True
) -> None:
    parts, epochs = increment.open(connection, 1)
    if with_documents:
        _insert_documents(connection, increment, epochs)
    increment.write(connection, parts, 1, presum)


def subtract(connection: Connection, corpus: StoredCorpus, seeds: SeedSet, rounds: Iterable[pa.Table]) -> int:
    """Returns the number of documents."""
    documents = 0
    for increment in increments(corpus, seeds, rounds):
        increment.write(connection, increment.open(connection, -1)[0], -1)
        documents += len(increment.documents)
    return documents


def increments(corpus: StoredCorpus, seeds: SeedSet, rounds: Iterable[pa.Table]) -> Iterable[Increment]:
    """For stored documents, none of which may be left out."""
    for documents in rounds:
        for batch in in_batches(documents):
            increment = Increment(corpus, seeds, batch())
            for problem in increment.refused:
                stop(problem)
            yield increment


def _insert_documents(connection: Connection, increment: Increment, epochs: list[str]) -> None:
    """In order of id, so that jobs with the same documents wait for each other and cannot deadlock."""
    documents = increment.documents
    moment, precision, ids, facet, text = (
        documents[name].combine_chunks() for name in ("moment", "precision", "id", "facet", "text")
    )
    dated = arrays.to_numpy(moment.is_valid(), np.uint8).astype(bool)
    columns = [
        fixed(np.full(len(documents), increment.corpus.id), ">i4"),
        fixed(increment.token_counts, ">i4"),
        fixed(arrays.to_numpy(moment, np.int64) - POSTGRES_EPOCH, ">i8").where(dated),
        fixed(arrays.to_numpy(precision, np.int8), ">i2").where(dated),
        fixed(digests(documents), "u1"),
        strings(ids),
        strings(arrays.from_strings(epochs)).take(increment.cells.for_rows(np.arange(len(epochs)))),
        strings(facet),
        strings(text),
    ]
    by_id = arrays.to_numpy(pc.sort_indices(ids), np.int64)
    chunks = np.array_split(by_id, -(-len(by_id) // _CHUNK_ROWS))
    copy_in(
        connection,
        "vecstore._documents (corpus_id, tokens, moment, precision, digest, id, epoch, facet, text)",
        ([column.take(chunk) for column in columns] for chunk in chunks),
    )
