"""Makes a corpus again from its stored documents, in one transaction."""

from collections import Counter
from contextlib import closing
from dataclasses import replace

from vecstore.db.database import Connection, Database
from vecstore.db.retry import in_transaction
from vecstore.errors import ArgumentError
from vecstore.jobs.batch import placed_in_epochs, tokenize_round
from vecstore.jobs.presums import Presums
from vecstore.jobs.rounds import Spool
from vecstore.jobs.runs import Summary, logged_run
from vecstore.jobs.seeding import Seeding
from vecstore.jobs.summing import add
from vecstore.read.rejects import stop
from vecstore.read.schema import DOCUMENT_SCHEMA
from vecstore.settings import Choices, Request
from vecstore.storage.corpora import StoredCorpus, get_corpus, lock_corpus, start_again
from vecstore.storage.documents import read_stored
from vecstore.storage.parts import compact
from vecstore.storage.runs import count_work, has_counted
from vecstore.storage.seeds import load_seeds, store_seeds


def rebuild(database: Database, name: str | None, choices: Choices) -> Summary:
    """Relearn the seeds, with any settings changed. Readers see the old corpus until it commits."""
    request = Request(choices)
    corpus = in_transaction(database, lambda connection: get_corpus(connection, name))
    corpus.require_sums("rebuild")

    def attempt(connection: Connection) -> None:
        if not has_counted(connection, run.number):
            locked = lock_corpus(connection, corpus, "exclusive")
            count_work(connection, run.number, **rebuild_locked(database, connection, locked, request))

    with logged_run(database, corpus.name, "rebuild", None) as run:
        in_transaction(database, attempt)
    return run.summary


def rebuild_locked(
    database: Database,
    connection: Connection,
    corpus: StoredCorpus,
    request: Request,
    keep_axes: bool = False,
) -> Counter[str]:
    """Returns the counts for the log. With `keep_axes`, the new vectors lie near the old ones."""
    seeding = Seeding(connection, request, corpus)
    if (corpus.settings.epoch == "label") != (seeding.settings.epoch == "label"):
        raise ArgumentError(
            "a rebuild cannot turn dates into labels, or labels into dates", "Make a new corpus."
        )
    with closing(read_stored(connection, corpus)) as stored:
        placed = (
            placed_in_epochs(each.select(DOCUMENT_SCHEMA.names), seeding.settings, stop) for each in stored
        )
        spool = Spool(seeding.watch(placed))
    with spool:
        seeds, learned_tokens = seeding.finish(load_seeds(connection, corpus) if keep_axes else None)
        start_again(connection, corpus, seeding.settings)
        corpus = store_seeds(connection, replace(corpus, settings=seeding.settings), seeds, learned_tokens)
        counts = Counter(added=0)
        for documents in spool:
            presums = Presums(connection, corpus, documents)
            for batch in tokenize_round(documents, seeds, corpus.settings):
                counts.update(add(connection, corpus, seeds, batch, presums))
    compact(connection, corpus, wait_for_jobs=not database.borrowed)
    return counts
