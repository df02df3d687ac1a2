"""How an async store gives its blocking work a database."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, Concatenate, ParamSpec, Protocol

import psycopg

from vecstore.aio.blocking import blocking
from vecstore.aio.worker import Result, in_thread
from vecstore.api.corpus import Corpus
from vecstore.db.database import BorrowedDatabase, Database, FirstUse

Arguments = ParamSpec("Arguments")

# Each call in progress takes a connection, and a server has only so many.
_CALLS_AT_ONCE = 10


class Runner(Protocol):
    async def run(self, work: Callable[[Database], Result]) -> Result: ...

    def close(self) -> None: ...


class AsyncHandle:
    """A corpus's name, and the runner of its blocking methods."""

    def __init__(self, runner: Runner, name: str | None) -> None:
        self._runner = runner
        self.name = name

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"

    async def _run(
        self,
        method: Callable[Concatenate[Corpus, Arguments], Result],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        return await self._runner.run(lambda database: method(Corpus(database, self.name), *args, **kwargs))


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
