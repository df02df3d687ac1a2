"""`vecstore db`: the embedded server, upgrades and grants."""

from __future__ import annotations

import os
import shutil
from typing import TYPE_CHECKING

import click

from vecstore.cli.options import url_option

if TYPE_CHECKING:
    from vecstore.schema.access import Level


@click.group()
def db() -> None:
    """Manage the database."""


@db.command()
@click.option(
    "--port", type=click.IntRange(1, 65535), help="Also listen on this loopback port, with a password."
)
def start(port: int | None) -> None:
    """Start the embedded server and print its URL.

    Opening a port restarts a running server. The port stays open until the server stops.
    """
    from vecstore.embedded.database import open_port, prepare
    from vecstore.embedded.home import Home

    home = Home.from_environment()
    prepare(home)
    click.echo(open_port(home, port) if port else home.url())


@db.command()
def stop() -> None:
    """Stop the embedded server. Its data stays."""
    from vecstore.embedded.home import Home
    from vecstore.embedded.server import Server

    home = Home.from_environment()
    if home.private.exists():
        Server(home).stop()
    click.echo("The embedded server is stopped.", err=True)


@db.command()
@url_option
def status(url: str | None) -> None:
    """Show the state of the server and the schema. Starts nothing."""
    from vecstore.db.status import describe

    for name, value in describe(url).items():
        click.echo(f"{name + ':':<10}{value}")


@db.command("url")
@url_option
def print_url(url: str | None) -> None:
    """Print a URL for psql or psycopg, starting the embedded server if need be."""
    from vecstore.db.connection import resolve_url

    click.echo(resolve_url(url))


@db.command(context_settings={"ignore_unknown_options": True})
@url_option
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def psql(url: str | None, arguments: tuple[str, ...]) -> None:
    """Open psql on the database. ARGUMENTS go to psql."""
    from psycopg.conninfo import conninfo_to_dict, make_conninfo

    from vecstore.db.connection import resolve_url
    from vecstore.db.urls import external_url
    from vecstore.embedded.programs import find_program

    program = (external_url(url) and shutil.which("psql")) or find_program("psql")
    parts = conninfo_to_dict(resolve_url(url))
    # Every user can read a command line, but not its environment.
    secret = {"PGPASSWORD": str(parts.pop("password"))} if "password" in parts else {}
    os.execve(
        program, [str(program), "--dbname", make_conninfo("", **parts), *arguments], os.environ | secret
    )


@db.command()
@url_option
@click.option("--sql", "as_script", is_flag=True, help="Print a script for psql, without connecting.")
def upgrade(url: str | None, as_script: bool) -> None:
    """Install the schema, or bring it up to date."""
    from vecstore import migrate

    if as_script:
        click.echo(migrate.upgrade_script().encode(), nl=False)
    else:
        migrate.upgrade(url)
        click.echo("The schema is up to date.", err=True)


@db.command()
@url_option
@click.argument("role")
@click.option("--read", "levels", flag_value="read", multiple=True, help="Query, without documents' text.")
@click.option("--text", "levels", flag_value="text", multiple=True, help="Query, and read documents' text.")
@click.option("--write", "levels", flag_value="write", multiple=True, help="Also ingest and retract.")
def grant(url: str | None, role: str, levels: tuple[Level, ...]) -> None:
    """Give an existing ROLE exactly one level of access."""
    from vecstore.db.connection import open_connection
    from vecstore.schema import grants

    if len(levels) != 1:
        raise click.UsageError("Choose one of --read, --text and --write.")
    with open_connection(url) as connection:
        grants.grant(connection, role, levels[0])
    click.echo(f"Role {role} now has {levels[0]} access.", err=True)
