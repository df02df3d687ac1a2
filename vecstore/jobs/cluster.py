"""The driver's side of a Dask cluster. It hands out shards, and holds only what the workers send back."""

import logging
import secrets
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from typing import Any, Self, TypeVar, cast

from vecstore.db.database import Database, OwnDatabase
from vecstore.errors import ArgumentError, TransientError, UnsupportedError
from vecstore.jobs.seeding import Seeding
from vecstore.jobs.worker_tasks import SampleTask, Source

try:
    from distributed import Client, KilledWorker
except ImportError:
    raise UnsupportedError(
        "--scheduler needs Dask", "Install the extra dask. In a checkout: pip install '.[dask]'"
    ) from None

Piece = TypeVar("Piece")
Result = TypeVar("Result")
log = logging.getLogger("vecstore")
SHARD_BYTES = 64 << 20
CONNECT_SECONDS = 10
# A sample is about as large as a shard, so a task samples several to send less.
_SHARDS_PER_SAMPLE = 16
# Results wait on the workers until the driver takes them, one at a time.
_TASKS_PER_THREAD = 2


class Cluster:
    """`url` is the database's, for the workers."""

    def __init__(self, database: Database, address: str) -> None:
        if not address:
            raise ArgumentError("--scheduler is empty", "Pass an address such as tcp://HOST:8786.")
        if database.borrowed:
            raise ArgumentError(
                "workers cannot work through the caller's connection",
                "Connect with a URL to use a scheduler.",
            )
        self.url = cast(OwnDatabase, database).url
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise ArgumentError(
                f"cannot reach a Dask scheduler at {address}: {error}",
                "Pass the address that `dask scheduler` prints, such as tcp://HOST:8786.",
            ) from error
        if not self._client.nthreads():
            log.warning("The scheduler has no workers yet; waiting for one.")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._client.close()

    def sample(self, seeding: Seeding, shards: Sequence[Source], skip_bad: bool) -> None:
        size = min(max(len(shards) // self._threads(), 1), _SHARDS_PER_SAMPLE)
        groups = [shards[start : start + size] for start in range(0, len(shards), size)]
        for sample in self.results("sample", SampleTask(seeding.settings, skip_bad), groups):
            seeding.sample.merge(sample)

    def results(
        self, stage: str, task: Callable[[Piece], Result], pieces: Sequence[Piece], in_turn: bool = False
    ) -> Iterator[Result]:
        """In the order of the pieces, with only a few tasks submitted at a time."""
        waiting: deque[Any] = deque()
        try:
            for piece in pieces:
                key = f"vecstore_{stage}-{secrets.token_hex(16)}"
                waiting.append(self._client.submit(task, piece, key=key))
                while len(waiting) >= (1 if in_turn else _TASKS_PER_THREAD * self._threads()):
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        except KilledWorker as error:
            raise TransientError(
                "a shard ended every worker that tried it",
                "See the workers' logs. Give each thread 2 GB of memory, and run the job again.",
            ) from error
        except (OSError, CancelledError) as error:
            raise TransientError(f"the cluster failed: {error}", "Run the job again.") from error
        except (ImportError, RuntimeError) as error:
            raise UnsupportedError(
                f"the cluster cannot run the job: {error}",
                "Install this version of pg-vecstore[dask] for the scheduler and every worker.",
            ) from error

    def _threads(self) -> int:
        return max(1, sum(self._client.nthreads().values()))
