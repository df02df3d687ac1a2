"""A pytest plugin that gives each test a throwaway store.

pytest loads it wherever vecstore is installed, so the fixtures import what they need themselves.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from vecstore.api.store import Store
    from vecstore.embedded.throwaway import ThrowawayServer


@pytest.fixture(scope="session")
def vecstore_server() -> Iterator[ThrowawayServer]:
    """A Postgres in a temporary folder, stopped and removed after the last test."""
    from vecstore.embedded.home import require_unix

    require_unix(hint="Run these tests inside WSL.")
    from vecstore.embedded.throwaway import throwaway_server

    with throwaway_server() as server:
        yield server


@pytest.fixture
def vecstore_url(vecstore_server: ThrowawayServer) -> Iterator[str]:
    """The URL of a fresh database with the schema installed, as the ordinary role that owns it."""
    url = vecstore_server.create_database()
    yield url
    vecstore_server.drop_database(url)


@pytest.fixture
def vecstore_store(vecstore_url: str) -> Iterator[Store]:
    """`vecstore.connect(vecstore_url)`."""
    import vecstore

    with vecstore.connect(vecstore_url) as store:
        yield store
