"""A database that holds corpora, for an async caller."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

import psycopg

from vecstore.aio.corpus import AsyncCorpus
from vecstore.aio.runners import JoiningRunner, OwnRunner, Runner
from vecstore.api.calls import run
from vecstore.api.rows import Rows
from vecstore.embedded.default import own_database

if TYPE_CHECKING:
    from vecstore.aio.binds import AsyncBind


class AsyncStore:
    """Safe to share between tasks, unless it was given the caller's connection or session."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def corpus(self, name: str | None = None) -> AsyncCorpus:
        """Without a name: the setting `vecstore.corpus`, else the only corpus."""
        return AsyncCorpus(self._runner, name)

    async def sql(
        self, statement: str, parameters: Sequence[Any] | Mapping[str, Any] | None = None
    ) -> Rows[Any]:
        """Any SQL, with psycopg's placeholders."""
        return await self._runner.run(lambda database: run(database, statement, parameters))

    async def close(self) -> None:
        self._runner.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


def connect_async(target: "str | psycopg.AsyncConnection[Any] | AsyncBind | None" = None) -> AsyncStore:
    """`connect`, for asyncio. It needs no `await`: the database is first reached by the first call."""
    if target is None or isinstance(target, str):
        return AsyncStore(OwnRunner(own_database(target)))
    if isinstance(target, psycopg.AsyncConnection):

        async def current() -> psycopg.AsyncConnection[Any]:
            return target

        return AsyncStore(JoiningRunner(current))

    from vecstore.aio.binds import runner_of

    return AsyncStore(runner_of(target))
