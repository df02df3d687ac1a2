"""Upgrades. Most tests ship a small schema of their own, so that they can change it between releases."""

import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
import sqlalchemy
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from vecstore.db.connection import open_connection
from vecstore.embedded.programs import find_program
from vecstore.errors import AccessError, DatabaseError, SchemaError, UnsupportedError
from vecstore.migrate import grant, include_name, include_object, upgrade, upgrade_script
from vecstore.schema import version as schema

TABLE = "CREATE TABLE vecstore._documents (id integer, text text DEFAULT '100%', v vector)"
FIRST = """
    CREATE OR REPLACE VIEW vecstore.documents AS SELECT id, text FROM vecstore._documents;
    CREATE OR REPLACE VIEW vecstore.ids AS SELECT id FROM vecstore.documents;
    CREATE OR REPLACE FUNCTION vecstore.listed() RETURNS SETOF vecstore.ids
        LANGUAGE sql AS 'TABLE vecstore.ids';
    CREATE OR REPLACE FUNCTION vecstore.twice(x integer) RETURNS integer LANGUAGE sql AS 'SELECT 2 * x';
    CREATE OR REPLACE FUNCTION vecstore.kept(v vector) RETURNS text LANGUAGE sql AS $$ SELECT '1%' $$;
    CREATE OR REPLACE FUNCTION vecstore.gone() RETURNS integer LANGUAGE sql AS 'SELECT 1';
"""
SECOND = """
    CREATE OR REPLACE VIEW vecstore.documents AS SELECT text, id FROM vecstore._documents;
    CREATE OR REPLACE VIEW vecstore.ids AS SELECT id FROM vecstore.documents;
    CREATE OR REPLACE VIEW vecstore.added AS SELECT 1 AS one;
    CREATE OR REPLACE FUNCTION vecstore.listed() RETURNS SETOF vecstore.ids
        LANGUAGE sql AS 'TABLE vecstore.ids';
    CREATE OR REPLACE FUNCTION vecstore.twice(x integer, y integer DEFAULT 0) RETURNS bigint
        LANGUAGE sql AS 'SELECT 2 * x + y';
    CREATE OR REPLACE FUNCTION vecstore.kept(v vector) RETURNS text LANGUAGE sql AS $$ SELECT '2%' $$;
"""


@pytest.fixture
def blank(vecstore_server):
    """Makes databases with no vecstore schema, and with pgvector in a schema of its own."""

    def make():
        url = vecstore_server.create_database(empty=True)
        execute(url, "CREATE SCHEMA extensions")
        execute(vecstore_server.admin_url(url), "CREATE EXTENSION vector SCHEMA extensions")
        return url

    return make


@pytest.fixture
def ship(vecstore_server, tmp_path, monkeypatch):
    """`ship(sql, *revisions)` stands in for installing a release."""
    source = tmp_path / "100% source"
    shutil.copytree(schema.SOURCE / "migrations", source / "migrations", ignore=shutil.ignore_patterns("0*"))
    (source / "sql").mkdir()
    monkeypatch.setattr(schema, "SOURCE", source)

    def forget():
        schema.revisions.cache_clear()
        schema.definitions.cache_clear()

    def release(definitions, *revisions):
        (source / "sql" / "all.sql").write_text(definitions)
        for number, statement in enumerate([TABLE, *revisions], 1):
            previous = f"{number - 1:04}" if number > 1 else None
            (source / "migrations" / "versions" / f"{number:04}.py").write_text(
                f"from alembic import op\nrevision, down_revision = '{number:04}', {previous!r}\n"
                f"def upgrade(): op.execute({statement!r})\n"
            )
        forget()

    yield release
    forget()


def execute(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def dump(url):
    text = subprocess.check_output([find_program("pg_dump"), "--schema=vecstore", url], text=True)
    return re.sub(r"\\(un)?restrict .*", "", text)


def run_script(url):
    command = [find_program("psql"), "-Xq", url]
    return subprocess.run(command, input=upgrade_script(), text=True, capture_output=True)


def engine(url):
    return sqlalchemy.create_engine(
        url.replace("postgresql:", "postgresql+psycopg:"), poolclass=sqlalchemy.NullPool
    )


def test_revision_files_are_named_after_their_ids_and_sort_in_order():
    history = ScriptDirectory(str(schema.SOURCE / "migrations")).walk_revisions()
    assert [script.revision for script in history][::-1] == schema.revisions()


def test_shipped_schema_is_the_same_by_every_route(blank, vecstore_server):
    raced, scripted = blank(), blank()
    with ThreadPoolExecutor() as pool:
        list(pool.map(upgrade, [raced, raced, engine(raced)]))
    assert run_script(scripted).stderr == ""
    assert dump(scripted) == dump(raced)
    assert run_script(vecstore_server.admin_url(scripted)).stderr == ""
    assert dump(scripted) == dump(raced)


@pytest.mark.parametrize(
    "route", [upgrade, lambda url: run_script(url).check_returncode()], ids=["py", "psql"]
)
def test_upgraded_by_an_administrator_equals_fresh(blank, ship, vecstore_server, route):
    upgraded, fresh = blank(), blank()
    ship(FIRST)
    upgrade(upgraded)
    ship(SECOND, "CREATE TABLE vecstore._more (share text DEFAULT '5%')")
    with pytest.raises(SchemaError, match="too old"):
        open_connection(upgraded)
    route(vecstore_server.admin_url(upgraded))
    upgrade(fresh)
    assert dump(upgraded) == dump(fresh)
    open_connection(upgraded).close()


@pytest.mark.parametrize("revisions", [[], ["DROP FUNCTION vecstore.listed; DROP VIEW vecstore.ids"]])
def test_grants_and_users_objects_survive(blank, ship, vecstore_server, revisions):
    url, role = blank(), f"survivor_{len(revisions)}"
    ship(FIRST)
    upgrade(url)
    execute(vecstore_server.admin_url(url), f"CREATE ROLE {role} LOGIN")
    with open_connection(url) as connection:
        grant(connection, role, "read")
        connection.execute("REVOKE ALL ON FUNCTION vecstore.twice FROM PUBLIC")
        connection.execute("GRANT SELECT ON vecstore.ids TO PUBLIC")
        connection.execute("CREATE VIEW vecstore.mine AS SELECT vecstore.kept('[1]')")
    ship(SECOND, *revisions)
    upgrade(url)

    assert execute(url, "TABLE vecstore.mine") == [("2%",)]
    assert execute(url, "SELECT to_regproc('vecstore.gone')") == [(None,)]
    public = "has_function_privilege('public', 'vecstore.twice'::regproc, 'EXECUTE')"
    assert execute(url, f"SELECT {public}, has_table_privilege('public', 'vecstore.ids', 'SELECT')") == [
        (False, True)
    ]
    reader = f"{url}&user={role}"
    query = "SELECT vecstore.twice(one), (SELECT count(id) FROM vecstore.documents) FROM vecstore.added"
    assert execute(reader, query) == [(2, 0)]
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        execute(reader, "SELECT text FROM vecstore.documents")


@pytest.mark.parametrize(
    "dependent",
    [
        "CREATE VIEW mine AS SELECT vecstore.twice(1)",
        "CREATE MATERIALIZED VIEW mine AS TABLE vecstore.ids",
        "CREATE TABLE mine (x integer DEFAULT vecstore.gone())",
    ],
)
def test_a_users_dependent_object_stops_the_upgrade_and_is_named(blank, ship, dependent):
    url = blank()
    ship(FIRST)
    upgrade(url)
    execute(url, dependent)
    before = dump(url)
    ship(SECOND, "CREATE TABLE vecstore._more ()")
    with pytest.raises(SchemaError, match=r"needed by .*public\.mine"):
        upgrade(url)
    assert dump(url) == before


def test_a_fault_in_sql_is_quoted(blank, ship):
    ship(FIRST + "CREATE OR REPLACE VIEW vecstore.bad AS SELECT nonsense;")
    with pytest.raises(DatabaseError, match=r"in: CREATE OR REPLACE VIEW vecstore\.bad"):
        upgrade(blank())


@pytest.mark.parametrize(
    "change", ["_alembic_version SET version_num = '9'", "_definitions SET release = '{9}'"]
)
def test_too_new_is_refused(url, change):
    execute(url, f"UPDATE vecstore.{change}")
    with pytest.raises(SchemaError, match="too new"):
        upgrade(url)
    assert "too new" in run_script(url).stderr


def test_missing_pgvector_is_created_or_asked_for(new_database, vecstore_server):
    url = new_database(empty=True)
    with pytest.raises(AccessError, match="CREATE EXTENSION vector;"):
        upgrade(url)
    upgrade(vecstore_server.admin_url(url))
    assert execute(url, "SELECT '[1]'::vector::text") == [("[1]",)]


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ("UPDATE pg_extension SET extversion = '0.6.2' WHERE extname = 'vector'", "pgvector 0.7"),
        ('ALTER COLLATION "und-x-icu" RENAME TO hidden', "ICU"),
    ],
)
def test_unfit_server_is_refused(url, admin_url, change, complaint):
    execute(admin_url, change)
    with pytest.raises(UnsupportedError, match=complaint):
        upgrade(url)


def test_other_encodings_are_refused(admin_url):
    execute(admin_url, "CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
    with pytest.raises(UnsupportedError, match="UTF8"):
        upgrade(f"{admin_url}&dbname=latin")


def test_joins_the_callers_transaction_and_restores_its_settings(blank):
    url = blank()
    with engine(url).connect() as connection:
        connection.exec_driver_sql("SET LOCAL search_path = ''")
        upgrade(connection)
        assert connection.exec_driver_sql("SHOW search_path").scalar() == '""'
        connection.rollback()
    assert execute(url, "SELECT to_regnamespace('vecstore')") == [(None,)]


def test_hosts_revision_goes_on_after_the_call(blank, tmp_path):
    url = blank()
    (tmp_path / "versions").mkdir()
    (tmp_path / "env.py").write_text(
        "from alembic import context\n"
        "context.configure(context.config.attributes['connection'])\n"
        "with context.begin_transaction(): context.run_migrations()\n"
        "assert context.config.attributes['is_host']\n"
    )
    (tmp_path / "versions" / "host.py").write_text(
        "from alembic import op\nimport vecstore.migrate\nrevision, down_revision = 'host', None\n"
        "def upgrade():\n"
        "    vecstore.migrate.upgrade(op.get_bind())\n"
        "    op.create_table('articles')\n"
    )
    with engine(url).connect() as connection:
        config = Config(attributes={"connection": connection, "is_host": True})
        config.set_main_option("script_location", str(tmp_path))
        command.upgrade(config, "head")
    with open_connection(url) as connection:
        assert connection.execute("TABLE public.alembic_version").fetchall() == [("host",)]
        assert connection.execute("TABLE public.articles").fetchall() == []


@pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")
@pytest.mark.parametrize("filters", [{"include_name": include_name}, {"include_object": include_object}])
def test_hosts_autogenerate_sees_only_its_own_tables(url, filters):
    execute(url, "CREATE TABLE stray ()")
    with engine(url).connect() as connection:
        context = MigrationContext.configure(connection, opts={"include_schemas": True, **filters})
        changes = compare_metadata(context, sqlalchemy.MetaData())
    assert [(action, table.name) for action, table in changes] == [("remove_table", "stray")]


def test_a_restored_dump_is_current_and_can_be_upgraded(blank):
    original, restored = blank(), blank()
    upgrade(original)
    subprocess.run([find_program("psql"), "-Xq", restored], input=dump(original), text=True, check=True)
    open_connection(restored).close()
    upgrade(restored)
    assert dump(restored) == dump(original)
