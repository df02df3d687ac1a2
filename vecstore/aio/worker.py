"""Runs blocking work in a thread, and stops it when the awaiting task is cancelled."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from functools import cache
from typing import TypeVar

from vecstore.db.cancel import Cancellable
from vecstore.db.database import Database

Result = TypeVar("Result")


async def in_thread(database: Database, work: Callable[[Database], Result]) -> Result:
    """Never ends before the thread does, since the thread may be using the caller's connection."""
    cancellable = Cancellable(database)
    outcome = asyncio.wrap_future(_threads(os.getpid()).submit(copy_context().run, work, cancellable))
    try:
        await asyncio.wait([outcome])
    except asyncio.CancelledError:
        cancellable.cancel()
        while not outcome.done():
            with suppress(asyncio.CancelledError):
                await asyncio.wait([outcome])
        # Marks it as seen, or asyncio would log it.
        outcome.exception()
        raise
    return outcome.result()


@cache
def _threads(process: int) -> ThreadPoolExecutor:
    """One for each process, since threads do not survive a fork."""
    # The loop's own few threads could all be waiting for a transaction that needs one more to finish.
    return ThreadPoolExecutor(1000, "vecstore-async")
