"""Jobs that meet each other, a signal or a broken connection."""

import json
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import psycopg
import pytest

import vecstore
from benchmarks import faults
from benchmarks.faults import fingerprint, generated
from vecstore import CorpusError, TransientError, limits
from vecstore.db import retry
from vecstore.db.database import OwnDatabase
from vecstore.embedded.processes import find_postmaster
from vecstore.embedded.server import Server
from vecstore.embedded.throwaway import throwaway_server
from vecstore.jobs import relearn, rounds

SMALL = {"seeds": "hashed", "dim": 8, "stop_words": "none"}
RECORDS = generated(120, 20)
EDITED = [record | {"text": record["text"] + " again", "date": "2015-01-01"} for record in RECORDS]


@pytest.fixture
def store(vecstore_store, monkeypatch):
    monkeypatch.setattr(rounds, "BATCH_BYTES", 4_000)
    monkeypatch.setattr("vecstore.jobs.writer.PRESUMMED_BYTES", 0)
    return vecstore_store


@pytest.fixture
def corpus(store):
    return store.corpus("news")


@pytest.fixture
def pool():
    with ThreadPoolExecutor(8) as pool:
        yield pool


@pytest.fixture(scope="module")
def own_server():
    """One that may be killed."""
    with throwaway_server() as server:
        yield server


def together(pool, *jobs):
    return [future.result() for future in [pool.submit(job) for job in jobs]]


def equals_serial(store, records):
    store.corpus("serial").ingest(records, seeds="corpus:news")
    return fingerprint(store, "news") == fingerprint(store, "serial") and not store.corpus("news").verify()


def await_waiters(db, count=1):
    waiting = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
    for _ in range(3_000):
        if min(db.execute(waiting).rowcount, 1) == count:
            return
        time.sleep(0.02)
    pytest.fail("the number of waiting jobs did not change")


@contextmanager
def open_transaction(url):
    with psycopg.connect(url) as connection:
        yield vecstore.connect(connection).corpus("news")


def test_kills_lose_and_double_nothing(own_server, tmp_path):
    lines = [json.dumps(record).encode() for record in generated(500, 200)]
    report = faults.run(Server(own_server.home), own_server.create_database(), lines, tmp_path, kills=3)
    assert report.passed, report
    assert min(report.job_kills, report.server_kills, report.in_writes, report.reads) > 0, report


def test_jobs_create_one_corpus_together(store, corpus, pool):
    shares = [RECORDS, RECORDS[::-1], RECORDS[:5], RECORDS[60:]]
    summaries = together(pool, *(partial(corpus.ingest, share, dim=8) for share in shares))
    assert sum(summary.added for summary in summaries) == len(RECORDS)
    assert [summary.added + summary.skipped for summary in summaries] == list(map(len, shares))
    assert equals_serial(store, RECORDS)


def test_every_kind_of_job_at_once(store, corpus, pool):
    corpus.ingest(RECORDS[:100], dim=8, order=True)
    together(
        pool,
        partial(corpus.ingest, EDITED, replace=True),
        partial(corpus.ingest, EDITED[::-1], replace=True),
        partial(corpus.retract, [record["id"] for record in RECORDS[:30]]),
        partial(corpus.save_period, "recent", "2000.."),
        partial(corpus.rebuild, epoch="month"),
        partial(corpus.rebuild, window=2),
    )
    assert corpus.verify() == []
    corpus.drop_period("recent")
    # No job waits for save_period, so one may have left its deltas to the next.
    corpus.ingest([])
    assert equals_serial(store, EDITED[30:])


def test_retract_waits_out_a_replacement(url, db, corpus, pool):
    corpus.ingest(RECORDS[:2], **SMALL)
    with open_transaction(url) as theirs:
        theirs.ingest(EDITED[:1], replace=True)
        retraction = pool.submit(corpus.retract, ["d0"])
        await_waiters(db)
    assert retraction.result().retracted == 1
    assert corpus.verify() == []


def test_a_job_follows_a_rebuild_to_another_epoch(url, db, store, corpus, pool):
    corpus.ingest(RECORDS[:60], dim=8)
    with open_transaction(url) as theirs:
        theirs.rebuild(epoch="month", dim=12)
        job = pool.submit(corpus.ingest, RECORDS)
        await_waiters(db)
    assert job.result().added == 60
    assert equals_serial(store, RECORDS)


def test_a_job_ends_when_its_corpus_is_dropped(url, db, corpus, pool):
    corpus.ingest(RECORDS[:2], **SMALL)
    with open_transaction(url) as theirs:
        theirs.drop()
        job = pool.submit(corpus.ingest, RECORDS)
        await_waiters(db)
    with pytest.raises(CorpusError, match="dropped meanwhile"):
        job.result()
    assert db.execute("SELECT FROM vecstore._vectors UNION SELECT FROM vecstore._documents").rowcount == 0


@pytest.mark.parametrize("stored_before", [0, 1])
def test_an_old_snapshot_is_told_to_try_again(url, store, corpus, stored_before):
    if stored_before:
        corpus.ingest(RECORDS[:1], **SMALL)
    with psycopg.connect(url) as connection:
        connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        connection.execute("SELECT FROM vecstore.corpora")
        corpus.ingest(RECORDS[:2], **SMALL)
        mine = vecstore.connect(connection).corpus("news")
        with pytest.raises(TransientError):
            mine.ingest(RECORDS[:3], **SMALL)
        connection.rollback()
        assert mine.ingest(RECORDS[:3], **SMALL).added == 1
    assert equals_serial(store, RECORDS[:3])


def test_any_later_job_makes_up_for_a_skipped_compaction(url, db, corpus):
    deltas = "SELECT FROM vecstore._parts WHERE kind = 'delta'"
    corpus.ingest(RECORDS[:1], **SMALL)
    with open_transaction(url) as theirs:
        theirs.ingest(RECORDS[1:2])
        corpus.ingest(RECORDS[2:])
    assert db.execute(deltas).rowcount
    assert corpus.verify() == []
    corpus.ingest([])
    assert not db.execute(deltas).rowcount


def test_relearning_that_cannot_be_done_fails_no_job(url, corpus, monkeypatch, caplog):
    monkeypatch.setattr(relearn, "_LOCK_WAIT", "10ms")
    corpus.ingest([{"date": "1990", "text": "a " * 50 + "b" * 100}], dim=8)
    with open_transaction(url) as theirs:
        theirs.ingest(RECORDS[:1])
        assert corpus.ingest(RECORDS[1:60]).added == 59
    assert "is due" in caplog.text
    monkeypatch.setattr(limits, "TERM_BYTES", 50)
    assert corpus.ingest(RECORDS).added == 60
    assert "keeps its seeds" in caplog.text


def test_ctrl_c_ends_threads_that_wait(url, db, store, corpus, pool, request):
    # A test run in the background starts with SIGINT ignored.
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(partial(signal.signal, signal.SIGINT, usual))
    corpus.ingest(RECORDS[:1], **SMALL)

    def interrupt():
        await_waiters(db)
        os.kill(os.getpid(), signal.SIGINT)

    with open_transaction(url) as theirs:
        theirs.ingest(RECORDS[:60])
        pool.submit(interrupt)
        with pytest.raises(KeyboardInterrupt):
            corpus.ingest(RECORDS)
        await_waiters(db, 0)
    assert store.sql("SELECT status FROM vecstore.ingests ORDER BY id DESC")[0] == ("interrupted",)
    corpus.ingest(RECORDS)
    assert equals_serial(store, RECORDS)


def test_dropped_connections_are_replaced(db, corpus):
    def drop_connections():
        db.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity"
            " WHERE datname = current_database() AND pid <> pg_backend_pid() AND usename = current_user"
        )

    drop_connections()
    assert corpus.ingest(RECORDS, **SMALL).added == 120
    drop_connections()
    assert corpus.retract(["d0"]).retracted == 1
    drop_connections()
    assert corpus.rebuild().added == 119


class LosesAnswers(OwnDatabase):
    """Every other transaction commits, and then its connection fails."""

    lose = False

    @contextmanager
    def connection(self):
        with super().connection() as connection:
            yield connection
        self.lose = not self.lose
        if self.lose:
            raise TransientError("the connection is lost", None, "08006")


def test_a_commit_whose_answer_is_lost_counts_once(url, db):
    corpus = vecstore.Corpus(LosesAnswers(url), "news")
    corpus.ingest(RECORDS[:10], **SMALL)
    corpus.ingest([*RECORDS[:5], *RECORDS[:2], *EDITED[5:20]], replace=True)
    corpus.retract(["d0"])
    corpus.retract(period="2015")
    corpus.rebuild()
    runs = db.execute("SELECT status, added, skipped, replaced, retracted FROM vecstore.ingests ORDER BY id")
    counts = [(10, 0, 0, 0), (10, 7, 5, 0), (0, 0, 0, 1), (0, 0, 0, 15), (4, 0, 0, 0)]
    assert runs.fetchall() == [("done", *each) for each in counts]


def test_a_job_waits_for_a_restart(own_server, pool, caplog):
    url, server = own_server.create_database(), Server(own_server.home)
    with psycopg.connect(url):
        # Until this session ends, the server answers that it is shutting down.
        find_postmaster(server.home.data).terminate()
        while psycopg.pq.PGconn.ping(url.encode()) == psycopg.pq.Ping.OK:
            time.sleep(0.01)
        job = pool.submit(lambda: vecstore.connect(url).corpus("news").ingest(RECORDS, **SMALL))
        while "waiting for the server" not in caplog.text and not job.done():
            time.sleep(0.01)
    server.start()
    assert job.result().added == 120


def test_a_wrong_url_is_not_waited_for(url, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(retry, "_SILENT_SECONDS", 0.3)
    for wrong in (f"{url}&dbname=missing", f"{url}&user=stranger", f"{url}&host={tmp_path}"):
        with pytest.raises(TransientError):
            vecstore.connect(wrong)
    assert not caplog.text
