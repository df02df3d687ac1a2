"""Vectors in pgvector's binary formats."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vecstore.compiled import compiled
from vecstore.storage.binary_copy import Column, fixed

# Half precision holds every integer up to here, and single precision up to there.
NARROW_LIMIT, WIDE_LIMIT = 2**11, 2**24
_HALVES = np.arange(-NARROW_LIMIT, NARROW_LIMIT + 1).astype(">f2").view(np.uint16)


def narrow_vectors(vectors: NDArray[np.signedinteger[Any]]) -> tuple[Column, NDArray[np.int64]]:
    """As `halfvec`, or NULL where that would not be exact; and the size of each one's largest component."""
    wire, largest = _as_halves(vectors, _HALVES)
    wire[:, :2] = np.array([vectors.shape[1], 0], ">u2").view(np.uint16)
    return fixed(wire, "u2").where(largest <= NARROW_LIMIT), largest


def wide_vectors(vectors: NDArray[Any]) -> Column:
    """As `vector`: the dimension in two bytes, two unused bytes, then the components."""
    wire = np.empty((len(vectors), vectors.shape[1] + 1), ">f4")
    wire[:, 1:] = vectors
    wire.view(">u4")[:, 0] = vectors.shape[1] << 16
    return fixed(wire, ">f4")


@compiled
def _as_halves(
    vectors: NDArray[np.signedinteger[Any]], halves: NDArray[np.uint16]
) -> tuple[NDArray[np.uint16], NDArray[np.int64]]:
    """Leaves room for the two header words."""
    rows, dim = vectors.shape
    wire, largest = np.empty((rows, dim + 2), np.uint16), np.empty(rows, np.int64)
    for row in range(rows):
        size = 0
        for axis in range(dim):
            size = max(size, abs(vectors[row, axis]))
        largest[row] = size
        if size <= NARROW_LIMIT:
            for axis in range(dim):
                wire[row, axis + 2] = halves[np.uint64(vectors[row, axis] + NARROW_LIMIT)]
    return wire, largest
