"""The schema that this release ships, and whether a database has it."""

import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Any

import psycopg
from psycopg.rows import tuple_row

from vecstore.errors import AccessError, SchemaError, translated
from vecstore.version import __version__

SCHEMA = "vecstore"

_PACKAGE = Path(__file__).resolve().parents[1]
# The wheel carries sql/ and migrations/ inside the package; a checkout has them beside it.
SOURCE = _PACKAGE / "_schema" if (_PACKAGE / "_schema").is_dir() else _PACKAGE.parent

# Reads only the catalogue, by oid, so that it cannot fail and abort the caller's transaction.
_CAN_READ_LEDGER = """
    SELECT pg_catalog.has_schema_privilege(n.oid, 'USAGE') AND pg_catalog.has_table_privilege(c.oid, 'SELECT')
    FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname = 'vecstore' AND c.relname IN ('_alembic_version', '_definitions')
"""
# Waiting for the lock takes no snapshot, so an upgrade that commits meanwhile is seen in any isolation mode.
_LOCK_LEDGER = "LOCK TABLE vecstore._definitions IN ACCESS SHARE MODE"
# An older ledger lacks the last column.
_LEDGER = """
    SELECT version_num, hash, release, extnamespace::regnamespace::text,
           to_jsonb(ledger) ->> 'pgvector_schema'
    FROM vecstore._alembic_version, vecstore._definitions AS ledger, pg_extension WHERE extname = 'vector'
"""
_UPGRADE = "Run `vecstore db upgrade`."


@cache
def revisions() -> list[str]:
    """The revisions, oldest first. Each file is named after its id, so that listing them needs no Alembic."""
    return sorted(path.stem for path in (SOURCE / "migrations" / "versions").glob("[0-9]*.py"))


@cache
def definitions() -> str:
    """All of sql/, in the order of the files' names, whatever their folders."""
    files = sorted((SOURCE / "sql").rglob("*.sql"), key=lambda file: file.name)
    return "".join(f"\n-- {file.name}\n{file.read_text(encoding='utf-8')}\n" for file in files)


@cache
def definitions_hash() -> str:
    return hashlib.sha256(definitions().encode()).hexdigest()


def release_numbers() -> list[int]:
    return [int(number) for number in re.findall(r"\d+", __version__)[:3]]


def check_schema(connection: psycopg.Connection[Any]) -> None:
    """Refuse a schema that is missing, too old or too new. Never aborts an open transaction."""
    with translated(), psycopg.Cursor(connection, row_factory=tuple_row) as cursor:
        readable = [row[0] for row in cursor.execute(_CAN_READ_LEDGER, prepare=False)]
        if not all(readable):
            raise AccessError(
                "this role may not read the vecstore schema",
                "Have its owner run `vecstore db grant ROLE --read`.",
                "42501",
            )
        _compare(cursor.execute(_LEDGER, prepare=False).fetchone() if len(readable) == 2 else None)


def check_ledger(connection: psycopg.Connection[Any], after: list[str]) -> None:
    """In a transaction: the same check, which then holds until it ends. One round trip serves `after` too."""
    with psycopg.Cursor(connection, row_factory=tuple_row) as cursor:
        cursor.execute(";".join([*after, _LOCK_LEDGER, _LEDGER]).encode(), prepare=False)
        while cursor.nextset():
            pass
        _compare(cursor.fetchone())


def _compare(ledger: tuple[Any, ...] | None) -> None:
    if ledger is None:
        raise SchemaError("this database has no vecstore schema", _UPGRADE, "VS006")
    revision, recorded_hash, release, pgvector_schema, recorded_pgvector_schema = ledger
    if (revision, recorded_hash) != (revisions()[-1], definitions_hash()):
        is_newer = revision not in revisions() or release > release_numbers()
        age = "new" if is_newer else "old"
        raise SchemaError(
            f"the database's vecstore schema is too {age} for vecstore {__version__}",
            "Install a newer pg-vecstore, and restart this program." if is_newer else _UPGRADE,
            "VS006",
        )
    if pgvector_schema != recorded_pgvector_schema:
        raise SchemaError(
            f"the vecstore schema was not set up for pgvector in the schema {pgvector_schema}",
            _UPGRADE,
            "VS006",
        )
