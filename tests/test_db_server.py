"""The embedded server, driven as a user drives it. The tests share one home, since making it is slow."""

import asyncio
import os
import pwd
import signal
import socket
import stat
import subprocess
import sys
import time

import psutil
import psycopg
import pytest
from click.testing import CliRunner

import vecstore
from vecstore.cli.db import db as db_command
from vecstore.embedded import programs, settings
from vecstore.embedded.default import open_connection, resolve_url
from vecstore.embedded.home import Home
from vecstore.embedded.processes import find_postmaster
from vecstore.embedded.programs import find_program
from vecstore.embedded.server import Server
from vecstore.errors import AccessError, ArgumentError, UnsupportedError

STARTED_AT = "SELECT pg_postmaster_start_time()::text"
CONNECT = "from vecstore.embedded.default import open_connection; connection = open_connection()"


@pytest.fixture(scope="module")
def shared_home(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("closed") / ('a long, "odd" $path\'s 100% é ' * 4) / "home")
    yield home
    Server(home).stop(checkpoint=False)


@pytest.fixture
def home(shared_home, monkeypatch):
    monkeypatch.setenv("VECSTORE_HOME", str(shared_home.path))
    return shared_home


def run(*arguments):
    return CliRunner().invoke(db_command, arguments, catch_exceptions=False).stdout


def ask(query):
    with open_connection() as connection:
        return connection.execute(query).fetchone()[0]


def python(code, **options):
    return subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True, **options)


def test_processes_that_start_at_once_share_one_server(home):
    code = f"{CONNECT}; print(connection.execute({STARTED_AT!r}).fetchone()[0])"
    starters = [python(code, umask=0o077) for _ in range(3)]
    assert {starter.communicate()[0].strip() for starter in starters} == {ask(STARTED_AT)}


def test_data_lives_in_the_home_and_is_durable(home):
    assert (home.data / ask("SELECT pg_relation_filepath('vecstore._definitions')")).is_file()
    assert (ask("SHOW fsync"), ask("SHOW server_encoding"), ask("SHOW listen_addresses")) == (
        "on",
        "UTF8",
        "",
    )
    assert stat.S_IMODE(home.path.parents[1].stat().st_mode) == 0o700
    assert find_postmaster(home.data).uids().real != 0


def test_connecting_to_a_running_server_imports_nothing_heavy(home):
    resolve_url()
    loaded = python(f"{CONNECT}; import sys; print(*sys.modules)").communicate()[0].split()
    assert "psycopg" in loaded
    assert not {"alembic", "sqlalchemy", "rattler", "filelock", "numpy", "psutil"} & set(loaded)


def test_url_and_psql_reach_the_database(home):
    url = run("url").strip()
    assert subprocess.check_output([find_program("psql"), url, "-XAtc", "SELECT 6 * 7"]) == b"42\n"
    through_cli = "from vecstore.cli.db import db; db(['psql', '-XAt', '-c', 'SELECT current_database()'])"
    assert python(through_cli).communicate()[0] == "vecstore\n"


def test_server_outlives_the_process_group_that_started_it(home):
    run("stop")
    assert "stopped" in run("status")
    with python(f"{CONNECT}; print(flush=True); input()", stdin=subprocess.PIPE, process_group=0) as starter:
        starter.stdout.readline()
        started = ask(STARTED_AT)
        os.killpg(starter.pid, signal.SIGKILL)
    assert ask(STARTED_AT) == started
    assert "running" in run("status")


def test_recovers_when_the_postmaster_is_killed_and_a_backend_lingers(home):
    with open_connection() as connection:
        connection.execute("CREATE TABLE survivor AS SELECT 1 AS one")
    busy = open_connection()
    backend = psutil.Process(busy.info.backend_pid)
    busy.pgconn.send_query(b"DO $$ BEGIN LOOP END LOOP; END $$")
    while "DO" not in " ".join(backend.cmdline()):
        time.sleep(0.01)
    postmaster = find_postmaster(home.data)
    postmaster.kill()
    while find_postmaster(home.data):
        time.sleep(0.01)

    assert ask("SELECT one FROM survivor") == 1
    assert not backend.is_running() or backend.status() == psutil.STATUS_ZOMBIE
    busy.close()


def test_a_stale_pid_file_that_names_a_zombie_is_ignored_inside_an_event_loop(home):
    resolve_url()
    rest = (home.data / "postmaster.pid").read_text().partition("\n")[2]
    run("stop")

    async def as_in_a_notebook():
        return ask("SELECT 1")

    with subprocess.Popen(["true"], user=home.data.stat().st_uid) as zombie:
        (home.data / "postmaster.pid").write_text(f"{zombie.pid}\n{rest}")
        assert asyncio.run(as_in_a_notebook()) == 1


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_another_local_user_cannot_connect(home):
    command = [find_program("psql"), resolve_url(), "-c", "SELECT 1"]
    stranger = pwd.getpwnam("nobody").pw_uid
    refused = subprocess.run(command, user=stranger, cwd="/", capture_output=True, text=True, env={})
    assert "Permission denied" in refused.stderr
    assert find_postmaster(home.data).uids().real != stranger


def test_port_needs_the_password_and_keeps_the_socket_url(home):
    socket_url, started = resolve_url(), ask(STARTED_AT)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(ArgumentError, match="cannot listen"):
            run("start", "--port", str(port))
    assert ask(STARTED_AT) == started

    tcp_url = run("start", "--port", str(port)).strip()
    with psycopg.connect(tcp_url) as connection, psycopg.connect(socket_url):
        password = connection.info.password
        assert connection.execute("SHOW listen_addresses").fetchone() == ("127.0.0.1",)
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        psycopg.connect(tcp_url, password="wrong")
    assert run("start", "--port", str(port)).strip() == tcp_url
    assert password not in run("status") + run("status", "--url", tcp_url) + home.log.read_text()


def test_embedded_schema_upgrades_itself(home):
    with open_connection() as connection:
        connection.execute("UPDATE vecstore._definitions SET hash = 'older'")
    assert ask("SELECT hash FROM vecstore._definitions") != "older"


def test_wrong_installation_and_open_home_are_explained(tmp_path, monkeypatch):
    monkeypatch.setenv("VECSTORE_HOME", str(tmp_path))
    monkeypatch.setenv("VECSTORE_PG_BIN", str(tmp_path / "nowhere"))
    with pytest.raises(UnsupportedError, match="VECSTORE_PG_BIN"):
        resolve_url()
    Home(tmp_path).private.chmod(0o755)
    with pytest.raises(AccessError, match="open to other users"):
        resolve_url()


@pytest.mark.parametrize(("listens", "cause"), [(False, "refused"), (True, "nothing arrived")])
def test_a_download_that_cannot_work_is_tried_once(tmp_path, monkeypatch, capsys, listens, cause):
    monkeypatch.setenv("VECSTORE_HOME", str(tmp_path))
    monkeypatch.setattr(programs, "_cache", lambda: tmp_path)
    monkeypatch.setattr(programs, "STALL_SECONDS", 1 if listens else 30)
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name == "VECSTORE_PG_BIN":
            monkeypatch.delenv(name)
    with socket.socket() as proxy:
        proxy.bind(("127.0.0.1", 0))
        if listens:
            proxy.listen()
        monkeypatch.setenv("HTTPS_PROXY", f"http://127.0.0.1:{proxy.getsockname()[1]}")
        with pytest.raises(
            UnsupportedError, match=f"cannot download Postgres: .*{cause}.*\n.*VECSTORE_PG_BIN"
        ):
            asyncio.run(vecstore.connect_async().corpus("news").ingest([]))
    assert capsys.readouterr().err.count("Downloading") == 1


@pytest.mark.parametrize(
    ("limit", "buffers", "work"),
    [(2**29, "128MB", "8MB"), (2**34, "2048MB", "128MB"), ("max", "2048MB", "128MB")],
)
def test_memory_settings_fit_the_container(tmp_path, monkeypatch, limit, buffers, work):
    (tmp_path / "memory.max").write_text(f"{limit}\n")
    monkeypatch.setattr(settings, "MEMORY_LIMITS", [tmp_path / "memory.max", tmp_path / "missing"])
    machine = psutil.virtual_memory()._replace(total=2**36)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: machine)
    chosen = settings.server_settings(tmp_path)
    assert (chosen["shared_buffers"], chosen["work_mem"]) == (buffers, work)
