"""Connections across threads and forks, and under a server's timeouts."""

import asyncio
import gc
import json
import multiprocessing
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import quote

import psycopg
import pytest
from command_line import QUICK, documents
from sqlalchemy import create_engine

import vecstore
from vecstore import DatabaseError, SchemaError, TransientError, UnsupportedError, word2vec
from vecstore.db.database import query, transaction
from vecstore.db.retry import in_transaction

SMALL = {"seeds": "hashed", "dim": 8, "stop_words": "none"}
PID = "SELECT pg_backend_pid()"


def with_settings(url, **settings):
    return f"{url}&options=" + quote(" ".join(f"-c{name}={value}" for name, value in settings.items()))


def engine_of(url):
    return create_engine(url.replace("postgresql:", "postgresql+psycopg:"))


def backends(store, count=3):
    """The server's processes behind that many connections, all in use at once."""
    with ExitStack() as stack:
        return {query(stack.enter_context(store.database.connection()), PID)[0] for _ in range(count)}


def in_a_fork(work):
    context = multiprocessing.get_context("fork")
    answers, answer = context.Pipe(duplex=False)
    child = context.Process(target=lambda: answer.send(work()), daemon=True)
    child.start()
    assert answers.poll(30)
    child.join()
    return answers.recv()


@pytest.mark.parametrize("make_target", [str, engine_of])
def test_a_forked_child_neither_uses_nor_closes_its_parents_connections(url, make_target):
    stores = [vecstore.connect(make_target(url))]
    parents = backends(stores[0])

    def child():
        with stores.pop() as store:
            used = backends(store)
        del store
        gc.collect()
        return used

    assert not in_a_fork(child) & parents
    assert backends(stores[0]) == parents


def test_an_async_store_works_in_a_forked_child(url):
    store = vecstore.connect_async(url)
    parents = asyncio.run(store.sql(PID))[0]
    assert in_a_fork(lambda: asyncio.run(store.sql(PID))[0]) != parents
    assert asyncio.run(store.sql(PID))[0] == parents


def test_a_forked_child_is_refused_the_connection_that_its_parent_lent(db):
    store = vecstore.connect(db)

    def child():
        with pytest.raises(UnsupportedError) as caught:
            store.sql(PID)
        return caught.value.message

    assert "forked" in in_a_fork(child)
    assert store.sql(PID) == [(db.info.backend_pid,)]


def test_one_thread_keeps_its_session_whatever_others_did(vecstore_store):
    vecstore_store.sql("SET vecstore.corpus = mine")
    backends(vecstore_store)
    assert [vecstore_store.sql("SHOW vecstore.corpus")[0] for _ in range(3)] == [("mine",)] * 3


def test_a_connection_that_the_server_refuses_fails_with_the_reason(url, db):
    db.execute(f"ALTER DATABASE {db.info.dbname} CONNECTION LIMIT 3")
    with vecstore.connect(url) as store:
        with pytest.raises(TransientError, match="too many connections"):
            backends(store, 3)
        assert store.sql("SELECT 1") == [(1,)]


def test_connections_that_the_server_ended_are_replaced(db, vecstore_store):
    ended = backends(vecstore_store)
    for (pid,) in ended:
        db.execute("SELECT pg_terminate_backend(%s, 5000)", [pid])
    assert not backends(vecstore_store) & ended


@pytest.mark.parametrize("make_target", [str, engine_of])
def test_a_jobs_transaction_outlasts_the_timeouts_which_queries_keep(url, db, make_target):
    timeouts = {"statement_timeout": 300, "idle_in_transaction_session_timeout": 300}
    if db.info.server_version >= 170000:
        timeouts["transaction_timeout"] = 600
    with vecstore.connect(make_target(with_settings(url, **timeouts))) as store:
        with transaction(store.database) as connection:
            query(connection, "SELECT pg_sleep(0.4)")
            time.sleep(0.4)
            assert query(connection, "SELECT 1") == [(1,)]
        with pytest.raises(DatabaseError, match="statement timeout"):
            store.sql("SELECT pg_sleep(10)")


def test_every_job_outlasts_a_statement_timeout(url, db):
    records = list(documents(40))
    jobs = {
        "ingest": lambda corpus: corpus.ingest(records[20:]),
        "retract": lambda corpus: corpus.retract(["d0"]),
        "rebuild": lambda corpus: corpus.rebuild(),
        "verify": lambda corpus: corpus.verify(),
        "drop": lambda corpus: corpus.drop(),
        "train": lambda corpus: word2vec.train(store.corpus("trained"), corpus, dim=4, min_count=1, passes=1),
    }
    waiting = (
        "SELECT count(DISTINCT pid) FROM pg_locks WHERE NOT granted AND waitstart < now() - interval '1.1s'"
    )
    with vecstore.connect(with_settings(url, statement_timeout="1s")) as store, ThreadPoolExecutor(6) as pool:
        for name in jobs:
            store.corpus(name).ingest(records[:20], **SMALL)
        with psycopg.connect(url) as blocker:
            blocker.execute("LOCK vecstore._documents")
            running = [pool.submit(job, store.corpus(name)) for name, job in jobs.items()]
            while db.execute(waiting).fetchone()[0] < len(jobs) and not any(job.done() for job in running):
                time.sleep(0.05)
        for job in running:
            job.result()


@pytest.mark.parametrize(
    "timeout", ["idle_session_timeout", "idle_in_transaction_session_timeout", "transaction_timeout"]
)
def test_a_session_that_timed_out_is_retried(url, db, timeout):
    if not db.execute("SELECT FROM pg_settings WHERE name = %s", [timeout]).rowcount:
        pytest.skip("this server has no such timeout")
    tries = []

    def work(connection):
        tries.append(connection.info.backend_pid)
        if len(tries) == 1:
            connection.execute(f"SET {timeout} = 1" + "; COMMIT" * (timeout == "idle_session_timeout"))
            while db.execute("SELECT FROM pg_stat_activity WHERE pid = %s", tries).rowcount:
                time.sleep(0.01)
        return query(connection, "SELECT 1")

    with vecstore.connect(url) as store:
        assert in_transaction(store.database, work) == [(1,)]
    assert len(tries) == 2


def test_following_survives_a_pause_and_stops_after_an_upgrade(url, db):
    records = documents(3)
    target = with_settings(url, idle_session_timeout=300) + "&application_name=follower"
    command = [sys.executable, "-m", "vecstore", "--url", target, "ingest", "news", "--follow", *QUICK]

    def send():
        print(json.dumps(next(records)), file=follower.stdin, flush=True)

    def until(count, source):
        while db.execute(f"SELECT FROM {source}").rowcount != count:
            assert follower.poll() is None, follower.stderr.read()
            time.sleep(0.02)

    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as follower:
        send()
        until(1, "vecstore.documents")
        until(0, "pg_stat_activity WHERE application_name = 'follower'")
        send()
        until(2, "vecstore.documents")
        db.execute("UPDATE vecstore._definitions SET hash = 'newer', release = '{99}'")
        send()
        assert "Install a newer pg-vecstore, and restart" in follower.communicate()[1]
    assert db.execute("SELECT FROM vecstore.documents").rowcount == 2


@pytest.mark.parametrize("make_target", [str, engine_of, psycopg.connect])
def test_an_open_store_writes_nothing_after_an_upgrade(url, db, make_target):
    corpus = vecstore.connect(make_target(url)).corpus("news")
    vecstore.connect(url).corpus("news").ingest(documents(2), **SMALL)
    corpus.space()
    db.execute("UPDATE vecstore._definitions SET hash = 'newer', release = '{99}'")
    for job in (
        lambda: corpus.ingest(documents(4)),
        lambda: corpus.retract(["d0"]),
        corpus.rebuild,
        corpus.drop,
    ):
        with pytest.raises(SchemaError, match="too new"):
            job()
