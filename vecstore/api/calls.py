"""Runs a declared function, or any statement, and types what comes back."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, TypeVar

import psycopg
from psycopg.errors import Diagnostic
from psycopg.rows import tuple_row

from vecstore.api.declaring import Function
from vecstore.api.results import Vector
from vecstore.api.rows import Rows
from vecstore.db.database import Connection, Database, query
from vecstore.errors import ArgumentError, TransientError, VecstoreWarning

Answer = TypeVar("Answer")
_FIRST_EXTENSION_OID = 16384


def call(database: Database, function: Function[..., Any], arguments: Mapping[str, Any]) -> Any:
    types = function.sql_types
    # A vector goes as an untyped literal, since pgvector's schema need not be on the search path.
    named = ", ".join(
        f'"{name}" => %s' + ("" if types[name] == "vector" else f"::{types[name]}") for name in arguments
    )
    statement = f"SELECT * FROM vecstore.{function.name}({named})"
    values = [to_sql(value, types[name]) for name, value in arguments.items()]
    vectors = [place for place, kind in enumerate(function.columns.values()) if "Vector" in kind]

    def fetch(connection: Connection) -> list[tuple[Any, ...]]:
        with psycopg.Cursor(connection, row_factory=tuple_row) as cursor:
            rows = cursor.execute(statement.encode(), values, binary=True, prepare=False).fetchall()
            # Read from the wire, so that it does not matter what the connection has registered for vectors.
            for place in vectors:
                assert cursor.pgresult
                rows = [
                    (*row[:place], from_wire(cursor.pgresult.get_value(number, place)), *row[place + 1 :])
                    for number, row in enumerate(rows)
                ]
            return rows

    try:
        rows = ask(database, fetch)
    except TransientError:
        if database.borrowed:
            raise
        # A kept connection may have died since its last use.
        rows = ask(database, fetch)
    if function.row:
        return Rows(function.row._fields, map(function.row._make, rows))
    return None if function.returns == "None" else rows[0][0]


def run(
    database: Database, statement: str, parameters: Sequence[Any] | Mapping[str, Any] | None
) -> Rows[Any]:
    """The rows of the last statement that returns any. Vectors go in and come out as NumPy arrays."""
    if isinstance(parameters, Mapping):
        parameters = {name: _parameter(value) for name, value in parameters.items()}
    elif isinstance(parameters, list | tuple):
        parameters = [_parameter(value) for value in parameters]

    def fetch(connection: Connection) -> Rows[Any]:
        columns: list[psycopg.Column] = []
        rows: list[tuple[Any, ...]] = []
        with psycopg.Cursor(connection, row_factory=tuple_row) as cursor:
            cursor.execute(statement.encode(), parameters, prepare=False)
            while True:
                if cursor.description:
                    columns, rows = cursor.description, cursor.fetchall()
                if not cursor.nextset():
                    break
        for place in _vector_places(connection, [column.type_code for column in columns]):
            rows = [(*row[:place], from_driver(row[place]), *row[place + 1 :]) for row in rows]
        return Rows([column.name for column in columns], rows)

    return ask(database, fetch)


def _parameter(value: Any) -> Any:
    return to_sql(value, "vector") if getattr(value, "ndim", 0) else value


def _vector_places(connection: Connection, types: list[int]) -> list[int]:
    if max(types, default=0) < _FIRST_EXTENSION_OID:
        return []
    vectors = query(connection, "SELECT oid FROM pg_catalog.pg_type WHERE typname = 'vector'")
    return [place for place, oid in enumerate(types) if (oid,) in vectors]


def ask(database: Database, fetch: Callable[[Connection], Answer]) -> Answer:
    with (
        database.connection() as connection,
        # A connection's read-only mode applies only to transactions that it begins.
        connection.transaction() if connection.read_only else nullcontext(),
        _warning(connection),
    ):
        return fetch(connection)


def to_sql(value: Any, sql_type: str) -> Any:
    if value is None:
        return None
    try:
        if sql_type == "vector":
            return "[" + ",".join(repr(float(component)) for component in value) + "]"
    except (TypeError, ValueError):
        raise ArgumentError("a vector must be a flat sequence of numbers") from None
    if sql_type == "text[]":
        return [None if word is None else str(word) for word in value]
    # A year may come as a number.
    return str(value) if sql_type == "text" else value


def from_wire(wire: bytes | None) -> "Vector | None":
    import numpy as np

    return None if wire is None else np.frombuffer(wire, ">f4", offset=4).astype(np.float32)


def from_driver(value: Any) -> "Vector | None":
    """A driver gives a vector as text or, after `register_vector`, as pgvector's object or an array."""
    import numpy as np

    if value is None:
        return None
    if isinstance(value, str):
        return np.fromstring(value[1:-1], np.float32, sep=",")
    return np.array(value.to_numpy() if hasattr(value, "to_numpy") else value, np.float32)


@contextmanager
def _warning(connection: Connection) -> Iterator[None]:
    """Postgres's warnings become Python's."""
    messages: list[str] = []

    def note(notice: Diagnostic) -> None:
        if notice.severity_nonlocalized == "WARNING":
            messages.append("\nHint: ".join(filter(None, [notice.message_primary, notice.message_hint])))

    connection.add_notice_handler(note)
    try:
        yield
    finally:
        connection.remove_notice_handler(note)
    for message in messages:
        warnings.warn(message, VecstoreWarning, stacklevel=6)
