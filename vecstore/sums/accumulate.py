"""Sums the seeds around each term's uses, in integers. Knows no database.

The uses are sorted by row first, so each row is summed in the processor's cache and written once,
and rows come out in small chunks however many there are.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from vecstore.sums.simd import add_scaled, padded, prefetch, sum_seeds
from vecstore.text.tokens import Tokens

# Damped weights are square roots, kept in fixed point.
WEIGHT_UNIT = 256
_CHUNK_COMPONENTS = 1 << 18
# This many seeds cannot overflow int16.
_SEEDS_IN_INT16 = 256
_UNITS_IN_INT32 = 1 << 16
# Uses lie scattered over the text, so their memory is asked for this many uses ahead.
_LOOKAHEAD = 4
# No real text comes near this cap on one document's squared sum, which keeps totals inside bigint.
_LARGEST_SQUARE = 2.0**53


@dataclass(frozen=True)
class Contexts:
    """What a term adds to its neighbours: `seeds[term, slot_of_offset[offset + window]]`, unless that is -1.

    With `damped`, a term's sum within one document is divided by the square root of its uses there.
    """

    seeds: NDArray[np.int8]
    slot_of_offset: NDArray[np.int8]
    damped: bool


@dataclass(frozen=True)
class Rows:
    """One row for each cell and term. Each cell ends with term -1, the sum of its other rows."""

    cell: NDArray[np.int32]
    term: NDArray[np.int32]
    # Columns: count, weight, squared weights and squared lengths, the last two summed by document.
    sums: NDArray[np.int64]
    vectors: NDArray[np.int64]


class Uses:
    """Tokens grouped into rows. Cell c holds the documents `cell_bounds[c]:cell_bounds[c + 1]`."""

    def __init__(self, tokens: Tokens, cell_bounds: NDArray[np.int64]) -> None:
        self._tokens = tokens
        self._document_of = np.repeat(np.arange(len(tokens.lengths), dtype=np.int32), tokens.lengths)
        self._positions, self._row_bounds, self._row_cell, self._row_term = _sort_uses(
            tokens.ids, tokens.offsets[cell_bounds], tokens.alphabetical()
        )

    def __len__(self) -> int:
        return len(self._row_term)

    def rows(self, contexts: Contexts, split: int | None) -> Iterator[Rows]:
        """With `split`, each passage of that many tokens counts as a document."""
        dim = contexts.seeds.shape[2]
        seeds = padded(contexts.seeds)
        cell_sums, cell_vector = np.zeros(4, np.int64), np.zeros(seeds.shape[2], np.int64)
        step = _CHUNK_COMPONENTS // dim
        for first in range(0, len(self), step):
            term = self._row_term[first : first + step]
            sums, vectors = _sum_rows(
                self._tokens.ids,
                self._tokens.offsets,
                self._document_of,
                self._positions,
                self._row_bounds[first : first + step + 1],
                seeds,
                contexts.slot_of_offset,
                contexts.damped,
                split or 0,
                cell_sums,
                cell_vector,
            )
            yield Rows(
                self._row_cell[first : first + step], term, sums, np.ascontiguousarray(vectors[:, :dim])
            )


@njit(cache=True, nogil=True)
def add_at(totals: NDArray[np.int64], places: NDArray[np.int64], addends: NDArray[np.int64]) -> None:
    """`np.add.at` for rows, at ten times its speed."""
    for row in range(len(places)):
        total, addend = totals[places[row]], addends[row]
        for column in range(len(total)):
            total[column] += addend[column]


@njit(cache=True, nogil=True)
def _sort_uses(
    ids: NDArray[np.int32], cell_starts: NDArray[np.int64], alphabetical: NDArray[np.int64]
) -> tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.int32], NDArray[np.int32]]:
    """A counting sort of each cell's positions by term, in the order of the table's key."""
    terms = len(alphabetical)
    rank = np.empty(terms, np.int64)
    for place in range(terms):
        rank[alphabetical[place]] = place
    most_rows = len(ids) + len(cell_starts)
    positions = np.empty(len(ids), np.int32)
    row_bounds = np.empty(most_rows + 1, np.int64)
    row_cell, row_term = np.empty(most_rows, np.int32), np.empty(most_rows, np.int32)
    tally, keys = np.zeros(terms, np.int64), np.empty(terms, np.int64)
    rows = 0
    for cell in range(len(cell_starts) - 1):
        start, end, seen = cell_starts[cell], cell_starts[cell + 1], 0
        for position in range(start, end):
            if tally[ids[position]] == 0:
                keys[seen] = ids[position]
                seen += 1
            tally[ids[position]] += 1
        for place in range(seen):
            keys[place] = rank[keys[place]]
        keys[:seen].sort()
        cursor = start
        for place in range(seen):
            term = alphabetical[keys[place]]
            row_bounds[rows], row_cell[rows], row_term[rows] = cursor, cell, term
            tally[term], cursor = cursor, cursor + tally[term]
            rows += 1
        for position in range(start, end):
            positions[tally[ids[position]]] = position
            tally[ids[position]] += 1
        for row in range(rows - seen, rows):
            tally[row_term[row]] = 0
        if seen:
            row_bounds[rows], row_cell[rows], row_term[rows] = end, cell, -1
            rows += 1
    row_bounds[rows] = len(ids)
    return positions, row_bounds[: rows + 1], row_cell[:rows], row_term[:rows]


@njit(cache=True, nogil=True)
def _sum_rows(
    ids: NDArray[np.int32],
    offsets: NDArray[np.int64],
    document_of: NDArray[np.int32],
    positions: NDArray[np.int32],
    row_bounds: NDArray[np.int64],
    seeds: NDArray[np.int8],
    slot_of_offset: NDArray[np.int8],
    damped: bool,
    split: int,
    cell_sums: NDArray[np.int64],
    cell_vector: NDArray[np.int64],
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """A row without uses takes, and resets, the running sums of its cell."""
    (_, slots, dim), rows, window = seeds.shape, len(row_bounds) - 1, len(slot_of_offset) // 2
    flat_seeds, stride = seeds.reshape(-1), slots * dim
    context_offsets = np.flatnonzero(slot_of_offset >= 0) - window
    context_starts = slot_of_offset[context_offsets + window] * dim
    sums, vectors = np.zeros((rows, 4), np.int64), np.zeros((rows, dim), np.int64)
    found = np.empty(_SEEDS_IN_INT16, np.int64)
    recent, spilled, small_sum = np.empty(dim, np.int16), np.zeros(dim, np.int64), np.zeros(dim, np.int32)
    for row in range(rows):
        use, last, units = row_bounds[row], row_bounds[row + 1], 0
        if use == last:
            for column in range(2):
                sums[row, column], cell_sums[column] = cell_sums[column], 0
            for axis in range(dim):
                vectors[row, axis], cell_vector[axis] = cell_vector[axis], 0
            continue
        while use < last:
            document = document_of[positions[use]]
            start, end = offsets[document], offsets[document + 1]
            unit_end = min(end, positions[use] + split - (positions[use] - start) % split) if split else end
            uses = count = 0
            has_spilled = False
            while use < last and positions[use] < unit_end:
                if count + len(slot_of_offset) > _SEEDS_IN_INT16:
                    sum_seeds(flat_seeds, found, count, recent)
                    for axis in range(dim):
                        spilled[axis] += recent[axis]
                    count, has_spilled = 0, True
                position = positions[use]
                if use + 2 * _LOOKAHEAD < len(positions):
                    later, sooner = positions[use + 2 * _LOOKAHEAD], positions[use + _LOOKAHEAD]
                    prefetch(ids, later - window)
                    prefetch(ids, later + window)
                    prefetch(document_of, later)
                    prefetch(offsets, document_of[sooner])
                near_edge = position - window < start or position + window >= end
                for context in range(len(context_offsets)):
                    near = position + context_offsets[context]
                    if not near_edge or start <= near < end:
                        seed = ids[np.uint64(near)] * stride + context_starts[context]
                        found[np.uint64(count)] = seed
                        prefetch(flat_seeds, seed)
                        prefetch(flat_seeds, seed + 64)
                        count += 1
                uses += 1
                use += 1
            sum_seeds(flat_seeds, found, count, recent)

            factor = 1 / np.sqrt(uses) if damped else 1.0
            weight = np.int64(np.rint(np.sqrt(uses) * WEIGHT_UNIT)) if damped else uses
            if has_spilled:
                large_square = 0.0
                for axis in range(dim):
                    large = np.rint((spilled[axis] + recent[axis]) * factor)
                    vectors[row, axis] += np.int64(large)
                    large_square += large * large
                    spilled[axis] = 0
                square = int(min(large_square, _LARGEST_SQUARE))
            else:
                square = add_scaled(recent, factor, small_sum)
            sums[row, 0] += uses
            sums[row, 1] += weight
            sums[row, 2] += weight * weight
            sums[row, 3] += square
            units += 1
            if use == last or units % _UNITS_IN_INT32 == 0:
                for axis in range(dim):
                    vectors[row, axis] += small_sum[axis]
                    small_sum[axis] = 0
        for column in range(2):
            cell_sums[column] += sums[row, column]
        for axis in range(dim):
            cell_vector[axis] += vectors[row, axis]
    return sums, vectors
