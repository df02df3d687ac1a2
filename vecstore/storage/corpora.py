"""A corpus's own row: finding, locking, making and deleting it."""

import json
from dataclasses import astuple, dataclass, fields
from typing import Any, Literal

from vecstore.db.database import Connection, query
from vecstore.errors import ArgumentError, CorpusError, UnsupportedError
from vecstore.settings import TOKENIZER_VERSION, Settings

_SETTINGS = ", ".join(f'"{field.name}"' for field in fields(Settings))
_PLACEHOLDERS = ", ".join("%s" for _ in fields(Settings))
_COLUMNS = f"id, name, seed_version, seed_digest, learned_tokens, columns::text, {_SETTINGS}"


@dataclass(frozen=True)
class StoredCorpus:
    """`columns` are the names that earlier ingests gave to the text, date, id, facet and fields."""

    id: int
    name: str
    seed_version: int
    seed_digest: str
    learned_tokens: int
    columns: dict[str, Any]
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
        query(connection, "INSERT INTO vecstore._parts (corpus_id, kind) VALUES (%s, 'total')", [corpus.id])
    return corpus


def require_timezone(connection: Connection, timezone: str) -> None:
    """The server's list of zones may be older than Python's."""
    if timezone != "UTC" and not query(
        connection, "SELECT 1 FROM pg_timezone_names WHERE name = %s", [timezone]
    ):
        raise ArgumentError(
            f"the server has no time zone {timezone!r}", "Choose one from the view pg_timezone_names."
        )


def remember_columns(connection: Connection, corpus: StoredCorpus, columns: dict[str, Any]) -> None:
    """Passed over while other writers hold the corpus: it is not worth a wait."""
    query(
        connection,
        "UPDATE vecstore._corpora SET columns = %s::jsonb"
        " WHERE id = (SELECT id FROM vecstore._corpora WHERE id = %s FOR NO KEY UPDATE SKIP LOCKED)",
        [json.dumps(columns), corpus.id],
    )


def start_again(connection: Connection, corpus: StoredCorpus, settings: Settings) -> None:
    """Empty a corpus of all but its tombstones and names, for a new version of its seeds."""
    query(
        connection,
        f"UPDATE vecstore._corpora SET seed_version = seed_version + 1, ({_SETTINGS}) = ({_PLACEHOLDERS})"
        " WHERE id = %s",
        [*astuple(settings), corpus.id],
    )
    query(connection, "SELECT vecstore._clear(%s)", [corpus.id])
    if settings.epoch != corpus.settings.epoch:
        query(connection, "SELECT vecstore._reread_saved_periods(%s)", [corpus.id])


def insert_stand_in(connection: Connection, corpus: StoredCorpus, settings: Settings) -> StoredCorpus:
    """An empty corpus that no view lists, for `take_over`."""
    delete_stand_in(connection, corpus)
    # No user can give a name that starts with a space.
    stand_in = insert_corpus(connection, f" {corpus.name}", settings)
    assert stand_in
    query(connection, "UPDATE vecstore._corpora SET replaces = %s WHERE id = %s", [corpus.id, stand_in.id])
    return stand_in


def take_over(connection: Connection, corpus: StoredCorpus, stand_in: StoredCorpus) -> None:
    """Give an emptied corpus the documents and sums of its stand-in."""
    lock_corpus(connection, stand_in, "exclusive")
    query(connection, "SELECT vecstore._take_over(%s, %s)", [corpus.id, stand_in.id])
    delete_corpus(connection, stand_in)


def delete_stand_in(connection: Connection, corpus: StoredCorpus) -> None:
    """One is left over if a rebuild on a cluster was killed."""
    for row in query(
        connection, f"SELECT {_COLUMNS} FROM vecstore._corpora WHERE replaces = %s", [corpus.id]
    ):
        delete_corpus(connection, lock_corpus(connection, _corpus(row), "exclusive"))


def delete_corpus(connection: Connection, corpus: StoredCorpus) -> None:
    delete_stand_in(connection, corpus)
    query(connection, "SELECT vecstore._clear(%s)", [corpus.id])
    for table in ("_documents", "_seed_vectors"):
        query(connection, f"DELETE FROM vecstore.{table} WHERE corpus_id = %s", [corpus.id])
    query(connection, "DELETE FROM vecstore._corpora WHERE id = %s", [corpus.id])


def corpus_size(connection: Connection, corpus: StoredCorpus) -> tuple[int, int]:
    """Its documents and tokens."""
    [(documents, tokens)] = query(
        connection, "SELECT documents, tokens FROM vecstore.corpora WHERE name = %s", [corpus.name]
    )
    return documents, tokens


def _locked(connection: Connection, corpus: StoredCorpus, mode: str) -> StoredCorpus | None:
    return _first(
        query(connection, f"SELECT {_COLUMNS} FROM vecstore._lock_corpus(%s, %s)", [corpus.id, mode])
    )


def _first(rows: list[tuple[Any, ...]]) -> StoredCorpus | None:
    return _corpus(rows[0]) if rows else None


def _corpus(row: tuple[Any, ...]) -> StoredCorpus:
    number, name, seed_version, seed_digest, learned_tokens, columns, *settings = row
    return StoredCorpus(
        number, name, seed_version, seed_digest, learned_tokens, json.loads(columns), Settings(*settings)
    )
