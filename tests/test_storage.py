"""How rows are stored: token arrays, precision, rollups, and plans that need no statistics."""

import re
from dataclasses import fields
from pathlib import Path

import numpy as np
import psycopg
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from test_app_support import ANALYSES, SETTINGS, documents

import vecstore
from vecstore.seeds.seed_set import SeedSet
from vecstore.storage import token_arrays
from vecstore.text.tokens import GAP, Tokens

ROOT = Path(vecstore.__file__).parent.parent
VOCABULARY = [f"w{place}" for place in range(70_000)]
# On both sides of each length of UTF-8, and of the surrogates.
EDGES = [VOCABULARY[place] for place in (0, 125, 126, 2045, 2046, 55_293, 55_294, 63_485, 63_486, 69_999)]


@pytest.fixture(scope="module")
def seeds():
    nothing = dict.fromkeys(field.name for field in fields(SeedSet))
    return SeedSet(**nothing | {"vocabulary": VOCABULARY})


@given(
    st.lists(st.lists(st.sampled_from([*EDGES, GAP, "new", "año", "新"]), max_size=8), min_size=1, max_size=5)
)
def test_token_arrays_keep_every_term_in_one_character(seeds, texts):
    flat = [term for text in texts for term in text]
    offsets = np.cumsum([0, *map(len, texts)])
    tokens = Tokens(np.arange(len(flat), dtype=np.int32), offsets, flat).renamed(flat)
    codes, own_terms = token_arrays.encode(tokens, seeds.places(tokens.terms))
    codes.validate(full=True)
    assert [len(each) for each in codes.to_pylist()] == list(map(len, texts))
    decoded = token_arrays.decode(codes, own_terms, seeds)
    assert [decoded.terms[place] for place in decoded.ids] == flat
    assert decoded.offsets.tolist() == offsets.tolist()


def test_only_storage_names_the_private_tables():
    table = re.compile(
        r"vecstore\._(parts|vectors|documents|seeds|seed_vectors|saved_periods|groups|ingests)\b"
    )
    files = [*(ROOT / "vecstore").rglob("*.py"), *(ROOT / "sql").rglob("*.sql")]
    assert {file.parent.name for file in files if table.search(file.read_text("utf-8"))} == {"storage"}


def test_a_row_stays_in_half_precision_while_that_is_exact(vecstore_store):
    corpus, widths = vecstore_store.corpus("c"), "SELECT DISTINCT wide IS NULL FROM vecstore._vectors"
    for id in "ab":
        corpus.ingest({"id": id, "date": 1990, "text": "rain and wind"}, **SETTINGS)
    assert vecstore_store.sql(widths) == [(True,)]
    corpus.ingest({"id": "long", "date": 1990, "text": "rain wind " * 2_001})
    assert (False,) in vecstore_store.sql(widths)
    corpus.retract("long")
    assert vecstore_store.sql(widths) == [(True,)]


@pytest.fixture(scope="module")
def daily(new_database):
    days = np.arange("1999-11-01", "2005-02-10", 4, "datetime64[D]").astype(str)
    with vecstore.connect(new_database()) as store:
        records = [
            {"id": day, "date": day, "text": f"rain {'wind ' * int(day[-1])}"} for day in days.tolist()
        ]
        store.corpus("c").ingest(records[::2], epoch="day", **SETTINGS)
        store.corpus("c").ingest(records)
        yield store, records


@pytest.mark.parametrize("period", ["2001", "2000s", "2003-03", "all"])
def test_a_round_period_is_one_stored_sum(daily, period):
    assert (
        len(daily[0].sql("SELECT unnest(vecstore._period_parts(vecstore._corpus('c'), %s))", [period])) == 1
    )


@settings(max_examples=25)
@given(st.data())
def test_any_range_adds_up_from_few_parts(daily, data):
    store, records = daily
    first, last = sorted(data.draw(st.sampled_from(records))["date"] for _ in range(2))
    inside = [record["text"].split() for record in records if first <= record["date"] <= last]
    expected = {term: sum(text.count(term) for text in inside) for term in ("rain", "wind")}
    space = store.corpus("c").space(f"{first}..{last}", min_count=1)
    assert {row.term: row.count for row in space} == {term: n for term, n in expected.items() if n}
    parts = store.sql(
        "SELECT unnest(vecstore._period_parts(vecstore._corpus('c'), %s))", [f"{first}..{last}"]
    )
    assert len(parts) <= 2 * (8 + 11) + 4


def test_much_text_gets_half_decades_and_is_searched_in_shares(vecstore_store):
    def parts(period):
        statement = "SELECT cardinality(vecstore._period_parts(vecstore._corpus('c'), %s))"
        return vecstore_store.sql(statement, [period])[0][0]

    # Stop words count as text, and cost little.
    records = [
        {"id": f"{year}-{n}", "date": year, "text": "a " * 700_000 + "rain wind " * (year - 1989)}
        for year in range(1993, 2000)
        for n in range(3)
    ]
    corpus = vecstore_store.corpus("c")
    corpus.ingest(records, seeds="hashed", dim=8, window=1, stop_words="top:1")
    assert [parts(period) for period in ("1995..1999", "1994..1999", "1993..1994")] == [1, 2, 2]
    uses, drawn = (
        {(use.document, use.position, *use.vector) for use in corpus.uses("rain", sample=size)}
        for size in (None, 21)
    )
    assert len(uses) == 3 * sum(range(4, 11))
    assert len(drawn) == 21 and drawn <= uses and len({position for _, position, *_ in drawn}) > 3
    corpus.retract("1999-0")
    assert [row.count for row in corpus.space("1995..1999")] == [3 * sum(range(6, 11)) - 10] * 2
    assert not corpus.verify()


def test_the_fast_paths_of_large_sums_and_series_agree_with_the_reference(vecstore_store):
    chance = np.random.default_rng(0)
    words = np.array([f"w{number}" for number in range(600)])
    records = [{"date": 1990 + n % 3, "text": " ".join(chance.choice(words, 150))} for n in range(2_100)]
    corpus = vecstore_store.corpus("c")
    corpus.ingest(records, seeds="hashed", dim=8, window=1, stop_words="none")
    model = reference.Model(corpus, records)
    # Over 200,000 tokens in two parts, which parallel workers sum.
    space = model.space(range(1990, 1992))
    assert {row.term: row.vector.tolist() for row in corpus.space("..1991")} == {
        term: sums.vector.tolist() for term, sums in space.items()
    }
    assert [
        (row.term, pytest.approx(row.similarity, abs=1e-5)) for row in corpus.most_similar("w7", "..1991")
    ] == (model.closest(space["w7"].vector, space, 10, ["w7"]))
    # Over 500 terms, for which each step is read whole.
    years = {year: model.space([year]) for year in (1990, 1991, 1992)}
    rows = corpus.association(words.tolist(), ["w1"], ["w2"])
    assert len(rows) == 3 * len(words)
    for row in rows:
        year = years[int(row.period)]
        assert row.similarity_a == pytest.approx(
            reference.cosine(year[row.term].vector, year["w1"].vector), abs=1e-5
        )


def test_no_plan_depends_on_fresh_statistics(url):
    read = (
        "SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables WHERE schemaname = 'vecstore'"
    )
    many = [record | {"facet": f"f{number % 9}"} for number, record in enumerate(documents(3_000))]
    work = {name: (lambda corpus, name=name: getattr(corpus, name)(*ANALYSES[name])) for name in ANALYSES} | {
        "ingest": lambda corpus: corpus.ingest([*many[:200], *documents(200, "new")]),
        "replace": lambda corpus: corpus.ingest(
            [each | {"text": "hail"} for each in many[:200]], replace=True
        ),
        "retract": lambda corpus: corpus.retract([each["id"] for each in many[:200]]),
        "retract a period": lambda corpus: corpus.retract(period="2002@f1"),
        "save a period": lambda corpus: corpus.save_period("early", "..2002"),
    }

    def rows_read(job):
        with connection.transaction(force_rollback=True):
            before = connection.execute(read).fetchone()[0]
            job(vecstore.connect(connection).corpus("news"))
            return connection.execute(read).fetchone()[0] - before

    with vecstore.connect(url) as store, psycopg.connect(url, autocommit=True) as connection:
        for (table,) in store.sql("SELECT relid::regclass::text FROM pg_stat_user_tables"):
            store.sql(f"ALTER TABLE {table} SET (autovacuum_enabled = off)")
        store.corpus("older").ingest(documents(300), **SETTINGS)
        store.sql("ANALYZE")
        store.corpus("news").ingest(many, order=True, **SETTINGS)
        stale = {name: rows_read(job) for name, job in work.items()}
        store.sql("ANALYZE")
        fresh = {name: rows_read(job) for name, job in work.items()}
    assert {name: rows for name, rows in stale.items() if rows > 3 * fresh[name] + 1_000} == {}


def test_no_query_overrides_the_operators_work_mem(db):
    forced = db.execute(
        "SELECT proname FROM pg_proc WHERE pronamespace = 'vecstore'::regnamespace AND provolatile <> 'v'"
        " AND proconfig::text LIKE '%work_mem%'"
    )
    assert forced.fetchall() == []


def test_compaction_gives_back_the_memory_for_maintenance(db):
    with db.transaction():
        db.execute("SET work_mem = '5MB'")
        vecstore.connect(db).corpus("news").ingest(documents(20), **SETTINGS)
        assert db.execute("SHOW work_mem").fetchone() == ("5MB",)
