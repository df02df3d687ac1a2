"""The plain API on the application's connections."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import psycopg
import pytest
from psycopg.conninfo import make_conninfo
from psycopg.rows import dict_row
from sqlalchemy import create_engine, insert, text
from sqlalchemy.orm import Session, scoped_session, sessionmaker
from test_app_support import (
    SETTINGS,
    Article,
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

ARTICLES = "SELECT id FROM articles ORDER BY id"


@pytest.fixture
def engine(url):
    engine = engine_of(fill(url))
    yield engine
    engine.dispose()


@pytest.fixture
def news(engine, url):
    """On connections of its own, which fail where they would otherwise wait for a lock."""
    with vecstore.connect(make_conninfo(url, options="-c lock_timeout=10s")) as store:
        yield store.corpus("news")


@pytest.fixture(params=["psycopg", "connection", "session", "scoped_session"])
def caller(request, engine, url):
    made = {
        "psycopg": lambda: psycopg.connect(url, row_factory=dict_row, cursor_factory=psycopg.ClientCursor),
        "connection": engine.connect,
        "session": lambda: Session(engine),
        "scoped_session": lambda: scoped_session(sessionmaker(engine)),
    }[request.param]()
    yield made
    made.close()


def execute(caller, statement):
    caller.execute(statement if isinstance(caller, psycopg.Connection) else text(statement))


def add_article(caller, id):
    execute(caller, f"INSERT INTO articles VALUES ({id}, 'storm', 2001)")


def test_importing_loads_nothing_heavy_and_starts_nothing():
    code = "import sys, threading, vecstore; print(threading.active_count(), *sys.modules)"
    threads, *loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert threads == "1"
    assert not {"numba", "numpy", "pyarrow", "sqlalchemy"} & set(loaded)


def test_the_hosts_row_and_the_vectors_commit_or_roll_back_together(caller, news, url):
    joined, before = vecstore.connect(caller).corpus("news"), answers(news)
    joined.ingest(document("a"))
    joined.retract(["d0"])
    add_article(caller, 1)
    assert joined.get_vector("hail").any() and stored(url) == []
    caller.rollback()
    assert answers(news) == before

    joined.ingest(document("b"))
    caller.commit()
    add_article(caller, 2)
    joined.ingest(document("c"))
    joined.retract(["b"])
    assert stored(url) == ["b"]
    caller.commit()
    assert (stored(url), stored(url, ARTICLES), news.verify()) == (["c"], [2], [])


def test_failures_leave_the_transaction_usable(caller, url):
    store = vecstore.connect(caller)
    joined = store.corpus("news")
    add_article(caller, 1)
    for kind, failing in [
        (vecstore.TermError, lambda: joined.most_similar("nonesuch")),
        (vecstore.PeriodError, lambda: joined.retract(period="1066")),
        (vecstore.CorpusError, lambda: store.corpus("other").retract(["a"])),
        (vecstore.CorpusError, store.corpus("other").rebuild),
        (vecstore.InputError, lambda: joined.ingest(document("a") + document("b", date="soon"))),
        (vecstore.InputError, lambda: joined.ingest(document("a") + document("d0"))),
        (vecstore.DatabaseError, lambda: store.sql("SELECT 1 / 0")),
    ]:
        with pytest.raises(kind):
            failing()
    joined.ingest(document("c"))
    caller.commit()
    assert (stored(url), stored(url, ARTICLES)) == (["c"], [1])


def test_a_failed_transaction_can_still_be_rolled_back(caller):
    joined = vecstore.connect(caller).corpus("news")
    assert joined.most_similar("storm")
    with pytest.raises(Exception, match="division by zero"):
        execute(caller, "SELECT 1 / 0")
    with pytest.raises(vecstore.DatabaseError, match="already failed"):
        joined.most_similar("storm")
    caller.rollback()
    assert joined.most_similar("storm")


def test_a_nested_transaction_rolls_back_alone(engine, news, url):
    with Session(engine) as session:
        joined = vecstore.connect(session).corpus("news")
        assert not session.in_transaction()
        with session.begin():
            with session.begin_nested():
                joined.ingest(document("kept"))
            nested = session.begin_nested()
            joined.ingest(document("undone"))
            nested.rollback()
    assert (stored(url), news.verify()) == (["kept"], [])


def test_no_cache_outlives_a_rolled_back_creation_or_relearn(engine, url):
    versions = "SELECT seed_version FROM vecstore.corpora WHERE name = 'new'"
    with Session(engine) as session, vecstore.connect(url) as own:
        store = vecstore.connect(session)
        new = store.corpus("new")
        new.ingest(documents(20, "x"), dim=4)
        session.rollback()
        assert stored(url, versions) == []
        new.ingest(documents(20, "y"), dim=8)
        session.commit()
        vector = new.get_vector("storm")
        new.ingest(documents(100, "z"))
        assert store.sql(versions) == [(2,)]
        session.rollback()
        assert vector.shape == (8,) and np.array_equal(new.get_vector("storm"), vector)
        new.ingest(documents(100, "w"))
        session.commit()
        assert stored(url, versions) == [2] and own.corpus("new").verify() == []


def test_an_open_transaction_blocks_no_other_writer_or_reader(engine, news, url):
    with Session(engine) as first, Session(engine) as second:
        vecstore.connect(first).corpus("news").ingest(document("a"))
        execute(second, "SET LOCAL lock_timeout = '10s'")
        vecstore.connect(second).corpus("news").ingest(document("b"))
        second.commit()
        news.ingest(document("c"))
        news.retract(["d0"])
        assert sum(step.count or 0 for step in news.timeline("hail")) == 2
        first.commit()
    assert (stored(url), news.verify()) == (["a", "b", "c"], [])


@pytest.mark.parametrize("level", ["REPEATABLE READ", "SERIALIZABLE"])
def test_an_old_snapshot_never_corrupts_the_store(engine, news, url, level):
    strict, committed = engine.execution_options(isolation_level=level), []
    for number, meanwhile in enumerate(
        [
            lambda: news.ingest(document("other")),
            lambda: news.save_period("early", "2001"),
            lambda: news.ingest(document("late", date="2009")),
            lambda: news.retract(["d3"]),
            lambda: news.rebuild(window=2),
            lambda: None,
        ]
    ):
        with Session(strict) as session:
            joined = vecstore.connect(session).corpus("news")
            joined.most_similar("storm")
            meanwhile()
            try:
                joined.ingest(document(f"mine{number}") + document(f"late{number}", date="2009"))
                joined.retract([f"d{number}"])
            except vecstore.TransientError:
                continue
            session.commit()
            committed.append(f"mine{number}")
        assert news.verify() == []
    assert "mine5" in committed and "mine4" not in committed
    assert [each for each in stored(url) if each.startswith("mine")] == committed


@pytest.mark.parametrize("through", ["session", "engine"])
def test_a_read_only_transaction_reads_and_refuses_to_write(engine, news, through):
    reading = engine.execution_options(postgresql_readonly=True)
    with Session(reading) as session:
        joined = vecstore.connect(session if through == "session" else reading).corpus("news")
        for writing in [lambda: joined.ingest(document("a")), lambda: joined.save_period("early", "2001")]:
            with pytest.raises(vecstore.AccessError, match="read-only"):
                writing()
        assert answers(joined) == answers(news)


def test_an_autocommit_connection_commits_each_job(engine, url):
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        vecstore.connect(connection).corpus("news").ingest(document("a"))
        assert stored(url) == ["a"]


@pytest.mark.parametrize("level", ["SERIALIZABLE", "AUTOCOMMIT"])
def test_an_engine_gets_its_connections_back_as_they_were(engine, url, level):
    small = engine_of(url, isolation_level=level, pool_size=1, max_overflow=0)

    def state():
        with small.connect() as connection:
            driver = connection.connection.driver_connection
            changed = "SELECT name FROM pg_settings WHERE source = 'session' AND name !~ '^transaction_'"
            settings = connection.execute(text(changed)).all()
            return driver, driver.autocommit, driver.isolation_level, settings

    before = state()
    with vecstore.connect(small) as store:
        pooled = store.corpus("news")
        pooled.ingest(document("a"))
        pooled.rebuild()
        with pytest.raises(vecstore.TermError):
            pooled.most_similar("nonesuch")
        assert (stored(url), pooled.verify()) == (["a"], [])
    assert state() == before
    small.dispose()


def test_an_engine_survives_the_loss_of_its_connections(engine, db):
    pooled = vecstore.connect(engine).corpus("news")
    with ExitStack() as stack:
        for _ in range(4):
            stack.enter_context(engine.connect())
    db.execute(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE pid <> pg_backend_pid()"
        " AND datname = current_database() AND usename = current_user"
    )
    assert pooled.most_similar("storm")


def test_threads_share_an_engine(engine, url):
    pooled = vecstore.connect(engine).corpus("news")

    def work(number):
        if number % 4:
            return len(pooled.most_similar("storm", topn=1))
        with engine.begin() as connection:
            connection.execute(insert(Article).values(id=number))
            return vecstore.connect(connection).corpus("news").ingest(document(f"a{number}")).added

    with ThreadPoolExecutor(8) as threads:
        assert set(threads.map(work, range(40))) == {1}
    assert len(stored(url)) == 10 and pooled.verify() == []


def test_what_cannot_be_used_is_refused_clearly(url):
    for target in [engine_of(url, "psycopg2"), create_engine("sqlite://")]:
        with pytest.raises(vecstore.UnsupportedError, match="psycopg 3"):
            vecstore.connect(target)
        with Session(target) as session, pytest.raises(vecstore.UnsupportedError, match="psycopg 3"):
            vecstore.connect(session).corpus("news").ingest(document("a"), **SETTINGS)
        target.dispose()
    for target in [async_engine_of(url), async_engine_of(url).sync_engine, sessionmaker(), 5]:
        with pytest.raises(vecstore.ArgumentError, match="connect_async"):
            vecstore.connect(target)
    with (
        psycopg.connect(url, client_encoding="LATIN1") as latin,
        pytest.raises(vecstore.UnsupportedError, match="UTF8"),
    ):
        vecstore.connect(latin).corpus("news").ingest(document("a", "café"), **SETTINGS)


def test_any_sql_takes_and_gives_arrays(engine, url):
    with vecstore.connect(alchemy_url(url)) as store:
        [(vector, nothing)] = store.sql("SELECT vecstore.get_vector('storm'), NULL::vector")
        assert vector.dtype == np.float32 and nothing is None
        assert np.array_equal(vector, store.corpus().get_vector("storm"))
        assert store.sql("SELECT term FROM vecstore.nearest(%s, topn => 1)", [vector]) == [("storm",)]


def test_rows_show_and_convert(news):
    rows = news.most_similar("storm", topn=2)
    assert rows.to_pandas().to_dict("records") == rows.to_polars().to_dicts() == rows.to_dicts()
    assert rows[0].term in repr(rows) and f"<td>{rows[0].term}</td>" in rows._repr_html_()
    space = news.space()
    assert space.to_polars()["vector"][0].to_list() == space.to_pandas()["vector"][0].tolist()
    assert list(news.most_similar("nonesuch", missing="skip").to_pandas()) == list(rows.columns)
