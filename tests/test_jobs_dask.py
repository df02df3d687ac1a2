"""Ingest on a cluster of worker processes."""

import json
import os
import signal
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import psycopg
import pytest
from distributed import Client, LocalCluster

import vecstore
from benchmarks.faults import fingerprint, generated
from vecstore import ArgumentError, InputError, UnsupportedError
from vecstore.jobs import cluster as driver
from vecstore.jobs import cluster_jobs

SMALL = {"seeds": "hashed", "dim": 8, "stop_words": "none"}
RECORDS = generated(400, 40)
PASSWORD = "open-sesame"


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard": False}}
    # Dask sets variables such as OMP_NUM_THREADS, which later tests' commands must not inherit.
    with (
        patch.dict(os.environ),
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture
def address(cluster, monkeypatch):
    monkeypatch.setattr(driver, "SHARD_BYTES", 15_000)
    return cluster.scheduler.address


@pytest.fixture
def store(url):
    with vecstore.connect(f"{url}&password={PASSWORD}") as store:
        yield store


@pytest.fixture
def saved(tmp_path):
    def save(records):
        (tmp_path / "a.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
        return tmp_path / "a.jsonl"

    return save


def test_the_result_is_the_local_one(store, address, saved):
    path = saved(RECORDS)
    local = store.corpus("local").ingest(path, dim=8)
    remote = store.corpus("remote").ingest(path, dim=8, scheduler=address)
    assert (remote.added, remote.skipped, remote.tokens) == (400, 0, local.tokens)
    assert fingerprint(store, "remote") == fingerprint(store, "local")
    assert len(store.sql("SELECT DISTINCT seed_digest, learned_tokens FROM vecstore._corpora")) == 1
    assert store.corpus("remote").ingest(path, scheduler=address).skipped == 400


def test_a_killed_worker_changes_nothing(url, db, store, cluster, address, saved):
    path = saved(RECORDS)
    store.corpus("local").ingest(path, **SMALL)
    store.corpus("remote").ingest([], **SMALL)
    workers = cluster.run(os.getpid)
    waiting = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
    with ThreadPoolExecutor(1) as pool, psycopg.connect(url) as connection:
        # An open transaction holds up both workers in the middle of a write.
        vecstore.connect(connection).corpus("remote").ingest(RECORDS[100::10])
        job = pool.submit(store.corpus("remote").ingest, path, scheduler=address)
        while db.execute(waiting).rowcount < 2 and not job.done():
            time.sleep(0.02)
        os.kill(min(workers.values()), signal.SIGKILL)
        connection.rollback()
        summary = job.result()
    assert (summary.added, summary.skipped) == (400, 0)
    assert fingerprint(store, "remote") == fingerprint(store, "local")
    assert store.corpus("remote").verify() == []


def test_a_rebuild_is_the_local_one_and_hidden_until_it_is_done(store, address, monkeypatch):
    monkeypatch.setattr(driver, "SHARD_BYTES", 3_000)
    for name in ("local", "remote"):
        store.corpus(name).ingest(RECORDS, epoch="decade", dim=8)
        store.corpus(name).save_period("early", "..1999")
        store.corpus(name).retract(["d0"])
    store.corpus("local").rebuild(epoch="year", dim=20)
    meanwhile, take_over = [], cluster_jobs.take_over

    def look_and_take_over(*arguments):
        meanwhile.extend(store.sql("SELECT name, dim FROM vecstore.corpora ORDER BY 1"))
        take_over(*arguments)

    monkeypatch.setattr(cluster_jobs, "take_over", look_and_take_over)
    assert store.corpus("remote").rebuild(epoch="year", dim=20, scheduler=address).added == 399
    assert meanwhile == [("local", 20), ("remote", 8)]
    assert fingerprint(store, "remote") == fingerprint(store, "local")
    assert store.corpus("remote").ingest(RECORDS).added == 0
    assert store.sql("SELECT count(*) FROM vecstore._corpora") == [(2,)]
    with pytest.raises(InputError, match="does not settle an epoch"):
        store.corpus("remote").rebuild(epoch="hour", scheduler=address)
    assert store.corpus("remote").verify() == []


def test_verify_finds_what_the_local_one_finds(store, address, monkeypatch):
    monkeypatch.setattr(driver, "SHARD_BYTES", 9_000)
    corpus = store.corpus("remote")
    corpus.ingest(RECORDS, epoch="decade", **SMALL)
    assert corpus.verify(scheduler=address) == []
    store.sql("UPDATE vecstore._documents SET text = text || ' extra' WHERE id = 'd7'")
    store.sql("UPDATE vecstore._vectors SET squares = 1 WHERE term = 'w2'")
    assert corpus.verify(scheduler=address) == corpus.verify() != []


def test_the_last_version_wins(store, address, saved):
    edited = [record | {"text": "second thoughts"} for record in RECORDS[:150:7]]
    path = saved([*RECORDS[:150], *edited])
    store.corpus("local").ingest(path, replace=True, **SMALL)
    store.corpus("remote").ingest(path, replace=True, scheduler=address, **SMALL)
    assert fingerprint(store, "remote") == fingerprint(store, "local")


def test_bad_records(store, cluster, address, saved, tmp_path):
    path = saved([*RECORDS[:200], {"id": "x", "date": "soon", "text": ""}, *RECORDS[200:]])
    corpus, rejects = store.corpus("remote"), tmp_path / "bad"
    with pytest.raises(InputError, match=r"a\.jsonl, line 201: cannot read the date"):
        corpus.ingest(path, scheduler=address, **SMALL)
    summary = corpus.ingest(path, scheduler=address, skip_bad=True, rejects=rejects, **SMALL)
    assert (summary.added, summary.rejected, json.loads(rejects.read_text())["line"]) == (400, 1, 201)
    with pytest.raises(InputError, match="line 201"):
        corpus.ingest(path, scheduler=address)
    logs = str([cluster.get_worker_logs(), cluster.get_scheduler_logs(), cluster.get_events()])
    assert "vecstore_load" in logs
    assert PASSWORD not in logs


def test_what_workers_cannot_do_is_refused(store, db, address, saved):
    for options in ({"source": "-"}, {"source": RECORDS}, {"follow": True}, {"query": "SELECT"}):
        with pytest.raises(ArgumentError, match="reads files"):
            store.corpus("remote").ingest(scheduler=address, **options)
    with pytest.raises(ArgumentError, match="caller's connection"):
        vecstore.connect(db).corpus("remote").ingest(saved(RECORDS), scheduler=address)


def test_a_missing_scheduler_or_extra_is_explained(store, saved, monkeypatch):
    monkeypatch.setattr(driver, "CONNECT_SECONDS", 0.2)
    corpus, path = store.corpus("remote"), saved(RECORDS)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unheard.getsockname()[1]}"
        with pytest.raises(ArgumentError, match="cannot reach a Dask scheduler"):
            corpus.ingest(path, scheduler=address)
        monkeypatch.delitem(sys.modules, driver.__name__)
        monkeypatch.setitem(sys.modules, "distributed", None)
        with pytest.raises(UnsupportedError, match=r"\[dask\]"):
            corpus.ingest(path, scheduler=address)
