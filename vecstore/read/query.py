"""The rows of a SELECT."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.rows import tuple_row
from psycopg.types.string import TextLoader

from vecstore.errors import AccessError, InputError, TransientError, translate
from vecstore.read.columns import find_columns
from vecstore.read.options import ReadOptions
from vecstore.read.records import CHUNK_BYTES, HeldRecords, Records, numbered
from vecstore.read.rejects import QUERY

# The size of a row is known only once it is here, so a fetch of long ones must still fit in memory.
_FETCH_ROWS = 2_000


class QueryRows(HeldRecords):
    """A query's result, kept on disk, so that its snapshot ends before the writing starts."""

    def __init__(self, statement: str, options: ReadOptions) -> None:
        super().__init__()
        self._statement, self._options = statement, options

    def fetch(self, connection: psycopg.Connection[Any]) -> None:
        """Run the query read-only, in a savepoint of the open transaction, and then undo that."""
        # The transaction may be a retry.
        self._file.seek(0)
        self._file.truncate()
        try:
            with connection.transaction(force_rollback=True):
                connection.execute("SET LOCAL transaction_read_only = on; SET LOCAL DateStyle = ISO")
                for records in self._read(connection):
                    self.append(records)
        except psycopg.Error as failure:
            error = translate(failure)
            if isinstance(error, TransientError):
                raise
            kind = AccessError if isinstance(error, AccessError) else InputError
            hint = error.hint or "Pass one SELECT that only reads."
            raise kind(f"{QUERY}: {error.message}", hint, error.sqlstate) from failure

    def _read(self, connection: psycopg.Connection[Any]) -> Iterator[Records]:
        # A cursor is declared by the extended protocol, which refuses a second statement.
        with psycopg.ServerCursor(connection, "vecstore_query", row_factory=tuple_row) as cursor:
            # Python has no date for infinity or BC: as text, such a date is one bad record.
            for kind, loader in (("date", TextLoader), ("timestamp", TextLoader), ("timestamptz", _InUtc)):
                cursor.adapters.register_loader(kind, loader)
            cursor.execute(self._statement.encode(connection.info.encoding))
            header = [column.name for column in cursor.description or []]
            positions = find_columns(header, self._options, QUERY)
            line, wanted = 1, 1
            while rows := cursor.fetchmany(wanted):
                columns = {role: [row[position] for row in rows] for role, position in positions.items()}
                yield Records(QUERY, numbered(line, len(rows)), columns)
                line += len(rows)
                size = sum(len(text) for text in columns["text"] if isinstance(text, str | bytes))
                wanted = max(1, min(4 * wanted, _FETCH_ROWS, len(rows) * CHUNK_BYTES // (size + 1)))


class _InUtc(Loader):
    """Before time zones, Postgres writes offsets with seconds, which no date format has."""

    def load(self, data: Buffer) -> str:
        text = bytes(data).decode()
        with suppress(ValueError, OverflowError):
            return datetime.fromisoformat(text).astimezone(UTC).isoformat()
        return text
