"""Runs blocking work in a thread, and stops it when the awaiting task is cancelled."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import copy_context
from threading import Lock, Thread
from typing import Any, TypeVar, cast

import psycopg

from vecstore.db.database import Connection, Database, OwnDatabase

Result = TypeVar("Result")

# The loop's own few threads could all be waiting for a transaction that needs one more to finish.
_THREADS = ThreadPoolExecutor(1000, "vecstore-async")
_CANCEL_EVERY_SECONDS = 0.25


async def in_thread(database: Database, work: Callable[[Database], Result]) -> Result:
    """Never ends before the thread does, since the thread may be using the caller's connection."""
    stoppable = _Stoppable(database)
    running = _THREADS.submit(copy_context().run, work, stoppable)
    outcome = asyncio.wrap_future(running)
    try:
        await asyncio.wait([outcome])
    except asyncio.CancelledError:
        Thread(target=stoppable.stop, args=[running]).start()
        while not outcome.done():
            with suppress(asyncio.CancelledError):
                await asyncio.wait([outcome])
        # Marks it as seen, or asyncio would log it.
        outcome.exception()
        raise
    return outcome.result()


class _Stopped(BaseException):
    """What Ctrl-C is to a blocking caller."""


class _Stoppable:
    """Raises `_Stopped` in the work once only, so that the work can still tidy up."""

    def __init__(self, database: Database) -> None:
        self.borrowed = database.borrowed
        self._database = database
        self._in_use: list[Connection] = []
        self._stopping = False
        self._lock = Lock()

    @property
    def url(self) -> str | None:
        return cast(OwnDatabase, self._database).url

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        self._stop_if_asked()
        with self._database.connection() as connection:
            with self._lock:
                self._in_use.append(connection)
            try:
                yield connection
            finally:
                with self._lock:
                    self._in_use.remove(connection)
                self._stop_if_asked()

    def close(self) -> None:
        self._database.close()

    def stop(self, running: Future[Any]) -> None:
        """Cancels again and again, because the work may be between two statements."""
        with self._lock:
            self._stopping = True
        while self._stopping and not running.done():
            # Under the lock, so that a late request cannot hit the connection's next user.
            with self._lock, suppress(psycopg.Error):
                for connection in set(self._in_use) if self._stopping else ():
                    connection.cancel_safe(timeout=5)
            wait([running], _CANCEL_EVERY_SECONDS)

    def _stop_if_asked(self) -> None:
        with self._lock:
            asked, self._stopping = self._stopping, False
        if asked:
            raise _Stopped
