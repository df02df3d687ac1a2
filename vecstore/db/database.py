"""Where connections come from: a pool of our own, or the one that the caller lent us."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any, Protocol

import psycopg
from psycopg.pq import TransactionStatus
from psycopg.rows import tuple_row

from vecstore.db.connection import check_schema, open_connection
from vecstore.errors import DatabaseError, UnsupportedError, translated

Connection = psycopg.Connection[Any]


class Database(Protocol):
    """`borrowed` means one connection, whose transaction the caller commits or rolls back."""

    borrowed: bool

    def connection(self) -> AbstractContextManager[Connection]: ...

    def close(self) -> None: ...


class OwnDatabase:
    """Autocommit connections to a URL, opened as threads need them and then kept."""

    borrowed = False

    def __init__(self, url: str | None = None) -> None:
        self.url = url
        self._idle: list[Connection] = []

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = open_connection(self.url)
        try:
            with translated():
                yield connection
        finally:
            if is_idle(connection):
                self._idle.append(connection)
            else:
                # What broke one connection has most likely broken the others.
                connection.close()
                self.close()

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    __del__ = close


class FirstUse:
    """Checks, once, that vecstore can work through connections that the application opened."""

    def __init__(self) -> None:
        self._passed = False

    def check(self, connection: Connection) -> None:
        if self._passed:
            return
        # Documents are sent as UTF-8 bytes, which another encoding would garble without an error.
        if connection.info.encoding != "utf-8":
            raise UnsupportedError(
                f"the connection's encoding is {connection.info.encoding}",
                "Connect with client_encoding=UTF8.",
            )
        check_schema(connection)
        self._passed = True


class BorrowedDatabase:
    """`current` gives the caller's connection, which may differ from one transaction to the next.

    Each use is a savepoint in the caller's transaction, so that no error of ours aborts it.
    """

    borrowed = True

    def __init__(self, current: Callable[[], Connection], first_use: FirstUse | None = None) -> None:
        self._current = current
        self._first_use = first_use or FirstUse()

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        with translated():
            connection = self._current()
            # After a savepoint that it failed to take, psycopg would refuse the caller's rollback.
            if connection.info.transaction_status == TransactionStatus.INERROR:
                raise DatabaseError("the caller's transaction has already failed", "Roll it back.", "25P02")
            self._first_use.check(connection)
            if is_idle(connection) and not connection.autocommit:
                # Opens the caller's transaction, which the block below would otherwise commit.
                query(connection, "SELECT")
            with nullcontext() if is_idle(connection) else connection.transaction():
                yield connection

    def close(self) -> None:
        """The connection is the caller's to close."""


def is_idle(connection: psycopg.BaseConnection[Any]) -> bool:
    """Whether it is open, and outside any transaction."""
    return connection.info.transaction_status == TransactionStatus.IDLE


def query(
    connection: Connection, statement: str, parameters: Sequence[Any] | Mapping[str, Any] | None = None
) -> list[tuple[Any, ...]]:
    """A statement's rows as tuples, whatever kind of cursor the connection makes by default."""
    with psycopg.Cursor(connection, row_factory=tuple_row) as cursor:
        cursor.execute(statement.encode(), parameters, binary=True, prepare=False)
        return cursor.fetchall() if cursor.description else []


@contextmanager
def transaction(database: Database, mode: str = "READ COMMITTED") -> Iterator[Connection]:
    """A transaction in an isolation `mode`, or a savepoint in the caller's."""
    with database.connection() as connection:
        if not is_idle(connection):
            yield connection
            return
        with connection.transaction():
            query(connection, f"SET TRANSACTION ISOLATION LEVEL {mode}")
            yield connection
