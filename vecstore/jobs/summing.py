"""Adds documents to a corpus, or subtracts them, inside a transaction that holds its lock."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing

from vecstore.db.database import Connection
from vecstore.db.disk import require_room
from vecstore.jobs.batch import Batch, recall_batch
from vecstore.jobs.presums import Presums
from vecstore.jobs.rounds import Spool, in_batches
from vecstore.seeds.seed_set import SeedSet
from vecstore.settings import Settings
from vecstore.storage import token_arrays
from vecstore.storage.corpora import StoredCorpus
from vecstore.storage.deltas import Deltas, append, open_deltas
from vecstore.storage.documents import Chosen, withdraw
from vecstore.storage.new_documents import insert_documents
from vecstore.sums.accumulate import Rows, accumulate
from vecstore.text.tokens import GAP


def add(
    connection: Connection, corpus: StoredCorpus, seeds: SeedSet, batch: Batch, presums: Presums | None
) -> Counter[str]:
    """Returns the counts for the log."""
    require_room(connection)
    deltas = _open(connection, corpus, batch, 1)
    encoded = token_arrays.encode(batch.tokens, batch.places)
    insert_documents(connection, deltas, batch.cells, batch.lengths, encoded)
    rows = sum_batch(batch, seeds, corpus.settings)
    if presums:
        rows = presums.passing(connection, deltas, batch.cells, batch.tokens.terms, rows)
    append(connection, deltas, batch.tokens.terms, rows)
    tokens = int(batch.lengths.sum())
    covered = tokens - _uncovered_tokens(batch, corpus.settings)
    return Counter(added=len(batch.lengths), tokens=tokens, covered_tokens=covered)


def subtract(connection: Connection, corpus: StoredCorpus, seeds: SeedSet, chosen: Chosen) -> int:
    """Leaves tombstones, and returns their number."""
    with closing(withdraw(connection, corpus, chosen)) as leaving, Spool(leaving) as spool:
        for documents in spool:
            for gather in in_batches(documents):
                batch = recall_batch(gather(), seeds, corpus.settings)
                negated = (-rows for rows in sum_batch(batch, seeds, corpus.settings))
                append(connection, _open(connection, corpus, batch, -1), batch.tokens.terms, negated)
        return spool.documents


def sum_batch(batch: Batch, seeds: SeedSet, settings: Settings) -> Iterator[Rows]:
    sections = seeds.sections(batch.tokens.terms, batch.places, settings)
    return accumulate(batch.tokens, batch.cells.bounds, sections, settings.split)


def _open(connection: Connection, corpus: StoredCorpus, batch: Batch, sign: int) -> Deltas:
    starts, labels, facets = map(batch.cells.values, ("starts", "label", "facet"))
    documents, tokens = (sign * batch.cells.sizes).tolist(), (sign * batch.cell_tokens()).tolist()
    return open_deltas(connection, corpus, starts, labels, facets, documents, tokens)


def _uncovered_tokens(batch: Batch, settings: Settings) -> int:
    """The tokens whose seed is a mere stand-in for a learned one."""
    if settings.kind == "hashed":
        return 0
    unknown = batch.places < 0
    if GAP in batch.tokens.terms:
        unknown[batch.tokens.terms.index(GAP)] = False
    return int(batch.tokens.counts()[unknown].sum())
