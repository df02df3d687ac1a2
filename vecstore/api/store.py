"""A database that holds corpora."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import psycopg

from vecstore.api.calls import run
from vecstore.api.corpus import Corpus
from vecstore.api.rows import Rows
from vecstore.db.database import BorrowedDatabase, Connection, Database, OwnDatabase, require_unforked
from vecstore.db.retry import first_contact
from vecstore.embedded.default import own_database

if TYPE_CHECKING:
    from vecstore.db.engines import Bind

Target: TypeAlias = "str | Connection | Bind | None"


class Store:
    """Safe to share between threads, unless it was given the caller's connection or session."""

    def __init__(self, database: Database) -> None:
        self.database = database

    def corpus(self, name: str | None = None) -> Corpus:
        """Without a name: the setting `vecstore.corpus`, else the only corpus."""
        return Corpus(self.database, name)

    def sql(self, statement: str, parameters: Sequence[Any] | Mapping[str, Any] | None = None) -> Rows[Any]:
        """Any SQL, with psycopg's placeholders."""
        return run(self.database, statement, parameters)

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def connect(target: Target = None) -> Store:
    """A store at a URL, else at VECSTORE_URL, else the embedded one; or on the application's connections.

    An Engine lends connections, and vecstore commits its own work. The transaction of a Connection or a
    Session is joined, and left for the caller to commit.
    """
    database = _database(target)
    if isinstance(database, OwnDatabase):
        first_contact(database)
    elif not database.borrowed:
        with database.connection():
            pass
    return Store(database)


def _database(target: Target) -> Database:
    if target is None or isinstance(target, str):
        return own_database(target)
    if isinstance(target, psycopg.Connection):
        require_unforked(target)
        return BorrowedDatabase(lambda: target)

    from vecstore.db.engines import database_of

    return database_of(target)
