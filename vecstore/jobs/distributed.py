"""The driver of an ingest on a Dask cluster. It hands out shards of the input, and holds only the sample."""

import logging
import secrets
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any, TypeVar, cast

from vecstore.db.database import Database, OwnDatabase
from vecstore.errors import ArgumentError, TransientError, UnsupportedError
from vecstore.jobs.job import Job
from vecstore.jobs.loader import THREADS, Tally
from vecstore.jobs.seeding import Seeding
from vecstore.jobs.worker_tasks import LoadTask, SampleTask
from vecstore.jobs.writer import BatchWriter
from vecstore.read.rejects import Reject
from vecstore.read.shards import Shard, split_shards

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
# Samples wait on the workers until the driver merges them, one at a time.
_TASKS_PER_THREAD = 2


@contextmanager
def cluster_feed(database: Database, job: Job, reject: Reject) -> Iterator["ClusterFeed"]:
    shards = split_shards(job.source, job.read, SHARD_BYTES)
    try:
        client = Client(job.scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise ArgumentError(
            f"cannot reach a Dask scheduler at {job.scheduler}: {error}",
            "Pass the address that `dask scheduler` prints, such as tcp://HOST:8786.",
        ) from error
    try:
        if not client.nthreads():
            log.warning("The scheduler has no workers yet; waiting for one.")
        yield ClusterFeed(client, cast(OwnDatabase, database).url, job, shards, reject)
    finally:
        client.close()


class ClusterFeed:
    def __init__(self, client: Client, url: str, job: Job, shards: list[Shard], reject: Reject) -> None:
        self._client, self._url, self._job, self._shards, self._reject = client, url, job, shards, reject

    def sample(self, seeding: Seeding) -> None:
        size = min(max(len(self._shards) // self._threads(), 1), _SHARDS_PER_SAMPLE)
        groups = [self._shards[start : start + size] for start in range(0, len(self._shards), size)]
        task = SampleTask(self._job.read, seeding.settings, self._job.policy.skip_bad)
        for sample in self._results("sample", task, groups):
            seeding.sample.merge(sample)

    def load(self, writer: BatchWriter) -> Tally:
        # A later version of an id must be written later.
        in_turn = writer.policy.replace
        if in_turn and len(self._shards) > 1:
            log.info("With --replace, workers take the pieces of the input in turn.")
        threads = THREADS if in_turn else 1
        task = LoadTask(
            self._url,
            self._job.read,
            writer.corpus,
            writer.policy,
            writer.run,
            writer.expect_new,
            threads,
        )
        total = Tally()
        with self._job.bar("storing") as bar:
            for tally, rejected in self._results("load", task, self._shards, in_turn):
                for record in rejected:
                    self._reject(record)
                bar.update(tally.accepted)
                total += tally
        return total

    def _results(
        self, stage: str, task: Callable[[Piece], Result], pieces: Sequence[Piece], in_turn: bool = False
    ) -> Iterator[Result]:
        """In the order of the input, with only a few tasks submitted at a time."""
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
                "a part of the input ended every worker that tried it",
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
