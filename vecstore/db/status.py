"""What `vecstore db status` reports."""

import os

from vecstore.db.urls import connect, external_url
from vecstore.db.version import check_schema, revisions
from vecstore.embedded.database import listening_port
from vecstore.embedded.home import Home
from vecstore.embedded.processes import find_postmaster
from vecstore.errors import AccessError, SchemaError, translated


def describe(url: str | None = None) -> dict[str, str]:
    """The state of the server and the schema. It starts nothing and holds no password."""
    if external := external_url(url):
        return {"server": "external", **_describe_database(external)}
    home = Home.from_environment()
    postmaster = find_postmaster(home.data) if os.path.isdir(home.data) else None
    if postmaster is None:
        return {"server": "stopped", "home": str(home.path)}
    port = listening_port(home)
    return {
        "server": f"running, pid {postmaster.pid}",
        "home": str(home.path),
        "log": str(home.log),
        "tcp": f"127.0.0.1:{port}" if port else "closed",
        **_describe_database(home.url()),
    }


def _describe_database(url: str) -> dict[str, str]:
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
