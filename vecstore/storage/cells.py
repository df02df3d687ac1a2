"""Groups documents into cells: those that share an epoch and a facet."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from vecstore.read import arrays


@dataclass(frozen=True)
class Cells:
    """Documents in the order of their cells. Cell c holds those from `bounds[c]` to `bounds[c + 1]`."""

    documents: pa.Table
    bounds: NDArray[np.int64]

    @classmethod
    def of(cls, documents: pa.Table) -> "Cells":
        order, bounds = cell_order(documents)
        if (np.diff(order) < 0).any():
            documents = documents.take(arrays.from_numpy(order, pa.int64()))
        return cls(documents.combine_chunks(), bounds)

    @property
    def sizes(self) -> NDArray[np.int64]:
        return np.diff(self.bounds)

    def values(self, column: str) -> list[Any]:
        """Each cell's `starts`, `label` or `facet`."""
        return cell_values(self.documents, self.bounds[:-1], column)


def cell_values(documents: pa.Table, first_rows: NDArray[np.int64], column: str) -> list[Any]:
    values: list[Any] = arrays.take(documents[column], first_rows).to_pylist()
    return values


def cell_order(documents: pa.Table) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The rows cell by cell, dated cells in order of time; and where among them each cell starts."""
    if documents["starts"].null_count:
        epochs: NDArray[np.integer] = numbered(documents["label"])
    else:
        epochs = arrays.to_numpy(documents["starts"].combine_chunks(), np.int64)
    keys = [numbered(documents["facet"]), epochs]
    order = np.lexsort(keys)
    changes = np.any([np.diff(key[order]) != 0 for key in keys], axis=0)
    return order, np.concatenate([[0], np.flatnonzero(changes) + 1, [len(order)]])


def numbered(column: pa.ChunkedArray) -> NDArray[np.int32]:
    """Equal values get equal numbers, counted up in order of appearance."""
    return arrays.to_numpy(pc.dictionary_encode(column.combine_chunks()).indices, np.int32)
