"""Finds, reads and withdraws stored documents.

A lookup by id tests `text`, and one by cell tests `epoch`, to leave out tombstones. That way only the right
index can serve each, whatever the statistics say.
"""

import secrets
from collections.abc import Generator, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
import psycopg
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from psycopg.rows import tuple_row

from vecstore.db.database import Connection, query
from vecstore.read import arrays
from vecstore.read.documents import TABLE_BYTES, TABLE_ROWS
from vecstore.read.schema import DOCUMENT_SCHEMA, Precision
from vecstore.storage.corpora import StoredCorpus

POSTGRES_EPOCH = np.datetime64("2000-01-01", "us").astype(np.int64)
# A stored document has its epoch's name for a `label`, no `starts`, and these columns too.
STORED_SCHEMA = pa.schema(
    [*DOCUMENT_SCHEMA, ("tokens", pa.int64()), ("codes", pa.large_string()), ("own_terms", pa.large_string())]
)
_TOKEN_BYTES = 7
_READ = f"""id, uuid_send(digest), timestamp_send(moment),
    CASE WHEN in_utc THEN {Precision.INSTANT:d} ELSE precision END, epoch, facet, fields::text, tokens,
    codes, coalesce(own_terms, ''), text"""
_READ_TYPES = ["bytea"] * 3 + ["int4"] + ["bytea"] * 3 + ["int4"] + ["bytea"] * 3


class Match(IntEnum):
    """How an incoming document relates to the stored one of its id."""

    NEW = ord("n")
    SAME = ord("s")
    DIFFERENT = ord("d")
    RETRACTED = ord("r")


class Chosen(NamedTuple):
    """Some of a corpus's documents: an SQL expression for an array of their ids, and its parameters."""

    ids: str
    parameters: list[Any]

    @classmethod
    def by_id(cls, ids: Sequence[str]) -> "Chosen":
        return cls("%s::text[]", [list(ids)])

    @classmethod
    def by_period(cls, corpus: StoredCorpus, period: str) -> "Chosen":
        ids = """ARRAY(
            SELECT id FROM vecstore._period_cells(vecstore._corpus(%s), %s) AS cell, LATERAL (
                SELECT id FROM vecstore._documents
                WHERE corpus_id = %s AND epoch = cell.epoch AND facet = cell.facet OFFSET 0
            ) AS inside)"""
        return cls(ids, [corpus.name, period, corpus.id])


class Share(NamedTuple):
    """The documents of some epochs, or of all; or one `of` several even shares of them."""

    epochs: list[str] | None = None
    number: int = 0
    of: int = 1


def match(connection: Connection, corpus: StoredCorpus, documents: pa.Table) -> NDArray[np.uint8]:
    """Ids and digests travel as two long values: a Python object for each would cost more than the lookup."""
    ids = documents["id"].combine_chunks().cast(pa.large_string())
    separator = secrets.token_hex() if arrays.holds_byte(ids, b"\x1f") else "\x1f"
    as_list = pa.LargeListArray.from_arrays(arrays.from_numpy(np.array([0, len(ids)]), pa.int64()), ids)
    joined = pc.binary_join(as_list, arrays.from_strings([separator]))[0].as_py()
    [(letters,)] = query(
        connection,
        """
        SELECT string_agg(coalesce((
            SELECT CASE WHEN text IS NULL THEN 'r'
                WHEN uuid_send(digest) = substr(%(digests)b, place::integer * 16 - 15, 16) THEN 's'
                ELSE 'd' END
            FROM vecstore._documents WHERE corpus_id = %(corpus)s AND id = incoming.id
        ), 'n'), '' ORDER BY place)
        FROM string_to_table(%(ids)b COLLATE "C", %(separator)s) WITH ORDINALITY AS incoming(id, place)
        """,
        {"corpus": corpus.id, "ids": joined, "separator": separator, "digests": digests(documents).tobytes()},
    )
    return np.frombuffer(letters.encode(), np.uint8)


def digests(documents: pa.Table) -> NDArray[np.uint8]:
    column = documents["digest"].combine_chunks()
    return np.frombuffer(column.buffers()[1], np.uint8, 16 * len(column), 16 * column.offset).reshape(-1, 16)


def unknown_ids(connection: Connection, corpus: StoredCorpus, ids: list[str]) -> list[str]:
    """The first few that belong neither to a document nor to a tombstone."""
    rows = query(
        connection,
        "SELECT wanted FROM unnest(%s::text[]) AS wanted WHERE"
        " (SELECT true FROM vecstore._documents WHERE corpus_id = %s AND id = wanted) IS NULL LIMIT 10",
        [ids, corpus.id],
    )
    return [each for (each,) in rows]


def stored_ids(connection: Connection, corpus: StoredCorpus) -> pa.Array:
    rows = query(
        connection,
        r"SELECT string_agg(convert_to(id, 'UTF8'), '\x00') FROM vecstore._documents"
        " WHERE corpus_id = %s AND epoch IS NOT NULL GROUP BY epoch",
        [corpus.id],
    )
    return pc.list_flatten(pc.split_pattern(arrays.from_bytes([joined for (joined,) in rows]), "\0"))


def any_stored(connection: Connection, corpus: StoredCorpus, chosen: Chosen) -> bool:
    statement = (
        f"SELECT count(text) FROM vecstore._documents WHERE corpus_id = %s AND id = ANY ({chosen.ids})"
    )
    return query(connection, statement, [corpus.id, *chosen.parameters]) != [(0,)]


def split_stored(connection: Connection, corpus: StoredCorpus, size: int) -> list[Share]:
    """All the documents, in shares of about `size` bytes of text."""
    statement = "SELECT epoch, tokens FROM vecstore.epochs WHERE corpus = %s ORDER BY sort_key"
    runs: list[tuple[list[str], int]] = []
    for epoch, tokens in query(connection, statement, [corpus.name]):
        epochs, held = runs.pop() if runs and runs[-1][1] + tokens * _TOKEN_BYTES <= size else ([], 0)
        runs.append(([*epochs, epoch], held + tokens * _TOKEN_BYTES))
    return [
        Share(epochs, number, count)
        for epochs, held in runs
        for count in [1 + held // (size + 1)]
        for number in range(count)
    ]


def read_stored(
    connection: Connection, corpus: StoredCorpus, share: Share
) -> Generator[pa.Table, None, None]:
    """The documents, cell by cell. The connection is locked until the last table, or until closed."""
    statement = f"""
        SELECT {_READ} FROM vecstore._documents
        WHERE corpus_id = %s AND epoch IS NOT NULL AND (%s::text[] IS NULL OR epoch = ANY (%s::text[]))
          AND (hashtext(id) & 2147483647) %% %s = %s
        ORDER BY epoch, facet"""
    return _tables(
        connection, corpus, statement, [corpus.id, share.epochs, share.epochs, share.of, share.number]
    )


def read_without_token_arrays(
    connection: Connection, corpus: StoredCorpus
) -> Generator[pa.Table, None, None]:
    statement = f"""
        SELECT {_READ} FROM vecstore._documents WHERE corpus_id = %s AND codes IS NULL AND text IS NOT NULL"""
    return _tables(connection, corpus, statement, [corpus.id])


def corpora_without_token_arrays(connection: Connection) -> list[str]:
    rows = query(
        connection,
        "SELECT name FROM vecstore._corpora AS corpus WHERE (SELECT true FROM vecstore._documents"
        " WHERE corpus_id = corpus.id AND codes IS NULL AND text IS NOT NULL LIMIT 1) ORDER BY name",
    )
    return [name for (name,) in rows]


def withdraw(connection: Connection, corpus: StoredCorpus, chosen: Chosen) -> Generator[pa.Table, None, None]:
    """Turn documents into tombstones, and return what they were."""
    statement = f"""
        WITH leaving AS (
            SELECT * FROM vecstore._documents
            WHERE corpus_id = %s AND id = ANY ({chosen.ids}) AND text IS NOT NULL ORDER BY id FOR UPDATE
        ), buried AS (
            UPDATE vecstore._documents SET text = NULL, codes = NULL, own_terms = NULL, fields = NULL,
                epoch = NULL, facet = NULL, moment = NULL, precision = NULL, in_utc = false, tokens = 0
            WHERE corpus_id = %s AND id = ANY (ARRAY(SELECT id FROM leaving))
        )
        SELECT {_READ} FROM leaving ORDER BY epoch, facet"""
    return _tables(connection, corpus, statement, [corpus.id, *chosen.parameters, corpus.id])


def delete_tombstones(connection: Connection, corpus: StoredCorpus, ids: list[str]) -> None:
    query(
        connection,
        "DELETE FROM vecstore._documents WHERE corpus_id = %s AND id = ANY (%s::text[]) AND text IS NULL",
        [corpus.id, ids],
    )


def _tables(
    connection: Connection, corpus: StoredCorpus, statement: str, parameters: Sequence[Any]
) -> Generator[pa.Table, None, None]:
    rows: list[tuple[Any, ...]] = []
    size = 0
    streamed = f"COPY ({statement}) TO STDOUT (FORMAT binary)".encode()
    with (
        psycopg.Cursor(connection, row_factory=tuple_row) as cursor,
        cursor.copy(streamed, parameters) as copy,
    ):
        copy.set_types(_READ_TYPES)
        for row in copy.rows():
            rows.append(row)
            size += len(row[-1])
            if size >= TABLE_BYTES or len(rows) >= TABLE_ROWS:
                yield _table(corpus, rows)
                rows, size = [], 0
    if rows:
        yield _table(corpus, rows)


def _table(corpus: StoredCorpus, rows: list[tuple[Any, ...]]) -> pa.Table:
    ids, hashes, moments, precisions, epochs, facets, fields, tokens, codes, own_terms, texts = zip(
        *rows, strict=True
    )
    count = len(rows)
    columns = {
        "id": arrays.from_bytes(ids),
        "digest": pa.Array.from_buffers(pa.binary(16), count, [None, pa.py_buffer(b"".join(hashes))]),
        "label": arrays.from_bytes(epochs),
        "facet": arrays.from_bytes(facets),
        "text": arrays.from_bytes(texts),
        "source": arrays.from_strings([f'corpus "{corpus.name}"'] * count).dictionary_encode(),
        "line": arrays.from_numpy(np.zeros(count, np.int64), pa.int64()),
        "fields": _nullable(fields),
        "tokens": arrays.from_numpy(np.array(tokens, np.int64), pa.int64()),
        "codes": _nullable(codes),
        "own_terms": arrays.from_bytes(own_terms),
    }
    if corpus.settings.epoch != "label":
        since_1970 = np.frombuffer(b"".join(moments), ">i8") + POSTGRES_EPOCH
        columns["moment"] = arrays.from_numpy(since_1970, pa.timestamp("us"))
        columns["precision"] = arrays.from_numpy(np.array(precisions, np.int8), pa.int8())
    filled = [columns.get(field.name, pa.nulls(count, field.type)) for field in STORED_SCHEMA]
    return pa.Table.from_arrays(filled, names=STORED_SCHEMA.names).cast(STORED_SCHEMA)


def _nullable(values: Sequence[bytes | None]) -> pa.Array:
    present = np.array([value is not None for value in values])
    rows = arrays.from_numpy(np.arange(len(values)), pa.int64(), present)
    return arrays.from_bytes([value or b"" for value in values]).take(rows)
