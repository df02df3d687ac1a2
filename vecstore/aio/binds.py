"""The async API on SQLAlchemy's connections."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, ExitStack, contextmanager
from typing import Any, TypeAlias

import sqlalchemy
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, AsyncSession, async_scoped_session
from sqlalchemy.orm import Session

from vecstore.aio.blocking import blocking
from vecstore.aio.runners import JoiningRunner, OwnRunner, Runner
from vecstore.aio.worker import Result
from vecstore.db.database import Connection, Database
from vecstore.db.engines import (
    EngineDatabase,
    begun,
    database_of,
    driver_connection,
    pooled,
    require_psycopg,
    session_connection,
)
from vecstore.errors import ArgumentError

AsyncBind: TypeAlias = (
    sqlalchemy.URL | AsyncEngine | AsyncConnection | AsyncSession | async_scoped_session[Any]
)


def runner_of(bind: AsyncBind) -> Runner:
    if isinstance(bind, sqlalchemy.URL):
        return OwnRunner(database_of(bind))
    if isinstance(bind, AsyncSession):
        return JoiningRunner(lambda: bind.run_sync(_session_joined))
    if isinstance(bind, async_scoped_session):
        return JoiningRunner(lambda: bind().run_sync(_session_joined))
    if not isinstance(bind, AsyncEngine | AsyncConnection):
        raise ArgumentError(
            f"cannot connect through {type(bind).__module__}.{type(bind).__name__}",
            "Pass a URL, a psycopg 3 AsyncConnection, or a SQLAlchemy AsyncEngine, AsyncConnection or "
            "AsyncSession. For their blocking forms, call vecstore.connect.",
        )
    require_psycopg(bind.dialect)
    if isinstance(bind, AsyncEngine):
        return _EngineRunner(_EngineDatabase(bind.sync_engine))
    return JoiningRunner(lambda: bind.run_sync(_joined))


def _joined(connection: sqlalchemy.Connection) -> Any:
    require_psycopg(connection.dialect)
    return driver_connection(begun(connection))


def _session_joined(session: Session) -> Any:
    return _joined(session_connection(session))


class _EngineDatabase(EngineDatabase):
    """Threads ask the loop for connections from the application's pool."""

    loop: asyncio.AbstractEventLoop

    @contextmanager
    def _lent(self) -> Iterator[Connection]:
        stack = AsyncExitStack()
        try:
            yield asyncio.run_coroutine_threadsafe(self._take(stack), self.loop).result()
        finally:
            asyncio.run_coroutine_threadsafe(stack.aclose(), self.loop).result()

    async def _take(self, stack: AsyncExitStack) -> Connection:
        # An async engine's blocking calls work only inside `run_sync`, which any session offers.
        taken, run_sync = ExitStack(), AsyncSession().run_sync
        stack.push_async_callback(run_sync, lambda _: taken.close())
        lent = await run_sync(lambda _: taken.enter_context(pooled(self._engine)))
        return await stack.enter_async_context(blocking(driver_connection(lent)))


class _EngineRunner(OwnRunner):
    _database: _EngineDatabase

    async def run(self, work: Callable[[Database], Result]) -> Result:
        # The store may have been made before the loop was.
        self._database.loop = asyncio.get_running_loop()
        return await super().run(work)
