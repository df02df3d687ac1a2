"""Adds up rows by term."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vecstore.compiled import compiled
from vecstore.sums.accumulate import Rows
from vecstore.sums.window import Integers

_LARGEST_COMPONENT = 2**31 - 1


class RunningSum:
    """It takes memory only for the terms that it has met. Once it has `overflowed`, its vectors are wrong."""

    def __init__(self) -> None:
        self._row_of_term = np.empty(0, np.int32)
        self._rows = 0
        self._sums, self._vectors = np.empty((0, 0), np.int64), np.empty((0, 0), np.int32)
        self.overflowed = False

    def add(self, terms: NDArray[np.int32], sums: NDArray[np.int64], vectors: Integers) -> None:
        if not len(terms):
            return
        if (lacking := int(terms.max()) + 1 - len(self._row_of_term)) > 0:
            self._row_of_term = np.pad(self._row_of_term, (0, lacking), constant_values=-1)
        if (most := min(self._rows + len(terms), len(self._row_of_term))) > len(self._sums):
            self._sums = _enlarged(self._sums[: self._rows], most, sums)
            self._vectors = _enlarged(self._vectors[: self._rows], most, vectors)
        self._rows, bits = _add(
            terms, sums, vectors, self._row_of_term, self._rows, self._sums, self._vectors
        )
        self.overflowed |= bits > _LARGEST_COMPONENT

    def counts(self) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """The terms that it has, and their uses."""
        terms = np.flatnonzero(self._row_of_term >= 0).astype(np.int32)
        return terms, self._sums[self._row_of_term[terms], :1].ravel()

    def rows(self, terms: NDArray[np.int32]) -> Rows:
        places = self._row_of_term[terms]
        return Rows(np.zeros_like(terms), terms, self._sums[places], self._vectors[places])


def _enlarged(filled: NDArray[Any], rows: int, like: Integers) -> NDArray[Any]:
    # Pages that are never written take no memory, so there can be room to spare.
    larger = np.zeros((4 * rows, like.shape[1]), filled.dtype)
    if len(filled):
        larger[: len(filled)] = filled
    return larger


@compiled
def _add(
    terms: NDArray[np.int32],
    sums: NDArray[np.int64],
    vectors: Integers,
    row_of_term: NDArray[np.int32],
    rows: int,
    total_sums: NDArray[np.int64],
    total_vectors: NDArray[np.int32],
) -> tuple[int, int]:
    """Returns the rows in use, and a number with every bit that some component's size had."""
    bits = np.int64(0)
    for place in range(len(terms)):
        if row_of_term[terms[place]] < 0:
            row_of_term[terms[place]] = rows
            rows += 1
        row = row_of_term[terms[place]]
        for column in range(sums.shape[1]):
            total_sums[row, column] += sums[place, column]
        total, vector = total_vectors[row], vectors[place]
        for axis in range(len(vector)):
            component = np.int64(total[axis]) + vector[axis]
            total[axis], bits = component, bits | abs(component)
    return rows, int(bits)
