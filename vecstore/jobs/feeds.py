"""The ways in which an ingest's documents arrive."""

import logging
import math
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, islice
from typing import Protocol

import pyarrow as pa

from vecstore.db.database import Database
from vecstore.db.retry import in_transaction
from vecstore.jobs.job import Job
from vecstore.jobs.loader import Loader, Tally
from vecstore.jobs.relearn import relearn_if_due
from vecstore.jobs.rounds import Spool, in_rounds
from vecstore.jobs.seeding import Seeding
from vecstore.jobs.sync import find_gone, retract_gone
from vecstore.jobs.writer import BatchWriter
from vecstore.read.documents import read_documents
from vecstore.read.follow import ending_on_signal, follow_documents
from vecstore.read.query import QueryRows
from vecstore.read.rejects import BadRecord, Reject
from vecstore.settings import Settings

log = logging.getLogger("vecstore")
# How long a stream goes on before it tries again a relearning that could not be done.
_RELEARN_PAUSE_SECONDS = 600


class Feed(Protocol):
    """A job's input. A new corpus's `sample` is taken before the `load`."""

    def sample(self, seeding: Seeding) -> None: ...

    def load(self, writer: BatchWriter) -> Tally: ...


def open_feed(database: Database, job: Job, reject: Reject, stack: ExitStack) -> Feed:
    if job.scheduler is not None:
        # Dask is an extra.
        from vecstore.jobs.cluster import Cluster
        from vecstore.jobs.cluster_feed import ClusterFeed

        return ClusterFeed(stack.enter_context(Cluster(database, job.scheduler)), job, reject)
    if job.follow:
        return Stream(job, reject, stack)
    if job.query is None:
        return Finite(job, job.source, reject, stack)
    rows = stack.enter_context(QueryRows(job.query, job.read))
    in_transaction(database, rows.fetch)
    return Finite(job, rows, reject, stack)


class Finite:
    """Input with an end. It is read once, so what a sample or a sync has seen waits in a spool."""

    def __init__(self, job: Job, source: object, reject: Reject, stack: ExitStack) -> None:
        self._job, self._source, self._reject, self._stack = job, source, reject, stack
        self._spool: Spool | None = None
        self._unreadable = 0

    def sample(self, seeding: Seeding) -> None:
        spool = self._spooled(seeding.watch(self._read(seeding.settings)))
        if self._job.progress and seeding.settings.kind == "learned":
            log.info("Learning seeds for %s documents.", f"{spool.documents:,}")

    def load(self, writer: BatchWriter) -> Tally:
        gone = []
        if self._job.sync:
            spool = self._spool or self._spooled(self._read(writer.corpus.settings))
            gone = find_gone(writer, spool, self._unreadable, self._job.yes)
        rounds = self._spool or in_rounds(self._read(writer.corpus.settings))
        with self._job.bar("storing", self._spool.documents if self._spool else None) as bar:
            tally = Loader(writer, self._reject, bar.update).load(rounds)
        retract_gone(writer, gone)
        return tally

    def _read(self, settings: Settings) -> Iterator[pa.Table]:
        def reject(record: BadRecord) -> None:
            self._unreadable += 1
            self._reject(record)

        epoch, timezone = settings.epoch, settings.timezone
        return read_documents(self._source, self._job.read, epoch=epoch, timezone=timezone, reject=reject)

    def _spooled(self, tables: Iterable[pa.Table]) -> Spool:
        def counted() -> Iterator[pa.Table]:
            with self._job.bar("reading") as bar:
                for table in tables:
                    bar.update(len(table))
                    yield table

        self._spool = self._stack.enter_context(Spool(counted()))
        return self._spool


class Stream:
    """Standard input, committed as it comes. The sample is what comes first."""

    def __init__(self, job: Job, reject: Reject, stack: ExitStack) -> None:
        self._job, self._reject = job, reject
        self._ending = stack.enter_context(ending_on_signal())
        self._tables: Iterator[pa.Table] | None = None

    def sample(self, seeding: Seeding) -> None:
        tables = self._read(seeding.settings)
        self._tables = chain(list(seeding.watch(islice(tables, 1))), tables)

    def load(self, writer: BatchWriter) -> Tally:
        total, resume = Tally(), -math.inf
        with self._job.bar("storing") as bar:
            for table in self._tables or self._read(writer.corpus.settings):
                tally = Loader(writer, self._reject, bar.update).load([table])
                total += tally
                if (
                    time.monotonic() > resume
                    and relearn_if_due(writer.database, writer.corpus, tally) == "put off"
                ):
                    resume = time.monotonic() + _RELEARN_PAUSE_SECONDS
        return total

    def _read(self, settings: Settings) -> Iterator[pa.Table]:
        epoch, timezone = settings.epoch, settings.timezone
        return follow_documents(
            self._job.read, epoch=epoch, timezone=timezone, reject=self._reject, ending=self._ending
        )
