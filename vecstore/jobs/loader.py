"""Commits rounds of documents, several batches at a time, so that Python and Postgres work together."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import partial
from threading import Lock

import numpy as np
import psutil
import pyarrow as pa

from vecstore.db.retry import in_transaction
from vecstore.jobs.problems import CONFLICT_HINT, problems_at
from vecstore.jobs.rounds import BATCH_BYTES, ROUND_BYTES, in_batches, rows_of
from vecstore.jobs.writer import BatchWriter, Round, compact_leftovers
from vecstore.read.rejects import Reject
from vecstore.storage.cells import numbered
from vecstore.storage.documents import digests
from vecstore.storage.runs import count_work

# One more than the cores, since a thread also waits for Postgres. Each holds about 200 MB, and has a batch.
THREADS = min(
    (os.cpu_count() or 1) + 1, max(2, psutil.virtual_memory().available >> 29), ROUND_BYTES // BATCH_BYTES
)


@dataclass(frozen=True)
class Tally:
    """What only the loader knows of its input. `accepted` documents were added, replaced or skipped."""

    accepted: int = 0
    still_retracted: int = 0
    tokens: int = 0
    covered_tokens: int = 0
    facets: frozenset[str] = frozenset()

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.accepted + other.accepted,
            self.still_retracted + other.still_retracted,
            self.tokens + other.tokens,
            self.covered_tokens + other.covered_tokens,
            self.facets | other.facets,
        )


class Loader:
    """`advance` hears how many documents each committed batch had."""

    def __init__(self, writer: BatchWriter, reject: Reject, advance: Callable[[int], object] = int) -> None:
        self._writer, self._reject, self._advance = writer, reject, advance
        self._tally, self._tally_lock = Tally(), Lock()

    def load(self, rounds: Iterable[pa.Table], threads: int = THREADS) -> Tally:
        """The next round is read while this one is written, and written after it: a later version wins.

        A round's deltas are compacted beside the next round's batches; the last round's, by the caller.
        """
        writer, pool = self._writer, ThreadPoolExecutor(threads, "vecstore")
        running: list[Future[None]] = []
        try:
            for number, documents in enumerate(rounds):
                documents = self._distinct(documents)
                batches, shared = in_batches(documents), Round(documents)
                _finish(running)
                steps = [partial(self._commit, batch, len(batches) == 1, shared) for batch in batches]
                if number:
                    steps.insert(0, partial(compact_leftovers, writer.database, writer.corpus))
                if len(batches) == 1 or writer.database.borrowed:
                    for step in steps:
                        step()
                else:
                    running = [pool.submit(step) for step in steps]
            _finish(running)
        except (KeyboardInterrupt, SystemExit):
            writer.database.cancel()
            raise
        finally:
            pool.shutdown(cancel_futures=True)
        return self._tally

    def _commit(self, gather: Callable[[], pa.Table], compacting: bool, shared: Round) -> None:
        documents = gather()
        outcome = self._writer.commit(documents, compacting, shared)
        facets = frozenset(filter(None, documents["facet"].unique().to_pylist()))
        with self._tally_lock:
            for problem in outcome.rejected:
                self._reject(problem)
            self._advance(len(documents))
            accepted, counts = len(documents) - len(outcome.rejected), outcome.counts
            self._tally += Tally(
                accepted, outcome.still_retracted, counts["tokens"], counts["covered_tokens"], facets
            )

    def _distinct(self, documents: pa.Table) -> pa.Table:
        """One document for each id: the first or, with `replace`, the last."""
        ids, policy = numbered(documents["id"]), self._writer.policy
        if ids.max() + 1 == len(ids):
            return documents
        keeper = np.full(ids.max() + 1, 0 if policy.replace else len(ids))
        (np.maximum if policy.replace else np.minimum).at(keeper, ids, np.arange(len(ids)))
        skipped, problems = len(ids) - len(keeper), []
        if not policy.replace:
            content = digests(documents)
            differing = np.flatnonzero((content != content[keeper[ids]]).any(axis=1))
            skipped -= len(differing)
            conflicts = rows_of(documents, differing[: None if policy.skip_bad else 1])
            cause = "its id came earlier in the input, with other content"
            problems = problems_at(conflicts, np.arange(len(conflicts)), cause, CONFLICT_HINT)
        with self._tally_lock:
            for problem in problems:
                self._reject(problem)
            self._advance(len(ids) - len(keeper))
            self._tally += Tally(accepted=skipped)
        in_transaction(self._writer.database, partial(count_work, run=self._writer.run, skipped=skipped))
        return rows_of(documents, np.sort(keeper))


def _finish(running: list[Future[None]]) -> None:
    for batch in as_completed(running):
        batch.result()
