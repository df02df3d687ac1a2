"""The compiled loops that slide a window over the text and add what it holds to the rows.

The window's sum at one token follows from its sum at the last by a few seeds, however wide it is.

With a topic section, a row ends in a sketch: each document adds its weight, with signs taken from the hash
of the term's least repeated shingle there. The signs of different shingles cancel as in a random walk and
those of copies do not, so the sketch's length tells how many independent uses there are (Alon et al. 1996).
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vecstore.compiled import compiled
from vecstore.simd import LANES, lane_sum, load, prefetch, rint, store
from vecstore.sums.repeats import WEIGHT_UNIT
from vecstore.sums.sections import DAMPED, END_CHANGE, FIRST_CHANGE, MEASURED, TOPICAL, WIDTH, Packed

Integers = NDArray[np.signedinteger[Any]]

# The length of one use's topic vector. A use with hardly any context, whose sum is not well over the
# root of _FAINT_SQUARE, stays shorter.
USE_LENGTH, _FAINT_SQUARE = 32, 2000
# The sketch counts weights in steps of _SKETCH_STEP. `_copy_factor` in sql/ reads it.
SKETCH_WIDTH, _SKETCH_STEP = 16, 16
COUNT, WEIGHT, WEIGHT_SQUARES, SQUARES = range(4)
_ROW, _USES, _SHARES, _BEST_SHINGLE = range(4)
# No real text comes near this cap on one document's squared sum, which keeps totals inside bigint.
_LARGEST_SQUARE = 2.0**53
# The vectors of this many uses stay in the processor's cache.
_PIECE_TOKENS = 256
_STRIDE = 4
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
    shingles: NDArray[np.uint32],
    shares: NDArray[np.int16],
    pieces: NDArray[np.int64],
    cell_pieces: NDArray[np.int64],
    packed: Packed,
    row_cell: NDArray[np.int32],
    row_term: NDArray[np.int32],
    sums: NDArray[np.int64],
    vectors: Integers,
) -> None:
    """Fills in `sums` and `vectors`. A document's own sums are `held` first, to be damped and squared.

    `shingles` and `shares` have an element for each token, or none where there is no topic section.
    """
    rows, (seeds, _, layout, lanes, reach) = len(row_term), packed
    windows = np.zeros((_PIECE_TOKENS + 1, lanes), np.int16)
    sources = np.empty(_PIECE_TOKENS + 2 * reach + 1 + _STRIDE, np.int64)
    row_of_term, place_of_row = np.full(len(seeds), -1, np.int32), np.full(rows, -1, np.int32)
    held, tallies = np.empty((rows, lanes), vectors.dtype), np.empty((rows, 4), np.int64)
    end_row = terms = 0
    while end_row < rows:
        first_row, cell = end_row, row_cell[end_row]
        while end_row < rows and row_cell[end_row] == cell:
            row_of_term[row_term[end_row]] = end_row
            end_row += 1
        for piece in range(cell_pieces[cell], cell_pieces[cell + 1]):
            start, end = pieces[piece, 0], pieces[piece, 1]
            _slide(ids, pieces[piece], packed, sources, windows)
            if len(shares):
                _normalise(windows, shares[start:end], layout)
            for position in range(start, end):
                # A gap has no row, and nor have the terms of a cell's other chunks.
                row = row_of_term[np.uint64(ids[np.uint64(position)])]
                if row < first_row:
                    continue
                source, place = (position - start + 1) * lanes, np.int64(place_of_row[np.uint64(row)])
                share, shingle = (shares[position], shingles[position]) if len(shares) else (WEIGHT_UNIT, 0)
                # The largest of these is that of a use with the largest share.
                ranked = np.int64(share) << 32 | np.int64(shingle)
                if place < 0:
                    place_of_row[row], tallies[terms, _ROW] = terms, row
                    tallies[terms, _USES], tallies[terms, _SHARES] = 1, share
                    tallies[terms, _BEST_SHINGLE] = ranked
                    for axis in range(0, lanes, LANES):
                        store(held, terms * lanes + axis, load(windows, source + axis))
                    terms += 1
                else:
                    own = np.uint64(place)
                    tallies[own, _USES] += 1
                    tallies[own, _SHARES] += share
                    tallies[own, _BEST_SHINGLE] = max(tallies[own, _BEST_SHINGLE], ranked)
                    for axis in range(0, lanes, LANES):
                        at = place * lanes + axis
                        store(held, at, load(held, at) + load(windows, source + axis))
            if pieces[piece, 4]:
                _add_document(held, tallies[:terms], layout, sums, vectors)
                for held_row in tallies[:terms, _ROW]:
                    place_of_row[held_row] = -1
                terms = 0


@compiled
def _slide(
    ids: NDArray[np.int32],
    piece: NDArray[np.int64],
    packed: Packed,
    sources: NDArray[np.int64],
    windows: NDArray[np.int16],
) -> None:
    """Row n + 1 of `windows` becomes the window's sum at the piece's token n, and row 0 the sum before."""
    seeds, changes, layout, lanes, reach = packed
    start, end, stride = piece[0], piece[1], seeds.shape[1]
    low, high = max(piece[2], start - reach), min(piece[3], end + reach)
    # Where the seeds of each nearby token start. Beyond the text they are those of the last row: zeros.
    origin = start - reach - 1
    sources[: end + reach + _STRIDE - origin] = (len(seeds) - 1) * stride
    for near in range(low, high):
        sources[near - origin] = ids[np.uint64(near)] * stride
        for column in range(0, stride, _CACHE_LINE):
            prefetch(seeds, sources[near - origin] + column)
    at = 0
    for section in range(len(layout)):
        own = range(np.uint64(layout[section, FIRST_CHANGE]), np.uint64(layout[section, END_CHANGE]))
        for axis in range(0, layout[section, WIDTH], LANES):
            nothing = total = np.int16(0) * load(windows, at)
            for change in own:
                column, times = changes[change, 1] + axis, np.int16(changes[change, 2])
                for near in range(low, min(start + changes[change, 0], high)):
                    total = total + times * load(seeds, sources[np.uint64(near - origin)] + column)
            store(windows, at, total)
            # Four tokens at a time share the work of reading a change.
            for token in range(0, end - start, _STRIDE):
                first = second = third = fourth = nothing
                for change in own:
                    column, times = changes[change, 1] + axis, np.int16(changes[change, 2])
                    near = token + reach + 1 + changes[change, 0]
                    first = first + times * load(seeds, sources[np.uint64(near)] + column)
                    second = second + times * load(seeds, sources[np.uint64(near + 1)] + column)
                    third = third + times * load(seeds, sources[np.uint64(near + 2)] + column)
                    fourth = fourth + times * load(seeds, sources[np.uint64(near + 3)] + column)
                target = at + token * lanes
                for step in (first, second, third, fourth):
                    total, target = total + step, target + lanes
                    store(windows, target, total)
            at += LANES


@compiled
def _normalise(windows: NDArray[np.int16], shares: NDArray[np.int16], layout: NDArray[np.int64]) -> None:
    """Brings the topic section of the windows from row 1 on to USE_LENGTH, times each one's share."""
    lanes, column, section = windows.shape[1], 0, 0
    while not layout[section, TOPICAL]:
        column += layout[section, WIDTH] + -layout[section, WIDTH] % LANES
        section += 1
    # Three short loops, since each step of one long one would wait for the last.
    factors, start, width = np.zeros(len(shares), np.float32), lanes + column, layout[section, WIDTH]
    for axis in range(start, start + width, LANES):
        for use in range(len(shares)):
            components = np.float32(1) * load(windows, axis + use * lanes)
            factors[use] += lane_sum(components * components)
    for use in range(len(shares)):
        length = np.sqrt(factors[use] + np.float32(_FAINT_SQUARE))
        factors[use] = np.float32(shares[use] * USE_LENGTH / WEIGHT_UNIT) / length
    for axis in range(start, start + width, LANES):
        for use in range(len(shares)):
            store(windows, axis + use * lanes, rint(factors[use] * load(windows, axis + use * lanes)))


@compiled
def _add_document(
    held: Integers,
    tallies: NDArray[np.int64],
    layout: NDArray[np.int64],
    sums: NDArray[np.int64],
    vectors: Integers,
) -> None:
    terms, width, source = len(tallies), (len(vectors) - LANES) // len(sums), 0
    for place in range(terms):
        coming = tallies[min(place + 4, terms - 1), _ROW]
        prefetch(sums, 4 * coming)
        for axis in range(0, width, _CACHE_LINE // 4):
            prefetch(vectors, coming * width + axis)
        row, uses = tallies[place, _ROW], tallies[place, _USES]
        target = row * width
        for section in range(len(layout)):
            damped, measured = layout[section, DAMPED], layout[section, MEASURED]
            shares = tallies[place, _SHARES] if layout[section, TOPICAL] else uses * WEIGHT_UNIT
            factor = 1 / np.sqrt(shares / WEIGHT_UNIT) if damped and shares > WEIGHT_UNIT else 1.0
            square = 0.0
            for axis in range(target, target + layout[section, WIDTH], LANES):
                scaled = rint(factor * load(held, source))
                store(vectors, axis, load(vectors, axis) + scaled)
                if measured:
                    square += lane_sum(scaled * scaled)
                source += LANES
            target += layout[section, WIDTH]
            if not measured:
                continue
            weight = np.int64(np.rint(shares * factor)) if damped else uses
            # The squares of all the copies of a use add up to that use's own.
            copies = WEIGHT_UNIT / weight if damped and 0 < weight < WEIGHT_UNIT else 1.0
            sums[row, COUNT] += uses
            sums[row, WEIGHT] += weight
            sums[row, WEIGHT_SQUARES] += weight * (max(weight, WEIGHT_UNIT) if damped else weight)
            sums[row, SQUARES] += np.int64(min(square * copies, _LARGEST_SQUARE))
            if layout[section, TOPICAL]:
                step, signs = (weight + _SKETCH_STEP // 2) // _SKETCH_STEP, tallies[place, _BEST_SHINGLE]
                sketch = np.uint64((row + 1) * width - SKETCH_WIDTH)
                for bit in range(SKETCH_WIDTH):
                    vectors[sketch + np.uint64(bit)] += step if signs >> bit & 1 else -step
