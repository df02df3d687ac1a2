"""Rebuild and verify on a Dask cluster, whose workers read the stored documents themselves."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from vecstore.db.database import Connection, Database, query
from vecstore.db.retry import in_transaction
from vecstore.errors import VecstoreError
from vecstore.jobs import cluster
from vecstore.jobs.audit import Audit
from vecstore.jobs.seeding import Seeding
from vecstore.jobs.worker_tasks import AuditTask, LoadTask, StoredShard
from vecstore.jobs.writer import Policy, compact_leftovers
from vecstore.storage.corpora import StoredCorpus, delete_stand_in, insert_stand_in, start_again, take_over
from vecstore.storage.documents import split_stored
from vecstore.storage.seeds import store_seeds


def rebuild_on_cluster(
    database: Database,
    connection: Connection,
    corpus: StoredCorpus,
    seeding: Seeding,
    run: int,
    scheduler: str,
) -> None:
    """Workers cannot share this transaction, so they fill a hidden stand-in, which the corpus takes over."""
    with cluster.Cluster(database, scheduler) as workers:
        shares = split_stored(connection, corpus, cluster.SHARD_BYTES)
        shards = [StoredShard(workers.url, corpus, share) for share in shares]
        if seeding.needs_sample:
            workers.sample(seeding, shards, skip_bad=False)
        seeds, learned_tokens = seeding.finish()
        start_again(connection, corpus, seeding.settings)
        store_seeds(connection, replace(corpus, settings=seeding.settings), seeds, learned_tokens)

        def create(other: Connection) -> StoredCorpus:
            return store_seeds(other, insert_stand_in(other, corpus, seeding.settings), seeds, learned_tokens)

        stand_in = in_transaction(database, create)
        try:
            list(
                workers.results(
                    "load", LoadTask(workers.url, stand_in, Policy(), run, expect_new=True), shards
                )
            )
            compact_leftovers(database, stand_in)
        except BaseException:
            with suppress(VecstoreError):
                in_transaction(database, partial(delete_stand_in, corpus=corpus))
            raise
    take_over(connection, corpus, stand_in)


def audit_on_cluster(database: Database, connection: Connection, audit: Audit, scheduler: str) -> None:
    [(snapshot,)] = query(connection, "SELECT pg_export_snapshot()")
    with cluster.Cluster(database, scheduler) as workers:
        shares = split_stored(connection, audit.corpus, cluster.SHARD_BYTES)
        for findings in workers.results("verify", AuditTask(workers.url, audit.corpus, snapshot), shares):
            audit.findings.merge(findings)
