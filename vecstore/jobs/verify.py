"""Checks every stored sum against the stored documents.

A row is reduced to a checksum that is linear in its integers, so checksums add up as rows do. What is
left after adding the rows that should be there, and subtracting those that are, is a difference.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vecstore import limits
from vecstore.db.database import Connection, Database, query, transaction
from vecstore.jobs import store
from vecstore.jobs.batches import Spool
from vecstore.jobs.corpora import StoredCorpus, get_corpus, lock_corpus
from vecstore.jobs.increment import Increment
from vecstore.jobs.stored_documents import read_stored
from vecstore.jobs.stored_seeds import load_seeds

Integers = NDArray[np.int64]
_MULTIPLIERS = np.random.default_rng(0).integers(0, 2**63, 4 + limits.DIMENSIONS) | 1
# No term holds a space, so this one can stand for a part's numbers of documents and tokens.
_SIZE = "(documents and tokens)"


class Difference(NamedTuple):
    """A stored row that is wrong, missing or left over. `place` is an epoch and facet, or a summary."""

    place: str
    term: str


def verify(database: Database, name: str | None) -> list[Difference]:
    """Reads one snapshot and writes nothing, so jobs may run meanwhile."""
    with transaction(database, "REPEATABLE READ") as connection:
        corpus = get_corpus(connection, name)
        corpus.require_sums("verify")
        if query(connection, "SHOW transaction_isolation") == [("read committed",)]:
            # The caller's transaction has no single snapshot, so writers must wait.
            corpus = lock_corpus(connection, corpus, "exclusive")
        audit = _Audit(connection, corpus)
        seeds = load_seeds(connection, corpus)
        with closing(read_stored(connection, corpus)) as stored, Spool(stored) as spool:
            for increment in store.increments(corpus, seeds, spool):
                audit.expect(increment)
        return audit.differences()


class _Ledger:
    """Checksums by place and term, of which only the unsettled take memory."""

    def __init__(self) -> None:
        self._places: dict[str, int] = {}
        self._terms: dict[str, int] = {}
        self._keys: list[Integers] = [np.empty(0, np.int64)]
        self._checksums: list[Integers] = [np.empty(0, np.int64)]
        self._pending = 0

    def numbered(self, terms: Sequence[str]) -> Integers:
        return np.array([self._terms.setdefault(term, len(self._terms)) for term in terms], np.int64)

    def add(self, place: str, terms: Integers, checksums: Integers) -> None:
        self._keys.append(self._places.setdefault(place, len(self._places)) << 32 | terms)
        self._checksums.append(checksums)
        self._pending += len(terms)
        if self._pending > max(2_000_000, len(self._keys[0])):
            self._settle()

    def unsettled(self) -> list[Difference]:
        self._settle()
        places, terms = list(self._places), list(self._terms)
        found = (Difference(places[key >> 32], terms[key & 0xFFFFFFFF]) for key in self._keys[0].tolist())
        return sorted(each if each.term else each._replace(term="(all terms)") for each in found)

    def _settle(self) -> None:
        keys, groups = np.unique(np.concatenate(self._keys), return_inverse=True)
        totals = np.zeros(len(keys), np.int64)
        np.add.at(totals, groups, np.concatenate(self._checksums))
        self._keys, self._checksums, self._pending = [keys[totals != 0]], [totals[totals != 0]], 0


class _Audit:
    def __init__(self, connection: Connection, corpus: StoredCorpus) -> None:
        self._connection, self._corpus, self._ledger = connection, corpus, _Ledger()
        self._sizes: dict[int, Integers] = {}
        self._places: dict[int, str] = {}
        self._cell_places: dict[tuple[Any, str], str] = {}
        self._unread: dict[str, list[int]] = defaultdict(list)
        for part, place, starts, epoch, facet, *size in query(connection, _PARTS, [corpus.id]):
            self._sizes[part], self._places[part] = np.array([size]), place
            self._unread[place].append(part)
            self._cell_places[starts or epoch, facet] = place
        self._summaries: dict[int, list[str]] = defaultdict(list)
        for summary, cells in query(connection, "SELECT * FROM vecstore._summary_members(%s)", [corpus.id]):
            for cell in cells:
                self._summaries[cell].append(self._places[summary])

    def expect(self, increment: Increment) -> None:
        places = [
            self._cell_places.get((starts or label, facet), f"{starts or label}@{facet}")
            for starts, label, facet in zip(*increment.cell_keys(), strict=True)
        ]
        for place, size in zip(places, increment.cell_sizes(), strict=True):
            self._ledger.add(place, self._ledger.numbered([_SIZE]), _checksums(size[None]))
        terms = self._ledger.numbered([*increment.tokens.terms, ""])
        for layer, rows in increment.rows():
            checksums = _checksums(np.hstack([rows.sums, rows.vectors]))
            for cell in np.unique(rows.cell):
                inside = slice(*np.searchsorted(rows.cell, [cell, cell + 1]))
                self._ledger.add(_layered(places[cell], layer), terms[rows.term[inside]], checksums[inside])
        for place in places:
            self._subtract_stored(place)

    def differences(self) -> list[Difference]:
        for place in list(self._unread):
            self._subtract_stored(place)
        return self._ledger.unsettled()

    def _subtract_stored(self, place: str) -> None:
        for part in self._unread.pop(place, []):
            for layer, names, checksums in self._stored(part):
                terms = self._ledger.numbered(names)
                self._ledger.add(_layered(place, layer), terms, -checksums)
                for summary in self._summaries[part]:
                    self._ledger.add(_layered(summary, layer), terms, checksums)

    def _stored(self, part: int) -> Iterator[tuple[int, list[str], Integers]]:
        yield 1, [_SIZE], _checksums(self._sizes[part])
        for layer in (1, -1) if self._corpus.settings.order else (1,):
            chunks = query(self._connection, "SELECT * FROM vecstore._part_in_chunks(%s)", [layer * part])
            for joined, sums, wire in chunks:
                names = joined.split(" ")
                vectors = np.frombuffer(wire, ">f4").reshape(len(names), -1)[:, 1:].astype(np.float32)
                whole = vectors.astype(np.int64)
                checksums = _checksums(np.hstack([np.frombuffer(sums, ">i8").reshape(-1, 4), whole]))
                yield layer, names, checksums + (whole != vectors).any(axis=1)


_PARTS = """
    SELECT part.id, CASE part.role
            WHEN 'total' THEN 'total space' WHEN 'block' THEN 'sum of ' || block
            WHEN 'saved' THEN 'saved period ' || saved.name
            ELSE epoch || coalesce('@' || nullif(facet, ''), '')
        END, starts, epoch, facet, documents, tokens
    FROM vecstore._parts AS part LEFT JOIN vecstore._saved_periods AS saved ON saved.part_id = part.id
    WHERE part.corpus_id = %s"""


def _checksums(rows: Integers) -> Integers:
    """Modulo 2^64."""
    checksums: Integers = rows @ _MULTIPLIERS[: rows.shape[1]]
    return checksums


def _layered(place: str, layer: int) -> str:
    return place if layer > 0 else f"{place} (word order)"
