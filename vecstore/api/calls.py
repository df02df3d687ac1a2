"""Runs a SQL function, or any statement, and types what comes back."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, TypeVar, cast

import psycopg
from psycopg.errors import Diagnostic
from psycopg.rows import tuple_row

from vecstore.api.results import Vector
from vecstore.api.rows import Rows
from vecstore.api.signatures import function_of, to_sql
from vecstore.db.database import Connection, Database, query
from vecstore.errors import TransientError, VecstoreWarning

Answer = TypeVar("Answer")
_FIRST_EXTENSION_OID = 16384


class Handle:
    """A corpus's name, and the database to ask."""

    def __init__(self, database: Database, name: str | None) -> None:
        self.database = database
        self.name = name

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"

    def _call(self, method: Callable[..., Answer], arguments: dict[str, Any]) -> Answer:
        """Runs the SQL function that has the method's name."""
        function = function_of(method)
        if arguments["corpus"] is None:
            arguments = arguments | {"corpus": self.name}
        types = function.argument_types
        values = [to_sql(arguments[name], sql_type) for name, sql_type in types.items()]
        # A vector goes as an untyped literal, since pgvector's schema need not be on the search path.
        placeholders = ("%s" if each == "vector" else f"%s::{each}" for each in types.values())
        statement = f"SELECT * FROM vecstore.{function.name}({', '.join(placeholders)})"
        try:
            rows = _ask(self.database, lambda connection: query(connection, statement, values))
        except TransientError:
            if self.database.borrowed:
                raise
            # A kept connection may have died since its last use.
            rows = _ask(self.database, lambda connection: query(connection, statement, values))

        columns = list(function.column_types.values())
        rows = _with_arrays(rows, [place for place, each in enumerate(columns) if each == "vector"])
        if function.row:
            return cast(Answer, Rows(function.row._fields, map(function.row._make, rows)))
        return cast(Answer, None if columns == ["void"] else rows[0][0])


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
        vectors = _vector_places(connection, [column.type_code for column in columns])
        return Rows([column.name for column in columns], _with_arrays(rows, vectors))

    return _ask(database, fetch)


def _parameter(value: Any) -> Any:
    return to_sql(value, "vector") if getattr(value, "ndim", 0) else value


def _vector_places(connection: Connection, types: list[int]) -> list[int]:
    if max(types, default=0) < _FIRST_EXTENSION_OID:
        return []
    vectors = query(connection, "SELECT oid FROM pg_catalog.pg_type WHERE typname = 'vector'")
    return [place for place, oid in enumerate(types) if (oid,) in vectors]


def _with_arrays(rows: list[tuple[Any, ...]], places: list[int]) -> list[tuple[Any, ...]]:
    for place in places:
        rows = [(*row[:place], to_array(row[place]), *row[place + 1 :]) for row in rows]
    return rows


def _ask(database: Database, fetch: Callable[[Connection], Answer]) -> Answer:
    with (
        database.connection() as connection,
        # A connection's read-only mode applies only to transactions that it begins.
        connection.transaction() if connection.read_only else nullcontext(),
        _warning(connection),
    ):
        return fetch(connection)


def to_array(value: Any) -> Vector | None:
    """A driver gives a vector as text or bytes; after `register_vector`, as an object or an array."""
    import numpy as np

    if value is None:
        return None
    if isinstance(value, str):
        return np.fromstring(value[1:-1], np.float32, sep=",")
    if isinstance(value, bytes):
        return np.frombuffer(value, ">f4", offset=4).astype(np.float32)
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
