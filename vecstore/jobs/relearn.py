"""A corpus that starts small gets new seeds as it grows."""

import logging

from vecstore.db.database import Connection, Database, query, transaction
from vecstore.db.retry import retrying
from vecstore.errors import InputError, VecstoreError
from vecstore.jobs.corpora import StoredCorpus, corpus_tokens, get_corpus, lock_corpus, try_lock_corpus
from vecstore.settings import Request

log = logging.getLogger("vecstore")
GROWTH = 4
FULL_SAMPLE_TOKENS = 10_000_000
# A caller's transaction is not held up by a larger rebuild than this.
_BORROWED_TOKENS = 1_000_000
# A queued lock holds up every new writer, so a job waits only so long for open transactions.
_LOCK_WAIT = "5s"
_LOCK_TIMED_OUT = "55P03"


def relearn_if_due(database: Database, corpus: StoredCorpus) -> bool:
    """False if it is still due. The job's documents are committed by now, so that is no error."""

    def attempt() -> bool:
        with transaction(database) as connection:
            if not (tokens := _tokens_if_due(connection, get_corpus(connection, corpus.name))):
                return True
            locked = _lock(database, connection, corpus, tokens)
            if locked and (tokens := _tokens_if_due(connection, locked)):
                from vecstore.jobs.rebuild import rebuild_locked

                log.info(
                    'Corpus "%s" has grown to %s tokens: relearning its seeds.', corpus.name, f"{tokens:,}"
                )
                rebuild_locked(database, connection, locked, Request({}))
            return locked is not None

    try:
        done = retrying(database, attempt)
    except InputError as error:
        log.warning('Corpus "%s" keeps its seeds, as relearning failed: %s', corpus.name, error)
        return False
    except VecstoreError as error:
        if error.sqlstate != _LOCK_TIMED_OUT:
            raise
        done = False
    if not done:
        log.warning(
            'Relearning the seeds of corpus "%s" is due: run an ingest job or `vecstore rebuild`.',
            corpus.name,
        )
    return done


def _tokens_if_due(connection: Connection, corpus: StoredCorpus) -> int:
    settings = corpus.settings
    if settings.frozen or corpus.learned_tokens >= FULL_SAMPLE_TOKENS:
        return 0
    if not (settings.kind == "learned" or settings.phrases or settings.stop_words.startswith("top:")):
        return 0
    tokens = corpus_tokens(connection, corpus)
    return tokens if tokens >= GROWTH * corpus.learned_tokens else 0


def _lock(
    database: Database, connection: Connection, corpus: StoredCorpus, tokens: int
) -> StoredCorpus | None:
    if database.borrowed:
        return try_lock_corpus(connection, corpus) if tokens < _BORROWED_TOKENS else None
    query(connection, f"SET LOCAL lock_timeout = '{_LOCK_WAIT}'")
    return lock_corpus(connection, corpus, "exclusive")
