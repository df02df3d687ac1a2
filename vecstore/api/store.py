"""A database that holds corpora."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import psycopg

from vecstore.api.calls import run
from vecstore.api.corpus import Corpus
from vecstore.api.rows import Rows
from vecstore.database import BorrowedDatabase, Connection, Database, OwnDatabase
from vecstore.write.retry import first_contact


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


def connect(target: str | Connection | None = None) -> Store:
    """A store at a URL, else at VECSTORE_URL, else the embedded one; or on the caller's connection."""
    if isinstance(target, psycopg.Connection):
        return Store(BorrowedDatabase(lambda: target))
    database = OwnDatabase(target)
    first_contact(database)
    return Store(database)
