"""How an async store gives its blocking work a database."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, Protocol

import psycopg

from vecstore.aio.blocking import blocking
from vecstore.aio.worker import Result, in_thread
from vecstore.db.database import BorrowedDatabase, Database, FirstUse

# Each call in progress takes a connection, and a server has only so many.
_CALLS_AT_ONCE = 10


class Runner(Protocol):
    async def run(self, work: Callable[[Database], Result]) -> Result: ...

    def close(self) -> None: ...


class OwnRunner:
    """vecstore commits its own work."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._turns = asyncio.Semaphore(_CALLS_AT_ONCE)

    async def run(self, work: Callable[[Database], Result]) -> Result:
        async with self._turns:
            return await in_thread(self._database, work)

    def close(self) -> None:
        self._database.close()


class JoiningRunner:
    """`current` gives the caller's connection, whose transaction the work joins."""

    def __init__(self, current: Callable[[], Awaitable[psycopg.AsyncConnection[Any]]]) -> None:
        self._current = current
        self._first_use = FirstUse()

    async def run(self, work: Callable[[Database], Result]) -> Result:
        async with blocking(await self._current()) as connection:
            return await in_thread(BorrowedDatabase(lambda: connection, self._first_use), work)

    def close(self) -> None:
        """The connection is the caller's to close."""
