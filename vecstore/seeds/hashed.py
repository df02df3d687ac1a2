"""Seeds that depend on a term's spelling alone, so that separate databases agree."""

from collections.abc import Sequence
from hashlib import sha512

import numpy as np
from numpy.typing import NDArray

from vecstore.sums.sections import Section

ORDER_DIMENSIONS = 300
_ORDER_OFFSETS = range(-2, 3)


def hashed_seeds(terms: Sequence[str], dim: int) -> NDArray[np.int8]:
    """The bits of each term's SHA-512 as +1 and -1. `positional` in sql/ reads the same bits."""
    suffixes = [b"\0" * block for block in range(-(-dim // 512))]
    digests = b"".join([sha512(term.encode() + suffix).digest() for term in terms for suffix in suffixes])
    hashes = np.frombuffer(digests, np.uint8).reshape(len(terms), 64 * len(suffixes))
    return np.unpackbits(hashes, axis=1, count=dim, bitorder="little").view(np.int8) * np.int8(2) - np.int8(1)


def order_section(terms: Sequence[str]) -> Section:
    """The term at offset k adds its seed rotated k places: one cycle through all the dimensions."""
    seeds = hashed_seeds(terms, ORDER_DIMENSIONS)
    rotated = np.stack([np.roll(seeds, offset, axis=1) for offset in _ORDER_OFFSETS], axis=1)
    return Section(rotated, np.arange(len(_ORDER_OFFSETS), dtype=np.int8), damped=False)
