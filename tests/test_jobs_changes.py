"""Jobs on a corpus that exists: remembered columns, retractions and syncs."""

import itertools
import re
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psycopg
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import vecstore
from benchmarks.faults import fingerprint, generated
from vecstore import ArgumentError, InputError, VecstoreWarning
from vecstore.db import disk
from vecstore.errors import DiskError

SMALL = {"seeds": "hashed", "dim": 8, "stop_words": "none"}
names = (f"corpus{number}" for number in itertools.count())


@pytest.fixture(scope="module")
def url(new_database):
    return new_database()


@pytest.fixture(scope="module")
def store(url):
    with vecstore.connect(url) as store:
        yield store


@pytest.fixture
def corpus(store):
    return store.corpus(next(names))


def records(ids, **more):
    return [{"id": id, "date": 1990 + id % 2, "text": f"rain word{id} wind", **more} for id in ids]


def stored(store, corpus, column="id"):
    statement = f"SELECT {column} FROM vecstore.documents WHERE corpus = %s ORDER BY id"
    return [value for (value,) in store.sql(statement, [corpus.name])]


def test_a_corpus_remembers_its_columns(store, corpus):
    corpus.ingest(records([1], side="x", who="A"), facet="side", field="who", **SMALL)
    assert corpus.ingest(records([1], side="x", who="A") + records([2], side="y", who="B")).skipped == 1
    assert stored(store, corpus, "facet || (fields ->> 'who')") == ["xA", "yB"]
    with pytest.raises(InputError, match="first ingest had this facet"):
        corpus.ingest(records([3], who="C"))
    corpus.ingest(records([3], who="C"), facet="")
    corpus.rebuild()
    assert stored(store, corpus, "facet || (fields ->> 'who')") == ["xA", "yB", "C"]


def test_facets_that_differ_in_letter_case_are_reported(corpus):
    corpus.ingest(records([1], facet="Labour"), **SMALL)
    with pytest.warns(VecstoreWarning, match='letter case.*"Labour" and "labour"'):
        corpus.ingest(records([2], facet="labour"))


def test_dates_show_in_the_zone_that_python_used(store, corpus):
    corpus.ingest([{"date": "2020-07-01T12:00", "text": "rain"}], timezone="CET", **SMALL)
    assert stored(store, corpus, "(date AT TIME ZONE 'UTC')::text") == ["2020-07-01 10:00:00"]


def test_a_zone_that_the_server_lacks_is_refused(corpus, monkeypatch):
    monkeypatch.setattr("vecstore.settings.ZoneInfo", str)
    with pytest.raises(ArgumentError, match="the server has no time zone 'Mars/Tharsis'"):
        corpus.ingest(records([1]), timezone="Mars/Tharsis", **SMALL)


def test_retract_uses_the_stored_epoch_and_tokens(store, corpus):
    late = {"id": "late", "date": "1990-12-31T23:30Z", "text": "hail and rain"}
    corpus.ingest([*records([1, 2]), late], **SMALL)
    # As if the zone's rules and the tokenizer's library had changed.
    store.sql("UPDATE vecstore._corpora SET timezone = 'Asia/Tokyo' WHERE name = %s", [corpus.name])
    store.sql("UPDATE vecstore._documents SET text = 'hailand rain' WHERE id = 'late'")
    corpus.retract("late")
    assert corpus.verify() == []


@pytest.mark.parametrize("given_as", [pd.Series, np.array, pa.array, iter, set])
def test_retract_takes_any_iterable(corpus, given_as):
    corpus.ingest(records([1, 2, 3]), **SMALL)
    assert corpus.retract(given_as([1, 2])).retracted == 2


def test_retract_can_pass_over_unknown_ids(corpus):
    corpus.ingest(records([1]), **SMALL)
    with pytest.raises(ArgumentError, match='no document "7"'):
        corpus.retract([1, 7])
    summary = corpus.retract([1, 7], missing="skip")
    assert (summary.retracted, summary.skipped) == (1, 1)


@pytest.mark.parametrize("period", ["all", "!1985", "1990s"])
def test_a_period_empties_a_corpus_only_with_yes(store, corpus, period):
    corpus.ingest(records([1, 2]), **SMALL)
    with pytest.raises(ArgumentError, match=r"holds all 2 documents.*\n.*--yes"):
        corpus.retract(period=period)
    assert stored(store, corpus) == ["1", "2"]
    assert corpus.retract(period=period, yes=True).retracted == 2


def test_no_job_waits_for_an_open_save_period(url, corpus):
    corpus.ingest(records([1, 2]), **SMALL)
    with psycopg.connect(url) as theirs, vecstore.connect(f"{url}&options=-clock_timeout%3D2000") as ours:
        vecstore.connect(theirs).corpus(corpus.name).save_period("early", "1990")
        assert ours.corpus(corpus.name).ingest(records([4])).added == 1
    assert corpus.timeline("rain", within="early")[0].count == 2
    assert corpus.verify() == []


versions = st.dictionaries(st.integers(0, 5), st.tuples(st.integers(1990, 1992), st.text("ab ", max_size=9)))


@settings(max_examples=10)
@given(st.lists(versions, min_size=2, max_size=4))
def test_after_any_syncs_the_rows_are_those_of_a_fresh_ingest(store, tables):
    synced, fresh = store.corpus(next(names)), store.corpus(next(names))
    store.sql("CREATE TABLE IF NOT EXISTS articles (id integer, date integer, text text)")
    synced.ingest(records([0]), **SMALL)
    for table in tables:
        store.sql("TRUNCATE articles")
        for id, (date, text) in table.items():
            store.sql("INSERT INTO articles VALUES (%s, %s, %s)", [id, date, text])
        synced.ingest(query="TABLE articles", sync=True, yes=True)
    fresh.ingest(query="TABLE articles", **SMALL)
    assert fingerprint(store, synced.name) == fingerprint(store, fresh.name)
    assert synced.verify() == []


def test_a_sync_counts_its_work_and_will_not_remove_most_unasked(store, corpus):
    corpus.ingest(records(range(5)), sync=True, **SMALL)
    with pytest.raises(ArgumentError, match=r"lacks 3 of the 5 documents.*\n.*--yes"):
        corpus.ingest(records([0, 1, 9]), sync=True)
    assert stored(store, corpus) == list("01234")
    summary = corpus.ingest(records([0, 1, 9]) + records([2], text="new"), sync=True)
    assert str(summary).startswith("added 1, skipped 2, replaced 1, retracted 2;")


def test_a_sync_keeps_what_may_be_a_bad_record(store, corpus, tmp_path):
    corpus.ingest(records(range(3)), **SMALL)
    spoilt = records([0, 1]) + records([2], date="soon")
    assert corpus.ingest(spoilt, sync=True, skip_bad=True, rejects=tmp_path / "bad").retracted == 0


def test_a_first_job_tells_when_facets_multiply_the_disk_and_stops_if_it_is_short(url, caplog, monkeypatch):
    size = (
        "SELECT pg_total_relation_size('vecstore._vectors') + pg_total_relation_size('vecstore._documents')"
    )
    speeches = [each | {"date": 1990, "who": each["id"]} for each in generated(150, 600)]
    with vecstore.connect(url) as store:
        store.corpus(next(names)).ingest(speeches, field="who", seeds="hashed", dim=160)
        assert caplog.text == ""
        [(before,)] = store.sql(size)
        store.corpus(next(names)).ingest(speeches, facet="who", seeds="hashed", dim=160, stop_words="none")
        told = re.search(r"about (\d+) MB of disk: each of its 150 cells.*--field who", caplog.text)
        assert int(told[1]) * 1e6 == pytest.approx(store.sql(size)[0][0] - before, rel=0.3)

        free = SimpleNamespace(free=disk.RESERVE_BYTES + 10**7, total=10**12)
        monkeypatch.setattr(disk.shutil, "disk_usage", lambda folder: free)
        with pytest.raises(DiskError, match="MB are needed"):
            store.corpus("large").ingest(speeches, facet="who", seeds="hashed")
        assert store.sql("SELECT 1 FROM vecstore.corpora WHERE name = 'large'") == []
