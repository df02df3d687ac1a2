"""The part of an upgrade that SQL cannot do, since it needs the tokenizer."""

import logging
from contextlib import closing

from vecstore.db.database import Connection
from vecstore.jobs.batch import recall_batch
from vecstore.jobs.rounds import Spool, in_batches
from vecstore.storage import token_arrays
from vecstore.storage.corpora import get_corpus, lock_corpus
from vecstore.storage.documents import read_without_token_arrays
from vecstore.storage.new_documents import set_token_arrays
from vecstore.storage.parts import complete_rollups
from vecstore.storage.seeds import load_seeds

log = logging.getLogger("vecstore")


def complete_corpus(connection: Connection, name: str) -> None:
    """Give a corpus of format 1 its token arrays and rollups."""
    corpus = lock_corpus(connection, get_corpus(connection, name), "shared")
    seeds, done = load_seeds(connection, corpus), 0
    with closing(read_without_token_arrays(connection, corpus)) as stored, Spool(stored) as spool:
        for documents in spool:
            log.info(
                'Corpus "%s": making token arrays, from document %d of %d.', name, done + 1, spool.documents
            )
            for gather in in_batches(documents):
                batch = recall_batch(gather(), seeds, corpus.settings)
                encoded = token_arrays.encode(batch.tokens, batch.places)
                set_token_arrays(connection, corpus, batch.cells.documents, encoded)
            done += len(documents)
    log.info('Corpus "%s": making rollups.', name)
    complete_rollups(connection, corpus)
