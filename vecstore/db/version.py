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
REVISION_TABLE = "_alembic_version"
DEFINITIONS_TABLE = "_definitions"

_PACKAGE = Path(__file__).resolve().parents[1]
# The wheel carries sql/ and migrations/ inside the package; a checkout has them beside it.
SOURCE = _PACKAGE / "_schema" if (_PACKAGE / "_schema").is_dir() else _PACKAGE.parent

# Reads only the catalogue, by oid, so that it cannot fail and abort the caller's transaction.
_CAN_READ_LEDGER = f"""
    SELECT pg_catalog.has_schema_privilege(n.oid, 'USAGE') AND pg_catalog.has_table_privilege(c.oid, 'SELECT')
    FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname = '{SCHEMA}' AND c.relname IN ('{REVISION_TABLE}', '{DEFINITIONS_TABLE}')
"""
_LEDGER = f"SELECT version_num, hash, release FROM {SCHEMA}.{REVISION_TABLE}, {SCHEMA}.{DEFINITIONS_TABLE}"


@cache
def revisions() -> list[str]:
    """The revisions, oldest first. Each file is named after its id, so that listing them needs no Alembic."""
    return sorted(path.stem for path in (SOURCE / "migrations" / "versions").glob("[0-9]*.py"))


@cache
def definitions() -> str:
    """All of sql/, in the order of the files' names, whatever their folders."""
    files = sorted((SOURCE / "sql").rglob("*.sql"), key=lambda file: file.name)
    return "".join(f"\n-- {file.name}\n{file.read_text(encoding='utf-8')}\n" for file in files)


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
        ledger = cursor.execute(_LEDGER, prepare=False).fetchone() if len(readable) == 2 else None
    if ledger is None:
        raise SchemaError("this database has no vecstore schema", "Run `vecstore db upgrade`.", "VS006")
    revision, recorded_hash, release = ledger
    if (revision, recorded_hash) == (revisions()[-1], definitions_hash()):
        return
    if revision not in revisions() or release > release_numbers():
        raise SchemaError(
            f"the database's vecstore schema is too new for vecstore {__version__}",
            "Install a newer pg-vecstore.",
            "VS006",
        )
    raise SchemaError(
        f"the database's vecstore schema is too old for vecstore {__version__}",
        "Run `vecstore db upgrade`.",
        "VS006",
    )
