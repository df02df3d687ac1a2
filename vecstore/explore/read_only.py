"""The explorer's view of a database."""

from collections.abc import Iterator
from contextlib import contextmanager

from psycopg.errors import Diagnostic

from vecstore.db.database import Connection, Database, transaction


class ReadOnlyDatabase:
    """Each use is a read-only transaction: unlike a session's setting, that holds behind a pooler too.

    `warnings` gathers Postgres's, which Python's own machinery cannot keep apart by thread.
    """

    borrowed = False

    def __init__(self, database: Database) -> None:
        self._database = database
        self.warnings: list[str] = []

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        with transaction(self._database, "READ COMMITTED, READ ONLY", keep_timeouts=True) as connection:
            connection.add_notice_handler(self._note)
            try:
                yield connection
            finally:
                connection.remove_notice_handler(self._note)

    def close(self) -> None:
        """The connections outlive one request."""

    def _note(self, notice: Diagnostic) -> None:
        if notice.severity_nonlocalized == "WARNING":
            self.warnings.append(" ".join(filter(None, [f"{notice.message_primary}.", notice.message_hint])))
