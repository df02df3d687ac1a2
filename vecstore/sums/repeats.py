"""Finds text that is repeated word for word, so that all its copies together count as one use.

A use is known by its shingle: the hash of the five terms around it. A table of shingles that a sample
repeats is frozen with the seeds, and gives each of their uses a share of one use's weight. Copies that
the table does not know count in full, and show in the sketch: see window.py.
"""

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from vecstore.compiled import compiled
from vecstore.text.tokens import Tokens

# Weights are kept in fixed point.
WEIGHT_UNIT = 256
_SPAN = 5
# A shingle that is there twice is as likely a common turn of phrase as a copy.
_FEWEST_COPIES = 3
_MOST_SHINGLES = 1 << 18
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

# Sorted entries, each `shingle * WEIGHT_UNIT + share`.
Repeats = NDArray[np.int64]


def find_repeats(tokens: Tokens, sampled: float) -> Repeats:
    """`tokens` are the fraction `sampled` of a corpus."""
    shingles = hash_shingles(tokens)
    # The first and last few uses of a document lie in the same shingle.
    shingles = np.sort(shingles[np.diff(shingles, prepend=0) != 0])
    repeated, others = np.unique(shingles[1:][shingles[1:] == shingles[:-1]], return_counts=True)
    most = np.argsort(-others, kind="stable")[:_MOST_SHINGLES]
    copies = 1 + others[most] / sampled
    entries = repeated[most].astype(np.int64) * WEIGHT_UNIT + np.rint(WEIGHT_UNIT / copies).astype(np.int64)
    return np.sort(entries[copies >= _FEWEST_COPIES])


def hash_shingles(tokens: Tokens) -> NDArray[np.uint32]:
    spellings = np.array([xxh3_64_intdigest(term.encode()) for term in tokens.terms], np.uint64)
    return _hash_shingles(tokens.ids, tokens.offsets, spellings)


@compiled
def _hash_shingles(
    ids: NDArray[np.int32], offsets: NDArray[np.int64], spellings: NDArray[np.uint64]
) -> NDArray[np.uint32]:
    """Near an end of its document, a use takes the first or the last five terms."""
    shingles = np.empty(len(ids), np.uint32)
    for document in range(len(offsets) - 1):
        start, end = offsets[document], offsets[document + 1]
        for position in range(start, end):
            first = max(start, min(position - _SPAN // 2, end - _SPAN))
            mixed = np.uint64(0)
            for place in range(first, first + _SPAN):
                if place < end:
                    mixed = (mixed + spellings[np.uint64(ids[np.uint64(place)])]) * _MULTIPLIER
            shingles[position] = mixed >> np.uint64(32)
    return shingles


@compiled
def shares_of(
    shingles: NDArray[np.uint32], offsets: NDArray[np.int64], repeats: Repeats
) -> NDArray[np.int16]:
    """Each use's weight, out of WEIGHT_UNIT."""
    # The entries in buckets, by their leading bits. A mark for their last five rules most uses out.
    shift = 32
    while 1 << (32 - shift) < min(len(repeats), len(shingles)):
        shift -= 1
    starts, taken = np.zeros((1 << (32 - shift)) + 1, np.int32), np.zeros(1 << (32 - shift), np.uint32)
    for entry in repeats:
        starts[(entry // WEIGHT_UNIT >> shift) + 1] += 1
        taken[entry // WEIGHT_UNIT >> shift] |= 1 << (entry // WEIGHT_UNIT & 31)
    for bucket in range(len(starts) - 1):
        starts[bucket + 1] += starts[bucket]
    # Kept only if its bit is set: a branch here would be unpredictable.
    likely, count = np.empty(len(shingles) + 1, np.int32), 0
    for position in range(len(shingles)):
        shingle = np.int64(shingles[position])
        likely[np.uint64(count)] = position
        count += taken[np.uint64(shingle >> shift)] >> (shingle & 31) & 1
    shares, document = np.full(len(shingles), WEIGHT_UNIT, np.int16), 0
    for position in likely[:count]:
        while offsets[document + 1] <= position:
            document += 1
        shingle, start, end = np.int64(shingles[position]), offsets[document], offsets[document + 1]
        for place in range(starts[shingle >> shift], starts[(shingle >> shift) + 1]):
            if repeats[place] // WEIGHT_UNIT != shingle:
                continue
            shares[position] = min(shares[position], repeats[place] % WEIGHT_UNIT)
            # Boilerplate, which has hundreds of copies, loses its first and last terms too.
            if repeats[place] % WEIGHT_UNIT == 0:
                shares[max(start, position - _SPAN // 2) : min(end, position + _SPAN // 2 + 1)] = 0
    return shares
