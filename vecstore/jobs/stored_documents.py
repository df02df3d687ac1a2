"""The table of documents."""

import secrets
from collections.abc import Generator, Sequence
from enum import IntEnum
from typing import Any

import numpy as np
import psycopg
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from psycopg.rows import tuple_row

from vecstore.db.database import Connection, query
from vecstore.jobs.corpora import StoredCorpus
from vecstore.read import arrays
from vecstore.read.documents import TABLE_BYTES, TABLE_ROWS
from vecstore.read.epochs import epoch_starts
from vecstore.read.schema import DOCUMENT_SCHEMA

POSTGRES_EPOCH = np.datetime64("2000-01-01", "us").astype(np.int64)
_READ = "id, uuid_send(digest), timestamp_send(moment), precision, epoch, facet, text"
_READ_TYPES = ["bytea", "bytea", "bytea", "int2", "bytea", "bytea", "bytea"]


class Standing(IntEnum):
    """How an incoming document relates to the stored one of its id."""

    NEW = ord("n")
    SAME = ord("s")
    DIFFERENT = ord("d")
    RETRACTED = ord("r")


def standings(connection: Connection, corpus: StoredCorpus, documents: pa.Table) -> NDArray[np.uint8]:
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


def read_stored(connection: Connection, corpus: StoredCorpus) -> Generator[pa.Table, None, None]:
    """Every document, cell by cell. The connection is locked until the last table, or until closed."""
    statement = f"""
        SELECT {_READ} FROM vecstore._documents WHERE corpus_id = %s AND epoch IS NOT NULL
        ORDER BY epoch, facet"""
    return _tables(connection, corpus, statement, [corpus.id])


def withdraw(
    connection: Connection, corpus: StoredCorpus, condition: str, parameters: Sequence[Any]
) -> Generator[pa.Table, None, None]:
    """Turn the documents that meet `condition` into tombstones, and return what they were."""
    statement = f"""
        WITH leaving AS (
            SELECT * FROM vecstore._documents WHERE corpus_id = %s AND epoch IS NOT NULL AND {condition}
            ORDER BY id FOR UPDATE
        ), buried AS (
            UPDATE vecstore._documents
            SET (text, epoch, facet, moment, precision, tokens) = (NULL, NULL, NULL, NULL, NULL, 0)
            WHERE corpus_id = %s AND id = ANY (ARRAY(SELECT id FROM leaving))
        )
        SELECT {_READ} FROM leaving ORDER BY epoch, facet"""
    return _tables(connection, corpus, statement, [corpus.id, *parameters, corpus.id])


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
    ids, hashes, moments, precisions, epochs, facets, texts = zip(*rows, strict=True)
    count, settings = len(rows), corpus.settings
    moment, precision, label = (
        pa.nulls(count, kind) for kind in (pa.timestamp("us"), pa.int8(), pa.string())
    )
    if settings.epoch == "label":
        label = arrays.from_bytes(epochs)
    else:
        moment = arrays.from_numpy(
            np.frombuffer(b"".join(moments), ">i8") + POSTGRES_EPOCH, pa.timestamp("us")
        )
        precision = arrays.from_numpy(np.array(precisions, np.int8), pa.int8())
    source = pa.DictionaryArray.from_arrays(
        arrays.from_numpy(np.zeros(count, np.int32), pa.int32()),
        arrays.from_strings([f'corpus "{corpus.name}"']).cast(pa.string()),
    )
    columns = {
        "id": arrays.from_bytes(ids),
        "digest": pa.Array.from_buffers(pa.binary(16), count, [None, pa.py_buffer(b"".join(hashes))]),
        "moment": moment,
        "precision": precision,
        "starts": epoch_starts(moment, precision, settings.epoch, settings.timezone),
        "label": label,
        "facet": arrays.from_bytes(facets),
        "text": arrays.from_bytes(texts),
        "source": source,
        "line": arrays.from_numpy(np.zeros(count, np.int64), pa.int64()),
        "fields": pa.nulls(count, pa.string()),
    }
    return pa.Table.from_arrays(list(columns.values()), names=list(columns)).cast(DOCUMENT_SCHEMA)
