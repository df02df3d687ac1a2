"""Groups documents by epoch and facet."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from vecstore.read import arrays


@dataclass(frozen=True)
class Cells:
    """Cell c holds the rows `order[bounds[c]:bounds[c + 1]]`. Dated cells come in order of time."""

    order: NDArray[np.int64]
    bounds: NDArray[np.int64]

    @classmethod
    def of(cls, documents: pa.Table) -> "Cells":
        dated = documents["starts"].null_count == 0
        epochs = arrays.to_numpy(documents["starts"].combine_chunks(), np.int64) if dated else None
        keys = [codes(documents["facet"]), codes(documents["label"]) if epochs is None else epochs]
        order = np.lexsort(keys)
        changes = np.any([np.diff(key[order]) != 0 for key in keys], axis=0)
        return cls(order, np.concatenate([[0], np.flatnonzero(changes) + 1, [len(order)]]))

    @property
    def sizes(self) -> NDArray[np.int64]:
        return np.diff(self.bounds)

    def first_rows(self) -> NDArray[np.int64]:
        return self.order[self.bounds[:-1]]

    def for_rows(self, by_cell: NDArray[np.int64]) -> NDArray[np.int64]:
        """Each row's value, from its cell's."""
        return self.unsorted(np.repeat(by_cell, self.sizes))

    def unsorted(self, in_order: NDArray[np.int64]) -> NDArray[np.int64]:
        values = np.empty_like(in_order)
        values[self.order] = in_order
        return values


def codes(column: pa.ChunkedArray) -> NDArray[np.int32]:
    """Equal values get equal numbers, counted up in order of appearance."""
    return arrays.to_numpy(pc.dictionary_encode(column.combine_chunks()).indices, np.int32)
