"""Documents as arrays of term numbers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from vecstore.compiled import compiled
from vecstore.read import arrays

# The term of a token that ends a window and is never counted.
GAP = ""


@dataclass(frozen=True)
class Tokens:
    """Document d is `ids[offsets[d]:offsets[d + 1]]`, and each id is a place in `terms`."""

    ids: NDArray[np.int32]
    offsets: NDArray[np.int64]
    terms: list[str]

    @staticmethod
    def joined(parts: Sequence["Tokens"]) -> "Tokens":
        firsts = np.cumsum([0, *(len(part.terms) for part in parts)], dtype=np.int32)
        ids = np.concatenate([part.ids + first for part, first in zip(parts, firsts, strict=False)])
        offsets = np.concatenate([[0], *(part.lengths for part in parts)]).cumsum()
        terms = [term for part in parts for term in part.terms]
        return Tokens(ids, offsets, terms).renamed(terms)

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    def counts(self) -> NDArray[np.int64]:
        return _count(self.ids, len(self.terms))

    def kept(self, keep: NDArray[np.bool_]) -> "Tokens":
        """Only the tokens where `keep` is true."""
        dropped_before = np.searchsorted(np.flatnonzero(~keep), self.offsets)
        return Tokens(self.ids[keep], self.offsets - dropped_before, self.terms)

    def without(self, unwanted: Collection[str]) -> "Tokens":
        if not unwanted:
            return self
        wanted = np.array([term not in unwanted for term in self.terms], bool)
        return self if wanted.all() else self.kept(wanted[self.ids])

    def cut_at_gaps(self) -> "Tokens":
        """Without the gaps, and with each stretch between them as a document."""
        if GAP not in self.terms:
            return self
        gaps = self.ids == self.terms.index(GAP)
        return Tokens(self.ids, np.union1d(self.offsets, np.flatnonzero(gaps)), self.terms).kept(~gaps)

    def renamed(self, names: Sequence[str]) -> "Tokens":
        """With `names` for `terms`. Terms that get the same name become one."""
        places: dict[str, int] = {}
        renumbering = np.array([places.setdefault(name, len(places)) for name in names], np.int32)
        ids = self.ids if len(places) == len(names) else _renumber(self.ids, renumbering)
        return Tokens(ids, self.offsets, list(places))

    def by_frequency(self) -> tuple["Tokens", NDArray[np.int64]]:
        """Renumbered from the most used term down, ties by spelling, with the counts. Unused terms go."""
        counts = self.counts()
        alphabetical = self.alphabetical()
        order = alphabetical[np.argsort(-counts[alphabetical], kind="stable")]
        renumbering = np.argsort(order).astype(np.int32)
        order = order[: np.count_nonzero(counts)]
        terms = [self.terms[place] for place in order.tolist()]
        return Tokens(_renumber(self.ids, renumbering), self.offsets, terms), counts[order]

    def alphabetical(self) -> NDArray[np.int64]:
        """The term numbers in code point order, which is the order of Postgres's index."""
        return arrays.to_numpy(pc.sort_indices(arrays.from_strings(self.terms)), np.int64)


# NumPy would first copy the ids to 64 bits, and holds the interpreter's lock.
@compiled
def _count(ids: NDArray[np.int32], terms: int) -> NDArray[np.int64]:
    counts = np.zeros(terms, np.int64)
    for term in ids:
        counts[term] += 1
    return counts


@compiled
def _renumber(ids: NDArray[np.int32], renumbering: NDArray[np.int32]) -> NDArray[np.int32]:
    renumbered = np.empty_like(ids)
    for place in range(len(ids)):
        renumbered[place] = renumbering[ids[place]]
    return renumbered
