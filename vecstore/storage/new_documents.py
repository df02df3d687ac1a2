"""Stores documents, with their token arrays."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from vecstore.db.database import Connection, query
from vecstore.read import arrays
from vecstore.read.schema import Precision
from vecstore.storage.binary_copy import copy_in, fixed, strings
from vecstore.storage.cells import Cells
from vecstore.storage.corpora import StoredCorpus
from vecstore.storage.deltas import Deltas
from vecstore.storage.documents import POSTGRES_EPOCH, digests

_CHUNK_ROWS = 20_000
# What jsonb's binary format puts before the text.
_JSONB_VERSION = "\x01"


def insert_documents(
    connection: Connection,
    deltas: Deltas,
    cells: Cells,
    lengths: NDArray[np.int64],
    token_arrays: tuple[pa.Array, pa.Array],
) -> None:
    """In order of id, so that jobs with the same documents wait for each other and cannot deadlock."""
    documents = {name: cells.documents[name].chunk(0) for name in cells.documents.column_names}
    dated = _present(documents["moment"])
    precision = arrays.to_numpy(documents["precision"], np.int8)
    codes, own_terms = map(strings, token_arrays)
    version, nothing = arrays.from_strings([_JSONB_VERSION, ""])
    fields = pc.binary_join_element_wise(version, documents["fields"].cast(pa.large_string()), nothing)
    columns = {
        "corpus_id": fixed(np.full(len(dated), deltas.corpus.id), ">i4"),
        "id": strings(documents["id"]),
        "digest": fixed(digests(cells.documents), "u1"),
        "moment": fixed(arrays.to_numpy(documents["moment"], np.int64) - POSTGRES_EPOCH, ">i8").where(dated),
        "precision": fixed(np.minimum(precision, Precision.CLOCK), ">i2").where(dated),
        "in_utc": fixed(dated & (precision == Precision.INSTANT), "u1"),
        "epoch": strings(arrays.from_strings(deltas.epochs)).take(
            np.arange(len(deltas.ids)).repeat(cells.sizes)
        ),
        "facet": strings(documents["facet"]),
        "fields": strings(fields).where(_present(fields)),
        "tokens": fixed(lengths, ">i4"),
        "codes": codes,
        "own_terms": own_terms.where(own_terms.lengths > 0),
        "text": strings(documents["text"]),
    }
    by_id = arrays.to_numpy(pc.sort_indices(documents["id"]), np.int64)
    chunks = np.array_split(by_id, -(-len(by_id) // _CHUNK_ROWS))
    copy_in(
        connection,
        f"vecstore._documents ({', '.join(columns)})",
        ([column.take(chunk) for column in columns.values()] for chunk in chunks),
    )


def set_token_arrays(
    connection: Connection, corpus: StoredCorpus, documents: pa.Table, token_arrays: tuple[pa.Array, pa.Array]
) -> None:
    query(
        connection,
        "SELECT vecstore._set_token_arrays(%s, %b::text[], %b::text[], %b::text[])",
        [corpus.id, *(column.to_pylist() for column in (documents["id"], *token_arrays))],
    )


def _present(values: pa.Array) -> NDArray[np.bool_]:
    return arrays.to_numpy(values.is_valid(), np.uint8).astype(bool)
