"""Commits rounds of documents, several batches at a time, so that Python and Postgres work together."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from functools import partial
from threading import Lock

import numpy as np
import pyarrow as pa

from vecstore.db.retry import in_transaction
from vecstore.jobs.batch import BatchWriter
from vecstore.jobs.batches import in_batches, rows_of
from vecstore.jobs.cells import Cells, codes
from vecstore.jobs.presum import Presum
from vecstore.jobs.problems import CONFLICT_HINT, problems_at
from vecstore.jobs.stored_documents import digests
from vecstore.read.rejects import Reject

# Each fold rewrites the total's rows, so folds are few; readers slow down as increments pile up.
_UNFOLDED_ROWS = 1_000_000
# With more cells, most of a fold goes into the blocks, and is better done along the way than at the end.
_PRESUMMED_CELLS = 300
# Each thread holds about 200 MB.
THREADS = min((os.cpu_count() or 1) + 1, 4)


class Loader:
    """`advance` hears how many documents each committed batch had."""

    def __init__(self, writer: BatchWriter, reject: Reject, advance: Callable[[int], object]) -> None:
        self.still_retracted = 0
        self._writer, self._reject, self._advance = writer, reject, advance
        self._unfolded_rows = 0
        self._tally = Lock()

    def load(self, rounds: Iterable[pa.Table], threads: int = THREADS) -> None:
        """The next round is read while this one is written, and written after it: a later version wins."""
        pool = ThreadPoolExecutor(threads, "vecstore")
        running: list[Future[None]] = []
        fold: Callable[[], None] | None = None
        try:
            for documents in rounds:
                documents = self._distinct(documents)
                batches = in_batches(documents)
                _finish(running)
                steps = [fold] if fold else []
                if len(batches) == 1:
                    steps, fold = [*steps, partial(self._commit, batches[0], True, None)], None
                else:
                    presum = Presum() if len(Cells.of(documents).sizes) <= _PRESUMMED_CELLS else None
                    steps += [partial(self._commit, batch, False, presum) for batch in batches]
                    fold = partial(self._writer.fold, presum)
                if len(batches) == 1 or self._writer.database.borrowed:
                    for step in steps:
                        step()
                else:
                    running = [pool.submit(step) for step in steps]
                # Let the last round's sum go as soon as it is folded.
                del steps
            _finish(running)
        except (KeyboardInterrupt, SystemExit):
            self._writer.abandon()
            raise
        finally:
            pool.shutdown(cancel_futures=True)
        if fold:
            fold()

    def _commit(self, batch: Callable[[], pa.Table], fold: bool, presum: Presum | None) -> None:
        documents = batch()
        outcome = self._writer.commit(documents, fold, presum)
        with self._tally:
            for problem in outcome.rejected:
                self._reject(problem)
            self._advance(len(documents))
            self.still_retracted += outcome.still_retracted
            self._unfolded_rows = 0 if fold or presum else self._unfolded_rows + outcome.rows
            if due := self._unfolded_rows > _UNFOLDED_ROWS:
                self._unfolded_rows = 0
        if due:
            self._writer.fold(None)

    def _distinct(self, documents: pa.Table) -> pa.Table:
        """One document for each id: the first or, with `replace`, the last."""
        ids = codes(documents["id"])
        if ids.max() + 1 == len(ids):
            return documents
        rows = np.arange(len(ids))
        keeper = np.full(ids.max() + 1, 0 if self._writer.policy.replace else len(ids))
        (np.maximum if self._writer.policy.replace else np.minimum).at(keeper, ids, rows)
        skipped = len(ids) - len(keeper)
        if not self._writer.policy.replace:
            content = digests(documents)
            differing = np.flatnonzero((content != content[keeper[ids]]).any(axis=1))
            skipped -= len(differing)
            conflicts = rows_of(documents, differing[: None if self._writer.policy.skip_bad else 1])
            cause = "its id came earlier in the input, with other content"
            for problem in problems_at(conflicts, np.arange(len(conflicts)), cause, CONFLICT_HINT):
                self._reject(problem)
        in_transaction(self._writer.database, partial(self._writer.run.count, skipped=skipped))
        self._advance(len(ids) - len(keeper))
        return rows_of(documents, np.sort(keeper))


def _finish(running: list[Future[None]]) -> None:
    for batch in as_completed(running):
        batch.result()
