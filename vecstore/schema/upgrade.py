"""Installing and upgrading the schema. The logic is SQL, in steps/, so that a DBA's script shares it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from io import StringIO
from pathlib import Path

import psycopg
from alembic import command, context, op
from alembic.config import Config
from sqlalchemy import Connection, Engine, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from vecstore.db.connection import resolve_url
from vecstore.db.urls import connect
from vecstore.errors import ArgumentError, VecstoreError, translate
from vecstore.schema import version as schema

_ALEMBIC_LOCK = threading.RLock()


def upgrade(target: str | Engine | Connection | None = None) -> None:
    """Run pending revisions, then apply sql/, in one locked transaction.

    A connection's open transaction is joined, and left for the caller to commit.
    """
    try:
        if isinstance(target, Connection):
            _upgrade_connection(target)
        else:
            with _engine(target).connect() as connection:
                # Whoever waited for the lock must see what its holder committed.
                _upgrade_connection(connection.execution_options(isolation_level="READ COMMITTED"))
    except DBAPIError as error:
        if not isinstance(error.orig, psycopg.Error):
            raise
        # The driver's own message would quote all of sql/.
        raise _explain(error.orig) from None


def upgrade_script() -> str:
    """A psql script that does the same to a database at any revision, or to an empty one."""
    parts = ["\\set ON_ERROR_STOP on\n\\encoding UTF8\nBEGIN ISOLATION LEVEL READ COMMITTED;"]
    parts += [f"{statement};" for statement in _before_revisions()]
    for previous, revision in zip(["", *schema.revisions()], schema.revisions(), strict=False):
        output = StringIO()
        with _alembic(Config(output_buffer=output)) as config:
            command.upgrade(config, f"{previous or 'base'}:{revision}", sql=True)
        due = f"SELECT current_setting('vecstore_upgrade.start') = '{previous}' AS due \\gset"
        reached = f"SET LOCAL vecstore_upgrade.start = '{revision}';"
        parts.append(f"{due}\n\\if :due\n{output.getvalue()}{reached}\n\\endif")
    parts += [f"{statement};" for statement in _after_revisions()]
    return "\n\n".join([*parts, "COMMIT;\n"])


def _engine(target: str | Engine | None) -> Engine:
    if isinstance(target, Engine):
        return target
    if not isinstance(target, str | None):
        raise ArgumentError(
            f"cannot upgrade through a {type(target).__name__}",
            "Pass a URL or a SQLAlchemy Engine or Connection. Offline, run `vecstore db upgrade --sql`.",
        )
    url = resolve_url(target)
    return create_engine("postgresql+psycopg://", creator=lambda: connect(url), poolclass=NullPool)


def _upgrade_connection(connection: Connection) -> None:
    def run(statements: list[str]) -> None:
        for statement in statements:
            connection.exec_driver_sql(statement, execution_options={"no_parameters": True})

    # The savepoint keeps a caller's transaction usable after a refusal.
    with nullcontext() if connection.in_transaction() else connection.begin(), connection.begin_nested():
        run(_before_revisions())
        with _alembic(Config(attributes={"connection": connection})) as config:
            command.upgrade(config, "head")
        run(_after_revisions())


def _before_revisions() -> list[str]:
    return [
        _setting("revisions", "{" + ",".join(schema.revisions()) + "}"),
        _setting("release", "{" + ",".join(map(str, schema.release_numbers())) + "}"),
        _setting("objects", f"\n{_step('objects')}\n"),
        *map(_step, ["prepare", "open_ledger", "save_grants"]),
    ]


def _after_revisions() -> list[str]:
    return [
        _setting("hash", schema.definitions_hash()),
        _setting("definitions", schema.definitions()),
        *map(_step, ["apply_definitions", "restore_grants", "finish"]),
    ]


def _setting(name: str, value: str) -> str:
    """Steps take their arguments as settings, since a DO block has no parameters."""
    return f"SET LOCAL vecstore_upgrade.{name} = $vecstore_upgrade${value}$vecstore_upgrade$"


def _step(name: str) -> str:
    return (Path(__file__).with_name("steps") / f"{name}.sql").read_text(encoding="utf-8").strip()


@contextmanager
def _alembic(config: Config) -> Iterator[Config]:
    """Alembic's `op` and `context` are globals: borrow them, and hand a host's back."""
    config.set_main_option("script_location", str(schema.SOURCE / "migrations").replace("%", "%%"))
    with _ALEMBIC_LOCK:
        borrowed = [getattr(module, "_proxy", None) for module in (context, op)]
        try:
            yield config
        finally:
            for proxy in filter(None, borrowed):
                proxy._install_proxy()


def _explain(error: psycopg.Error) -> VecstoreError:
    """The family's exception, with the line at fault when Postgres points at one."""
    translated, query, position = translate(error), error.diag.internal_query, error.diag.internal_position
    if not (query and position):
        return translated
    line = query.split("\n")[query.count("\n", 0, int(position) - 1)].strip()
    return type(translated)(f"{translated.message}, in: {line}", translated.hint, translated.sqlstate)
