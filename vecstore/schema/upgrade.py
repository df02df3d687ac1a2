"""Installing and upgrading the schema. The logic is SQL, in steps/, so that a DBA's script shares it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from io import StringIO

import psycopg
from alembic.migration import MigrationContext
from alembic.operations import Operations
from alembic.script import ScriptDirectory
from psycopg.errors import Diagnostic
from sqlalchemy import Connection, Engine, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from vecstore.db import version
from vecstore.db.disk import require_room
from vecstore.db.urls import connect
from vecstore.errors import ArgumentError, SchemaError, VecstoreError, translate
from vecstore.schema.statements import grant_levels, notice, setting, step
from vecstore.storage.documents import corpora_without_token_arrays

log = logging.getLogger("vecstore")
# How long an upgrade keeps trying to lock a store that is in use.
PATIENCE = "60s"

_BEFORE_REVISIONS = ["take_locks", "save_objects", "mark_tables", "drop_objects"]
_AFTER_REVISIONS = [
    "mark_outdated",
    "drop_objects",
    "apply_definitions",
    "restore_grants",
    "realign_views",
    "restore_views",
]
_LAST = ["refill_views", "finish"]
_STATE = "SELECT current_setting('vecstore_upgrade.due')::boolean, current_setting('vecstore_upgrade.start')"
_SIZE = """
    SELECT sum(pg_total_relation_size(oid)) FROM pg_class
    WHERE relnamespace = 'vecstore'::regnamespace AND relkind = 'r'
"""


def upgrade(target: str | Engine | Connection) -> None:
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
    except psycopg.Error as error:
        raise _explain(error) from None


def upgrade_script() -> str:
    """A psql script that does the same to a database at any revision, or to an empty one."""

    def script(statements: list[str]) -> str:
        return "".join(f"{statement};\n\n" for statement in statements)

    def only_if(condition: str, body: str) -> str:
        return f"SELECT {condition} AS due \\gset\n\\if :due\n{body}\\endif\n\n"

    work = script([*map(step, _BEFORE_REVISIONS)])
    for revision in version.revisions():
        output = StringIO()
        options = {"as_sql": True, "output_buffer": output, "literal_binds": True}
        # Named parameters leave a % in the script as it is.
        named = {"paramstyle": "named"}
        _revise(
            revision, MigrationContext.configure(dialect_name="postgresql", dialect_opts=named, opts=options)
        )
        pending = f"current_setting('vecstore_upgrade.start') < '{revision}' COLLATE \"C\""
        work += only_if(pending, output.getvalue())
    work += script([*map(step, _AFTER_REVISIONS)])
    return (
        "\\set ON_ERROR_STOP on\n\\encoding UTF8\n"
        + script(["BEGIN ISOLATION LEVEL READ COMMITTED", *_opening()])
        + only_if("current_setting('vecstore_upgrade.due')", work)
        + script([*grant_levels(), *map(step, _LAST), "COMMIT"])
    )


def _engine(target: str | Engine) -> Engine:
    if isinstance(target, Engine):
        return target
    if not isinstance(target, str):
        raise ArgumentError(
            f"cannot upgrade through a {type(target).__name__}",
            "Pass a URL or a SQLAlchemy Engine or Connection. Offline, run `vecstore db upgrade --sql`.",
        )
    return create_engine("postgresql+psycopg://", creator=lambda: connect(target), poolclass=NullPool)


def _upgrade_connection(connection: Connection) -> None:
    def run(*statements: str) -> None:
        for statement in statements:
            connection.exec_driver_sql(statement, execution_options={"no_parameters": True})

    # The savepoint keeps a caller's transaction usable after a refusal.
    with (
        nullcontext() if connection.in_transaction() else connection.begin(),
        connection.begin_nested(),
        _notices_logged(connection.connection.driver_connection),
    ):
        run(*_opening())
        due, start = connection.exec_driver_sql(_STATE).one()
        if due:
            if start and start < version.revisions()[-1]:
                _require_room_for_a_copy(connection)
            run(*map(step, _BEFORE_REVISIONS))
            for revision in version.revisions():
                if revision > start:
                    _revise(revision, MigrationContext.configure(connection))
            run(*map(step, _AFTER_REVISIONS))
        run(*grant_levels())
        _complete_corpora(connection.connection.driver_connection)
        run(*map(step, _LAST))


def _require_room_for_a_copy(connection: Connection) -> None:
    """A revision may write every table anew before the old ones go."""
    if isinstance(driver := connection.connection.driver_connection, psycopg.Connection):
        require_room(driver, int(connection.exec_driver_sql(_SIZE).scalar_one()))


def _complete_corpora(connection: object) -> None:
    """What SQL alone cannot make. After a script, or through another driver, the next upgrade makes it."""
    if isinstance(connection, psycopg.Connection) and (names := corpora_without_token_arrays(connection)):
        # Only such a store needs the compiled code.
        from vecstore.jobs.upgrade import complete_corpus

        for name in names:
            complete_corpus(connection, name)


def _opening() -> list[str]:
    return [
        setting("revisions", "{" + ",".join(version.revisions()) + "}"),
        setting("head", version.revisions()[-1]),
        setting("release", "{" + ",".join(map(str, version.release_numbers())) + "}"),
        setting("hash", version.definitions_hash()),
        setting("patience", PATIENCE),
        # It checks that the database's encoding can hold the definitions.
        step("prepare"),
        setting("definitions", version.definitions()),
        *(setting(query, f"\n{step(query)}\n") for query in ["objects", "dependents", "describe_view"]),
        *map(step, ["open_ledger", "save_levels"]),
    ]


def _revise(revision: str, context: MigrationContext) -> None:
    """Alembic's own `op` is a global, which a host's migration may be using. Our revision gets another."""
    module = ScriptDirectory(str(version.SOURCE / "migrations")).get_revision(revision).module
    vars(module)["op"] = Operations(context)
    context.execute(notice(f"Applying revision {revision}"))
    module.upgrade()


@contextmanager
def _notices_logged(connection: object) -> Iterator[None]:
    """Revisions and steps report their progress as notices."""

    def relay(notice: Diagnostic) -> None:
        log.info("%s", notice.message_primary)

    if not isinstance(connection, psycopg.BaseConnection):
        yield
        return
    connection.add_notice_handler(relay)
    try:
        yield
    finally:
        connection.remove_notice_handler(relay)


def _explain(error: psycopg.Error) -> VecstoreError:
    """The family's exception, with the objects or the line at fault when Postgres points at them."""
    translated, query, position = translate(error), error.diag.internal_query, error.diag.internal_position
    message = translated.message
    if isinstance(error, psycopg.errors.DependentObjectsStillExist):
        hint = "Nothing was changed. Drop what depends on it, upgrade, then create that again."
        return SchemaError(f"{message}: {error.diag.message_detail}", hint, "VS006")
    if query and position:
        message += ", in: " + query.split("\n")[query.count("\n", 0, int(position) - 1)].strip()
    return type(translated)(message, translated.hint, translated.sqlstate)
