"""Sparse tables of how often terms stand near each other, and their products with dense matrices."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from vecstore.compiled import compiled
from vecstore.simd import LANES, load, prefetch, store

Floats = NDArray[np.float32]
Item = TypeVar("Item")
Result = TypeVar("Result")

UNKNOWN = 65_534
BOUNDARY = 65_535
MAX_ANCHORS = 10_000
CONTEXT_SMOOTHING = 0.75
PMI_BONUS = 0.3
RARE_PAIR_DISCOUNT = 0.5
SHARES = 2
_LOOKAHEAD = 8


class Text(NamedTuple):
    """The sample with a BOUNDARY around each document. Term t is at `positions[starts[t]:starts[t + 1]]`."""

    stream: NDArray[np.uint16]
    positions: NDArray[np.int32]
    starts: NDArray[np.int64]


class Pairs(NamedTuple):
    """A sparse matrix of context terms by anchors. Row t spans the entries `starts[t]:ends[t]`."""

    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    anchors: NDArray[np.uint16]
    values: Floats
    anchor_count: int


def count_pairs(text: Text, before: int, after: int) -> Pairs:
    """How often each term stands up to `before` places before an anchor, or `after` places after it."""
    uses = np.diff(text.starts)
    anchor_count = min(MAX_ANCHORS, len(uses))
    longest_rows = np.minimum(uses * (before + after), anchor_count)
    # Each share fills its own region from the start. The unused rest is never touched, so takes no memory.
    size = SHARES * max(int(longest_rows[share::SHARES].sum()) for share in range(SHARES))
    anchors, values = np.empty(size, np.uint16), np.empty(size, np.float32)
    pairs = Pairs(np.empty_like(uses), np.empty_like(uses), anchors, values, anchor_count)
    in_threads(lambda share: _fill_counts(text, before, after, pairs, share), range(SHARES))
    return pairs


def positive_pmi(counts: Pairs, weight: float) -> Pairs:
    term_totals, anchor_totals = totals(*counts)
    smoothed = np.maximum(term_totals, 1) ** CONTEXT_SMOOTHING
    term_logs = (np.log(smoothed / smoothed.sum()) - PMI_BONUS).astype(np.float32)
    anchor_logs = np.log(np.maximum(anchor_totals, 1)).astype(np.float32)
    pmi = counts._replace(
        ends=counts.starts.copy(), anchors=np.empty_like(counts.anchors), values=np.empty_like(counts.values)
    )
    in_threads(
        lambda share: _fill_pmi(*counts[:4], term_logs, anchor_logs, weight, *pmi[1:4], share), range(SHARES)
    )
    return pmi


def sum_by_term(pairs: Pairs, by_anchor: Floats) -> Floats:
    """`pairs @ by_anchor`."""
    return _by_columns(lambda block: _gather(pairs, block, len(pairs.starts)), by_anchor, len(pairs.starts))


def sum_by_anchor(pairs: Pairs, by_term: Floats) -> Floats:
    """`pairs.T @ by_term`."""
    return _by_columns(lambda block: _scatter(pairs, block), by_term, pairs.anchor_count)


def gram_product(tables: list[Pairs], by_anchor: Floats, max_terms: int) -> Floats:
    """The sum of `pairs.T @ pairs @ by_anchor` over the tables, through their first terms only."""
    terms = min(max_terms, len(tables[0].starts))

    def product(block: Floats) -> Floats:
        total: Floats = np.sum([_scatter(pairs, _gather(pairs, block, terms)) for pairs in tables], axis=0)
        return total

    return _by_columns(product, by_anchor, len(by_anchor))


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(SHARES) as pool:
        return list(pool.map(work, items))


def _by_columns(product: Callable[[Floats], Floats], dense: Floats, rows: int) -> Floats:
    """A few columns at a time, which stay in the processor's cache."""
    result = np.empty((rows, dense.shape[1]), np.float32)

    def fill(first: int) -> None:
        columns = dense[:, first : first + LANES]
        block = np.zeros((len(dense), LANES), np.float32)
        block[:, : columns.shape[1]] = columns
        result[:, first : first + LANES] = product(block)[:, : columns.shape[1]]

    in_threads(fill, range(0, dense.shape[1], LANES))
    return result


@compiled
def index_text(
    tokens: NDArray[np.int32], offsets: NDArray[np.int64], term_count: int
) -> tuple[NDArray[np.uint16], NDArray[np.int32], NDArray[np.int64]]:
    stream = np.full(len(tokens) + len(offsets), BOUNDARY, np.uint16)
    uses = np.zeros(term_count + 1, np.int64)
    for document in range(len(offsets) - 1):
        for index in range(offsets[document], offsets[document + 1]):
            term = tokens[index]
            stream[index + document + 1] = term if term < term_count else UNKNOWN
            if term < term_count:
                uses[term + 1] += 1
    starts = np.cumsum(uses)
    positions, free = np.empty(starts[-1], np.int32), starts.copy()
    for position, term in enumerate(stream):
        if term < term_count:
            positions[free[term]] = position
            free[term] += 1
    return stream, positions, starts


@compiled
def _fill_counts(text: Text, before: int, after: int, pairs: Pairs, share: int) -> None:
    stream, positions, position_starts = text
    starts, ends, anchors, values, anchor_count = pairs
    tally = np.zeros(BOUNDARY + 1, np.int32)
    seen = np.empty(BOUNDARY + 1, np.uint16)
    end = share * len(values) // SHARES
    for term in range(share, len(starts), SHARES):
        seen_count = 0
        for use in range(position_starts[term], position_starts[term + 1]):
            position = positions[use]
            prefetch(stream, positions[min(use + _LOOKAHEAD, len(positions) - 1)])
            for step, reach in ((1, before), (-1, after)):
                for distance in range(1, reach + 1):
                    other = stream[np.uint64(position + step * distance)]
                    if other == BOUNDARY:
                        break
                    # Kept only if new: a branch here would be unpredictable.
                    seen[np.uint64(seen_count)] = other
                    seen_count += tally[other] == 0
                    tally[other] += 1
        starts[term] = end
        for other in seen[:seen_count]:
            if other < anchor_count:
                anchors[end], values[end] = other, tally[other]
                end += 1
            tally[other] = 0
        ends[term] = end


@compiled
def totals(
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    anchors: NDArray[np.uint16],
    values: Floats,
    anchor_count: int,
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    by_term, by_anchor = np.zeros(len(starts)), np.zeros(anchor_count)
    for term in range(len(starts)):
        total = 0.0
        for entry in range(starts[term], ends[term]):
            total += values[entry]
            by_anchor[anchors[entry]] += values[entry]
        by_term[term] = total
    return by_term, by_anchor


@compiled
def _fill_pmi(
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    anchors: NDArray[np.uint16],
    counts: Floats,
    term_logs: Floats,
    anchor_logs: Floats,
    weight: float,
    kept_ends: NDArray[np.int64],
    kept_anchors: NDArray[np.uint16],
    kept_values: Floats,
    share: int,
) -> None:
    for term in range(share, len(starts), SHARES):
        end = starts[term]
        for entry in range(starts[term], ends[term]):
            anchor, count = anchors[entry], counts[entry]
            pmi = np.log(count) - term_logs[term] - anchor_logs[anchor]
            kept_anchors[end] = anchor
            kept_values[end] = weight * pmi * count / (count + RARE_PAIR_DISCOUNT)
            end += pmi > 0
        kept_ends[term] = end


@compiled
def _gather(pairs: Pairs, by_anchor: Floats, terms: int) -> Floats:
    starts, ends, anchors, values, _ = pairs
    sums = np.zeros((terms, LANES), np.float32)
    for term in range(terms):
        total = load(sums, term * LANES)
        for entry in range(np.uint64(starts[term]), np.uint64(ends[term])):
            total = total + values[entry] * load(by_anchor, anchors[entry] * LANES)
        store(sums, term * LANES, total)
    return sums


@compiled
def _scatter(pairs: Pairs, by_term: Floats) -> Floats:
    starts, ends, anchors, values, anchor_count = pairs
    sums = np.zeros((anchor_count, LANES), np.float32)
    for term in range(len(by_term)):
        addend = load(by_term, term * LANES)
        for entry in range(np.uint64(starts[term]), np.uint64(ends[term])):
            at = anchors[entry] * LANES
            store(sums, at, load(sums, at) + values[entry] * addend)
    return sums
