"""A capped sample that spans its input, whatever order that comes in: the texts with the lowest hashes."""

from collections import Counter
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

# About 8M tokens. More adds little accuracy, and learning is a quarter of a first ingest.
SAMPLE_BYTES = 50_000_000
# Longer documents are sampled in passages, so that a few books cannot fill the sample.
_PASSAGE_BYTES = 100_000
_ID_END_BYTES, _MULTIPLIER = 6, 0x2545F4914F6CDD1D


class Sample:
    def __init__(self, capacity: int = SAMPLE_BYTES) -> None:
        self.offered_bytes = self.offered_documents = 0
        # By the start of an epoch, or a number for its label, and by facet.
        self.cell_bytes: Counter[tuple[int, str]] = Counter()
        self._capacity = capacity
        # For each text, a row of its hash and its time.
        self._keys: list[NDArray[np.int64]] = [np.empty((0, 2), np.int64)]
        self._texts: list[pa.Array] = [arrays.from_strings([])]
        self._held_bytes = 0
        self._order: NDArray[np.int64] | None = None

    def add(self, documents: pa.Table) -> None:
        for batch in documents.to_batches():
            texts, hashes = batch["text"], _document_hashes(batch)
            keys, sizes = np.column_stack([hashes, _times(batch, "moment")]), arrays.sizes(texts)
            self.offered_bytes += int(sizes.sum())
            self.offered_documents += len(batch)
            self.cell_bytes.update(_bytes_by_cell(batch, sizes))
            for row in np.flatnonzero(sizes > _PASSAGE_BYTES).tolist():
                passages = list(_passages(texts[row].as_buffer().to_pybytes()))
                own = [(_hash(passage + hashes[row].tobytes()), keys[row, 1]) for passage in passages]
                self._hold(np.array(own, np.int64), arrays.from_bytes(passages))
            short = np.flatnonzero((sizes <= _PASSAGE_BYTES) & (sizes > 0))
            self._hold(keys[short], texts if len(short) == len(texts) else arrays.take(texts, short))

    def merge(self, other: "Sample") -> "Sample":
        self.offered_bytes += other.offered_bytes
        self.offered_documents += other.offered_documents
        self.cell_bytes.update(other.cell_bytes)
        for keys, texts in zip(other._keys, other._texts, strict=True):
            self._hold(keys, texts)
        return self

    def texts(self) -> tuple[pa.Array, NDArray[np.int64]]:
        """The sample, and the order of its hashes."""
        if self._order is None:
            self._order = self._trim()
        return self._texts[0], self._order

    def tokens(self, tokenizer: str, version: int) -> tuple["Tokens", NDArray[np.int64]]:
        """The sample's terms, and a number for each text's date or label."""
        from vecstore.text.tokenizer import tokenize
        from vecstore.text.tokens import Tokens

        texts, order = self.texts()
        with ThreadPoolExecutor(2) as pool:
            halves = list(pool.map(partial(tokenize, texts, tokenizer, version), np.array_split(order, 2)))
        return Tokens.joined(halves), self._keys[0][order, 1]

    @property
    def fraction(self) -> float:
        """How much of the offered text is held."""
        return max(self._held_bytes, 1) / max(self.offered_bytes, 1)

    def scaled_up(self, tokens: int) -> int:
        """About how many tokens were offered, if the sample has these."""
        return tokens * self.offered_bytes // max(self._held_bytes, 1)

    def _trim(self) -> NDArray[np.int64]:
        """Lets go of all but the sample, and returns its order."""
        keys = np.concatenate(self._keys)
        sizes = np.concatenate([arrays.sizes(texts) for texts in self._texts])
        order = np.argsort(keys[:, 0])
        ordered_sizes = sizes[order]
        order = order[ordered_sizes.cumsum() - ordered_sizes < self._capacity]
        chosen = np.zeros(len(keys), bool)
        chosen[order] = True
        pieces = np.split(chosen, np.cumsum([len(keys) for keys in self._keys])[:-1])
        kept = [
            texts if piece.all() else arrays.take(texts, np.flatnonzero(piece))
            for texts, piece in zip(self._texts, pieces, strict=True)
        ]
        self._keys, self._texts = [keys[chosen]], [pa.concat_arrays(kept)]
        self._held_bytes = int(sizes[chosen].sum())
        places: NDArray[np.int64] = (chosen.cumsum() - 1)[order]
        return places

    def _hold(self, keys: NDArray[np.int64], texts: pa.Array) -> None:
        self._keys.append(keys)
        self._texts.append(texts)
        self._order = None
        self._held_bytes += int(arrays.sizes(texts).sum())
        if self._held_bytes > 5 * self._capacity:
            self.texts()


def _document_hashes(batch: pa.RecordBatch) -> NDArray[np.int64]:
    """Copies differ in their ids, and so are drawn independently: a sample shows which texts are repeated."""
    digests, ids = batch["digest"], batch["id"].cast(pa.large_binary())
    contents = np.frombuffer(digests.buffers()[1], np.int64)[2 * digests.offset :: 2][: len(batch)]
    # Ids mostly differ near one end, and a few bytes of each are far quicker to hash than the whole.
    bounds, spelled = arrays.offsets(ids), np.frombuffer(ids.buffers()[2] or b"\0", np.uint8)
    hashes = contents.copy()
    for step in range(_ID_END_BYTES):
        for place in (
            np.minimum(bounds[:-1] + step, bounds[1:] - 1),
            np.maximum(bounds[1:] - 1 - step, bounds[:-1]),
        ):
            hashes = (hashes + spelled[place]) * _MULTIPLIER
    return hashes


def _bytes_by_cell(batch: pa.RecordBatch, sizes: NDArray[np.int64]) -> dict[tuple[int, str], int]:
    times, epochs = np.unique(_times(batch, "starts"), return_inverse=True)
    facets = batch["facet"].dictionary_encode()
    names = facets.dictionary.to_pylist()
    cells, members = np.unique(
        epochs * len(names) + arrays.to_numpy(facets.indices, np.int32), return_inverse=True
    )
    keys = zip(times[cells // len(names)].tolist(), (cells % len(names)).tolist(), strict=True)
    totals = np.bincount(members, sizes).tolist()
    return {(time, names[facet]): int(total) for (time, facet), total in zip(keys, totals, strict=True)}


def _times(batch: pa.RecordBatch, column: str) -> NDArray[np.int64]:
    if not batch[column].null_count:
        return arrays.to_numpy(batch[column], np.int64)
    labels = batch["label"].dictionary_encode()
    numbers = np.array([_hash(label.encode()) for label in labels.dictionary.to_pylist()], np.int64)
    return numbers.take(arrays.to_numpy(labels.indices, np.int32))


def _hash(data: bytes) -> int:
    return xxhash.xxh3_64_intdigest(data) - 2**63


def _passages(text: bytes) -> Iterator[bytes]:
    start = 0
    while start < len(text):
        end = text.find(b" ", start + _PASSAGE_BYTES // 5) + 1 or len(text)
        yield text[start:end]
        start = end
