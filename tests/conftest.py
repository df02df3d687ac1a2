"""Fixtures shared by all tests. Each database is real, fresh, and owned by an ordinary role."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
import pytest
from hypothesis import settings

from vecstore.embedded.home import Home
from vecstore.embedded.server import Server

# The entry point has this name too, so an installed project does not load the plugin twice.
pytest_plugins = ["vecstore.testing"]

settings.register_profile("vecstore", derandomize=True, deadline=None, database=None)
settings.load_profile("vecstore")


@pytest.fixture(scope="session", autouse=True)
def _own_environment():
    """Keep the tests, and the commands that they run, from the user's home and databases."""
    with TemporaryDirectory(prefix="vecstore-home-") as home, pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name == "VECSTORE_URL" or name.startswith("PG"):
                patch.delenv(name)
        patch.setenv("VECSTORE_HOME", home)
        yield
        Server(Home(Path(home))).stop(checkpoint=False)


@pytest.fixture
def url(vecstore_url):
    return vecstore_url


@pytest.fixture
def db(url):
    with psycopg.connect(url, autocommit=True) as connection:
        yield connection


@pytest.fixture
def admin_url(vecstore_server, url):
    """The superuser's URL of the same database as `url`."""
    return vecstore_server.admin_url(url)


@pytest.fixture(scope="session")
def new_database(vecstore_server):
    """`new_database()` returns the URL of a database that lasts until the last test.

    With `empty=True` it has neither pgvector nor the schema.
    """
    return vecstore_server.create_database
