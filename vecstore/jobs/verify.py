"""Checks every stored sum and token array against the stored documents."""

from vecstore.db.database import Database, query, transaction
from vecstore.jobs.audit import Audit, Difference
from vecstore.storage.corpora import get_corpus, lock_corpus
from vecstore.storage.documents import Share


def verify(database: Database, name: str | None, scheduler: str | None) -> list[Difference]:
    """Reads one snapshot and writes nothing, so jobs may run meanwhile."""
    with transaction(database, "REPEATABLE READ") as connection:
        corpus = get_corpus(connection, name)
        corpus.require_sums("verify")
        if query(connection, "SHOW transaction_isolation") == [("read committed",)]:
            # The caller's transaction has no single snapshot, so writers must wait.
            corpus = lock_corpus(connection, corpus, "exclusive")
        audit = Audit(connection, corpus)
        if scheduler is None:
            audit.check_documents(Share())
        else:
            # Dask is an extra.
            from vecstore.jobs.cluster_jobs import audit_on_cluster

            audit_on_cluster(database, connection, audit, scheduler)
        return audit.differences()
