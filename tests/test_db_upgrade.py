"""Upgrades. Most tests ship a small schema of their own, so that they can change it between releases."""

import logging
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
import sqlalchemy
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from command_line import QUICK, CommandLine, json_lines
from test_released_stores import restore_format_1

from vecstore.db import version as schema
from vecstore.embedded.default import open_connection
from vecstore.embedded.programs import find_program
from vecstore.errors import (
    AccessError,
    DatabaseError,
    DiskError,
    SchemaError,
    TransientError,
    UnsupportedError,
)
from vecstore.migrate import grant, include_name, include_object, upgrade, upgrade_script

TABLE = "CREATE TABLE vecstore._documents (id integer, text text DEFAULT '100%', v vector)"
FIRST = """
    CREATE OR REPLACE VIEW vecstore.documents AS SELECT id, text FROM vecstore._documents;
    CREATE OR REPLACE VIEW vecstore.ids AS SELECT id FROM vecstore.documents;
    CREATE OR REPLACE FUNCTION vecstore.listed() RETURNS SETOF vecstore.ids
        LANGUAGE sql AS 'TABLE vecstore.ids';
    CREATE OR REPLACE FUNCTION vecstore.twice(x integer) RETURNS integer LANGUAGE sql AS 'SELECT 2 * x';
    CREATE OR REPLACE FUNCTION vecstore.kept(v vector) RETURNS text LANGUAGE sql AS $$ SELECT '1%' $$;
    CREATE OR REPLACE FUNCTION vecstore.gone() RETURNS integer LANGUAGE sql AS 'SELECT 1';
    CREATE OR REPLACE FUNCTION vecstore.near(word text) RETURNS TABLE (term text, count bigint)
        LANGUAGE sql AS 'SELECT word, 7';
"""
SECOND = """
    CREATE OR REPLACE VIEW vecstore.documents AS SELECT text, id FROM vecstore._documents;
    CREATE OR REPLACE VIEW vecstore.ids AS SELECT id FROM vecstore.documents;
    CREATE OR REPLACE VIEW vecstore.terms AS SELECT 1 AS one;
    CREATE OR REPLACE FUNCTION vecstore.listed() RETURNS SETOF vecstore.ids
        LANGUAGE sql AS 'TABLE vecstore.ids';
    CREATE OR REPLACE FUNCTION vecstore.twice(x integer, y integer DEFAULT 0) RETURNS bigint
        LANGUAGE sql AS 'SELECT 2 * x + y';
    CREATE OR REPLACE FUNCTION vecstore.kept(v vector) RETURNS text LANGUAGE sql AS $$ SELECT '2%' $$;
    CREATE OR REPLACE FUNCTION vecstore.near(word text, missing text DEFAULT '')
        RETURNS TABLE (term text, count bigint, score bigint) LANGUAGE sql AS 'SELECT word, 7, 99';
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
    (source / "migrations" / "versions").mkdir(parents=True)
    (source / "sql").mkdir()
    monkeypatch.setattr(schema, "SOURCE", source)
    # These releases have no corpora.
    monkeypatch.setattr("vecstore.schema.upgrade.corpora_without_token_arrays", lambda connection: [])

    def forget():
        schema.revisions.cache_clear()
        schema.definitions.cache_clear()
        schema.definitions_hash.cache_clear()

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


def dump(url, schemas="vecstore"):
    text = subprocess.check_output([find_program("pg_dump"), f"--schema={schemas}", url], text=True)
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


@pytest.mark.parametrize("revisions", [[], ["ALTER TABLE vecstore._documents ALTER id TYPE integer"]])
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
    query = "SELECT vecstore.twice(one), (SELECT count(id) FROM vecstore.documents) FROM vecstore.terms"
    assert execute(reader, query) == [(2, 0)]
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        execute(reader, "SELECT text FROM vecstore.documents")


@pytest.fixture
def first(blank, ship):
    """A database of the first release."""
    url = blank()
    ship(FIRST)
    upgrade(url)
    return url


ALTERED = "ALTER TABLE vecstore._documents DROP v, ALTER id TYPE integer, ADD codes text"
USERS_VIEWS = """
    CREATE SCHEMA "Odd 100%" AUTHORIZATION {role};
    SET ROLE {role};
    SET search_path = "Odd 100%";
    CREATE VIEW ids WITH (security_barrier, check_option = local) AS TABLE vecstore.ids;
    CREATE VIEW doubled AS SELECT count AS seven FROM vecstore.near('a');
    CREATE MATERIALIZED VIEW filled WITH (fillfactor = 70) AS
        SELECT seven, (SELECT count(*) FROM ids) FROM doubled;
    CREATE MATERIALIZED VIEW empty AS TABLE filled WITH NO DATA;
    CREATE VIEW early AS SELECT 7::bigint AS seven;
    CREATE VIEW late AS SELECT seven FROM filled;
    CREATE OR REPLACE VIEW early AS TABLE late;
    CREATE UNIQUE INDEX by_seven ON filled (seven);
    CLUSTER filled USING by_seven;
    CREATE STATISTICS together ON seven, count FROM filled;
    CREATE FUNCTION ignored() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
    CREATE TRIGGER ignore INSTEAD OF INSERT ON doubled FOR EACH ROW EXECUTE FUNCTION ignored();
    CREATE RULE keep AS ON DELETE TO doubled DO INSTEAD NOTHING;
    ALTER VIEW ids ALTER id SET DEFAULT 1;
    COMMENT ON MATERIALIZED VIEW filled IS 'it''s 100%';
    COMMENT ON COLUMN ids.id IS 'a column';
    COMMENT ON INDEX by_seven IS 'an index';
    COMMENT ON TRIGGER ignore ON doubled IS 'a trigger';
    COMMENT ON RULE keep ON doubled IS 'a rule';
    COMMENT ON STATISTICS together IS 'statistics';
    GRANT SELECT (seven) ON filled TO PUBLIC;
    GRANT SELECT ON ids TO store_owner WITH GRANT OPTION;
    REVOKE DELETE ON late FROM {role};
    RESET ROLE;
    ALTER DEFAULT PRIVILEGES GRANT INSERT ON TABLES TO PUBLIC;
"""


@pytest.mark.parametrize(("route", "revisions"), [("py", []), ("py", [ALTERED]), ("psql", [ALTERED])])
def test_users_views_come_back_as_they_were(first, ship, vecstore_server, route, revisions):
    admin, role = vecstore_server.admin_url(first), f"analyst_{route}_{len(revisions)}"
    execute(admin, f"CREATE ROLE {role}; GRANT USAGE ON SCHEMA vecstore TO {role}")
    execute(admin, f"GRANT SELECT ON vecstore.ids TO {role}; " + USERS_VIEWS.format(role=role))
    before = dump(admin, '"Odd 100%"')
    ship(SECOND, *revisions)
    with pytest.raises(AccessError, match=rf'recreate .*view "Odd 100%"\.\w+, .*\n.*GRANT {role} TO'):
        upgrade(first)
    upgrade(admin) if route == "py" else run_script(admin).check_returncode()
    assert dump(admin, '"Odd 100%"').replace(", _new_score", "") == before
    assert execute(admin, 'TABLE "Odd 100%".early') == [(7,)]
    populated = execute(admin, "SELECT matviewname FROM pg_matviews WHERE ispopulated")
    assert populated == [("filled",)]


def test_users_views_keep_their_columns_when_a_function_gains_one(first, ship):
    queries = [
        "SELECT * FROM vecstore.near('a')",
        "SELECT * FROM vecstore.near('a') AS n (word, score)",
        'SELECT * FROM vecstore.near(lower($$) x(a, b)\'$$)) WITH ORDINALITY AS "n (1" ("a, ""b")',
        "SELECT * FROM vecstore.near((SELECT max(ordinality)::text FROM vecstore.near('a') WITH ORDINALITY))",
        "SELECT * FROM vecstore.near('a') NATURAL JOIN (VALUES ('a', 5)) AS mine (term, score)",
        "SELECT (vecstore.near('a')).*, 'vecstore.near() x(a, b)' AS quoted",
        "SELECT count(*) FROM vecstore._documents WHERE id > 0",
    ]

    def answers():
        with psycopg.connect(first) as connection:
            cursors = [connection.execute(f"TABLE mine_{number}") for number in range(len(queries))]
            return [([column.name for column in cursor.description], cursor.fetchall()) for cursor in cursors]

    execute(first, ";".join(f"CREATE VIEW mine_{number} AS {query}" for number, query in enumerate(queries)))
    before = answers()
    ship(SECOND, ALTERED)
    upgrade(first)
    assert answers() == before


@pytest.mark.parametrize(
    "dependent",
    [
        "CREATE TABLE mine (x integer DEFAULT vecstore.gone())",
        "CREATE VIEW mine AS SELECT vecstore.gone()",
        "CREATE VIEW mine AS SELECT v FROM vecstore._documents",
        "CREATE VIEW mine AS SELECT * FROM ROWS FROM (vecstore.near('a'), generate_series(1::bigint, 2))",
        "CREATE VIEW between_us AS TABLE vecstore.ids; CREATE TABLE mine (rows between_us[])",
        "CREATE MATERIALIZED VIEW mine AS SELECT 1 / length(replace(vecstore.kept('[1]'), '2%', ''))"
        " FROM vecstore.near('a')",
        "CREATE FUNCTION mine() RETURNS integer RETURN (SELECT count(v) FROM vecstore._documents)",
    ],
)
def test_what_cannot_be_recreated_is_named_and_nothing_changes(first, ship, dependent):
    execute(first, dependent)
    before = dump(first, "vecstore|public")
    ship(SECOND, ALTERED)
    with pytest.raises(SchemaError, match=r"(?s)public\.mine.*Nothing was changed"):
        upgrade(first)
    assert dump(first, "vecstore|public") == before


def test_a_revision_reports_progress_and_leaves_alone_what_does_not_change(first, ship, caplog):
    execute(first, "CREATE TABLE mine (x text DEFAULT vecstore.kept('[1]'))")
    ship(SECOND, "DO $$ BEGIN RAISE NOTICE 'half way'; END $$")
    with caplog.at_level(logging.INFO, "vecstore"):
        upgrade(first)
    assert caplog.messages == ["Applying revision 0002", "half way", "Installing views and functions"]
    assert execute(first, "INSERT INTO mine DEFAULT VALUES RETURNING x") == [("2%",)]


def test_an_upgrade_shows_its_progress_and_is_undone_if_it_is_cut_off(first, ship):
    before = dump(first)
    ship(SECOND, ALTERED, "SELECT pg_terminate_backend(pg_backend_pid())")
    said = CommandLine(first).error("db", "upgrade").splitlines()
    assert said[:2] == ["Applying revision 0002", "Applying revision 0003"]
    assert said[2].startswith("Error: terminating connection")
    assert dump(first) == before


def test_an_upgrade_does_not_start_without_room_on_the_disk(first, ship, monkeypatch):
    ship(SECOND, ALTERED)
    monkeypatch.setattr("vecstore.db.disk.RESERVE_BYTES", 2**60)
    with pytest.raises(DiskError, match="nearly full"):
        upgrade(first)


def test_a_released_store_is_unchanged_if_the_last_stage_fails(vecstore_server):
    admin = vecstore_server.admin_url(restore_format_1(vecstore_server))
    execute(
        admin,
        """CREATE FUNCTION public.fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
        CREATE TRIGGER fail BEFORE UPDATE ON vecstore._documents FOR EACH ROW
            WHEN (to_jsonb(NEW) ->> 'codes' IS NOT NULL) EXECUTE FUNCTION public.fail()""",
    )
    before = dump(admin, "vecstore|reports")
    said = CommandLine(admin).error("db", "upgrade").splitlines()
    assert "making token arrays" in said[-2] and said[-1] == "Error: disk_full"
    assert dump(admin, "vecstore|reports") == before


def test_moving_pgvector_asks_for_an_upgrade_which_mends_it(url, admin_url):
    cli = CommandLine(url)
    cli("ingest", "news", *QUICK, input=json_lines(8))
    answer = cli("most-similar", "storm").stdout
    execute(url, "CREATE SCHEMA extensions")
    execute(admin_url, "ALTER EXTENSION vector SET SCHEMA extensions")
    assert "Run `vecstore db upgrade`" in cli("db", "status").stdout
    assert "Run `vecstore db upgrade`" in cli.error("most-similar", "storm")
    cli("db", "upgrade")
    assert "up to date" in cli("db", "status").stdout
    assert cli("most-similar", "storm").stdout == answer


def test_a_current_schema_is_not_locked_unless_something_is_missing(first):
    with psycopg.connect(first) as reader:
        reader.execute("TABLE vecstore.documents")
        upgrade(f"{first}&options=-clock_timeout%3D50")
        assert run_script(f"{first}&options=-clock_timeout%3D50").stderr == ""
    execute(first, "DROP FUNCTION vecstore.twice")
    upgrade(first)
    assert execute(first, "SELECT vecstore.twice(2)") == [(4,)]


def test_an_upgrade_lets_searches_pass_while_it_waits(first, ship, caplog, monkeypatch):
    ship(SECOND, ALTERED)
    caplog.set_level(logging.INFO, "vecstore")
    with ThreadPoolExecutor() as pool, psycopg.connect(first) as reader:
        reader.execute("TABLE vecstore.documents")
        with monkeypatch.context() as patch:
            patch.setattr("vecstore.schema.upgrade.PATIENCE", "1ms")
            with pytest.raises(TransientError, match=f"in use by process {reader.info.backend_pid}"):
                upgrade(first)
        waiting = pool.submit(upgrade, first)
        while "Waiting for process" not in caplog.text and not waiting.done():
            time.sleep(0.01)
        assert execute(f"{first}&options=-clock_timeout%3D10s", "TABLE vecstore.documents") == []
        assert not waiting.done()
    waiting.result()
    assert execute(first, "SELECT codes FROM vecstore._documents") == []


def test_an_upgrade_outlasts_the_servers_timeouts(first, ship):
    ship(SECOND, "SELECT pg_sleep(0.6)")
    with engine(first).begin() as connection:
        connection.exec_driver_sql("SET statement_timeout = 500")
        upgrade(connection)
        assert connection.exec_driver_sql("SHOW statement_timeout").scalar() == "500ms"


def test_an_administrator_who_may_not_act_as_the_owner_is_told_the_grant(first, ship, vecstore_server):
    admin = vecstore_server.admin_url(first)
    execute(admin, "CREATE ROLE manager LOGIN CREATEROLE")
    if int(execute(first, "SHOW server_version_num")[0][0]) >= 160000:
        # What the creator of a role gets.
        execute(admin, "GRANT store_owner TO manager WITH ADMIN TRUE, SET FALSE, INHERIT FALSE")
    ship(SECOND)
    with pytest.raises(AccessError, match="GRANT store_owner TO manager") as caught:
        upgrade(f"{first}&user=manager")
    execute(f"{first}&user=manager", caught.value.hint.partition("run: ")[2])
    upgrade(f"{first}&user=manager")
    assert execute(first, "SELECT vecstore.twice(1, 1)") == [(3,)]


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
