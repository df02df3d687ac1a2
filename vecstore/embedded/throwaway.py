"""A temporary server that hands out fresh databases, for tests."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from psycopg.conninfo import conninfo_to_dict

from vecstore.db.urls import connect
from vecstore.embedded.home import Home
from vecstore.embedded.server import Server
from vecstore.schema.upgrade import upgrade

OWNER = "store_owner"
TEMPLATE = "store_template"


class ThrowawayServer:
    """Its databases belong to an ordinary role, as on a managed Postgres."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self._numbers = count(1)

    def install_template(self) -> None:
        # Nothing here has to outlive a crash of the machine.
        self._administer("ALTER SYSTEM SET fsync = off", "SELECT pg_reload_conf()")
        self._administer(f"CREATE ROLE {OWNER} LOGIN", f"CREATE DATABASE {TEMPLATE} OWNER {OWNER}")
        self._administer("CREATE EXTENSION vector", database=TEMPLATE)
        upgrade(self.home.url(TEMPLATE, OWNER))

    def create_database(self, *, empty: bool = False) -> str:
        """The owner's URL of a new database. An empty one has neither pgvector nor the schema."""
        name = f"store_{next(self._numbers)}"
        template = "template0" if empty else TEMPLATE
        self._administer(f"CREATE DATABASE {name} OWNER {OWNER} TEMPLATE {template}")
        return self.home.url(name, OWNER)

    def drop_database(self, url: str) -> None:
        self._administer(f"DROP DATABASE IF EXISTS {_database(url)} WITH (FORCE)")

    def admin_url(self, url: str) -> str:
        """The superuser's URL of the same database."""
        return self.home.url(_database(url))

    def _administer(self, *statements: str, database: str = "postgres") -> None:
        with connect(self.home.url(database)) as connection:
            for statement in statements:
                connection.execute(statement)


def _database(url: str) -> str:
    return str(conninfo_to_dict(url)["dbname"])


@contextmanager
def throwaway_server() -> Iterator[ThrowawayServer]:
    with TemporaryDirectory(prefix="vecstore-test-") as folder:
        server = Server(Home(Path(folder)))
        try:
            server.start()
            throwaway = ThrowawayServer(server.home)
            throwaway.install_template()
            yield throwaway
        finally:
            server.stop(checkpoint=False)
