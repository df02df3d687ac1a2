"""Jobs from end to end: queries, streams, bad records and limits."""

import csv
import json
import signal
import subprocess
import sys
import time

import psycopg
import pytest
from psycopg.rows import dict_row

import vecstore
from benchmarks.faults import fingerprint, generated
from vecstore import AccessError, ArgumentError, InputError, limits
from vecstore.jobs import rounds

SMALL = {"seeds": "hashed", "dim": 8, "stop_words": "none"}


@pytest.fixture(scope="module")
def url(new_database):
    return new_database()


@pytest.fixture(scope="module")
def store(url):
    with vecstore.connect(url) as store:
        yield store


@pytest.fixture
def corpus(store, request):
    return store.corpus(request.node.name[:60].strip())


def documents(store, corpus, column="id"):
    statement = f"SELECT {column} FROM vecstore.documents WHERE corpus = %s ORDER BY id"
    return [value for (value,) in store.sql(statement, [corpus.name])]


def last_run(store, corpus):
    statement = "SELECT * FROM vecstore.ingests WHERE corpus = %s ORDER BY id DESC LIMIT 1"
    return store.sql(statement, [corpus.name]).to_dicts()[0]


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def test_a_query_csv_and_json_lines_give_the_same_store(store, db, tmp_path):
    records = [*generated(300, 20), {"id": "007", "date": "1500-02-03", "text": '100% "café",\nsaid he'}]
    with (tmp_path / "a.csv").open("w", newline="") as file:
        csv.writer(file).writerows([records[0], *(record.values() for record in records)])
    db.execute("CREATE TABLE posts (id text, day date, body text)")
    db.cursor().executemany("INSERT INTO posts VALUES (%(id)s, %(date)s, %(text)s)", records)

    store.corpus("jsonl").ingest(write_lines(tmp_path / "a.jsonl", records), dim=8)
    store.corpus("csv").ingest(tmp_path / "a.csv", dim=8)
    query = "SELECT * FROM posts WHERE body LIKE '%' AND id <> '%s'; -- all\n"
    assert store.corpus("query").ingest(query=query, date="day", text="body", dim=8).added == 301
    assert fingerprint(store, "jsonl") == fingerprint(store, "csv") == fingerprint(store, "query")
    assert last_run(store, store.corpus("query"))["source"] == query


def test_a_query_sees_the_callers_uncommitted_rows(url, store, corpus):
    with psycopg.connect(url, row_factory=dict_row) as connection:
        connection.execute("SET DateStyle = German; SET TimeZone = 'Europe/Paris'")
        connection.execute(
            "CREATE TABLE drafts AS SELECT 7 AS id, timestamptz '1850-01-01 00:00Z' AS date, 'a b' AS text"
        )
        mine = vecstore.connect(connection)
        with pytest.raises(InputError, match="--query: division by zero"):
            mine.corpus(corpus.name).ingest(query="SELECT 1 / (id - 7) AS date, text FROM drafts", **SMALL)
        mine.corpus(corpus.name).ingest(query="TABLE drafts", epoch="minute", **SMALL)
        assert documents(mine, corpus, "epoch") == ["1850-01-01T00:00"]
        assert connection.execute("DELETE FROM drafts").rowcount == 1
        assert connection.execute("SHOW DateStyle").fetchone()["DateStyle"].startswith("German")
        connection.rollback()
    assert documents(store, corpus) == []


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM kept RETURNING *",
        "WITH gone AS (DELETE FROM kept RETURNING *) TABLE gone",
        "TABLE kept; COMMIT; DELETE FROM kept",
        "SELECT date, emptied() AS text FROM kept",
        "SELECT date, set_config('transaction_read_only', 'off', true), emptied() AS text FROM kept",
    ],
)
def test_a_query_cannot_write(store, db, query):
    db.execute("CREATE TABLE IF NOT EXISTS kept AS SELECT 1990 AS date, 'a' AS text")
    db.execute(
        "CREATE OR REPLACE FUNCTION emptied() RETURNS text LANGUAGE sql AS 'DELETE FROM kept RETURNING text'"
    )
    with pytest.raises((InputError, AccessError), match=r"^--query: "):
        store.corpus("never").ingest(query=query, **SMALL)
    assert db.execute("SELECT count(*) FROM kept").fetchone() == (1,)


def test_a_querys_bad_row_is_named(corpus, tmp_path):
    query = """SELECT n AS id, CASE n WHEN 40 THEN date 'infinity' ELSE date '1990-01-01' END AS date,
        'a b' AS text FROM generate_series(1, 50) AS n"""
    with pytest.raises(InputError, match="--query, row 40: cannot read the date 'infinity'"):
        corpus.ingest(query=query, **SMALL)
    summary = corpus.ingest(query=query, skip_bad=True, rejects=tmp_path / "bad", **SMALL)
    assert (summary.added, summary.rejected) == (49, 1)
    with pytest.raises(InputError, match="no column named 'text'"):
        corpus.ingest(query="SELECT 1990 AS date WHERE false")


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"query": " "},
        {"source": "a.csv", "query": "SELECT"},
        {"source": "a.csv", "follow": True},
        {"source": [], "dim": limits.DIMENSIONS + 1},
        {"source": [], "window": limits.WINDOW + 1},
    ],
)
def test_senseless_jobs_are_refused(store, options):
    with pytest.raises(ArgumentError):
        store.corpus("never").ingest(**options)


def test_the_same_job_finishes_after_a_fix(store, corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(rounds, "ROUND_BYTES", 1)
    monkeypatch.setattr("vecstore.read.documents.TABLE_ROWS", 20)
    records = generated(100, 10)
    whole = store.corpus("whole")
    whole.ingest(records, **SMALL)
    paths = [
        write_lines(tmp_path / "a.jsonl", records[:70]),
        write_lines(tmp_path / "b.jsonl", [*records[70:72], records[72] | {"date": "soon"}, *records[73:]]),
    ]
    with pytest.raises(InputError, match=r"b\.jsonl, line 3: cannot read the date 'soon'"):
        corpus.ingest(paths, seeds="corpus:whole")
    kept, run = len(documents(store, corpus)), last_run(store, corpus)
    assert (run["status"], run["added"]) == ("failed", kept)
    assert 0 < kept < 100
    assert corpus.verify() == []

    write_lines(paths[1], records[70:])
    summary = corpus.ingest(paths, seeds="corpus:whole")
    assert (summary.added, summary.skipped) == (100 - kept, kept)
    assert fingerprint(store, corpus.name) == fingerprint(store, "whole")


def test_skip_bad_accounts_for_every_record(store, corpus, tmp_path):
    good = {"id": "a", "date": "1990", "text": "a b"}
    corpus.ingest([good, good | {"id": "stored"}], **SMALL)
    records = [
        good,
        good,
        good | {"id": "new"},
        good | {"id": "new", "text": "other"},
        good | {"id": "stored", "text": "other"},
        good | {"id": "late", "date": "soon"},
        good | {"id": "blob", "text": "x" * (limits.TERM_BYTES + 1)},
        good | {"id": "i" * (limits.NAME_BYTES + 1)},
    ]
    path, rejects = write_lines(tmp_path / "a.jsonl", records), tmp_path / "bad.jsonl"
    summary = corpus.ingest(path, skip_bad=True, rejects=rejects)
    assert (summary.added, summary.skipped, summary.rejected) == (1, 2, 5)
    assert sorted(json.loads(line)["line"] for line in rejects.read_text().splitlines()) == [4, 5, 6, 7, 8]

    with pytest.raises(ArgumentError, match="would overwrite"):
        corpus.ingest(path, skip_bad=True, rejects=path)
    (tmp_path / "b.csv").write_text("no,columns\n1,2\n")
    with pytest.raises(InputError, match="no column"):
        corpus.ingest([path, tmp_path / "b.csv"], skip_bad=True, rejects=rejects)
    run = last_run(store, corpus)
    assert (run["status"], run["rejected"]) == ("failed", 2)


def test_a_book_is_an_ordinary_document(store, corpus, tmp_path):
    (tmp_path / "1605.txt").write_text("remarkable gentleman travelling somewhere\n" * 500_000)
    assert corpus.ingest(tmp_path / "1605.txt", **SMALL).tokens == 2_000_000
    assert documents(store, corpus, "epoch") == ["1605"]
    assert corpus.retract(["1605.txt"]).retracted == 1
    assert fingerprint(store, corpus.name)[0] == 0


def test_hours_are_those_of_the_corpus_zone(store, corpus):
    dates = ["2020-03-08T06:30Z", "2020-03-08T07:30Z", "2020-03-08 03:10", "2020-03-08T13:00+05:30"]
    records = [{"id": number, "date": date, "text": "a b"} for number, date in enumerate(dates)]
    corpus.ingest(records, epoch="hour", timezone="America/New_York", **SMALL)
    assert documents(store, corpus, "epoch") == ["2020-03-08T01", *["2020-03-08T03"] * 3]
    assert corpus.retract(period="2020-03-08T03").retracted == 3
    assert corpus.verify() == []


@pytest.fixture
def follower(url, corpus):
    command = [sys.executable, "-m", "vecstore", "ingest", corpus.name, "--follow", "--dim=8", "--url", url]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, bufsize=0, **pipes) as process:
        yield process
        process.kill()


def feed(process, store, corpus, text, total):
    process.stdin.write(text.encode())
    while len(documents(store, corpus)) < total:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.1)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_follow_commits_relearns_and_ends_cleanly(store, corpus, follower, ending):
    lines = ["id,date,text\n", *(",".join(record.values()) + "\n" for record in generated(60, 30))]
    feed(follower, store, corpus, "".join(lines[:6]), 5)
    feed(follower, store, corpus, "".join(lines[6:51]), 50)
    follower.stdin.write(("".join(lines[51:]) + "cut,1990,half a li").encode())
    follower.send_signal(ending)
    assert follower.wait(120) == 0
    assert follower.stdout.read().startswith(b"added 60, skipped 0")
    assert last_run(store, corpus)["status"] == "done"
    assert store.sql("SELECT seed_version FROM vecstore.corpora WHERE name = %s", [corpus.name]) == [(2,)]
    assert corpus.verify() == []


def test_follow_keeps_what_came_with_a_bad_record(store, corpus, tmp_path, monkeypatch):
    usual = signal.getsignal(signal.SIGINT)
    with write_lines(
        tmp_path / "in", [*generated(3, 5), {"id": "x", "date": "soon", "text": ""}]
    ).open() as pipe:
        monkeypatch.setattr(sys, "stdin", pipe)
        with pytest.raises(InputError, match="standard input, line 4"):
            corpus.ingest(follow=True, **SMALL)
    assert documents(store, corpus) == ["d0", "d1", "d2"]
    assert signal.getsignal(signal.SIGINT) is usual
