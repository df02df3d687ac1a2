"""Tries a transaction again after a passing fault."""

import logging
import random
import time
from collections.abc import Callable
from itertools import count
from typing import TypeVar

from psycopg import pq
from psycopg.conninfo import make_conninfo

from vecstore.db.database import Connection, Database, OwnDatabase, transaction
from vecstore.errors import TransientError, VecstoreError

Result = TypeVar("Result")
log = logging.getLogger("vecstore")
_PATIENCE_SECONDS = 120
# Between a restart's stop and its start, a server is as silent as a wrong address.
_SILENT_SECONDS = 1
_DUPLICATE, _DEADLOCK, _LOCK_TIMEOUT = "23505", "40P01", "55P03"
# These tries are made however long each takes, and in a caller's transaction too.
_SURE_TRIES = 4


def retrying(database: Database, attempt: Callable[[], Result]) -> Result:
    """`attempt` must be safe to run again, even after a commit whose answer was lost.

    In a caller's transaction only a lost race is retried, since a savepoint can undo that.
    """
    deadline, failures = None, 0
    while True:
        try:
            return attempt()
        except VecstoreError as error:
            lost_race = error.sqlstate in (_DUPLICATE, _DEADLOCK)
            # Whoever set a lock timeout has chosen how long to wait.
            passing = isinstance(error, TransientError) and error.sqlstate != _LOCK_TIMEOUT
            if not lost_race and (database.borrowed or not passing):
                raise
            failures += 1
            deadline = deadline or time.monotonic() + (0 if database.borrowed else _PATIENCE_SECONDS)
            if failures >= _SURE_TRIES and time.monotonic() >= deadline:
                if error.sqlstate != _DUPLICATE:
                    raise
                raise TransientError(
                    "another transaction stored the same documents meanwhile",
                    "Try again in a new transaction.",
                    "40001",
                ) from error
            if not lost_race:
                log.warning("%s; trying again", error.message.splitlines()[0])
            time.sleep(random.uniform(0.5, 1) * min(0.02 * 2**failures, 2))


def in_transaction(database: Database, work: Callable[[Connection], Result]) -> Result:
    """`work` in a transaction, which is retried."""

    def attempt() -> Result:
        with transaction(database) as connection:
            return work(connection)

    return retrying(database, attempt)


def first_contact(database: OwnDatabase) -> None:
    """Connect, waiting for a server that says it is restarting, but not for a wrong URL or password."""
    started = time.monotonic()
    patience, refusals = _SILENT_SECONDS, count()
    while True:
        try:
            with database.connection():
                return
        except TransientError as error:
            if time.monotonic() > started + patience:
                raise
            state = pq.PGconn.ping(make_conninfo(database.url, connect_timeout=2).encode())
            # A server that is ready now may have become so just after it refused.
            if state in (pq.Ping.OK, pq.Ping.NO_ATTEMPT) and next(refusals):
                raise
            if state == pq.Ping.REJECT and patience == _SILENT_SECONDS:
                log.warning("%s; waiting for the server", error.message.splitlines()[0])
                patience = _PATIENCE_SECONDS
        time.sleep(0.2)
