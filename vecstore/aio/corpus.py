"""`Corpus`, with every method awaitable."""

import inspect
from collections.abc import Callable
from typing import Any

from vecstore.aio.runners import Runner
from vecstore.api.corpus import Corpus


class AsyncCorpus:
    """A handle, which holds no data. It has the methods of `Corpus`, as coroutines."""

    def __init__(self, runner: Runner, name: str | None) -> None:
        self._runner = runner
        self.name = name

    def __repr__(self) -> str:
        return f"AsyncCorpus({self.name!r})"


def _awaitable(name: str, original: Callable[..., Any]) -> Callable[..., Any]:
    async def method(self: AsyncCorpus, /, *args: Any, **kwargs: Any) -> Any:
        return await self._runner.run(
            lambda database: getattr(Corpus(database, self.name), name)(*args, **kwargs)
        )

    method.__name__, method.__qualname__, method.__doc__ = name, f"AsyncCorpus.{name}", original.__doc__
    return method


for _name, _original in inspect.getmembers(Corpus, inspect.isfunction):
    if not _name.startswith("_"):
        setattr(AsyncCorpus, _name, _awaitable(_name, _original))
