"""The database to use: the one named, else VECSTORE_URL's, else the embedded one."""

from functools import partial

from vecstore.db.database import Connection, OwnDatabase
from vecstore.db.urls import external_url
from vecstore.embedded.home import Home


def own_database(url: str | None = None) -> OwnDatabase:
    if external := external_url(url):
        return OwnDatabase(external)
    home = Home.from_environment()
    return OwnDatabase(home.url(), partial(_prepare, home))


def open_connection(url: str | None = None) -> Connection:
    """An autocommit connection, with its schema checked."""
    return own_database(url).open()


def resolve_url(url: str | None = None) -> str:
    """For another program to connect to. The embedded database is started and upgraded if need be."""
    database = own_database(url)
    if not external_url(url):
        database.open().close()
    return database.url


def _prepare(home: Home) -> None:
    # With the server up, none of this has to be loaded.
    from vecstore.embedded.database import prepare

    prepare(home)
