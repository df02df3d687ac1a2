"""A corpus that starts small gets new seeds as it grows, or as its vocabulary changes."""

import logging
import shlex
import warnings
from typing import Literal

from vecstore.db.database import Connection, Database, query, transaction
from vecstore.db.retry import retrying
from vecstore.errors import InputError, VecstoreError, VecstoreWarning
from vecstore.jobs.loader import Tally
from vecstore.jobs.seeding import Seeding
from vecstore.settings import Request
from vecstore.storage.corpora import StoredCorpus, corpus_size, get_corpus, lock_corpus, try_lock_corpus
from vecstore.storage.runs import count_work, finish_run, insert_run

Relearning = Literal["not due", "done", "put off"]

log = logging.getLogger("vecstore")
GROWTH = 4
FULL_SAMPLE_TOKENS = 10_000_000
# New text that the seeds hardly cover brings relearning forward, though never to every run.
_LOW_COVERAGE, _GROWTH_AT_LOW_COVERAGE = 0.5, 1.25
# A shorter run's coverage may be low by chance.
_TELLING_TOKENS = 500
# A caller's transaction is not held up by a larger rebuild than this.
_BORROWED_TOKENS = 1_000_000
# A queued lock holds up every new writer, so a job waits only so long for open transactions.
_LOCK_WAIT = "5s"
_LOCK_TIMED_OUT = "55P03"


def relearn_if_due(database: Database, corpus: StoredCorpus, tally: Tally) -> Relearning:
    """The job's documents are committed by now, so it is no error if this must be put off."""
    growth = _GROWTH_AT_LOW_COVERAGE if _has_low_coverage(tally) else GROWTH

    def attempt() -> Relearning:
        with transaction(database) as connection:
            if not (tokens := _tokens_if_due(connection, get_corpus(connection, corpus.name), growth)):
                return "not due"
            if not (locked := _lock(database, connection, corpus, tokens)):
                return "put off"
            if not _tokens_if_due(connection, locked, growth):
                return "not due"
            _relearn(database, connection, locked, tokens)
            return "done"

    try:
        outcome = retrying(database, attempt)
    except InputError as error:
        log.warning('Corpus "%s" keeps its seeds, as relearning failed: %s', corpus.name, error)
        return "put off"
    except VecstoreError as error:
        if error.sqlstate != _LOCK_TIMED_OUT:
            raise
        outcome = "put off"
    if outcome == "put off":
        log.warning(
            'Relearning the seeds of corpus "%s" is due: run an ingest job or `vecstore rebuild`.',
            corpus.name,
        )
    elif outcome == "done":
        warnings.warn(
            f'corpus "{corpus.name}" has outgrown its seeds, and has new ones. Vectors that you saved '
            "are now only near their terms\nHint: Fetch them again. --freeze keeps seeds for good.",
            VecstoreWarning,
            stacklevel=4,
        )
    return outcome


def warn_of_low_coverage(corpus: StoredCorpus, tally: Tally) -> None:
    if _has_low_coverage(tally):
        flag = "" if corpus.settings.has_own_seeds else " --seeds learned"
        warnings.warn(
            f'the seeds of corpus "{corpus.name}" cover {tally.covered_tokens / tally.tokens:.0%} of the new '
            "text, so its terms get poor neighbours\n"
            f"Hint: `vecstore rebuild {shlex.quote(corpus.name)}{flag}` learns seeds from all the text.",
            VecstoreWarning,
            stacklevel=4,
        )


def _has_low_coverage(tally: Tally) -> bool:
    return tally.tokens >= _TELLING_TOKENS and tally.covered_tokens < _LOW_COVERAGE * tally.tokens


def _tokens_if_due(connection: Connection, corpus: StoredCorpus, growth: float) -> int:
    settings = corpus.settings
    if settings.frozen or corpus.learned_tokens >= FULL_SAMPLE_TOKENS:
        return 0
    if not (settings.kind == "learned" or settings.phrases or settings.stop_words.startswith("top:")):
        return 0
    _, tokens = corpus_size(connection, corpus)
    return tokens if tokens >= growth * corpus.learned_tokens else 0


def _lock(
    database: Database, connection: Connection, corpus: StoredCorpus, tokens: int
) -> StoredCorpus | None:
    if database.borrowed:
        return try_lock_corpus(connection, corpus) if tokens < _BORROWED_TOKENS else None
    query(connection, f"SET LOCAL lock_timeout = '{_LOCK_WAIT}'")
    return lock_corpus(connection, corpus, "exclusive")


def _relearn(database: Database, connection: Connection, corpus: StoredCorpus, tokens: int) -> None:
    # A run that finds nothing new need not load the compiled code.
    from vecstore.jobs.rebuild import rebuild_locked

    log.info('Corpus "%s" has grown to %s tokens: relearning its seeds.', corpus.name, f"{tokens:,}")
    run = insert_run(connection, corpus.name, "relearn", None).id
    seeding = Seeding(connection, Request({}), corpus)
    count_work(connection, run, **rebuild_locked(database, connection, corpus, seeding, keep_axes=True))
    finish_run(connection, run, "done")
