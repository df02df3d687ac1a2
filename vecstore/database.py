"""Where connections come from: a pool of our own, or the one that the caller lent us."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any, Protocol

import psycopg
from psycopg.pq import TransactionStatus
from psycopg.rows import tuple_row

from vecstore.db.connection import check_schema, open_connection
from vecstore.errors import translated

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
            if connection.info.transaction_status == TransactionStatus.IDLE:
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


class BorrowedDatabase:
    """`current` gives the caller's connection, which may differ from one transaction to the next."""

    borrowed = True

    def __init__(self, current: Callable[[], Connection]) -> None:
        self._current = current
        self._checked = False

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        with translated():
            connection = self._current()
            if not self._checked:
                check_schema(connection)
                self._checked = True
            yield connection

    def close(self) -> None:
        """The connection is the caller's to close."""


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
        idle = connection.info.transaction_status == TransactionStatus.IDLE
        if idle and not connection.autocommit:
            # Opens the caller's transaction, which the block below would otherwise commit.
            query(connection, "SELECT")
        with connection.transaction():
            if idle and connection.autocommit:
                query(connection, f"SET TRANSACTION ISOLATION LEVEL {mode}")
            yield connection
