"""External URLs, the schema check, and the pytest plugin."""

import subprocess
import sys
import traceback

import psycopg
import pytest
import sqlalchemy
from command_line import QUICK, json_lines
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus
from psycopg.rows import dict_row

import vecstore
from vecstore.db.version import check_schema
from vecstore.embedded.default import open_connection, resolve_url
from vecstore.errors import SchemaError, VecstoreError
from vecstore.migrate import upgrade


def test_argument_wins_over_the_environment(url, monkeypatch):
    monkeypatch.setenv("VECSTORE_URL", url.replace("postgresql://", "postgresql+psycopg://"))
    assert resolve_url() == url
    assert resolve_url("postgresql:///other") == "postgresql:///other"
    with open_connection() as connection:
        assert connection.autocommit and connection.prepare_threshold is None
        assert connection.execute("SHOW is_superuser").fetchone() == ("off",)


@pytest.mark.parametrize(
    "template",
    [
        "postgresql://me:hunter2@/db?host={folder}",
        "postgresql://me:hunter2%zz@/db?host={folder}",
        "postgresql://me:x@hunter2@/db?host={folder}",
        "postgresql://me:x/hunter2@/db?host={folder}",
        "postgresql://me:12/hunter2@/db?host={folder}",
        "postgresql://me:hunter2/db?host={folder}",
        "postgresql://me:hunter2@[::1/db",
        "postgresql://me:hunter2%ff@/db?host={folder}",
        "mysql://me:hunter2@/db?host={folder}",
        "postgresql:/me:hunter2@/db?host={folder}",
        "host={folder} password=my hunter2",
    ],
)
def test_errors_never_show_the_password(template, tmp_path):
    with pytest.raises(VecstoreError) as caught:
        open_connection(template.format(folder=tmp_path))
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ("ALTER SCHEMA vecstore RENAME TO elsewhere", "no vecstore schema.*\n.*db upgrade"),
        ("UPDATE vecstore._definitions SET hash = 'other'", "too old.*\n.*db upgrade"),
        ("UPDATE vecstore._definitions SET hash = 'other', release = '{99}'", "too new.*\n.*newer"),
        ("UPDATE vecstore._alembic_version SET version_num = '9999_future'", "too new.*\n.*newer"),
    ],
)
def test_wrong_schema_is_refused_without_aborting_the_transaction(url, change, complaint):
    with psycopg.connect(url, row_factory=dict_row, options="-c search_path=") as connection:
        check_schema(connection)
        connection.execute(change)
        with pytest.raises(SchemaError, match=complaint):
            check_schema(connection)
        assert connection.info.transaction_status == TransactionStatus.INTRANS


@pytest.mark.parametrize("as_text", [False, True])
def test_sqlalchemy_urls_keep_their_spaces_and_options(url, as_text):
    parts, password = conninfo_to_dict(url), "two words+@/%?"
    query = {"host": parts["host"], "port": parts["port"], "options": "-c vecstore.corpus=a+b -c jit=on"}
    target = sqlalchemy.URL.create(
        "postgresql+psycopg", parts["user"], password, None, None, parts["dbname"], query
    )
    target = target.render_as_string(hide_password=False) if as_text else target
    upgrade(target)
    with vecstore.connect(target) as store, store.database.connection() as connection:
        assert connection.info.password == password
        assert store.sql("SHOW vecstore.corpus") == [("a+b",)]


def test_without_unix_only_the_embedded_server_is_refused(url):
    windows = (
        "import os, sys; sys.modules.update(fcntl=None, pwd=None); del os.geteuid;"
        "from vecstore.cli.main import main; main()"
    )

    def run(*arguments, **options):
        command = [sys.executable, "-c", windows, *arguments]
        return subprocess.run(command, text=True, capture_output=True, **options)

    assert "up to date" in run("--url", url, "db", "status").stdout
    assert "up to date" in run("--url", url, "db", "upgrade").stderr
    assert run("--url", url, "ingest", "news", *QUICK, input=json_lines(2)).returncode == 0
    for command in (["db", "status"], ["db", "start"], ["db", "stop"], ["info"]):
        assert run(*command).stderr.startswith("Error: the embedded server does not run on Windows")


def test_plugin_is_light_to_import():
    code = "import sys, vecstore.testing; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"alembic", "sqlalchemy", "rattler", "numba"} & set(loaded)


def test_each_database_is_fresh(db, new_database):
    db.execute("CREATE TABLE mine ()")
    with open_connection(new_database()) as other:
        assert other.execute("SELECT to_regclass('mine')").fetchone() == (None,)
