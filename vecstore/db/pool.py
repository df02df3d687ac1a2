"""One process's connections to a URL: a first one, and psycopg_pool's for threads that find it busy."""

import logging
import selectors
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock, Thread
from typing import Any

import psycopg
from psycopg.pq import TransactionStatus
from psycopg_pool import ConnectionPool, PoolClosed

from vecstore.db.urls import CONNECTION_OPTIONS
from vecstore.db.version import check_schema

Connection = psycopg.Connection[Any]

# What the pool would print to stderr reaches the caller as an exception.
logging.getLogger("psycopg.pool").addHandler(logging.NullHandler())
_MOST_CONNECTIONS = 100
_WAIT_SECONDS = 600


class Pool:
    """A program with one thread always gets the first connection, so that its SET and temporary tables last.

    psycopg_pool connects in the background, and only logs a failure. So it is closed at the first one, and
    `connect`, which runs in the caller's thread, then starts the server or raises the cause.
    """

    def __init__(self, url: str) -> None:
        self._url = url
        self._first: Connection | None = None
        self._first_in_use = Lock()
        self._others: ConnectionPool | None = None
        self._opening = Lock()

    @contextmanager
    def connection(self, connect: Callable[[], Connection]) -> Iterator[Connection]:
        if self._first_in_use.acquire(blocking=False):
            try:
                if self._first is None or not _is_reusable(self._first):
                    self._close_first()
                    self._first = connect()
                yield self._first
            finally:
                if self._first is not None and not is_idle(self._first):
                    self._close_first()
                self._first_in_use.release()
        else:
            others, connection = self._take_another(connect)
            try:
                yield connection
            finally:
                if not is_idle(connection):
                    # What broke one connection has most likely broken the others.
                    others.close()
                others.putconn(connection)

    def close(self) -> None:
        if self._first_in_use.acquire(blocking=False):
            self._close_first()
            self._first_in_use.release()
        if self._others:
            self._others.close()

    def _close_first(self) -> None:
        if self._first is not None:
            self._first.close()

    def _take_another(self, connect: Callable[[], Connection]) -> tuple[ConnectionPool, Connection]:
        while True:
            others = self._open_others()
            try:
                connection = others.getconn()
            except PoolClosed:
                connect().close()
                continue
            if _is_reusable(connection):
                return others, connection
            others.close()
            others.putconn(connection)

    def _open_others(self) -> ConnectionPool:
        with self._opening:
            if self._others is None or self._others.closed:
                self._others = ConnectionPool(
                    self._url,
                    kwargs=CONNECTION_OPTIONS,
                    configure=check_schema,
                    min_size=0,
                    max_size=_MOST_CONNECTIONS,
                    timeout=_WAIT_SECONDS,
                    num_workers=1,
                    reconnect_timeout=0,
                    # A worker cannot close its own pool, which waits for the workers to end.
                    reconnect_failed=lambda pool: Thread(target=pool.close).start(),
                    open=True,
                )
            return self._others


def is_idle(connection: psycopg.BaseConnection[Any]) -> bool:
    """Whether it is open, and outside any transaction."""
    return connection.info.transaction_status == TransactionStatus.IDLE


def _is_reusable(connection: Connection) -> bool:
    """A server writes to an idle connection as it ends it. Looking for that costs no round trip."""
    if connection.closed:
        return False
    with selectors.DefaultSelector() as selector:
        selector.register(connection.fileno(), selectors.EVENT_READ)
        return not selector.select(0)
