"""Opening the store's database. With the server up, this imports and asks as little as it can."""

from contextlib import suppress
from typing import Any

import psycopg

from vecstore.db.urls import connect, external_url
from vecstore.db.version import check_schema
from vecstore.embedded.home import Home
from vecstore.errors import SchemaError, TransientError

__all__ = ["check_schema", "open_connection", "resolve_url"]


def resolve_url(url: str | None = None) -> str:
    """The argument, else VECSTORE_URL, else the embedded database, started and upgraded if need be."""
    if external := external_url(url):
        return external
    home = Home.from_environment()
    _open_embedded(home).close()
    return home.url()


def open_connection(url: str | None = None) -> psycopg.Connection[Any]:
    """An autocommit connection to the database that `resolve_url` names, with its schema checked."""
    if external := external_url(url):
        return _open_checked(external)
    return _open_embedded(Home.from_environment())


def _open_checked(url: str) -> psycopg.Connection[Any]:
    connection = connect(url)
    try:
        check_schema(connection)
    except BaseException:
        connection.close()
        raise
    return connection


def _open_embedded(home: Home) -> psycopg.Connection[Any]:
    with suppress(TransientError, SchemaError):
        return _open_checked(home.url())

    from vecstore.embedded.database import prepare

    prepare(home)
    return _open_checked(home.url())
