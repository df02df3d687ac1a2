"""Turns tokens into rows: for each cell and term, the sum of the seeds around its uses, in integers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vecstore.compiled import compiled
from vecstore.simd import LANES
from vecstore.sums.repeats import hash_shingles, shares_of
from vecstore.sums.sections import Section, pack
from vecstore.sums.window import SKETCH_WIDTH, WEIGHT, Integers, cut_into_pieces, sum_cells
from vecstore.text.tokens import GAP, Tokens

# Rows come in chunks of whole cells, of about this many components.
_CHUNK_COMPONENTS = 1 << 21
# A larger cell is cut, and its documents are gone through once for each piece.
_MOST_COMPONENTS = 1 << 24


@dataclass(frozen=True)
class Rows:
    """One row for each cell and term, in the order of the cells and then of the terms' spellings."""

    cell: NDArray[np.int32]
    term: NDArray[np.int32]
    # The columns COUNT, WEIGHT, WEIGHT_SQUARES and SQUARES. The squares are taken document by document.
    sums: NDArray[np.int64]
    vectors: Integers

    def __getitem__(self, some: slice) -> "Rows":
        return Rows(self.cell[some], self.term[some], self.sums[some], self.vectors[some])

    def __neg__(self) -> "Rows":
        return replace(self, sums=-self.sums, vectors=-self.vectors)

    def add_to_totals(self, totals: NDArray[np.int64]) -> None:
        """A cell's row of `totals` is its weight and then the first components of its vector."""
        _add_to_totals(self.cell, self.sums, self.vectors, totals)


def accumulate(
    tokens: Tokens, cell_bounds: NDArray[np.int64], sections: Sequence[Section], split: int | None
) -> Iterator[Rows]:
    """The rows of the cells, of which number c holds the documents `cell_bounds[c]:cell_bounds[c + 1]`.

    With `split`, each passage of that many tokens counts as a document.
    """
    gap = tokens.terms.index(GAP) if GAP in tokens.terms else -1
    cell_starts = tokens.offsets[cell_bounds]
    alphabetical = tokens.alphabetical().astype(np.int32)
    keys = np.sort(_list_rows(tokens.ids, cell_starts, np.argsort(alphabetical), gap))
    row_cell, row_term = (keys >> 32).astype(np.int32), alphabetical[keys & 0xFFFFFFFF]
    pieces = cut_into_pieces(tokens.offsets, np.flatnonzero(tokens.ids == gap), split)
    cell_pieces = np.searchsorted(pieces[:, 0], cell_starts)
    packed = pack(sections)
    width = sum(section.width for section in sections)
    shingles, shares = np.empty(0, np.uint32), np.empty(0, np.int16)
    for repeats in (section.repeats for section in sections if section.repeats is not None):
        shingles = hash_shingles(tokens)
        shares, width = shares_of(shingles, tokens.offsets, repeats), width + SKETCH_WIDTH
    del sections  # Lowers the peak of memory.
    largest_use = (2 * packed.reach + 1) * 128
    integer: Any = np.int32 if int(tokens.counts().max(initial=0)) * largest_use < 2**31 else np.int64
    for chunk in _chunks(row_cell, width):
        cell, term = row_cell[chunk], row_term[chunk]
        # The last lanes of a section hold zeros, and may reach past the row.
        sums, flat = np.zeros((len(term), 4), np.int64), np.zeros(len(term) * width + LANES, integer)
        sum_cells(tokens.ids, shingles, shares, pieces, cell_pieces, packed, cell, term, sums, flat)
        rows, step = Rows(cell, term, sums, flat[:-LANES].reshape(-1, width)), 2 * _CHUNK_COMPONENTS // width
        # Whoever takes the rows makes copies of them, so a large cell is handed over in slices.
        yield from (rows[first : first + step] for first in range(0, len(term), step))


def _chunks(row_cell: NDArray[np.int32], width: int) -> Iterator[slice]:
    start = 0
    while start < len(row_cell):
        last_cell = row_cell[min(start + _CHUNK_COMPONENTS // width, len(row_cell) - 1)]
        end = min(int(np.searchsorted(row_cell, last_cell, "right")), start + _MOST_COMPONENTS // width)
        yield slice(start, end)
        start = end


@compiled
def _list_rows(
    ids: NDArray[np.int32], cell_starts: NDArray[np.int64], rank: NDArray[np.int64], gap: int
) -> NDArray[np.int64]:
    """For each cell and each of its terms, a number that sorts by cell and then by the term's `rank`."""
    cells_seen, keys, rows = np.zeros(len(rank), np.int64), np.empty(len(ids), np.int64), 0
    for cell in range(len(cell_starts) - 1):
        for place in range(cell_starts[cell], cell_starts[cell + 1]):
            term = np.uint32(ids[np.uint64(place)])
            if cells_seen[term] <= cell and term != gap:
                cells_seen[term], keys[rows] = cell + 1, cell << 32 | rank[term]
                rows += 1
    return keys[:rows]


@compiled
def _add_to_totals(
    cell: NDArray[np.int32], sums: NDArray[np.int64], vectors: Integers, totals: NDArray[np.int64]
) -> None:
    for row in range(len(cell)):
        totals[cell[row], 0] += sums[row, WEIGHT]
        total, vector = totals[cell[row], 1:], vectors[row]
        for axis in range(len(total)):
            total[axis] += vector[axis]
