"""What `vecstore db status` reports of a database."""

from vecstore.db.urls import connect
from vecstore.db.version import check_schema, revisions
from vecstore.errors import AccessError, SchemaError, translated


def describe_database(url: str) -> dict[str, str]:
    """It holds no password."""
    with translated(), connect(url) as connection:
        pgvector = connection.execute(
            "SELECT extversion FROM pg_extension WHERE extname = 'vector'"
        ).fetchone()
        try:
            check_schema(connection)
            schema = f"up to date ({revisions()[-1]})"
        except (SchemaError, AccessError) as error:
            schema = f"{error.message}. {error.hint}"
        info = connection.info
        return {
            "database": f"{info.dbname}, as {info.user}, on {info.host}",
            "postgres": str(info.parameter_status("server_version")),
            "pgvector": pgvector[0] if pgvector else "not enabled",
            "schema": schema,
        }
