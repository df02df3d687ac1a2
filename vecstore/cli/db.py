"""`vecstore db`: the embedded server, upgrades and grants.

The modules that run the server load only on Unix, so they are imported once a home is known to be possible.
"""

import os
import shutil

import click
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from vecstore.cli.options import url_option
from vecstore.db.status import describe_database
from vecstore.db.urls import external_url
from vecstore.embedded.default import open_connection, resolve_url
from vecstore.embedded.home import Home, require_unix
from vecstore.schema import grants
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
    home = Home.from_environment()
    from vecstore.embedded.database import open_port, prepare

    prepare(home)
    click.echo(open_port(home, port) if port else home.url())


@db.command()
def stop() -> None:
    """Stop the embedded server. Its data stays."""
    home = Home.from_environment()
    from vecstore.embedded.server import Server

    if home.private.exists():
        Server(home).stop()
    click.echo("The embedded server is stopped.", err=True)


@db.command()
@url_option
def status(url: str | None) -> None:
    """Show the state of the server and the schema. Starts nothing."""
    if external := external_url(url):
        facts = {"server": "external", **describe_database(external)}
    else:
        home = Home.from_environment()
        from vecstore.embedded.database import describe_server

        facts = describe_server(home)
    for name, value in facts.items():
        click.echo(f"{name + ':':<10}{value}")


@db.command("url")
@url_option
def print_url(url: str | None) -> None:
    """Print a URL for psql or psycopg, starting the embedded server if need be."""
    click.echo(resolve_url(url))


@db.command(context_settings={"ignore_unknown_options": True})
@url_option
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def psql(url: str | None, arguments: tuple[str, ...]) -> None:
    """Open psql on the database. ARGUMENTS go to psql."""
    parts = conninfo_to_dict(resolve_url(url))
    if not (external_url(url) and (program := shutil.which("psql"))):
        require_unix("psql is not on the PATH", "Install Postgres's client programs.")
        from vecstore.embedded.programs import find_program

        program = str(find_program("psql"))
    # Every user can read a command line, but not its environment.
    secret = {"PGPASSWORD": str(parts.pop("password"))} if "password" in parts else {}
    os.execve(program, [program, "--dbname", make_conninfo("", **parts), *arguments], os.environ | secret)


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
    if len(levels) != 1:
        raise click.UsageError("Choose one of --read, --text and --write.")
    with open_connection(url) as connection:
        grants.grant(connection, role, levels[0])
    click.echo(f"Role {role} now has {levels[0]} access.", err=True)
