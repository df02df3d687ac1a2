"""An ingest job, from its source to its summary."""

import logging
import math
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import chain, islice
from typing import Protocol

import pyarrow as pa

from vecstore.db.database import Connection, Database
from vecstore.db.retry import in_transaction
from vecstore.errors import InputError, VecstoreError
from vecstore.jobs.batch import BatchWriter, catch_up
from vecstore.jobs.batches import Spool, in_rounds
from vecstore.jobs.corpora import StoredCorpus, find_corpus, get_corpus, insert_corpus
from vecstore.jobs.job import Job
from vecstore.jobs.options import IngestOptions
from vecstore.jobs.relearn import relearn_if_due
from vecstore.jobs.runs import Run, Summary, logged_run
from vecstore.jobs.seeding import Seeding
from vecstore.jobs.tally import Tally, load_rounds
from vecstore.read.documents import read_documents
from vecstore.read.follow import ending_on_signal, follow_documents
from vecstore.read.query import QueryRows
from vecstore.read.rejects import Reject, RejectsFile, stop
from vecstore.settings import Request, Settings

log = logging.getLogger("vecstore")
# How long a stream goes on before it tries again a relearning that could not be done.
_RELEARN_PAUSE_SECONDS = 600


class Feed(Protocol):
    """A job's input. A new corpus's `sample` is taken before the `load`."""

    def sample(self, seeding: Seeding) -> None: ...

    def load(self, writer: BatchWriter) -> Tally: ...


def ingest(database: Database, name: str | None, source: object, options: IngestOptions) -> Summary:
    if name is None:
        name = in_transaction(database, partial(get_corpus, name=None)).name
    job = Job.of(name, source, options)
    job.check(database)
    request = Request(job.choices)
    with (
        ExitStack() as stack,
        logged_run(database, job.corpus, "ingest", job.description) as run,
        _rejecting(job, run) as reject,
    ):
        corpus, created = in_transaction(database, partial(find_corpus, name=job.corpus)), False
        if corpus:
            _require_fit(corpus, request)
        feed = _feed(database, job, reject, stack)
        if not corpus:
            corpus, created = _create_corpus(database, job.corpus, request, feed)
        try:
            tally = feed.load(BatchWriter(database, corpus, job.policy, run, created))
        except InputError:
            with suppress(VecstoreError):
                catch_up(database, corpus)
            raise
        run.accepted = tally.accepted
        catch_up(database, corpus)
        relearn_if_due(database, corpus)
        if tally.still_retracted:
            log.info("%s documents stay retracted; --restore brings them back.", f"{tally.still_retracted:,}")
    return run.summary


def _feed(database: Database, job: Job, reject: Reject, stack: ExitStack) -> Feed:
    if job.scheduler:
        from vecstore.jobs.distributed import cluster_feed

        return stack.enter_context(cluster_feed(database, job, reject))
    if job.follow:
        return _Stream(job, reject, stack)
    if job.query is None:
        return _Source(job, job.source, reject, stack)
    rows = stack.enter_context(QueryRows(job.query, job.read))
    in_transaction(database, rows.fetch)
    return _Source(job, rows, reject, stack)


class _Source:
    """Input with an end. It is read once, so what the sample has seen waits in a spool."""

    def __init__(self, job: Job, source: object, reject: Reject, stack: ExitStack) -> None:
        self._job, self._source, self._reject, self._stack = job, source, reject, stack
        self._spool: Spool | None = None

    def sample(self, seeding: Seeding) -> None:
        tables = self._counted(self._read(seeding.settings))
        self._spool = self._stack.enter_context(Spool(seeding.watch(tables)))
        if self._job.progress and seeding.settings.kind == "learned":
            log.info("Learning seeds for %s documents.", f"{self._spool.documents:,}")

    def load(self, writer: BatchWriter) -> Tally:
        rounds = self._spool or in_rounds(self._read(writer.corpus.settings))
        with self._job.bar("storing", self._spool.documents if self._spool else None) as bar:
            return load_rounds(writer, rounds, self._reject, bar.update)

    def _read(self, settings: Settings) -> Iterator[pa.Table]:
        return read_documents(
            self._source,
            self._job.read,
            epoch=settings.epoch,
            timezone=settings.timezone,
            reject=self._reject,
        )

    def _counted(self, tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
        with self._job.bar("reading") as bar:
            for table in tables:
                bar.update(len(table))
                yield table


class _Stream:
    """Standard input, committed as it comes. The sample is what comes first."""

    def __init__(self, job: Job, reject: Reject, stack: ExitStack) -> None:
        self._job, self._reject = job, reject
        self._ending = stack.enter_context(ending_on_signal())
        self._tables: Iterator[pa.Table] | None = None

    def sample(self, seeding: Seeding) -> None:
        tables = self._read(seeding.settings)
        self._tables = chain(list(seeding.watch(islice(tables, 1))), tables)

    def load(self, writer: BatchWriter) -> Tally:
        tally, resume = Tally(), -math.inf
        with self._job.bar("storing") as bar:
            for table in self._tables or self._read(writer.corpus.settings):
                tally += load_rounds(writer, [table], self._reject, bar.update)
                if time.monotonic() > resume and not relearn_if_due(writer.database, writer.corpus):
                    resume = time.monotonic() + _RELEARN_PAUSE_SECONDS
        return tally

    def _read(self, settings: Settings) -> Iterator[pa.Table]:
        epoch, timezone = settings.epoch, settings.timezone
        return follow_documents(
            self._job.read, epoch=epoch, timezone=timezone, reject=self._reject, ending=self._ending
        )


def _create_corpus(database: Database, name: str, request: Request, feed: Feed) -> tuple[StoredCorpus, bool]:
    """The corpus, and whether this job made it. Of jobs that start together, the first one's seeds count."""
    seeding = in_transaction(database, partial(Seeding, request=request))
    if seeding.needs_sample:
        feed.sample(seeding)
    seeds, learned_tokens = seeding.finish()

    def create(connection: Connection) -> tuple[StoredCorpus, bool]:
        from vecstore.jobs.stored_seeds import store_seeds

        if corpus := insert_corpus(connection, name, seeding.settings):
            return store_seeds(connection, corpus, seeds, learned_tokens), True
        return get_corpus(connection, name), False

    corpus, created = in_transaction(database, create)
    _require_fit(corpus, request)
    # The input has been read already, as dates or as labels.
    if (corpus.settings.epoch == "label") != (seeding.settings.epoch == "label"):
        Request({"epoch": seeding.settings.epoch}).require_same(name, corpus.settings)
    return corpus, created


def _require_fit(corpus: StoredCorpus, request: Request) -> None:
    corpus.require_sums("ingest")
    request.require_same(corpus.name, corpus.settings)


@contextmanager
def _rejecting(job: Job, run: Run) -> Iterator[Reject]:
    """What becomes of a bad record: it stops the job, or goes to a file and is counted."""
    if not job.policy.skip_bad:
        yield stop
        return
    name = "".join(letter if letter.isalnum() or letter in "-_" else "_" for letter in job.corpus[:50])
    with RejectsFile(job.rejects or f"{name}-{run.number}.rejects.jsonl") as rejects:
        try:
            yield rejects
        finally:
            run.rejected = rejects.count
            if rejects.count:
                log.warning("%s bad records are in %s", f"{rejects.count:,}", rejects.path)
