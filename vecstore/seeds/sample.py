"""A capped sample that spans its input, whatever order that comes in: the texts with the lowest hashes."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import xxhash
from numpy.typing import NDArray

from vecstore.read import arrays

if TYPE_CHECKING:
    from vecstore.text.tokens import Tokens

# About 10M tokens.
SAMPLE_BYTES = 60_000_000
# Longer documents are sampled in passages, so that a few books cannot fill the sample.
_PASSAGE_BYTES = 100_000


class Sample:
    def __init__(self, capacity: int = SAMPLE_BYTES) -> None:
        self.offered_bytes = 0
        self._capacity = capacity
        self._keys: list[NDArray[np.uint64]] = [np.empty(0, np.uint64)]
        self._texts: list[pa.Array] = [arrays.from_strings([])]
        self._held_bytes = 0

    def add(self, documents: pa.Table) -> None:
        for batch in documents.to_batches():
            digests, texts = batch["digest"], batch["text"]
            keys = np.frombuffer(digests.buffers()[1], np.uint64)[2 * digests.offset :: 2][: len(batch)]
            sizes = arrays.sizes(texts)
            self.offered_bytes += int(sizes.sum())
            for row in np.flatnonzero(sizes > _PASSAGE_BYTES).tolist():
                passages = list(_passages(texts[row].as_buffer().to_pybytes()))
                hashes = [xxhash.xxh3_64_intdigest(passage, int(keys[row])) for passage in passages]
                self._hold(np.array(hashes, np.uint64), arrays.from_bytes(passages))
            short = np.flatnonzero((sizes <= _PASSAGE_BYTES) & (sizes > 0))
            self._hold(keys[short], texts if len(short) == len(texts) else arrays.take(texts, short))

    def merge(self, other: "Sample") -> "Sample":
        self.offered_bytes += other.offered_bytes
        for keys, texts in zip(other._keys, other._texts, strict=True):
            self._hold(keys, texts)
        return self

    def texts(self) -> tuple[pa.Array, NDArray[np.int64]]:
        """The sample, and the order of its hashes. Whatever else was held is let go."""
        keys = np.concatenate(self._keys)
        sizes = np.concatenate([arrays.sizes(texts) for texts in self._texts])
        order = np.argsort(keys)
        order = order[sizes[order].cumsum() - sizes[order] < self._capacity]
        chosen = np.zeros(len(keys), bool)
        chosen[order] = True
        pieces = np.split(chosen, np.cumsum([len(keys) for keys in self._keys])[:-1])
        kept = [
            arrays.take(texts, np.flatnonzero(piece))
            for texts, piece in zip(self._texts, pieces, strict=True)
        ]
        self._keys, self._texts = [keys[chosen]], [pa.concat_arrays(kept)]
        self._held_bytes = int(sizes[chosen].sum())
        return self._texts[0], (chosen.cumsum() - 1)[order]

    def tokens(self, tokenizer: str) -> "Tokens":
        from vecstore.text.tokenizer import tokenize
        from vecstore.text.tokens import Tokens

        texts, order = self.texts()
        with ThreadPoolExecutor(2) as pool:
            return Tokens.joined(
                list(pool.map(partial(tokenize, texts, tokenizer), np.array_split(order, 2)))
            )

    def scaled_up(self, tokens: int) -> int:
        """About how many tokens were offered, if the sample has these."""
        return tokens * self.offered_bytes // max(self._held_bytes, 1)

    def _hold(self, keys: NDArray[np.uint64], texts: pa.Array) -> None:
        self._keys.append(keys)
        self._texts.append(texts)
        self._held_bytes += int(arrays.sizes(texts).sum())
        if self._held_bytes > 4 * self._capacity:
            self.texts()


def _passages(text: bytes) -> Iterator[bytes]:
    start = 0
    while start < len(text):
        end = text.find(b" ", start + _PASSAGE_BYTES // 5) + 1 or len(text)
        yield text[start:end]
        start = end
