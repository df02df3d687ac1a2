"""Ends the work of a job's threads at once, wherever they wait."""

import os
import socket
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from threading import Lock

import psycopg

from vecstore.db.database import Connection, Database


class Abandonable:
    """One job's use of a database. Others who share that are not disturbed by `abandon`."""

    def __init__(self, database: Database) -> None:
        self.borrowed = database.borrowed
        self._database = database
        self._busy: list[Connection] = []
        self._abandoned = False
        self._lock = Lock()

    @contextmanager
    def connection(self) -> Iterator[Connection]:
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
                    if self._abandoned and not self.borrowed:
                        connection.close()
                        self._require_wanted()

    def abandon(self) -> None:
        """Open transactions roll back, and no new one starts."""
        with self._lock:
            self._abandoned = True
            for connection in self._busy:
                # Cutting the line stops this side. The cancel stops a server that is not listening to it.
                with suppress(psycopg.Error, OSError):
                    connection.cancel_safe(timeout=1)
                with (
                    suppress(psycopg.Error, OSError),
                    socket.socket(fileno=os.dup(connection.fileno())) as line,
                ):
                    line.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        """The database is its owner's to close."""

    def _require_wanted(self) -> None:
        if self._abandoned:
            raise CancelledError
