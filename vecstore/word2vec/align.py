"""Maps one epoch's vectors into the coordinates of the root epoch's."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from vecstore.errors import ArgumentError
from vecstore.read.space import Space

ALIGNMENTS = ("regression", "procrustes")


class Aligner:
    def __init__(self, root: Space, root_name: str, method: str) -> None:
        self._root, self._root_name, self._method = root, root_name, method
        self._root_rows = {term: row for row, term in enumerate(root.terms)}

    def obstacle(self, terms: Iterable[str]) -> str | None:
        """Why a vocabulary cannot be aligned: too few shared terms leave the map undetermined."""
        shared = sum(term in self._root_rows for term in terms)
        needed = self._root.dim + (self._method == "regression")
        if shared >= needed:
            return None
        return (
            f"it shares {shared:,} terms with the root epoch {self._root_name}, "
            f"and aligning {self._root.dim} dimensions takes {needed:,}"
        )

    def aligned(self, space: Space) -> Space:
        rows = [row for row, term in enumerate(space.terms) if term in self._root_rows]
        source = space.vectors[rows].astype(np.float64)
        target = self._root.vectors[[self._root_rows[space.terms[row]] for row in rows]].astype(np.float64)
        if self._method == "regression":
            source_mean, target_mean = source.mean(axis=0), target.mean(axis=0)
            slope = np.linalg.lstsq(source - source_mean, target - target_mean)[0]
            vectors = (space.vectors - source_mean) @ slope + target_mean
        else:
            # Each shared term weighs the same, whatever the length of its vectors.
            lengths = np.linalg.norm(source, axis=1) * np.linalg.norm(target, axis=1)
            left, _, right = np.linalg.svd(source.T @ (target / np.where(lengths, lengths, 1)[:, None]))
            vectors = space.vectors @ (left @ right)
        return replace(space, vectors=vectors.astype(np.float32))


def check_alignment(method: str) -> None:
    if method not in ALIGNMENTS:
        raise ArgumentError(f"align cannot be {method!r}", f"Choose {' or '.join(ALIGNMENTS)}.")
