"""psycopg_pool, made safe to fork, and quick to say why it cannot connect."""

import logging
import os
import selectors
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Lock, Thread
from typing import Any

import psycopg
from psycopg.pq import TransactionStatus
from psycopg_pool import ConnectionPool, PoolClosed

from vecstore.db.urls import CONNECTION_OPTIONS
from vecstore.db.version import check_schema

# What the pool would print to stderr reaches the caller as an exception.
logging.getLogger("psycopg.pool").addHandler(logging.NullHandler())
_MOST_CONNECTIONS = 100
_WAIT_SECONDS = 600


class Pool:
    """The pool connects in the background, and only logs a failure. So it is closed at the first one, and
    each new pool waits for `probe`, which connects in the caller's thread or raises.
    """

    def __init__(self, url: str) -> None:
        self._url = url
        # By process id. A forked child leaves its parent's entries untouched.
        self._pools: dict[int, ConnectionPool] = {}
        self._locks: dict[int, Lock] = {}

    @contextmanager
    def connection(self, probe: Callable[[], None]) -> Iterator[psycopg.Connection[Any]]:
        pool, connection = self._take(probe)
        try:
            yield connection
        finally:
            if connection.info.transaction_status != TransactionStatus.IDLE:
                # What broke one connection has most likely broken the others.
                pool.close()
            pool.putconn(connection)

    def close(self) -> None:
        if pool := self._pools.get(os.getpid()):
            pool.close()

    def _take(self, probe: Callable[[], None]) -> tuple[ConnectionPool, psycopg.Connection[Any]]:
        while True:
            pool = self._open_pool(probe)
            with suppress(PoolClosed):
                connection = pool.getconn()
                if not _has_input(connection):
                    return pool, connection
                # An idle connection is written to when the server ends it.
                pool.close()
                pool.putconn(connection)

    def _open_pool(self, probe: Callable[[], None]) -> ConnectionPool:
        process = os.getpid()
        if self._is_closed(process):
            probe()
        with self._locks.setdefault(process, Lock()):
            if self._is_closed(process):
                self._pools[process] = ConnectionPool(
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
            return self._pools[process]

    def _is_closed(self, process: int) -> bool:
        return process not in self._pools or self._pools[process].closed


def _has_input(connection: psycopg.Connection[Any]) -> bool:
    """Unlike the pool's own check, this costs no round trip."""
    with selectors.DefaultSelector() as selector:
        selector.register(connection.fileno(), selectors.EVENT_READ)
        return bool(selector.select(0))
