"""Makes an iterator's next item on another core, while the last one is being used."""

from collections.abc import Iterator
from concurrent.futures import Future, wait
from threading import Thread
from typing import TypeVar

Item = TypeVar("Item")


def one_ahead(items: Iterator[Item]) -> Iterator[Item]:
    """No item may be None, or be waited for without end."""
    coming = _next_of(items)
    try:
        while (item := coming.result()) is not None:
            coming = _next_of(items)
            yield item
    finally:
        # Whoever stops early may go on to close what the items come from.
        wait([coming])


def _next_of(items: Iterator[Item]) -> "Future[Item | None]":
    coming: Future[Item | None] = Future()

    def make() -> None:
        try:
            coming.set_result(next(items, None))
        except BaseException as error:
            coming.set_exception(error)

    # An executor would refuse the work of a thread that outlives the main one.
    Thread(target=make).start()
    return coming
