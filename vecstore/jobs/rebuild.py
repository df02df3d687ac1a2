"""Makes a corpus's sums again from its stored documents, in one transaction."""

from contextlib import closing
from dataclasses import replace

from vecstore.db.database import Connection, Database, query
from vecstore.db.retry import in_transaction
from vecstore.errors import ArgumentError
from vecstore.jobs import store
from vecstore.jobs.batch import fold_increments
from vecstore.jobs.batches import Spool
from vecstore.jobs.corpora import StoredCorpus, begin_seed_version, get_corpus, lock_corpus
from vecstore.jobs.presum import Presum
from vecstore.jobs.runs import Summary, logged_run
from vecstore.jobs.seeding import Seeding
from vecstore.jobs.stored_documents import read_stored
from vecstore.jobs.stored_seeds import store_seeds
from vecstore.settings import Choices, Request

# The settings that a document's own row depends on.
_DOCUMENT_SETTINGS = ("epoch", "timezone", "tokenizer", "tokenizer_version")


def rebuild(database: Database, name: str | None, choices: Choices) -> Summary:
    """Relearn the seeds, with any settings changed. Readers see the old corpus until it commits."""
    request = Request(choices)
    corpus = in_transaction(database, lambda connection: get_corpus(connection, name))
    corpus.require_sums("rebuild")

    def attempt(connection: Connection) -> None:
        if not run.has_counted(connection):
            locked = lock_corpus(connection, corpus, "exclusive")
            run.count(connection, **rebuild_locked(database, connection, locked, request))

    with logged_run(database, corpus.name, "rebuild", None) as run:
        in_transaction(database, attempt)
    return run.summary


def rebuild_locked(
    database: Database, connection: Connection, corpus: StoredCorpus, request: Request
) -> dict[str, int]:
    """Returns the counts for the log."""
    seeding, old = Seeding(connection, request, corpus), corpus.settings
    if (old.epoch == "label") != (seeding.settings.epoch == "label"):
        raise ArgumentError(
            "a rebuild cannot turn dates into labels, or labels into dates", "Make a new corpus."
        )
    rewrite = any(getattr(old, each) != getattr(seeding.settings, each) for each in _DOCUMENT_SETTINGS)
    presum = Presum()
    counts = {"added": 0, "tokens": 0, "covered_tokens": 0}
    with closing(read_stored(connection, corpus)) as stored, Spool(seeding.watch(stored)) as spool:
        seeds, learned_tokens = seeding.finish()
        begin_seed_version(connection, corpus, seeding.settings)
        corpus = store_seeds(connection, replace(corpus, settings=seeding.settings), seeds, learned_tokens)
        query(connection, "SELECT vecstore._clear_sums(%s)", [corpus.id])
        if rewrite:
            query(connection, "SELECT vecstore._reread_saved_periods(%s)", [corpus.name])
            query(
                connection, "DELETE FROM vecstore._documents WHERE corpus_id = %s AND epoch > ''", [corpus.id]
            )
        for increment in store.increments(corpus, seeds, spool):
            store.add(connection, increment, presum, with_documents=rewrite)
            counts["added"] += len(increment.documents)
            counts["tokens"] += int(increment.token_counts.sum())
            counts["covered_tokens"] += increment.covered_tokens()
    fold_increments(connection, corpus, database, presum)
    return counts
