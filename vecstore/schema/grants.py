"""Giving a role one of three levels of access to the store."""

from collections.abc import Iterator
from typing import Any, Literal, get_args

import psycopg
from psycopg import sql
from psycopg.rows import namedtuple_row

from vecstore.errors import AccessError, ArgumentError, translated
from vecstore.schema.version import DEFINITIONS_TABLE, REVISION_TABLE, SCHEMA, check_schema

Level = Literal["read", "text", "write"]

# A run's error may quote a record.
_TEXT_COLUMNS = {"_documents": "text", "documents": "text", "_ingests": "error"}
_LEDGER = (REVISION_TABLE, DEFINITIONS_TABLE)

_STANDING = f"""
    SELECT pg_get_userbyid(c.relowner) AS owner,
           pg_has_role(c.relowner, 'USAGE') AS may_grant,
           pg_has_role(r.oid, c.relowner, 'USAGE') AS is_owner,
           e.extnamespace::regnamespace::text AS pgvector,
           has_schema_privilege(r.oid, e.extnamespace, 'USAGE') AS uses_pgvector,
           has_schema_privilege(e.extnamespace, 'USAGE WITH GRANT OPTION') AS may_grant_pgvector
    FROM pg_class c, pg_roles r, pg_extension e
    WHERE c.oid = '{SCHEMA}.{DEFINITIONS_TABLE}'::regclass AND r.rolname::text = %s AND e.extname = 'vector'
"""
# A partition counts as its root table.
_RELATIONS = f"""
    SELECT c.relname AS name, root.relname AS root, c.relkind IN ('r', 'p') AS is_table,
           ARRAY(SELECT attname::text FROM pg_attribute
                 WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) AS columns
    FROM pg_class c JOIN pg_class root ON root.oid = coalesce(pg_partition_root(c.oid), c.oid)
    WHERE c.relnamespace = '{SCHEMA}'::regnamespace AND c.relkind IN ('r', 'p', 'v')
    ORDER BY c.relname
"""


def grant(connection: psycopg.Connection[Any], role: str, level: Level) -> None:
    """Leave `role` with exactly this level: `read`, `text` (documents' text too) or `write`."""
    if level not in get_args(Level):
        raise ArgumentError(f"no access level {level!r}", "Choose read, text or write.")
    check_schema(connection)
    cursor = psycopg.Cursor(connection, row_factory=namedtuple_row)
    with translated(), connection.transaction(), cursor:
        standing = cursor.execute(_STANDING, [role]).fetchone()
        _check_standing(standing, role)
        for statement in _statements(standing, cursor.execute(_RELATIONS).fetchall(), role, level):
            cursor.execute(statement)


def _check_standing(standing: Any, role: str) -> None:
    quoted = sql.Identifier(role).as_string()
    if standing is None:
        raise ArgumentError(f"role {quoted} does not exist", f"Create it first: CREATE ROLE {quoted} LOGIN;")
    # Postgres would only warn, and grant nothing.
    if not standing.may_grant:
        raise AccessError("only the schema's owner may grant access", f"Connect as {standing.owner}.")
    if standing.is_owner:
        raise ArgumentError(f"role {quoted} has all the rights of the schema's owner", "Name another role.")
    if not (standing.uses_pgvector or standing.may_grant_pgvector):
        raise AccessError(
            f"role {quoted} may not use pgvector's schema",
            f"Have an administrator run: GRANT USAGE ON SCHEMA {standing.pgvector} TO {quoted};",
        )


def _statements(standing: Any, relations: list[Any], role: str, level: Level) -> Iterator[sql.Composed]:
    def statement(text: str, **names: sql.Composable) -> sql.Composed:
        return sql.SQL(text).format(
            role=sql.Identifier(role),
            schema=sql.Identifier(SCHEMA),
            owner=sql.Identifier(standing.owner),
            **names,
        )

    if not standing.uses_pgvector:
        yield statement("GRANT USAGE ON SCHEMA {pgvector} TO {role}", pgvector=sql.SQL(standing.pgvector))
    yield statement("GRANT USAGE ON SCHEMA {schema} TO {role}")
    yield statement("GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA {schema} TO {role}")

    # Default privileges extend the level to what later upgrades add.
    by_default = "ALTER DEFAULT PRIVILEGES FOR ROLE {owner} IN SCHEMA {schema}"
    on_tables = "SELECT, INSERT, UPDATE, DELETE" if level == "write" else "SELECT"
    for kind in ("TABLES", "SEQUENCES"):
        yield statement(f"REVOKE ALL ON ALL {kind} IN SCHEMA {{schema}} FROM {{role}}")
        yield statement(f"{by_default} REVOKE ALL ON {kind} FROM {{role}}")
    yield statement(f"{by_default} GRANT {on_tables} ON TABLES TO {{role}}")
    if level == "write":
        yield statement("GRANT USAGE ON ALL SEQUENCES IN SCHEMA {schema} TO {role}")
        yield statement(f"{by_default} GRANT USAGE ON SEQUENCES TO {{role}}")

    for relation in relations:
        privileges: sql.Composable = sql.SQL("SELECT")
        if level == "read" and (hidden := _TEXT_COLUMNS.get(relation.root)):
            columns = [sql.Identifier(column) for column in relation.columns if column != hidden]
            privileges = sql.SQL("SELECT ({})").format(sql.SQL(", ").join(columns))
        elif relation.is_table and relation.name not in _LEDGER:
            privileges = sql.SQL(on_tables)
        target = sql.Identifier(SCHEMA, relation.name)
        yield statement("GRANT {privileges} ON {target} TO {role}", privileges=privileges, target=target)
