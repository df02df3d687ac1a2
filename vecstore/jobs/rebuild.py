"""Makes a corpus again from its stored documents, in one transaction."""

from collections import Counter
from contextlib import closing
from dataclasses import replace

from vecstore.db.database import Connection, Database, transaction
from vecstore.db.retry import in_transaction
from vecstore.errors import ArgumentError
from vecstore.jobs.batch import placed_in_epochs, tokenize_round
from vecstore.jobs.presums import Presums
from vecstore.jobs.rounds import Spool
from vecstore.jobs.runs import Summary, logged_run
from vecstore.jobs.seeding import Seeding
from vecstore.jobs.summing import add
from vecstore.read.rejects import stop
from vecstore.settings import Choices, Request
from vecstore.storage.corpora import StoredCorpus, delete_stand_in, get_corpus, lock_corpus, start_again
from vecstore.storage.documents import Share, read_stored
from vecstore.storage.parts import compact
from vecstore.storage.runs import count_work, has_counted
from vecstore.storage.seeds import load_seeds, store_seeds


def rebuild(database: Database, name: str | None, choices: Choices, scheduler: str | None) -> Summary:
    """Relearn the seeds, with any settings changed. Readers see the old corpus until it commits."""
    request = Request(choices)
    corpus = in_transaction(database, lambda connection: get_corpus(connection, name))
    corpus.require_sums("rebuild")

    def attempt(connection: Connection) -> None:
        locked = lock_corpus(connection, corpus, "exclusive")
        seeding = Seeding(connection, request, locked)
        if (locked.settings.epoch == "label") != (seeding.settings.epoch == "label"):
            raise ArgumentError(
                "a rebuild cannot turn dates into labels, or labels into dates", "Make a new corpus."
            )
        if scheduler is not None:
            # Dask is an extra.
            from vecstore.jobs.cluster_jobs import rebuild_on_cluster

            rebuild_on_cluster(database, connection, locked, seeding, run.number, scheduler)
        elif not has_counted(connection, run.number):
            delete_stand_in(connection, locked)
            count_work(connection, run.number, **rebuild_locked(database, connection, locked, seeding))

    with logged_run(database, corpus.name, "rebuild", None) as run:
        if scheduler is None:
            in_transaction(database, attempt)
        else:
            # The workers have counted their work, so a second try would count it twice.
            with transaction(database) as connection:
                attempt(connection)
    return run.summary


def rebuild_locked(
    database: Database,
    connection: Connection,
    corpus: StoredCorpus,
    seeding: Seeding,
    keep_axes: bool = False,
) -> Counter[str]:
    """Returns the counts for the log. With `keep_axes`, the new vectors lie near the old ones."""
    with closing(read_stored(connection, corpus, Share())) as stored:
        spool = Spool(seeding.watch(placed_in_epochs(each, seeding.settings, stop) for each in stored))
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
