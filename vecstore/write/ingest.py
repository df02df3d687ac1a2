"""An ingest job, from its source to its summary."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

import pyarrow as pa
from tqdm import tqdm

from vecstore.database import Database, transaction
from vecstore.read.documents import read_documents
from vecstore.read.follow import follow_documents
from vecstore.read.options import ReadOptions
from vecstore.read.parts import is_paths
from vecstore.read.rejects import Reject, RejectsFile, stop
from vecstore.settings import Choices, Request, Settings, check_corpus_name
from vecstore.write.batch import BatchWriter, Policy
from vecstore.write.batches import Spool, in_rounds
from vecstore.write.corpora import StoredCorpus, find_corpus, get_corpus, insert_corpus
from vecstore.write.loader import Loader
from vecstore.write.relearn import relearn_if_due
from vecstore.write.retry import retrying
from vecstore.write.runs import Run, Summary, logged_run

if TYPE_CHECKING:
    from vecstore.write.seeding import Seeding

log = logging.getLogger("vecstore")


@dataclass(frozen=True)
class Job:
    """`rejects` is where `policy.skip_bad` puts bad records. `follow` reads standard input as it comes."""

    corpus: str
    source: Any
    read: ReadOptions = field(default_factory=ReadOptions)
    choices: Choices = field(default_factory=Choices)
    policy: Policy = field(default_factory=Policy)
    rejects: str | os.PathLike[str] | None = None
    follow: bool = False
    progress: bool = False


def ingest(database: Database, job: Job) -> Summary:
    check_corpus_name(job.corpus)
    request = Request(job.choices)
    with (
        logged_run(database, job.corpus, "ingest", describe(job.source)) as run,
        rejecting(database, job, run) as reject,
        ExitStack() as stack,
    ):
        corpus, created, total = existing_corpus(database, job.corpus, request), False, None
        if corpus:
            rounds: Iterable[pa.Table] = _read(job, corpus.settings, reject)
            rounds = rounds if job.follow else in_rounds(rounds)
        else:
            seeding = plan_seeding(database, request)
            tables = _read(job, seeding.settings, reject)
            rounds, total = _learn_from(job, seeding, tables, stack)
            corpus, created = create_corpus(database, job.corpus, request, seeding)

        bar = stack.enter_context(_bar(job, "storing", total))
        loader = Loader(BatchWriter(database, corpus, job.policy, run, created), reject, bar.update)
        for stretch in ([each] for each in rounds) if job.follow else [rounds]:
            loader.load(stretch)
            relearn_if_due(database, corpus)
        if loader.still_retracted:
            log.info(
                "%s documents stay retracted; --restore brings them back.", f"{loader.still_retracted:,}"
            )
    return run.summary


def existing_corpus(database: Database, name: str, request: Request) -> StoredCorpus | None:
    def attempt() -> StoredCorpus | None:
        with database.connection() as connection:
            return find_corpus(connection, name)

    if corpus := retrying(database, attempt):
        corpus.require_sums("ingest")
        request.require_same(name, corpus.settings)
    return corpus


def plan_seeding(database: Database, request: Request) -> "Seeding":
    from vecstore.write.seeding import Seeding

    def attempt() -> Seeding:
        with database.connection() as connection:
            return Seeding(connection, request)

    return retrying(database, attempt)


def create_corpus(
    database: Database, name: str, request: Request, seeding: "Seeding"
) -> tuple[StoredCorpus, bool]:
    """The corpus, and whether this job made it. Of jobs that start together, the first one's seeds count."""
    from vecstore.write.stored_seeds import store_seeds

    seeds, learned_tokens = seeding.finish()

    def attempt() -> tuple[StoredCorpus, bool]:
        with transaction(database) as connection:
            if corpus := insert_corpus(connection, name, seeding.settings):
                return store_seeds(connection, corpus, seeds, learned_tokens), True
            return get_corpus(connection, name), False

    corpus, created = retrying(database, attempt)
    corpus.require_sums("ingest")
    request.require_same(name, corpus.settings)
    return corpus, created


@contextmanager
def rejecting(database: Database, job: Job, run: Run) -> Iterator[Reject]:
    """What becomes of a bad record: it stops the job, or goes to a file and is counted."""
    if not job.policy.skip_bad:
        yield stop
        return
    name = "".join(letter if letter.isalnum() or letter in "-_" else "_" for letter in job.corpus[:50])
    with RejectsFile(job.rejects or f"{name}-{run.number}.rejects.jsonl") as rejects:
        yield rejects

    def count() -> None:
        with transaction(database) as connection:
            run.count(connection, rejected=rejects.count)

    if rejects.count:
        retrying(database, count)
        log.warning("%s bad records are in %s", f"{rejects.count:,}", rejects.path)


def describe(source: Any) -> str:
    if not is_paths(source):
        return "records"
    return str(source) if isinstance(source, str | os.PathLike) else " ".join(map(str, source))


def _read(job: Job, settings: Settings, reject: Reject) -> Iterator[pa.Table]:
    if job.follow:
        return follow_documents(job.read, epoch=settings.epoch, timezone=settings.timezone, reject=reject)
    return read_documents(
        job.source, job.read, epoch=settings.epoch, timezone=settings.timezone, reject=reject
    )


def _learn_from(
    job: Job, seeding: "Seeding", tables: Iterator[pa.Table], stack: ExitStack
) -> tuple[Iterable[pa.Table], int | None]:
    """Shows `seeding` the input, or the start of a stream. Returns rounds and, if known, a total."""
    if job.follow:
        first = list(seeding.watch(islice(tables, 1)))
        return chain(first, tables), None
    if not seeding.needs_sample:
        return in_rounds(tables), None
    spool = stack.enter_context(Spool(seeding.watch(_counted(job, tables))))
    if job.progress and seeding.settings.kind == "learned":
        log.info("Learning seeds for %s documents.", f"{spool.documents:,}")
    return spool, spool.documents


def _counted(job: Job, tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    with _bar(job, "reading", None) as bar:
        for table in tables:
            bar.update(len(table))
            yield table


def _bar(job: Job, stage: str, total: int | None) -> "tqdm[Any]":
    return tqdm(
        desc=stage, total=total, unit=" documents", leave=False, disable=None if job.progress else True
    )
