"""Stores a batch's sums as deltas: new parts, one for each cell, which no other writer touches."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from vecstore.db.database import Connection, query
from vecstore.read import arrays
from vecstore.storage.binary_copy import copy_in, fixed, scattered, strings
from vecstore.storage.corpora import StoredCorpus
from vecstore.storage.vector_formats import NARROW_LIMIT, WIDE_LIMIT, narrow_vectors, wide_vectors
from vecstore.sums.accumulate import Rows
from vecstore.sums.window import COUNT

_TARGET = "vecstore._vectors (part_id, count, weight, weight_squares, squares, common, term, narrow, wide)"


@dataclass(frozen=True)
class Deltas:
    """For each cell, its delta's id and its epoch's name. A row with `common_count` uses is common."""

    corpus: StoredCorpus
    ids: NDArray[np.int64]
    epochs: list[str]
    common_count: int


def open_deltas(
    connection: Connection,
    corpus: StoredCorpus,
    starts: Sequence[datetime | None],
    epochs: Sequence[str | None],
    facets: Sequence[str],
    documents: Sequence[int | None],
    tokens: Sequence[int | None],
) -> Deltas:
    """One for each element of the lists. An epoch is given by its start or by its name."""
    opened = query(
        connection,
        "SELECT id, epoch, vecstore._common_count() FROM vecstore._open_deltas("
        "%s, %s::timestamp[], %s::text[], %s::text[], %s::bigint[], %s::bigint[])",
        [corpus.id, starts, epochs, facets, documents, tokens],
    )
    ids, names, common_counts = zip(*opened, strict=True)
    return Deltas(corpus, np.array(ids, np.int64), list(names), common_counts[0])


def append(connection: Connection, deltas: Deltas, terms: list[str], chunks: Iterable[Rows]) -> None:
    """Store all the rows of the deltas. `terms` spells the rows' term numbers."""
    spelled = arrays.from_strings(terms)
    totals = np.zeros((len(deltas.ids), 1 + deltas.corpus.settings.dim), np.int64)
    for rows in chunks:
        _insert(connection, deltas.ids, deltas.common_count, spelled, rows)
        rows.add_to_totals(totals)
    literals = ["{" + ",".join(map(str, total)) + "}" for total in totals.tolist()]
    query(
        connection, "SELECT vecstore._close_deltas(%s::bigint[], %s::text[])", [deltas.ids.tolist(), literals]
    )


def append_presum(
    connection: Connection,
    like: Deltas,
    unit: str | None,
    members: list[int],
    terms: pa.Array,
    chunks: Iterable[Rows],
) -> None:
    """Store the sum of some deltas, for the rollup of a `unit` or else for the total."""
    [part] = query(
        connection,
        "INSERT INTO vecstore._parts (corpus_id, kind, sort_key, unit, members)"
        " VALUES (%s, 'presum', '', %s, %s::bigint[]) RETURNING id",
        [like.corpus.id, unit, members],
    )
    for rows in chunks:
        _insert(connection, np.array(part), like.common_count, terms, rows)


def _insert(
    connection: Connection, parts: NDArray[np.int64], common_count: int, terms: pa.Array, rows: Rows
) -> None:
    narrow, largest = narrow_vectors(rows.vectors)
    wide = largest > NARROW_LIMIT
    columns = [
        fixed(parts[rows.cell], ">i8"),
        *(fixed(column, ">i8") for column in rows.sums.T),
        fixed(rows.sums[:, COUNT] >= common_count, "u1"),
        strings(terms).take(rows.term),
        narrow,
        scattered(wide_vectors(rows.vectors[wide]), wide),
    ]
    copy_in(connection, _TARGET, [columns])
    for row in np.flatnonzero(largest > WIDE_LIMIT):
        query(
            connection,
            "UPDATE vecstore._vectors SET (wide, residue) = (SELECT * FROM"
            " vecstore._wide_and_residue(%s::bigint[])) WHERE part_id = %s AND term = %s",
            [rows.vectors[row].tolist(), int(parts[rows.cell[row]]), terms[rows.term[row]].as_py()],
        )
