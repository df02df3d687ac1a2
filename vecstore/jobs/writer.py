"""One transaction of an ingest: a batch's documents and their sums, exactly once."""

from collections import Counter
from dataclasses import dataclass, field
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vecstore.db.cancel import Cancellable
from vecstore.db.database import Connection, Database, transaction
from vecstore.db.retry import in_transaction, retrying
from vecstore.errors import TransientError
from vecstore.jobs.problems import CONFLICT_HINT, problems_at, without
from vecstore.jobs.rounds import rows_of
from vecstore.read import arrays
from vecstore.read.rejects import BadRecord, Reject, stop
from vecstore.storage.corpora import StoredCorpus, lock_corpus
from vecstore.storage.documents import Chosen, Match, delete_tombstones, match
from vecstore.storage.parts import compact, has_deltas, taken_names
from vecstore.storage.runs import count_work

if TYPE_CHECKING:
    from vecstore.jobs.presums import Presums

# A smaller round is compacted in no time.
PRESUMMED_BYTES = 1 << 20
_TAKEN = {
    "label": ("its label already names a period", "Change the label, or free the name with drop_period."),
    "facet": ("its facet already names a group", "Change the facet, or free the name with drop_group."),
}


@dataclass(frozen=True)
class Policy:
    """What to do with a known id: the `ingest` flags of the same names."""

    replace: bool = False
    restore: bool = False
    skip_bad: bool = False


@dataclass
class Outcome:
    """`counts` are the log's. Rejects are handed on after the commit, or a retry would repeat them."""

    counts: Counter[str] = field(default_factory=Counter)
    still_retracted: int = 0
    rejected: list[BadRecord] = field(default_factory=list)


class Round:
    """What a round's batches share: presums, for as long as each adds all its documents at the first try."""

    def __init__(self, documents: pa.Table) -> None:
        self._unplanned = documents if documents.nbytes > PRESUMMED_BYTES else None
        self._presums: Presums | None = None
        self._lock = Lock()

    def presums(self, connection: Connection, corpus: StoredCorpus) -> "Presums | None":
        with self._lock:
            if self._unplanned is not None:
                # A run that finds nothing new need not load the compiled code.
                from vecstore.jobs.presums import Presums

                self._presums, self._unplanned = Presums(connection, corpus, self._unplanned), None
            return self._presums

    def give_up(self) -> None:
        with self._lock:
            self._unplanned = self._presums = None


class BatchWriter:
    """`run` is the log's row. `expect_new` skips the search for known ids, until the first one turns up."""

    def __init__(
        self, database: Database, corpus: StoredCorpus, policy: Policy, run: int, expect_new: bool
    ) -> None:
        self.database = Cancellable(database)
        self.corpus, self.policy, self.run, self.expect_new = corpus, policy, run, expect_new

    def commit(self, documents: pa.Table, compacting: bool, shared: Round) -> Outcome:
        """The ids must differ from each other."""
        maybe_committed = False

        def attempt() -> Outcome:
            nonlocal maybe_committed
            try:
                with transaction(self.database) as connection:
                    corpus = lock_corpus(connection, self.corpus, "shared")
                    outcome = self._write(connection, corpus, documents, shared)
                    if compacting:
                        compact(connection, corpus, wait_for_jobs=not self.database.borrowed)
                    # A try after a lost answer would count the batch's own documents as skipped.
                    if maybe_committed:
                        outcome.counts["skipped"] = 0
                    count_work(connection, self.run, **outcome.counts)
                    maybe_committed = True
                    return outcome
            except Exception:
                self.expect_new = False
                shared.give_up()
                raise

        return retrying(self.database, attempt)

    def _write(
        self, connection: Connection, corpus: StoredCorpus, documents: pa.Table, shared: Round
    ) -> Outcome:
        outcome, policy = Outcome(), self.policy
        reject: Reject = outcome.rejected.append if policy.skip_bad else stop
        if self.expect_new:
            matches = np.full(len(documents), Match.NEW, np.uint8)
        else:
            matches = match(connection, corpus, documents)
        different, retracted = matches == Match.DIFFERENT, matches == Match.RETRACTED
        if not policy.replace:
            rows = np.flatnonzero(different)[: None if policy.skip_bad else 1]
            for problem in problems_at(documents, rows, "its id is stored with other content", CONFLICT_HINT):
                reject(problem)
        if not policy.restore:
            outcome.still_retracted = int(retracted.sum())
        replaced, restored = different & policy.replace, retracted & policy.restore
        wanted = (matches == Match.NEW) | replaced | restored
        outcome.counts["skipped"] = len(documents) - int(wanted.sum()) - len(outcome.rejected)
        if not wanted.all() or corpus.seed_version != self.corpus.seed_version:
            shared.give_up()
        if wanted.any():
            presums = shared.presums(connection, corpus)
            incoming = documents if wanted.all() else rows_of(documents, np.flatnonzero(wanted))
            known = (
                set(arrays.take(documents["id"], np.flatnonzero(rows)).to_pylist())
                for rows in (replaced, restored)
            )
            outcome.counts.update(_store(connection, corpus, incoming, reject, presums, *known))
        return outcome


def compact_leftovers(database: Database, corpus: StoredCorpus) -> None:
    """The deltas may be this job's, a killed one's, or those of a writer that found a compaction running."""

    def attempt(connection: Connection) -> None:
        if has_deltas(connection, corpus):
            compact(
                connection, lock_corpus(connection, corpus, "shared"), wait_for_jobs=not database.borrowed
            )

    in_transaction(database, attempt)


def _store(
    connection: Connection,
    corpus: StoredCorpus,
    documents: pa.Table,
    reject: Reject,
    presums: "Presums | None",
    to_replace: set[str],
    to_restore: set[str],
) -> Counter[str]:
    # A run that finds nothing new need not load the compiled code.
    from vecstore.jobs.batch import placed_in_epochs, tokenize_batch
    from vecstore.jobs.summing import add, subtract
    from vecstore.storage.seeds import load_seeds

    seeds = load_seeds(connection, corpus)
    documents = _with_free_names(
        connection, corpus, placed_in_epochs(documents, corpus.settings, reject), reject
    )
    batch = tokenize_batch(documents, seeds, corpus.settings, reject)
    if batch is None:
        return Counter()
    accepted = batch.cells.documents["id"].to_pylist() if to_replace or to_restore else []
    replaced, restored = ([each for each in accepted if each in ids] for ids in (to_replace, to_restore))
    if replaced and subtract(connection, corpus, seeds, Chosen.by_id(replaced)) != len(replaced):
        raise TransientError("another job changed the same documents", "Try again.", "40P01")
    if replaced or restored:
        delete_tombstones(connection, corpus, replaced + restored)
    counts = add(connection, corpus, seeds, batch, presums)
    counts.update(added=-len(replaced), replaced=len(replaced))
    return counts


def _with_free_names(
    connection: Connection, corpus: StoredCorpus, documents: pa.Table, reject: Reject
) -> pa.Table:
    labels, facets = (list(filter(None, documents[column].unique().to_pylist())) for column in _TAKEN)
    for column, names in taken_names(connection, corpus, labels, facets).items():
        taken = pc.is_in(documents[column].combine_chunks(), arrays.from_strings(names).cast(pa.string()))
        documents = without(
            documents, np.flatnonzero(arrays.to_numpy(taken, np.uint8)), *_TAKEN[column], reject
        )
    return documents
