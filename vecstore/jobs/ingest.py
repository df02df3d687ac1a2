"""An ingest job, from its source to its summary."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial

from vecstore.db.database import Connection, Database
from vecstore.db.retry import in_transaction
from vecstore.errors import InputError, VecstoreError, VecstoreWarning
from vecstore.jobs.feeds import Feed, open_feed
from vecstore.jobs.job import Job
from vecstore.jobs.loader import Tally
from vecstore.jobs.options import IngestOptions
from vecstore.jobs.relearn import relearn_if_due, warn_of_low_coverage
from vecstore.jobs.runs import Run, Summary, logged_run
from vecstore.jobs.seeding import Seeding
from vecstore.jobs.writer import BatchWriter, compact_leftovers
from vecstore.read.rejects import Reject, RejectsFile, stop
from vecstore.settings import Request
from vecstore.storage.corpora import StoredCorpus, find_corpus, get_corpus, insert_corpus, remember_columns
from vecstore.storage.parts import facets_alike

log = logging.getLogger("vecstore")


def ingest(database: Database, name: str | None, source: object, options: IngestOptions) -> Summary:
    if name is None:
        name = in_transaction(database, partial(get_corpus, name=None)).name
    job = Job.of(name, source, options)
    job.check()
    request, named_columns = Request(job.choices), job.read.named_columns()
    with (
        ExitStack() as stack,
        logged_run(database, job.corpus, "ingest", job.description) as run,
        _rejecting(job, run) as reject,
    ):
        corpus, created = in_transaction(database, partial(find_corpus, name=job.corpus)), False
        if corpus:
            _require_fit(corpus, request)
            job = replace(job, read=job.read.remembering(corpus.columns))
        feed = open_feed(database, job, reject, stack)
        if not corpus:
            corpus, created = _create_corpus(database, job, request, feed)
        try:
            tally = feed.load(BatchWriter(database, corpus, job.policy, run.number, created))
        except InputError:
            with suppress(VecstoreError):
                compact_leftovers(database, corpus)
            raise
        run.accepted = tally.accepted
        compact_leftovers(database, corpus)
        # A column that was first known by its default name, or not at all, gets the name that it has now.
        columns = named_columns | {role: name for role, name in corpus.columns.items() if name != role}
        if (columns := corpus.columns | columns) != corpus.columns:
            in_transaction(database, partial(remember_columns, corpus=corpus, columns=columns))
        run.relearned = relearn_if_due(database, corpus, tally) == "done"
        if not run.relearned and not (created and corpus.settings.has_own_seeds):
            warn_of_low_coverage(corpus, tally)
        _report(database, corpus, tally)
    return run.summary


def _create_corpus(database: Database, job: Job, request: Request, feed: Feed) -> tuple[StoredCorpus, bool]:
    """The corpus, and whether this job made it. Of jobs that start together, the first one's seeds count."""
    seeding = in_transaction(database, partial(Seeding, request=request))
    if seeding.needs_sample:
        feed.sample(seeding)
    # These load the compiled code, which the sample has begun to do in the background.
    from vecstore.jobs.estimate import announce_disk
    from vecstore.storage.seeds import store_seeds

    in_transaction(
        database, lambda each: announce_disk(each, seeding.sample, seeding.settings, job.read.facet)
    )
    seeds, learned_tokens = seeding.finish()

    def create(connection: Connection) -> tuple[StoredCorpus, bool]:
        if corpus := insert_corpus(connection, job.corpus, seeding.settings):
            return store_seeds(connection, corpus, seeds, learned_tokens), True
        return get_corpus(connection, job.corpus), False

    corpus, created = in_transaction(database, create)
    _require_fit(corpus, request)
    # The input has been read already, as dates or as labels.
    if (corpus.settings.epoch == "label") != (seeding.settings.epoch == "label"):
        Request({"epoch": seeding.settings.epoch}).require_same(job.corpus, corpus.settings)
    return corpus, created


def _require_fit(corpus: StoredCorpus, request: Request) -> None:
    corpus.require_sums("ingest")
    request.require_same(corpus.name, corpus.settings)


def _report(database: Database, corpus: StoredCorpus, tally: Tally) -> None:
    if tally.still_retracted:
        log.info("%s documents stay retracted; --restore brings them back.", f"{tally.still_retracted:,}")
    if tally.facets and (
        alike := in_transaction(database, partial(facets_alike, corpus=corpus, facets=tally.facets))
    ):
        listed = "; ".join(" and ".join(f'"{facet}"' for facet in facets) for facets in alike[:5])
        warnings.warn(
            f"some facets differ only in letter case, and are kept apart: {listed}\n"
            "Hint: Spell them alike and ingest with --replace, or join them with save_group.",
            VecstoreWarning,
            stacklevel=4,
        )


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
