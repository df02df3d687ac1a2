"""Giving a role one of three levels of access to the store."""

import json
from typing import Any, get_args

import psycopg
from psycopg import sql
from psycopg.rows import namedtuple_row

from vecstore.db.version import check_schema
from vecstore.errors import AccessError, ArgumentError, translated
from vecstore.schema.access import Level
from vecstore.schema.statements import grant_levels, setting

_STANDING = """
    SELECT pg_get_userbyid(c.relowner) AS owner,
           pg_has_role(c.relowner, 'USAGE') AS may_grant,
           pg_has_role(r.oid, c.relowner, 'USAGE') AS is_owner,
           e.extnamespace::regnamespace::text AS pgvector,
           has_schema_privilege(r.oid, e.extnamespace, 'USAGE') AS uses_pgvector,
           has_schema_privilege(e.extnamespace, 'USAGE WITH GRANT OPTION') AS may_grant_pgvector
    FROM pg_class c, pg_roles r, pg_extension e
    WHERE c.oid = 'vecstore._definitions'::regclass AND r.rolname::text = %s AND e.extname = 'vector'
"""


def grant(connection: psycopg.Connection[Any], role: str, level: Level) -> None:
    """Leave `role` with exactly this level: `read`, `text` (documents' text too) or `write`."""
    if level not in get_args(Level):
        raise ArgumentError(f"no access level {level!r}", "Choose read, text or write.")
    check_schema(connection)
    quoted = sql.Identifier(role).as_string()
    cursor = psycopg.Cursor(connection, row_factory=namedtuple_row)
    with translated(), connection.transaction(), cursor:
        standing: Any = cursor.execute(_STANDING, [role]).fetchone()
        _check_standing(standing, quoted)
        schemas = "vecstore" if standing.uses_pgvector else f"vecstore, {standing.pgvector}"
        for statement in [
            f"GRANT USAGE ON SCHEMA {schemas} TO {quoted}",
            f"REVOKE ALL ON ALL TABLES IN SCHEMA vecstore FROM {quoted}",
            f"REVOKE ALL ON ALL SEQUENCES IN SCHEMA vecstore FROM {quoted}",
            setting("levels", json.dumps({role: level})),
            *grant_levels(),
        ]:
            cursor.execute(statement.encode(), prepare=False)


def _check_standing(standing: Any, quoted: str) -> None:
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
