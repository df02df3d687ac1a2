"""The store's database on the embedded server, and its optional TCP port."""

import os
import secrets
import socket
from contextlib import suppress

from psycopg import sql

from vecstore.db.status import describe_database
from vecstore.db.urls import connect
from vecstore.db.version import check_schema
from vecstore.embedded.home import DATABASE, SUPERUSER, Home
from vecstore.embedded.processes import find_postmaster
from vecstore.embedded.server import Server
from vecstore.errors import ArgumentError, SchemaError, translated


def prepare(home: Home) -> None:
    """Start the server, create the database and bring its schema up to date, as far as each is due."""
    server = Server(home)
    with server.lock, translated():
        server.start()
        with connect(home.url("postgres")) as connection:
            if not connection.execute("SELECT 1 FROM pg_database WHERE datname = %s", [DATABASE]).fetchone():
                connection.execute(sql.SQL("CREATE DATABASE {}").format(sql.Identifier(DATABASE)))
        with connect(home.url()) as connection, suppress(SchemaError):
            return check_schema(connection)

        from vecstore.schema.upgrade import upgrade

        upgrade(home.url())


def describe_server(home: Home) -> dict[str, str]:
    """What `vecstore db status` reports. It starts nothing."""
    postmaster = find_postmaster(home.data) if os.path.isdir(home.data) else None
    if postmaster is None:
        return {"server": "stopped", "home": str(home.path)}
    port = listening_port(home)
    return {
        "server": f"running, pid {postmaster.pid}",
        "home": str(home.path),
        "log": str(home.log),
        "tcp": f"127.0.0.1:{port}" if port else "closed",
        **describe_database(home.url()),
    }


def listening_port(home: Home) -> int | None:
    """The TCP port of the running server, if it has one."""
    query = "SELECT current_setting('port')::integer WHERE current_setting('listen_addresses') <> ''"
    with translated(), connect(home.url("postgres")) as connection:
        row = connection.execute(query).fetchone()
    return int(row[0]) if row else None


def open_port(home: Home, port: int) -> str:
    """Listen on a loopback port until the server next stops, and return a URL with the password."""
    server = Server(home)
    with server.lock, translated():
        server.start()
        password = _password(home)
        with connect(home.url("postgres")) as connection:
            verifier = connection.pgconn.encrypt_password(password.encode(), SUPERUSER.encode()).decode()
            connection.execute(
                sql.SQL("ALTER ROLE {} PASSWORD {}").format(sql.Identifier(SUPERUSER), verifier)
            )
        if listening_port(home) != port:
            _require_free(port)
            server.stop()
            server.start(port)
    return f"postgresql://{SUPERUSER}:{password}@127.0.0.1:{port}/{DATABASE}"


def _password(home: Home) -> str:
    file = home.private / "password"
    file.touch(mode=0o600)
    if not file.read_text():
        file.write_text(secrets.token_hex(24))
    return file.read_text().strip()


def _require_free(port: int) -> None:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        raise ArgumentError(
            f"cannot listen on port {port}: {error.strerror}", "Choose another port."
        ) from error
