"""Stores a batch's sums as deltas: new parts, one for each cell, which no other writer touches."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from vecstore.db.database import Connection, query
from vecstore.read import arrays
from vecstore.storage.binary_copy import Column, copy_in, fixed, scattered, strings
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
    spelled = strings(arrays.from_strings(terms))
    totals = np.zeros((len(deltas.ids), 1 + deltas.corpus.settings.dim), np.int64)
    for rows in chunks:
        narrow, largest = narrow_vectors(rows.vectors)
        copy_in(connection, _TARGET, [_columns(deltas, spelled, rows, narrow, largest > NARROW_LIMIT)])
        for row in np.flatnonzero(largest > WIDE_LIMIT):
            query(
                connection,
                "UPDATE vecstore._vectors SET (wide, residue) = (SELECT * FROM"
                " vecstore._wide_and_residue(%s::bigint[])) WHERE part_id = %s AND term = %s",
                [rows.vectors[row].tolist(), int(deltas.ids[rows.cell[row]]), terms[rows.term[row]]],
            )
        rows.add_to_totals(totals)
    literals = ["{" + ",".join(map(str, total)) + "}" for total in totals.tolist()]
    query(
        connection,
        "SELECT vecstore._close_deltas(%s::bigint[], %s::text[])",
        [deltas.ids.tolist(), literals],
    )


def _columns(
    deltas: Deltas, terms: Column, rows: Rows, narrow: Column, wide: NDArray[np.bool_]
) -> list[Column]:
    return [
        fixed(deltas.ids[rows.cell], ">i8"),
        *(fixed(column, ">i8") for column in rows.sums.T),
        fixed(rows.sums[:, COUNT] >= deltas.common_count, "u1"),
        terms.take(rows.term),
        narrow,
        scattered(wide_vectors(rows.vectors[wide]), wide),
    ]
