"""Summed rows as the columns of the table of vectors."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from vecstore.jobs.binary_copy import Column, fixed, scattered
from vecstore.sums.accumulate import Rows

TARGET = (
    "vecstore._vectors (part_id, count, weight, weight_squares, squares, common, term, narrow, wide, residue)"
)
# Rows with this many uses have an index of their own. The SQL has the same number.
COMMON_COUNT = 5
# Half precision holds every integer up to here.
_NARROW_LIMIT = 2048
_HALVES = np.arange(-_NARROW_LIMIT, _NARROW_LIMIT + 1).astype(">f2").view(np.uint16)


def vector_columns(
    rows: Rows, parts: NDArray[np.int64], terms: Column, sign: int, summary: bool = False
) -> list[Column]:
    """`parts` has each cell's part. A `summary`'s common rows stay wide, which is quicker to query."""
    sums, terms = sign * rows.sums, terms.take(rows.term)
    halves, fits = _as_halves(rows.vectors, sign, _HALVES)
    common = (sums[:, 0] >= COMMON_COUNT) & (terms.lengths > 0)
    fits &= ~(common & summary)
    halves[:, :2] = np.array([rows.vectors.shape[1], 0], ">u2").view(np.uint16)
    exact = sign * rows.vectors[~fits]
    rounded = exact.astype(np.float32)
    residue = exact - rounded.astype(np.int64)
    return [
        fixed(parts[rows.cell], ">i8"),
        *(fixed(column, ">i8") for column in sums.T),
        fixed(common, "u1"),
        terms,
        fixed(halves, "u2").where(fits),
        scattered(full_vectors(rounded), ~fits),
        scattered(
            full_vectors(residue.astype(np.float32)).where(np.count_nonzero(residue, axis=1) > 0), ~fits
        ),
    ]


def full_vectors(vectors: NDArray[np.float32]) -> Column:
    """As pgvector's `vector`: the dimension in two bytes, two unused bytes, then the components."""
    wire = np.empty((len(vectors), vectors.shape[1] + 1), ">f4")
    wire[:, 1:] = vectors
    wire.view(">u4")[:, 0] = vectors.shape[1] << 16
    return fixed(wire, ">f4")


@njit(cache=True, nogil=True)
def _as_halves(
    vectors: NDArray[np.int64], sign: int, halves: NDArray[np.uint16]
) -> tuple[NDArray[np.uint16], NDArray[np.bool_]]:
    """The rows that fit `halfvec`, in its wire format but for the two header words."""
    rows, dim = vectors.shape
    wire, fits = np.empty((rows, dim + 2), np.uint16), np.empty(rows, np.bool_)
    for row in range(rows):
        largest = 0
        for axis in range(dim):
            largest = max(largest, abs(vectors[row, axis]))
        fits[row] = largest <= _NARROW_LIMIT
        if fits[row]:
            for axis in range(dim):
                wire[row, axis + 2] = halves[np.uint64(sign * vectors[row, axis] + _NARROW_LIMIT)]
    return wire, fits
