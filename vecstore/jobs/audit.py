"""Compares the stored rows with those that the stored documents give.

A row is reduced to a checksum that is linear in its integers, so checksums add up as rows do. What is
left after adding the rows that should be there, and subtracting those that are, is a difference.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from vecstore import limits
from vecstore.db.database import Connection
from vecstore.jobs.batch import Batch, tokenize_round
from vecstore.jobs.rounds import Spool
from vecstore.jobs.summing import sum_batch
from vecstore.seeds.seed_set import SeedSet
from vecstore.storage import token_arrays
from vecstore.storage.corpora import StoredCorpus
from vecstore.storage.documents import Share, read_stored
from vecstore.storage.parts import Part, list_parts, read_rows
from vecstore.storage.seeds import load_seeds

Integers = NDArray[np.int64]
# Room for a row's sums and all its sections.
_MULTIPLIERS = np.random.default_rng(0).integers(0, 2**63, 2 * limits.DIMENSIONS) | 1
# No term holds a space, so these can stand for what else a part or a document stores.
_SIZE, _ALL_TERMS, _RANGE, _TOKENS = (
    "(documents and tokens)",
    "(all terms)",
    "(range of epochs)",
    "(token array)",
)


class Difference(NamedTuple):
    """A stored row that is wrong, missing or left over. `place` is a cell, a sum of cells, or a document."""

    place: str
    term: str


def _wrong_token_arrays(batch: Batch) -> list[Difference]:
    """An upgrade by script leaves documents without one, which is no fault."""
    documents, (codes, own_terms) = batch.cells.documents, token_arrays.encode(batch.tokens, batch.places)
    wrong = pc.or_(pc.not_equal(documents["codes"], codes), pc.not_equal(documents["own_terms"], own_terms))
    return [Difference(f'document "{each}"', _TOKENS) for each in documents["id"].filter(wrong).to_pylist()]


class Findings:
    """Checksums by place and term, of which only the unsettled take memory; and the parts that they count."""

    def __init__(self) -> None:
        self.read_parts: set[int] = set()
        self.wrong_documents: list[Difference] = []
        self._places: dict[str, int] = {}
        self._terms: dict[str, int] = {}
        self._keys: list[Integers] = [np.empty(0, np.int64)]
        self._checksums: list[Integers] = [np.empty(0, np.int64)]
        self._pending = 0

    def numbered(self, terms: Sequence[str]) -> Integers:
        return np.array([self._terms.setdefault(term, len(self._terms)) for term in terms], np.int64)

    def add(self, place: str, terms: Integers, checksums: Integers) -> None:
        self._append(self._places.setdefault(place, len(self._places)) << 32 | terms, checksums)

    def merge(self, other: "Findings") -> None:
        self.read_parts |= other.read_parts
        self.wrong_documents += other.wrong_documents
        other._settle()
        places = np.array(
            [self._places.setdefault(place, len(self._places)) for place in other._places], np.int64
        )
        keys = other._keys[0]
        self._append(
            places[keys >> 32] << 32 | self.numbered(list(other._terms))[keys & 0xFFFFFFFF],
            other._checksums[0],
        )

    def unsettled(self) -> list[Difference]:
        self._settle()
        places, terms = list(self._places), list(self._terms)
        return [Difference(places[key >> 32], terms[key & 0xFFFFFFFF]) for key in self._keys[0].tolist()]

    def _append(self, keys: Integers, checksums: Integers) -> None:
        self._keys.append(keys)
        self._checksums.append(checksums)
        self._pending += len(keys)
        if self._pending > max(2_000_000, len(self._keys[0])):
            self._settle()

    def _settle(self) -> None:
        keys, groups = np.unique(np.concatenate(self._keys), return_inverse=True)
        totals = np.zeros(len(keys), np.int64)
        np.add.at(totals, groups, np.concatenate(self._checksums))
        self._keys, self._checksums, self._pending = [keys[totals != 0]], [totals[totals != 0]], 0


class Audit:
    """A cell and its deltas must add up to its documents, and any other part to its cells."""

    def __init__(self, connection: Connection, corpus: StoredCorpus) -> None:
        self._connection, self.corpus, self.findings = connection, corpus, Findings()
        self._totals = self.findings.numbered([_SIZE, _ALL_TERMS])
        self._parts = list_parts(connection, corpus)
        self._unread: dict[str, list[Part]] = defaultdict(list)
        self._summed_in: dict[int, list[str]] = defaultdict(list)
        for part in self._parts:
            self._unread[part.place].append(part)
            for cell in part.members or []:
                self._summed_in[cell].append(part.place)

    def check_documents(self, share: Share) -> None:
        """Of the audits that split an epoch between them, the first reads its cells."""
        seeds = load_seeds(self._connection, self.corpus)
        with closing(read_stored(self._connection, self.corpus, share)) as stored, Spool(stored) as spool:
            for documents in spool:
                for batch in tokenize_round(documents, seeds, self.corpus.settings):
                    places = self._expect(batch, seeds)
                    for place in places if share.number == 0 else []:
                        self._subtract_stored(place)
                    self.findings.wrong_documents += _wrong_token_arrays(batch)

    def _expect(self, batch: Batch, seeds: SeedSet) -> list[str]:
        """Returns the places of its cells."""
        cells = zip(batch.cells.values("label"), batch.cells.values("facet"), strict=True)
        places = [f"{epoch}@{facet}" if facet else epoch for epoch, facet in cells]
        terms = self.findings.numbered(batch.tokens.terms)
        totals = np.zeros((len(places), 1 + self.corpus.settings.dim), np.int64)
        for rows in sum_batch(batch, seeds, self.corpus.settings):
            rows.add_to_totals(totals)
            checksums = _checksums(np.hstack([rows.sums, rows.vectors]))
            for cell in np.unique(rows.cell):
                inside = slice(*np.searchsorted(rows.cell, [cell, cell + 1]))
                self.findings.add(places[cell], terms[rows.term[inside]], checksums[inside])
        for place, size in zip(
            places, np.column_stack([batch.cells.sizes, batch.cell_tokens(), totals]), strict=True
        ):
            self.findings.add(place, self._totals, _size_checksums(size))
        return places

    def differences(self) -> list[Difference]:
        for place in list(self._unread):
            self._subtract_stored(place)
        misplaced = [Difference(part.place, _RANGE) for part in self._parts if not part.reaches_all]
        return sorted(self.findings.unsettled() + self.findings.wrong_documents + misplaced)

    def _subtract_stored(self, place: str) -> None:
        for part in self._unread.pop(place, []):
            if part.id in self.findings.read_parts:
                continue
            self.findings.read_parts.add(part.id)
            for terms, checksums in self._stored(part):
                self.findings.add(place, terms, -checksums)
                for summary in self._summed_in[part.id]:
                    self.findings.add(summary, terms, checksums)

    def _stored(self, part: Part) -> Iterator[tuple[Integers, Integers]]:
        yield self._totals, _size_checksums(np.array([number or 0 for number in part.size], np.int64))
        for terms, sums, vectors in read_rows(self._connection, part.id):
            whole = vectors.astype(np.int64)
            checksums = _checksums(np.hstack([sums, whole])) + (whole != vectors).any(axis=1)
            yield self.findings.numbered(terms), checksums


def _checksums(rows: Integers) -> Integers:
    """Modulo 2^64."""
    checksums: Integers = rows @ _MULTIPLIERS[: rows.shape[1]]
    return checksums


def _size_checksums(size: Integers) -> Integers:
    """One for a part's documents and tokens, and one for the sum of all its terms."""
    return np.concatenate([_checksums(size[None, :2]), _checksums(size[None, 2:])])
