"""Where connections come from: a pool of our own, or the one that the caller lent us."""

import os
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial
from typing import Any, Protocol

import psycopg
from psycopg.pq import TransactionStatus
from psycopg.rows import tuple_row

from vecstore.db.pool import Connection as Connection
from vecstore.db.pool import Pool
from vecstore.db.pool import is_idle as is_idle
from vecstore.db.urls import connect
from vecstore.db.version import check_ledger, check_schema
from vecstore.errors import DatabaseError, SchemaError, TransientError, UnsupportedError, translated

# The process in which each of the application's connections was first seen.
_PROCESSES = weakref.WeakKeyDictionary[Connection, int]()


class Database(Protocol):
    """`borrowed` means one connection, whose transaction the caller commits or rolls back."""

    borrowed: bool

    def connection(self) -> AbstractContextManager[Connection]: ...

    def close(self) -> None: ...


class OwnDatabase:
    """A pool of autocommit connections to a URL. `prepare` starts and upgrades a server that is ours."""

    borrowed = False

    def __init__(self, url: str, prepare: Callable[[], None] | None = None) -> None:
        self.url = url
        self._prepare = prepare
        # By process id. A forked child neither uses nor closes its parent's connections.
        self._pools: defaultdict[int, Pool] = defaultdict(partial(Pool, url))
        weakref.finalize(self, _close_own, self._pools)

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        with translated(), self._pools[os.getpid()].connection(self.open) as connection:
            yield connection

    def open(self) -> Connection:
        """A connection outside the pool, with its schema checked."""
        if self._prepare:
            with suppress(TransientError, SchemaError):
                return self._open_checked()
            self._prepare()
        return self._open_checked()

    def close(self) -> None:
        _close_own(self._pools)

    def _open_checked(self) -> Connection:
        connection = connect(self.url)
        try:
            check_schema(connection)
        except BaseException:
            connection.close()
            raise
        return connection


def _close_own(pools: Mapping[int, Pool]) -> None:
    pools[os.getpid()].close()


class FirstUse:
    """Checks, once, that vecstore can work through connections that the application opened."""

    def __init__(self) -> None:
        self._passed = False

    def check(self, connection: Connection) -> None:
        require_unforked(connection)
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


def require_unforked(connection: Connection) -> None:
    """Two processes on one connection would get each other's answers."""
    if _PROCESSES.setdefault(connection, os.getpid()) != os.getpid():
        raise UnsupportedError(
            "this connection belongs to the process that this one was forked from",
            "Open a connection in each process, or connect with a URL.",
        )


def query(
    connection: Connection, statement: str, parameters: Sequence[Any] | Mapping[str, Any] | None = None
) -> list[tuple[Any, ...]]:
    """A statement's rows as tuples, whatever kind of cursor the connection makes by default."""
    with psycopg.Cursor(connection, row_factory=tuple_row) as cursor:
        cursor.execute(statement.encode(), parameters, binary=True, prepare=False)
        return cursor.fetchall() if cursor.description else []


@contextmanager
def transaction(
    database: Database, mode: str = "READ COMMITTED", *, keep_timeouts: bool = False
) -> Iterator[Connection]:
    """A transaction in an isolation `mode`, or a savepoint in the caller's, whose settings stay as they are.

    The schema is checked, and no upgrade can change it before the transaction ends. The server's timeouts
    are meant for queries, so they are lifted, as pg_dump lifts them.
    """
    with database.connection() as connection:
        is_own = is_idle(connection)
        with connection.transaction() if is_own else nullcontext():
            statements = [f"SET TRANSACTION ISOLATION LEVEL {mode}"] if is_own else []
            if is_own and not keep_timeouts:
                statements += [f"SET LOCAL {timeout} = 0" for timeout in _timeouts(connection)]
            check_ledger(connection, after=statements)
            yield connection


def _timeouts(connection: Connection) -> list[str]:
    newer = ["transaction_timeout"] if connection.info.server_version >= 170000 else []
    return ["statement_timeout", "idle_in_transaction_session_timeout", *newer]
