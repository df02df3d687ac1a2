"""Tries a transaction again after a passing fault."""

import logging
import random
import time
from collections.abc import Callable
from typing import TypeVar

from vecstore.database import Database
from vecstore.errors import TransientError, VecstoreError

Result = TypeVar("Result")
log = logging.getLogger("vecstore")
_PATIENCE_SECONDS = 120
_LOST_RACE = {"23505", "40P01"}
_RACES = 10


def retrying(database: Database, attempt: Callable[[], Result]) -> Result:
    """`attempt` must be safe to run again, even after a commit whose answer was lost.

    In a caller's transaction only a lost race is retried, since a savepoint can undo that.
    """
    deadline, failures = None, 0
    while True:
        try:
            return attempt()
        except VecstoreError as error:
            failures += 1
            deadline = deadline or time.monotonic() + _PATIENCE_SECONDS
            passing = isinstance(error, TransientError) and not database.borrowed
            if error.sqlstate in _LOST_RACE and failures <= _RACES:
                continue
            if not passing or time.monotonic() > deadline:
                raise
            log.warning("%s; trying again", error.message.splitlines()[0])
            time.sleep(random.uniform(0.5, 1) * min(0.1 * 2**failures, 5))
