"""The compiled loops that slide a window over the text and add what it holds to the rows.

The window's sum at one token follows from its sum at the last by a few seeds, however wide it is.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vecstore.compiled import compiled
from vecstore.simd import LANES, lane_sum, load, prefetch, rint, store
from vecstore.sums.sections import DAMPED, END_CHANGE, FIRST_CHANGE, MEASURED, WIDTH, Packed

Integers = NDArray[np.signedinteger[Any]]

# Damped weights are square roots, kept in fixed point.
WEIGHT_UNIT = 256
COUNT, WEIGHT, WEIGHT_SQUARES, SQUARES = range(4)
# No real text comes near this cap on one document's squared sum, which keeps totals inside bigint.
_LARGEST_SQUARE = 2.0**53
# The vectors of this many uses stay in the processor's cache.
_PIECE_TOKENS = 256
_LOOKAHEAD = 8
_CACHE_LINE = 64


def cut_into_pieces(
    offsets: NDArray[np.int64], gaps: NDArray[np.int64], split: int | None
) -> NDArray[np.int64]:
    """Short stretches of tokens, none of which crosses the end of a document, a passage or a window.

    Each is a row: its start and end, the start and end of the text that its windows may reach, and
    whether a document or passage ends with it.
    """
    barriers = _merged(offsets, gaps, gaps + 1)
    passages = _subdivided(offsets, split) if split else offsets
    cuts = _subdivided(_merged(barriers, passages), _PIECE_TOKENS)
    starts, ends = cuts[:-1], cuts[1:]
    after = np.searchsorted(barriers, starts, "right")
    closes = passages[np.searchsorted(passages, ends)] == ends
    return np.column_stack([starts, ends, barriers[after - 1], barriers[after], closes])


def _merged(*positions: NDArray[np.int64]) -> NDArray[np.int64]:
    merged = np.sort(np.concatenate(positions), kind="stable")
    distinct: NDArray[np.int64] = merged[np.diff(merged, prepend=-1) > 0]
    return distinct


def _subdivided(bounds: NDArray[np.int64], length: int) -> NDArray[np.int64]:
    counts = -(-np.diff(bounds) // length)
    steps = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    return np.append(np.repeat(bounds[:-1], counts) + steps * length, bounds[-1])


@compiled
def sum_cells(
    ids: NDArray[np.int32],
    pieces: NDArray[np.int64],
    cell_pieces: NDArray[np.int64],
    packed: Packed,
    row_cell: NDArray[np.int32],
    row_term: NDArray[np.int32],
    sums: NDArray[np.int64],
    vectors: Integers,
) -> None:
    """Fills in `sums` and `vectors`. A document's own sums are `held` first, to be damped and squared."""
    rows, (seeds, changes, layout, lanes, reach) = len(row_term), packed
    windows = np.zeros((_PIECE_TOKENS + 2 * reach + 1, lanes), np.int16)
    sources = np.empty((len(changes), 2), np.int64)
    row_of_term, place_of_row = np.full(len(seeds), -1, np.int32), np.full(rows, -1, np.int32)
    held, held_rows, uses = np.empty((rows, lanes), vectors.dtype), np.empty(rows, np.int32), np.empty(rows)
    end_row = terms = 0
    while end_row < rows:
        first_row, cell = end_row, row_cell[end_row]
        while end_row < rows and row_cell[end_row] == cell:
            row_of_term[row_term[end_row]] = end_row
            end_row += 1
        for piece in range(cell_pieces[cell], cell_pieces[cell + 1]):
            start, end, low = pieces[piece, 0], pieces[piece, 1], pieces[piece, 2]
            low = max(low, start - reach)
            _slide(ids, low, end, pieces[piece, 3], packed, sources, windows)
            for position in range(start, end):
                # A gap has no row, and nor have the terms of a cell's other chunks.
                row = row_of_term[np.uint64(ids[np.uint64(position)])]
                if row < first_row:
                    continue
                source, place = (position - low + reach + 1) * lanes, np.int64(place_of_row[np.uint64(row)])
                if place < 0:
                    place_of_row[row], held_rows[terms], uses[terms] = terms, row, 1
                    for axis in range(0, lanes, LANES):
                        store(held, terms * lanes + axis, load(windows, source + axis))
                    terms += 1
                else:
                    uses[np.uint64(place)] += 1
                    for axis in range(0, lanes, LANES):
                        at = place * lanes + axis
                        store(held, at, load(held, at) + load(windows, source + axis))
            if pieces[piece, 4]:
                _add_document(held, held_rows, uses, terms, layout, sums, vectors)
                for held_row in held_rows[:terms]:
                    place_of_row[held_row] = -1
                terms = 0


@compiled
def _slide(
    ids: NDArray[np.int32],
    low: int,
    end: int,
    high: int,
    packed: Packed,
    sources: NDArray[np.int64],
    windows: NDArray[np.int16],
) -> None:
    """The window's sums over the tokens `low:high`, from where it first meets one up to position `end`."""
    seeds, changes, layout, lanes, reach = packed
    stride, at = seeds.shape[1], 0
    for position in range(low - reach, end):
        coming = ids[np.uint64(min(position + reach + _LOOKAHEAD, len(ids) - 1))] * stride
        for column in range(0, stride, _CACHE_LINE):
            prefetch(seeds, coming + column)
        for change in range(len(changes)):
            near = position + changes[change, 0]
            inside = (low <= near) & (near < high)
            sources[change, 0] = ids[np.uint64(near if inside else low)] * stride + changes[change, 1]
            sources[change, 1] = changes[change, 2] * inside
        for section in range(len(layout)):
            for axis in range(0, layout[section, WIDTH], LANES):
                total = load(windows, at)
                for each in range(
                    np.uint64(layout[section, FIRST_CHANGE]), np.uint64(layout[section, END_CHANGE])
                ):
                    total = total + np.int16(sources[each, 1]) * load(seeds, sources[each, 0] + axis)
                store(windows, at + lanes, total)
                at += LANES


@compiled
def _add_document(
    held: Integers,
    held_rows: NDArray[np.int32],
    uses: NDArray[np.float64],
    terms: int,
    layout: NDArray[np.int64],
    sums: NDArray[np.int64],
    vectors: Integers,
) -> None:
    width, source = (len(vectors) - LANES) // len(sums), 0
    for place in range(terms):
        coming = held_rows[min(place + 4, terms - 1)]
        prefetch(sums, 4 * coming)
        for axis in range(0, width, _CACHE_LINE // 4):
            prefetch(vectors, coming * width + axis)
        row, root = held_rows[place], np.sqrt(uses[place])
        target = row * width
        for section in range(len(layout)):
            damped, measured = layout[section, DAMPED], layout[section, MEASURED]
            factor, square = 1 / root if damped else 1.0, 0.0
            for axis in range(target, target + layout[section, WIDTH], LANES):
                scaled = rint(factor * load(held, source))
                store(vectors, axis, load(vectors, axis) + scaled)
                if measured:
                    square += lane_sum(scaled * scaled)
                source += LANES
            target += layout[section, WIDTH]
            if measured:
                weight = np.int64(np.rint(root * WEIGHT_UNIT) if damped else uses[place])
                sums[row, COUNT] += np.int64(uses[place])
                sums[row, WEIGHT] += weight
                sums[row, WEIGHT_SQUARES] += weight * weight
                sums[row, SQUARES] += np.int64(min(square, _LARGEST_SQUARE))
