"""One transaction of an ingest: a batch's documents and its increment, exactly once."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from vecstore.db.cancel import Cancellable
from vecstore.db.database import Connection, Database, query, transaction
from vecstore.db.retry import in_transaction, retrying
from vecstore.errors import TransientError
from vecstore.jobs.batches import rows_of
from vecstore.jobs.corpora import StoredCorpus, lock_corpus
from vecstore.jobs.presum import Presum
from vecstore.jobs.problems import CONFLICT_HINT, problems_at
from vecstore.jobs.runs import Run
from vecstore.jobs.stored_documents import Standing, delete_tombstones, standings, withdraw
from vecstore.read.rejects import BadRecord, stop


@dataclass(frozen=True)
class Policy:
    """What to do with a known id: the `ingest` flags of the same names."""

    replace: bool = False
    restore: bool = False
    skip_bad: bool = False


@dataclass
class Outcome:
    rows: int = 0
    still_retracted: int = 0
    rejected: list[BadRecord] = field(default_factory=list)


@dataclass
class BatchWriter:
    """`expect_new` skips the search for known ids, until the first one turns up."""

    database: Database
    corpus: StoredCorpus
    policy: Policy
    run: Run
    expect_new: bool = False

    def __post_init__(self) -> None:
        self._threads_database = Cancellable(self.database)

    def abandon(self) -> None:
        """Make the commits and folds of other threads fail now."""
        self._threads_database.cancel()

    def commit(self, documents: pa.Table, fold: bool, presum: Presum | None) -> Outcome:
        """The ids must differ from each other."""
        maybe_committed = False

        def attempt() -> Outcome:
            nonlocal maybe_committed
            try:
                with transaction(self._threads_database) as connection:
                    outcome, counts = self._write(connection, documents, fold, presum)
                    # A try after a lost answer would count the batch's own documents as skipped.
                    self.run.count(connection, **counts | ({"skipped": 0} if maybe_committed else {}))
                    maybe_committed = True
                    return outcome
            except Exception:
                self.expect_new = False
                raise

        return retrying(self.database, attempt)

    def fold(self, presum: Presum | None) -> None:
        catch_up(self._threads_database, self.corpus, presum)

    def _write(
        self, connection: Connection, documents: pa.Table, fold: bool, presum: Presum | None
    ) -> tuple[Outcome, dict[str, int]]:
        corpus = lock_corpus(connection, self.corpus, "shared")
        if self.expect_new:
            standing = np.full(len(documents), Standing.NEW, np.uint8)
        else:
            standing = standings(connection, corpus, documents)
        wanted = standing == Standing.NEW
        outcome = Outcome()
        different, retracted = standing == Standing.DIFFERENT, standing == Standing.RETRACTED
        if self.policy.replace:
            wanted |= different
        else:
            rows = np.flatnonzero(different)[: None if self.policy.skip_bad else 1]
            self._reject(
                outcome, problems_at(documents, rows, "its id is stored with other content", CONFLICT_HINT)
            )
        if self.policy.restore:
            wanted |= retracted
        else:
            outcome.still_retracted = int(retracted.sum())
        counts = {"skipped": len(documents) - int(wanted.sum()) - len(outcome.rejected)}
        if wanted.any():
            known = {
                kind: set(rows_of(documents, np.flatnonzero(wanted & (standing == kind)))["id"].to_pylist())
                for kind in (Standing.DIFFERENT, Standing.RETRACTED)
            }
            incoming = documents if wanted.all() else rows_of(documents, np.flatnonzero(wanted))
            counts |= self._store(connection, corpus, incoming, known, outcome, presum)
        if fold:
            fold_increments(connection, corpus, self.database)
        return outcome, counts

    def _store(
        self,
        connection: Connection,
        corpus: StoredCorpus,
        documents: pa.Table,
        known: dict[Standing, set[str]],
        outcome: Outcome,
        presum: Presum | None,
    ) -> dict[str, int]:
        # A run that finds nothing new need not load the compiled code.
        from vecstore.jobs import store
        from vecstore.jobs.increment import Increment
        from vecstore.jobs.stored_seeds import load_seeds

        seeds = load_seeds(connection, corpus)
        increment = Increment(corpus, seeds, documents)
        self._reject(outcome, increment.refused)
        if not len(increment.documents):
            return {}
        accepted = increment.documents["id"].to_pylist() if any(known.values()) else []
        replaced, restored = ([each for each in accepted if each in ids] for ids in known.values())
        if replaced:
            old = list(withdraw(connection, corpus, "id = ANY (%s::text[])", [replaced]))
            if store.subtract(connection, corpus, seeds, old) != len(replaced):
                raise TransientError("another job changed the same documents", "Try again.", "40P01")
        if replaced or restored:
            delete_tombstones(connection, corpus, replaced + restored)
        store.add(connection, increment, presum)
        outcome.rows = len(increment.uses)
        return {
            "added": len(increment.documents) - len(replaced),
            "replaced": len(replaced),
            "tokens": int(increment.token_counts.sum()),
            "covered_tokens": increment.covered_tokens(),
        }

    def _reject(self, outcome: Outcome, problems: list[BadRecord]) -> None:
        """Rejects are handed on after the commit, so that a retry does not repeat them."""
        if problems and not self.policy.skip_bad:
            stop(problems[0])
        outcome.rejected += problems


def catch_up(database: Database, corpus: StoredCorpus, presum: Presum | None = None) -> None:
    """Fold what is left over, be it from this job, from a killed one or from a fold that was passed over."""

    def fold(connection: Connection) -> None:
        unfolded = "SELECT 1 FROM vecstore._parts WHERE corpus_id = %s AND role = 'increment' LIMIT 1"
        if query(connection, unfolded, [corpus.id]):
            fold_increments(connection, lock_corpus(connection, corpus, "shared"), database, presum)

    in_transaction(database, fold)


def fold_increments(
    connection: Connection, corpus: StoredCorpus, database: Database, presum: Presum | None = None
) -> None:
    wait_for_jobs = not database.borrowed
    summed = (presum.write(connection, corpus.id, wait_for_jobs), presum.parts) if presum else (None, None)
    query(connection, "SELECT vecstore._fold(%s, %s, %s, %s::bigint[])", [corpus.id, wait_for_jobs, *summed])
