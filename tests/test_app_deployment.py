"""Roles, pgvector in another schema, dump and restore, PgBouncer, and passwords."""

import asyncio
import logging
import os
import shutil
import subprocess
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from sqlalchemy import NullPool, exc, select
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import Session
from test_app_support import (
    ANALYSES,
    CALLS,
    NEED_TEXT,
    SETTINGS,
    alchemy_url,
    answers,
    async_engine_of,
    document,
    documents,
    engine_of,
    fill,
    stored,
)

import vecstore
from vecstore.embedded.programs import find_program, server_account
from vecstore.migrate import grant, upgrade
from vecstore.orm import Document, TermVector, functions

PGBOUNCER = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
SECRET = "a licensed sentence"


@pytest.fixture(scope="module")
def expected(new_database):
    with vecstore.connect(fill(new_database())) as store:
        return answers(store.corpus(), CALLS)


def as_role(url, admin_url, level):
    role = f"role_{uuid4().hex}"
    with psycopg.connect(admin_url) as connection:
        connection.execute(f"CREATE ROLE {role} LOGIN")
    engine = engine_of(admin_url)
    with engine.begin() as connection:
        grant(connection, role, level)
    engine.dispose()
    return make_conninfo(url, user=role)


def check_writing(store):
    news = store.corpus("news")
    assert news.ingest(document("a") + document("b")).added == 2
    assert news.ingest(document("a", "storm again"), replace=True).replaced == 1
    news.save_period("first", "2001")
    assert news.retract(["b"]).retracted == 1
    news.rebuild(window=3)
    assert news.verify() == []
    learned = store.corpus("learned")
    learned.ingest(documents(20), dim=4)
    assert learned.most_similar("storm")
    learned.drop()


@pytest.mark.parametrize("level", ["read", "text"])
def test_a_reader_runs_the_analyses_and_changes_nothing(url, admin_url, expected, level):
    with vecstore.connect(fill(url)) as owner:
        owner.corpus().save_period("kept", "2001")
    allowed = {name: ANALYSES[name] for name in ANALYSES if name not in NEED_TEXT or level == "text"}
    with vecstore.connect(as_role(url, admin_url, level)) as store:
        news = store.corpus("news")
        assert answers(news, allowed) == {name: expected[name] for name in allowed}
        for writing in [
            lambda: news.ingest(document("a")),
            lambda: store.corpus("new").ingest(document("a"), **SETTINGS),
            lambda: news.retract(["d0"]),
            lambda: news.save_period("early", "2001"),
            lambda: news.drop_period("kept"),
            news.rebuild,
            news.drop,
        ]:
            with pytest.raises(vecstore.AccessError):
                writing()
        assert not store.sql(
            "SELECT relname FROM pg_class WHERE relnamespace = 'vecstore'::regnamespace"
            " AND relkind IN ('r', 'v')"
            " AND has_table_privilege(oid, 'INSERT, UPDATE, DELETE, TRUNCATE')"
            " UNION SELECT proname FROM pg_proc WHERE pronamespace = 'vecstore'::regnamespace AND prosecdef"
        )


def test_text_needs_the_text_level(url, admin_url):
    with vecstore.connect(fill(url)) as owner:
        owner.corpus().ingest(document("a", SECRET))
        with pytest.raises(vecstore.InputError, match=SECRET):
            owner.corpus().ingest(document("swapped", "2001", date=SECRET))
        columns = owner.sql(
            "SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = 'vecstore'"
        )

    def showing(store):
        for table, column in columns:
            try:
                shown = str(list(store.sql(f'SELECT "{column}"::text FROM vecstore.{table}')))
            except vecstore.AccessError as error:
                shown = str(error)
            if SECRET in shown:
                yield f"{table}.{column}"

    with vecstore.connect(as_role(url, admin_url, "text")) as store:
        assert {"documents.text", "ingests.error"} <= set(showing(store))
    engine = engine_of(as_role(url, admin_url, "read"))
    with Session(engine) as session:
        store = vecstore.connect(session)
        assert list(showing(store)) == []
        assert len(store.sql("SELECT * FROM vecstore.ingests")) == 3
        for reading in [lambda: store.corpus().examples("licensed"), store.corpus().verify]:
            with pytest.raises(vecstore.AccessError) as caught:
                reading()
            assert SECRET not in str(caught.value)
        loaded = session.get(Document, ("news", "a"))
        assert loaded.tokens == 3
        with pytest.raises(exc.DBAPIError, match="permission denied"):
            _ = loaded.text
    engine.dispose()


def test_a_writer_does_everything(url, admin_url, expected):
    with vecstore.connect(as_role(fill(url), admin_url, "write")) as store:
        assert answers(store.corpus(), CALLS) == expected
        check_writing(store)


def test_pgvector_elsewhere_with_no_search_path_then_dump_and_restore(
    vecstore_server, new_database, expected
):
    original, restored = new_database(empty=True), new_database(empty=True)
    with psycopg.connect(vecstore_server.admin_url(original)) as admin:
        admin.execute("CREATE SCHEMA extensions; CREATE EXTENSION vector SCHEMA extensions")
        admin.execute(f"GRANT USAGE ON SCHEMA extensions TO {conninfo_to_dict(original)['user']}")

    def pathless(url):
        return make_conninfo(url, options="-c search_path=")

    upgrade(pathless(original))
    with vecstore.connect(pathless(original)) as store:
        store.corpus("news").ingest(documents(), order=True, **SETTINGS)
        store.corpus("news").save_period("kept", "2001..2003")
        assert answers(store.corpus(), CALLS) == expected
    reader = as_role(original, vecstore_server.admin_url(original), "read")

    dump = subprocess.check_output([find_program("pg_dump"), "-Fc", vecstore_server.admin_url(original)])
    restore = [find_program("pg_restore"), "--exit-on-error", "-d", vecstore_server.admin_url(restored)]
    subprocess.run(restore, input=dump, check=True)

    engine = engine_of(pathless(make_conninfo(restored, user=conninfo_to_dict(reader)["user"])))
    with Session(engine) as session:
        vector = session.scalars(select(TermVector).filter_by(term="storm")).first().vector
        assert session.execute(select(functions.nearest(vector, "kept"))).first().term == "storm"
        with pytest.raises(vecstore.AccessError):
            vecstore.connect(session).corpus().examples("storm")
    engine.dispose()
    with vecstore.connect(pathless(restored)) as store:
        assert answers(store.corpus(), CALLS) == expected
        check_writing(store)


@pytest.mark.parametrize("driver", ["psycopg2", "psycopg", "asyncpg"])
def test_a_hosts_revision_upgrades_on_other_drivers(vecstore_server, new_database, driver):
    url = vecstore_server.admin_url(new_database(empty=True))

    async def main():
        engine = async_engine_of(url, driver)
        async with engine.begin() as connection:
            await connection.run_sync(upgrade)
        await engine.dispose()

    if driver == "psycopg2":
        with engine_of(url, driver, poolclass=NullPool).begin() as connection:
            upgrade(connection)
    else:
        asyncio.run(main())
    with vecstore.connect(url) as store:
        assert store.sql("TABLE vecstore.corpora") == []


@pytest.fixture
def bouncer(url):
    """The URL of `url`'s database through PgBouncer, which hands each transaction the next connection."""
    if not PGBOUNCER:
        pytest.skip("pgbouncer is not installed")
    parts, (user, group) = conninfo_to_dict(url), server_account()
    with TemporaryDirectory(prefix="vecstore-bouncer-", dir="/tmp") as name:
        folder = Path(name)
        os.chown(folder, user, group)
        # The server's account may not pass through the folders above the socket. An open folder skips them.
        handle = os.open(parts["host"], os.O_RDONLY)
        host = f"/proc/self/fd/{handle}" if os.geteuid() == 0 else parts["host"]
        (folder / "users").write_text(f'"{parts["user"]}" "right-password"\n')
        (folder / "ini").write_text(
            f"[databases]\nstore = host={host} port={parts['port']} dbname={parts['dbname']}\n"
            f"[pgbouncer]\nunix_socket_dir = {folder}\nlisten_port = 6432\npool_mode = transaction\n"
            f"auth_type = scram-sha-256\nauth_file = {folder}/users\nserver_round_robin = 1\n"
            "default_pool_size = 3\nserver_reset_query_always = 1\n"
        )
        for file in folder.iterdir():
            os.chown(file, user, group)
        process = subprocess.Popen(
            [PGBOUNCER, "-q", folder / "ini"], user=user, group=group, pass_fds=[handle]
        )
        os.close(handle)
        try:
            while not (folder / ".s.PGSQL.6432").exists():
                assert process.poll() is None
                time.sleep(0.02)
            yield f"postgresql://{parts['user']}:right-password@/store?host={folder}&port=6432"
        finally:
            process.kill()
            process.wait()


def test_behind_pgbouncer(bouncer, url, expected):
    upgrade(bouncer)
    with vecstore.connect(fill(bouncer)) as store, ThreadPoolExecutor(4) as threads:
        assert answers(store.corpus(), CALLS) == expected
        assert all(threads.map(lambda _: store.corpus().most_similar("storm"), range(40)))
        check_writing(store)

    # These engines would prepare a statement at its sixth use, which the pooler cannot keep.
    engine, async_engine = engine_of(bouncer), async_engine_of(bouncer)
    with Session(engine) as session:
        for number in range(7):
            vecstore.connect(engine).corpus("news").ingest(document(f"engine{number}"))
            vecstore.connect(session).corpus("news").ingest(document(f"session{number}"))
            vecstore.connect(session).corpus("news").retract([f"d{number}"])
            session.commit()
    engine.dispose()

    async def main():
        async with AsyncSession(async_engine) as session:
            for number in range(7):
                await vecstore.connect_async(session).corpus("news").ingest(document(f"async{number}"))
                await session.commit()
        await async_engine.dispose()

    asyncio.run(main())
    with vecstore.connect(url) as store:
        assert len(stored(url)) == 22 and store.corpus("news").verify() == []


def test_passwords_are_in_no_message_repr_or_log(url, caplog):
    caplog.set_level(logging.DEBUG)
    good, shown = make_conninfo(url, password="hunter2"), []
    engine = engine_of(good)
    for target in [good, alchemy_url(good), engine]:
        with vecstore.connect(target) as store:
            news = store.corpus("news")
            summary = news.ingest(document("a"), **SETTINGS)
            shown += [
                store,
                vars(store),
                news,
                vars(news),
                summary,
                list(store.sql("TABLE vecstore.ingests")),
            ]
    engine.dispose()

    async def ask(target):
        store = vecstore.connect_async(target)
        shown.extend([store, vars(store), store.corpus()])
        await store.corpus().most_similar("storm")

    bad = make_conninfo(good, dbname="nonesuch")
    for failing in [
        lambda: vecstore.connect(bad),
        lambda: vecstore.connect(alchemy_url(bad)),
        lambda: vecstore.connect(engine_of(bad)),
        lambda: vecstore.connect(Session(engine_of(bad))).corpus().most_similar("storm"),
        lambda: vecstore.connect(bad.encode()),
        lambda: asyncio.run(ask(bad)),
        lambda: asyncio.run(ask(async_engine_of(bad))),
        lambda: asyncio.run(ask(AsyncSession(async_engine_of(bad)))),
        lambda: upgrade(engine_of(bad)),
    ]:
        with pytest.raises(vecstore.VecstoreError) as caught:
            failing()
        shown += [caught.value, traceback.format_exception(caught.value)]
    assert "hunter2" not in repr(shown) + caplog.text
