"""An async psycopg connection, lent to a thread as a blocking one."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import psycopg
from psycopg.pq import PGnotify

from vecstore.db.database import Connection, is_idle
from vecstore.errors import translated


class _Blocking(psycopg.Connection[Any]):
    def __del__(self, *unused: Any) -> None:
        """It stays open, for its owner."""


@asynccontextmanager
async def blocking(owner: psycopg.AsyncConnection[Any]) -> AsyncIterator[Connection]:
    """The same libpq connection, and so the same transaction. The owner's queries wait meanwhile."""
    if is_idle(owner) and not owner.autocommit:
        # The owner begins the transaction, with its own isolation level and access mode.
        with translated():
            await psycopg.AsyncCursor(owner).execute("SELECT", prepare=False)
    async with owner.lock:
        pgconn = owner.pgconn
        on_notice, on_notify = pgconn.notice_handler, pgconn.notify_handler
        # The owner's handlers expect the loop's thread, so they hear of these afterwards.
        notifications: list[PGnotify] = []
        try:
            connection = _Blocking(pgconn)
            pgconn.notify_handler = notifications.append
            # Its statements' names would collide with the owner's.
            connection.prepare_threshold = None
            if is_idle(connection):
                connection.autocommit, connection.read_only = owner.autocommit, owner.read_only
            yield connection
        finally:
            pgconn.notice_handler, pgconn.notify_handler = on_notice, on_notify
            if on_notify:
                for notification in notifications:
                    on_notify(notification)
