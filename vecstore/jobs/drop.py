"""Deletes a corpus with its documents and tombstones. Its runs stay in the log."""

from vecstore.db.database import Database, transaction
from vecstore.storage.corpora import delete_corpus, get_corpus, lock_corpus


def drop(database: Database, name: str | None) -> None:
    with transaction(database) as connection:
        delete_corpus(connection, lock_corpus(connection, get_corpus(connection, name), "exclusive"))
