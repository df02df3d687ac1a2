"""An ingest's input, read and written by the workers of a Dask cluster."""

import logging

from vecstore.jobs import cluster
from vecstore.jobs.job import Job
from vecstore.jobs.loader import THREADS, Tally
from vecstore.jobs.seeding import Seeding
from vecstore.jobs.worker_tasks import FileShard, LoadTask
from vecstore.jobs.writer import BatchWriter
from vecstore.read.rejects import Reject
from vecstore.read.shards import split_shards

log = logging.getLogger("vecstore")


class ClusterFeed:
    def __init__(self, workers: cluster.Cluster, job: Job, reject: Reject) -> None:
        self._workers, self._job, self._reject = workers, job, reject
        self._shards = [
            FileShard(each, job.read) for each in split_shards(job.source, job.read, cluster.SHARD_BYTES)
        ]

    def sample(self, seeding: Seeding) -> None:
        self._workers.sample(seeding, self._shards, self._job.policy.skip_bad)

    def load(self, writer: BatchWriter) -> Tally:
        # A later version of an id must be written later.
        in_turn = writer.policy.replace
        if in_turn and len(self._shards) > 1:
            log.info("With --replace, workers take the pieces of the input in turn.")
        threads = THREADS if in_turn else 1
        task = LoadTask(
            self._workers.url, writer.corpus, writer.policy, writer.run, writer.expect_new, threads
        )
        total = Tally()
        with self._job.bar("storing") as bar:
            for tally, rejected in self._workers.results("load", task, self._shards, in_turn):
                for record in rejected:
                    self._reject(record)
                bar.update(tally.accepted)
                total += tally
        return total
