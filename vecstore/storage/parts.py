"""What jobs ask about a corpus's parts, and their compaction."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vecstore.db.database import Connection, query
from vecstore.storage.corpora import StoredCorpus


class Part(NamedTuple):
    """`size` is its documents, tokens and weight, then the sum of all its vectors. A total, rollup or saved
    period has `members`: the cells that it should sum."""

    id: int
    place: str
    size: list[int | None]
    members: list[int] | None
    reaches_all: bool


def has_deltas(connection: Connection, corpus: StoredCorpus) -> bool:
    statement = "SELECT 1 FROM vecstore._cells WHERE corpus_id = %s AND kind = 'delta' LIMIT 1"
    return bool(query(connection, statement, [corpus.id]))


def compact(connection: Connection, corpus: StoredCorpus, wait_for_jobs: bool) -> None:
    """The caller holds the corpus's lock."""
    query(connection, "SELECT vecstore._compact(%s, %s)", [corpus.id, wait_for_jobs])


def complete_rollups(connection: Connection, corpus: StoredCorpus) -> None:
    query(connection, "SELECT vecstore._complete_rollups(%s)", [corpus.name])


def rollup_spans(
    connection: Connection, corpus: StoredCorpus, starts: list[Any], labels: list[Any]
) -> list[tuple[Any, ...]]:
    """For each level of rollups, from the lowest: its unit, each cell's span, and how many parts make one."""
    statement = "SELECT * FROM vecstore._spans_by_level(%s, %s::timestamp[], %s::text[])"
    return query(connection, statement, [corpus.settings.epoch, starts, labels])


def period_documents(connection: Connection, corpus: StoredCorpus, period: str) -> int:
    [(documents,)] = query(connection, "SELECT vecstore._period_documents(%s, %s)", [corpus.name, period])
    return int(documents)


def taken_names(
    connection: Connection, corpus: StoredCorpus, labels: list[str], facets: list[str]
) -> dict[str, list[str]]:
    """By column, the labels and facets that already mean something else in a period."""
    taken: dict[str, list[str]] = {}
    statement = "SELECT * FROM vecstore._taken_names(%s, %s::text[], %s::text[])"
    for of_facet, name in (
        query(connection, statement, [corpus.id, labels, facets]) if labels + facets else []
    ):
        taken.setdefault("facet" if of_facet else "label", []).append(name)
    return taken


def facets_alike(connection: Connection, corpus: StoredCorpus, facets: Collection[str]) -> list[list[str]]:
    """The sets of facets that differ in letter case alone, and hold one of these."""
    rows = query(
        connection,
        "SELECT array_agg(facet ORDER BY facet) FROM vecstore.facets WHERE corpus = %s"
        " GROUP BY vecstore._fold_case(facet) HAVING count(*) > 1 ORDER BY 1",
        [corpus.name],
    )
    return [alike for (alike,) in rows if any(facet in facets for facet in alike)]


def list_parts(connection: Connection, corpus: StoredCorpus) -> list[Part]:
    return [
        Part(*row) for row in query(connection, "SELECT * FROM vecstore._listed_parts(%s)", [corpus.name])
    ]


def read_rows(
    connection: Connection, part: int
) -> Iterator[tuple[list[str], NDArray[np.int64], NDArray[np.float32]]]:
    """A part's terms, sums and vectors, in chunks. A term with a residue comes twice."""
    for joined, sums, wire in query(connection, "SELECT * FROM vecstore._part_in_chunks(%s)", [part]):
        terms = joined.split(" ")
        vectors = np.frombuffer(wire, ">f4").reshape(len(terms), -1)[:, 1:].astype(np.float32)
        yield terms, np.frombuffer(sums, ">i8").reshape(-1, 4).astype(np.int64), vectors
