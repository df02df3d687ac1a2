"""A corpus's own row: finding, locking, making and dropping it."""

from dataclasses import astuple, dataclass, fields
from typing import Any, Literal

from vecstore.db.database import Connection, Database, query, transaction
from vecstore.errors import CorpusError, UnsupportedError
from vecstore.settings import TOKENIZER_VERSION, Settings

_SETTINGS = ", ".join(f'"{field.name}"' for field in fields(Settings))
_PLACEHOLDERS = ", ".join("%s" for _ in fields(Settings))
_COLUMNS = f"id, name, seed_version, seed_digest, learned_tokens, {_SETTINGS}"


@dataclass(frozen=True)
class StoredCorpus:
    id: int
    name: str
    seed_version: int
    seed_digest: str
    learned_tokens: int
    settings: Settings

    def require_sums(self, purpose: str) -> None:
        if self.settings.kind == "word2vec":
            raise UnsupportedError(
                f'{purpose} needs sums, and the word2vec vectors of corpus "{self.name}" cannot be added up',
                "Use a corpus made by ingest, and train again from it.",
            )
        if self.settings.tokenizer_version > TOKENIZER_VERSION:
            raise UnsupportedError(
                f'corpus "{self.name}" was made by a newer tokenizer', "Upgrade pg-vecstore."
            )


def find_corpus(connection: Connection, name: str) -> StoredCorpus | None:
    return _first(query(connection, f"SELECT {_COLUMNS} FROM vecstore._corpora WHERE name = %s", [name]))


def get_corpus(connection: Connection, name: str | None) -> StoredCorpus:
    """As in SQL: without a name, the setting `vecstore.corpus`, else the only corpus."""
    return _corpus(query(connection, f"SELECT {_COLUMNS} FROM vecstore._corpus(%s)", [name])[0])


def lock_corpus(
    connection: Connection, corpus: StoredCorpus, mode: Literal["shared", "exclusive"]
) -> StoredCorpus:
    """The corpus as it stands under the lock, which lasts until the transaction ends."""
    if locked := _locked(connection, corpus, mode):
        return locked
    raise CorpusError(f'corpus "{corpus.name}" was dropped meanwhile')


def try_lock_corpus(connection: Connection, corpus: StoredCorpus) -> StoredCorpus | None:
    """The exclusive lock, if it is free."""
    return _locked(connection, corpus, "try")


def insert_corpus(connection: Connection, name: str, settings: Settings) -> StoredCorpus | None:
    """A new, empty corpus; or None if another has taken the name."""
    corpus = _first(
        query(
            connection,
            f"INSERT INTO vecstore._corpora (name, {_SETTINGS}) VALUES (%s, {_PLACEHOLDERS})"
            f" ON CONFLICT (name) DO NOTHING RETURNING {_COLUMNS}",
            [name, *astuple(settings)],
        )
    )
    if corpus:
        query(connection, "INSERT INTO vecstore._parts (corpus_id, role) VALUES (%s, 'total')", [corpus.id])
    return corpus


def begin_seed_version(connection: Connection, corpus: StoredCorpus, settings: Settings) -> None:
    query(
        connection,
        f"UPDATE vecstore._corpora SET seed_version = seed_version + 1, ({_SETTINGS}) = ({_PLACEHOLDERS})"
        " WHERE id = %s",
        [*astuple(settings), corpus.id],
    )


def corpus_tokens(connection: Connection, corpus: StoredCorpus) -> int:
    [(tokens,)] = query(connection, "SELECT tokens FROM vecstore.corpora WHERE name = %s", [corpus.name])
    return int(tokens)


def drop(database: Database, name: str | None) -> None:
    """Delete a corpus with its documents and tombstones. Its runs stay in the log."""
    with transaction(database) as connection:
        corpus = lock_corpus(connection, get_corpus(connection, name), "exclusive")
        query(connection, "SELECT vecstore._clear_sums(%s)", [corpus.id])
        query(connection, "DELETE FROM vecstore._documents WHERE corpus_id = %s", [corpus.id])
        query(connection, "DELETE FROM vecstore._corpora WHERE id = %s", [corpus.id])


def _locked(connection: Connection, corpus: StoredCorpus, mode: str) -> StoredCorpus | None:
    return _first(
        query(connection, f"SELECT {_COLUMNS} FROM vecstore._lock_corpus(%s, %s)", [corpus.id, mode])
    )


def _first(rows: list[tuple[Any, ...]]) -> StoredCorpus | None:
    return _corpus(rows[0]) if rows else None


def _corpus(row: tuple[Any, ...]) -> StoredCorpus:
    number, name, seed_version, seed_digest, learned_tokens, *settings = row
    return StoredCorpus(number, name, seed_version, seed_digest, learned_tokens, Settings(*settings))
