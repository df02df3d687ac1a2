"""Documents as arrays of term numbers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Tokens:
    """Document d is `ids[offsets[d]:offsets[d + 1]]`, and each id is a place in `terms`."""

    ids: NDArray[np.int32]
    offsets: NDArray[np.int64]
    terms: list[str]

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    def counts(self) -> NDArray[np.int64]:
        counts = np.zeros(len(self.terms), np.int64)
        np.add.at(counts, self.ids, 1)
        return counts

    def kept(self, keep: NDArray[np.bool_]) -> "Tokens":
        """Only the tokens where `keep` is true."""
        dropped_before = np.searchsorted(np.flatnonzero(~keep), self.offsets)
        return Tokens(self.ids[keep], self.offsets - dropped_before, self.terms)

    def without(self, unwanted: Collection[str]) -> "Tokens":
        if not unwanted:
            return self
        wanted = np.array([term not in unwanted for term in self.terms], bool)
        return self if wanted.all() else self.kept(wanted[self.ids])

    def renamed(self, names: Sequence[str]) -> "Tokens":
        """With `names` for `terms`. Terms that get the same name become one."""
        places: dict[str, int] = {}
        renumbering = np.array([places.setdefault(name, len(places)) for name in names], np.int32)
        ids = self.ids if len(places) == len(names) else renumbering[self.ids]
        return Tokens(ids, self.offsets, list(places))

    def by_frequency(self) -> tuple["Tokens", NDArray[np.int64]]:
        """Renumbered from the most used term down, ties by spelling, with the counts. Unused terms go."""
        counts = self.counts()
        alphabetical = self.alphabetical()
        order = alphabetical[np.argsort(-counts[alphabetical], kind="stable")]
        renumbering = np.argsort(order).astype(np.int32)
        order = order[: np.count_nonzero(counts)]
        terms = [self.terms[place] for place in order.tolist()]
        return Tokens(renumbering[self.ids], self.offsets, terms), counts[order]

    def alphabetical(self) -> NDArray[np.int64]:
        """The term numbers in code point order, which is the order of Postgres's index."""
        return np.array(sorted(range(len(self.terms)), key=self.terms.__getitem__), np.int64)
