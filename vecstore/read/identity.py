"""A document's digest, and the id of a document that has none. Stored corpora depend on both."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

from vecstore.read import arrays


def digests(when: pa.Array, facet: pa.Array, text: pa.Array, fields: pa.Array | None = None) -> pa.Array:
    """XXH3-128 of the moment (microseconds from 1970, in decimal) or label, facet, text and any fields.

    NUL joins them, as none can hold one. A made-up id comes from the digest without fields.
    """
    if pa.types.is_timestamp(when.type):
        # Many documents share a date, so each date is written out once.
        dates = when.dictionary_encode()
        when = dates.dictionary.cast(pa.int64()).cast(pa.large_string()).take(dates.indices)
    joined = _join([when, facet, text], "\0")
    if fields is not None:
        has_none = pc.equal(fields, arrays.from_strings(["{}"])[0])
        joined = pc.if_else(has_none, joined, _join([joined, fields], "\0"))
    hashes = b"".join(map(xxh3_128_digest, joined.cast(pa.large_binary()).to_pylist()))
    return pa.Array.from_buffers(pa.binary(16), len(joined), [None, pa.py_buffer(hashes)])


class Repeats:
    """Numbers the repeats of each digest in one file, in 8 bytes a document.

    Sorted runs are merged when of like size, so that a long file costs n log n.
    """

    def __init__(self) -> None:
        self._runs: list[NDArray[np.uint64]] = []

    def ids(self, digest: pa.Array) -> pa.Array:
        """`HEX-1` for a digest's first appearance, `HEX-2` for its second."""
        data = digest.buffers()[1].to_pybytes()
        numbers = self._count(np.frombuffer(data, np.uint64)[::2])
        hexes = pa.Array.from_buffers(pa.binary(32), len(digest), [None, pa.py_buffer(data.hex().encode())])
        return _join([hexes, arrays.from_numpy(numbers, pa.int64())], "-")

    def _count(self, keys: NDArray[np.uint64]) -> NDArray[np.int64]:
        order = np.argsort(keys, kind="stable")
        run = keys[order]
        counts = np.arange(1, len(run) + 1) - np.searchsorted(run, run)
        for earlier in self._runs:
            first = np.searchsorted(earlier, run)
            seen = np.flatnonzero(earlier.take(first, mode="clip") == run)
            counts[seen] += np.searchsorted(earlier, run[seen], "right") - first[seen]
        # The cap bounds the copy that a merge makes.
        while self._runs and len(self._runs[-1]) <= min(2 * len(run), 1 << 23):
            run = np.concatenate([self._runs.pop(), run])
            run.sort(kind="stable")
        self._runs.append(run)
        numbers = np.empty(len(keys), np.int64)
        numbers[order] = counts
        return numbers


def _join(columns: list[pa.Array], separator: str) -> pa.Array:
    strings = [column.cast(pa.large_string()) for column in columns]
    return pc.binary_join_element_wise(*strings, arrays.from_strings([separator])[0])
