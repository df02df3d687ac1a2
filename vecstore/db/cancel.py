"""Stops the work that other threads do on a database, wherever they wait."""

import socket
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Lock, Thread
from typing import cast

import psycopg

from vecstore.db.database import Connection, Database, OwnDatabase

_REPEAT_SECONDS = 0.1
_GRACE_SECONDS = 1


class Cancelled(BaseException):
    """What Ctrl-C is to the main thread. While handling it, the work may use the database to tidy up."""


class Cancellable:
    """One job's use of a database. Others who share that are not disturbed by `cancel`."""

    def __init__(self, database: Database) -> None:
        self.borrowed = database.borrowed
        self._database = database
        self._busy: list[Connection] = []
        self._cut: set[Connection] = set()
        self._cancelled = False
        self._lock = Lock()

    @property
    def url(self) -> str:
        return cast(OwnDatabase, self._database).url

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        if self._cancelled and isinstance(sys.exception(), Cancelled):
            with self._database.connection() as connection:
                yield connection
            return
        self._require_wanted()
        with self._database.connection() as connection:
            with self._lock:
                self._require_wanted()
                self._busy.append(connection)
            try:
                yield connection
            finally:
                with self._lock:
                    self._busy.remove(connection)
                if connection in self._cut:
                    connection.close()
                self._require_wanted()

    def cancel(self) -> None:
        """Returns at once. Running statements fail, and no new transaction starts."""
        self._cancelled = True
        Thread(target=self._interrupt, daemon=True).start()

    def close(self) -> None:
        """The database is its owner's to close."""

    def _require_wanted(self) -> None:
        if self._cancelled:
            raise Cancelled

    def _interrupt(self) -> None:
        """Asks again and again, because the work may be between two statements."""
        deadline = time.monotonic() + _GRACE_SECONDS
        while True:
            # Under the lock, so that a late request cannot hit the connection's next user.
            with self._lock:
                if not (running := set(self._busy) - self._cut):
                    return
                for connection in running:
                    with suppress(psycopg.Error, OSError):
                        connection.cancel_safe(timeout=_GRACE_SECONDS)
                    if not self.borrowed and time.monotonic() > deadline:
                        self._cut.add(connection)
                        _cut_line(connection)
            time.sleep(_REPEAT_SECONDS)


def _cut_line(connection: Connection) -> None:
    """Frees a thread that waits for a server which does not answer."""
    with suppress(psycopg.Error, OSError), socket.socket(fileno=socket.dup(connection.fileno())) as line:
        line.shutdown(socket.SHUT_RDWR)
