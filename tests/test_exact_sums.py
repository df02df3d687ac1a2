"""For the same seeds, the stored rows depend on the set of documents alone."""

import itertools

import numpy as np
import pyarrow as pa
import pytest
import reference
import stories
from hypothesis import given, settings
from hypothesis import strategies as st

import vecstore
from vecstore.jobs import rounds
from vecstore.read.documents import read_documents
from vecstore.read.options import ReadOptions
from vecstore.read.rejects import stop
from vecstore.seeds.sample import Sample
from vecstore.sums.running_sum import RunningSum

KINDS = {
    "learned": {"dim": 40, "order": True},
    "no topic": {"dim": 8},
    "split": {"dim": 20, "split": 10, "window": 2},
    "hashed": {"seeds": "hashed", "dim": 20, "stop_words": "top:2", "order": True},
    "wide": {"seeds": "hashed", "dim": 600, "stop_words": "none", "window": 50},
}
# The seeds know one text as boilerplate and another as repeated.
BOILERPLATE, REPEATED = "the loan of the rain wind", "wind of the wind and rain"
SEED_DOCUMENTS = stories.documents(6) + [
    {"id": str(number), "date": 1990, "facet": "UK", "text": text}
    for number, text in enumerate([f"{BOILERPLATE} " * 600] + [REPEATED] * 5)
]
words = st.sampled_from(
    ["rain", "wind", "the", "of", "loan", "Amazon's", "unseen", "café", BOILERPLATE, REPEATED]
)
documents = st.lists(
    st.fixed_dictionaries(
        {
            "date": st.sampled_from([1990, 1991]),
            "facet": st.sampled_from(["", "a", "b", "c", "d", "e"]),
            "text": st.tuples(st.lists(words, max_size=12), st.sampled_from([1, 1, 30])).map(
                lambda pair: " ".join(pair[0] * pair[1])
            ),
        }
    ),
    min_size=1,
    max_size=12,
).map(lambda drawn: [{"id": str(number), **document} for number, document in enumerate(drawn)])
names = (f"corpus{number}" for number in itertools.count())


@pytest.fixture(scope="module")
def store(new_database):
    with vecstore.connect(new_database()) as store:
        for name, choices in KINDS.items():
            store.corpus(name).ingest(SEED_DOCUMENTS, **choices)
        yield store


def assert_holds_exactly(store, corpus, documents):
    assert reference.stored_rows(store, corpus.name) == reference.expected_rows(
        reference.Model(corpus, documents)
    )
    assert corpus.verify() == []


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=12)
@given(documents, st.randoms(use_true_random=False))
def test_any_order_batching_replacement_and_retraction(store, kind, documents, chance):
    corpus = store.corpus(next(names))
    corpus.ingest([{"id": "first", "date": 1990, "text": "rain"}], seeds=f"corpus:{kind}")
    corpus.save_period("early", "..1990")
    drafts = [{**each, "date": 1991, "text": "loan of " + each["text"]} for each in documents[::3]]
    extras = [{**each, "id": f"extra{each['id']}"} for each in documents[::2]]
    corpus.ingest(drafts)
    pending = chance.sample(documents + extras, len(documents + extras))
    while pending:
        size = chance.randint(1, len(pending))
        corpus.ingest(pending[:size], replace=True)
        pending = pending[size:]
    corpus.retract(["first"] + [each["id"] for each in extras])
    assert_holds_exactly(store, corpus, documents)


def test_sums_past_two_to_the_24th_stay_exact(store):
    corpus = store.corpus(next(names))
    corpus.ingest([], seeds="hashed", dim=4, window=50, stop_words="none")
    texts = {"1": "a " * 90_001 + "b", "2": "a " * 110_000 + "c", "3": "a " * 200_003 + "d e", "4": "a f"}
    documents = [{"id": id, "date": 2000, "text": text} for id, text in texts.items()]
    corpus.ingest(documents[3])
    corpus.save_period("kept", "2000")

    def expected(ids):
        total = np.zeros(4, np.int64)
        for id in ids:
            terms = np.array(texts[id].split())
            for term in set(terms.tolist()):
                near = np.convolve(terms == "a", np.ones(101, np.int64))[50 : 50 + len(terms)] - (
                    terms == "a"
                )
                total += near[terms == term].sum() * reference.hashed_seed(term, 4)
        return total

    for step, ids in [
        (lambda: corpus.ingest(documents[0]), "14"),
        (lambda: corpus.ingest(documents[1]), "124"),
        (lambda: corpus.ingest(documents[2]), "1234"),
        (lambda: corpus.retract(["1"]), "234"),
        (lambda: corpus.retract(["2", "3"]), "4"),
    ]:
        step()
        assert reference.stored_rows(store, corpus.name)["2000", "", "a"][-1] == expected(ids).tolist()
        assert (corpus.get_vector("a", "kept") == expected(ids).astype(np.float32)).all()
        assert corpus.verify() == []
    assert (expected("1234") != expected("1234").astype(np.float32)).any()


def test_many_rounds_batches_and_threads(store, monkeypatch):
    monkeypatch.setattr("vecstore.read.documents.TABLE_ROWS", 7)
    monkeypatch.setattr(rounds, "ROUND_BYTES", 8_000)
    monkeypatch.setattr(rounds, "BATCH_BYTES", 700)
    monkeypatch.setattr("vecstore.jobs.writer.PRESUMMED_BYTES", 0)
    corpus, documents = store.corpus(next(names)), SEED_DOCUMENTS
    assert corpus.ingest(documents[::-1], **KINDS["learned"]).added == len(documents)
    # The seeds too: the sample does not depend on the order.
    assert reference.stored_rows(store, corpus.name) == reference.stored_rows(store, "learned")
    assert_holds_exactly(store, corpus, documents)


days = st.tuples(
    st.sampled_from([1999, 2000]), st.integers(1, 6), st.integers(1, 6), st.sampled_from("abcdef")
)


@settings(max_examples=10)
@given(
    st.lists(st.lists(days, min_size=30, max_size=150), min_size=1, max_size=2),
    st.sampled_from(["day", "month"]),
)
def test_presums_give_what_compaction_would(store, loads, epoch):
    corpus = store.corpus(next(names))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rounds, "BATCH_BYTES", 5_000)
        patch.setattr("vecstore.jobs.writer.PRESUMMED_BYTES", 0)
        for number, load in enumerate(loads):
            records = [
                {
                    "date": f"{year}-{month:02}-{day:02}",
                    "facet": facet,
                    "text": f"rain {facet} w{day} w{number}",
                }
                for year, month, day, facet in load
            ]
            corpus.ingest(records, epoch=epoch, seeds="hashed", dim=4, stop_words="none")
    assert corpus.verify() == []
    assert store.sql("SELECT id FROM vecstore._parts WHERE kind IN ('delta', 'presum')") == []


@given(st.lists(st.integers(-(2**31), 2**31), min_size=1, max_size=5))
def test_a_running_sum_is_exact_unless_it_says_that_it_overflowed(addends):
    running, term = RunningSum(), np.zeros(1, np.int32)
    for addend in addends:
        running.add(term, np.ones((1, 4), np.int64), np.array([[1, addend]]))
    assert running.overflowed == (np.abs(np.cumsum(addends)).max() >= 2**31)
    assert running.overflowed or running.rows(term).vectors.tolist() == [[len(addends), sum(addends)]]


def test_a_presum_that_overflows_is_left_to_compaction(store, monkeypatch):
    monkeypatch.setattr("vecstore.jobs.writer.PRESUMMED_BYTES", 0)
    monkeypatch.setattr("vecstore.sums.running_sum._LARGEST_COMPONENT", 0)
    monkeypatch.setattr("vecstore.jobs.presums.append_presum", lambda *_: pytest.fail("it was stored"))
    corpus = store.corpus(next(names))
    corpus.ingest(SEED_DOCUMENTS, **KINDS["learned"])
    assert_holds_exactly(store, corpus, SEED_DOCUMENTS)


def test_retracting_everything_leaves_no_rows(url):
    with vecstore.connect(url) as store:
        corpus = store.corpus("c")
        corpus.ingest(stories.documents(6), facet="id", dim=8, order=True)
        corpus.retract(period="1990..1995")
        assert store.sql("SELECT min(epoch), count(*) FROM vecstore.epochs") == [("1996", 6)]
        corpus.retract(period="all", yes=True)
        assert store.sql("SELECT count(*) FROM vecstore._vectors") == [(0,)]
        assert store.sql("SELECT kind FROM vecstore._parts") == [("total",)]


def test_a_new_epoch_leaves_old_rows_untouched(store):
    corpus = store.corpus(next(names))
    corpus.ingest(stories.documents(3), seeds="corpus:learned")
    versions = "SELECT stored.xmin::text, ctid::text FROM vecstore._vectors AS stored WHERE part_id IN"
    versions += " (SELECT id FROM vecstore._parts WHERE kind = 'cell' AND epoch < '2020') ORDER BY 2"
    before = store.sql(versions)
    corpus.ingest({"id": "new", "date": 2020, "text": "rain and wind"})
    assert store.sql(versions) == before


@pytest.mark.parametrize(
    ("damage", "term"),
    [
        ("UPDATE vecstore._vectors SET squares = squares + 1 WHERE term = 'rain'", "rain"),
        (
            "UPDATE vecstore._vectors SET wide = narrow::vector + '[0,0,0,0.5]' WHERE term = 'rain'",
            "rain",
        ),
        ("UPDATE vecstore._vectors SET common = NOT common WHERE term = 'rain'", "rain"),
        ("DELETE FROM vecstore._vectors WHERE term = 'rain'", "rain"),
        ("UPDATE vecstore._documents SET text = text || ' extra' WHERE id = '1990-0'", "extra"),
        ("UPDATE vecstore._parts SET documents = 5 WHERE kind = 'total'", "(documents and tokens)"),
        ("UPDATE vecstore._parts SET weight = 5 WHERE kind = 'rollup'", "(all terms)"),
        ("UPDATE vecstore._parts SET last_key = sort_key WHERE kind = 'rollup'", "(range of epochs)"),
        ("UPDATE vecstore._documents SET codes = reverse(codes)", "(token array)"),
    ],
)
def test_verify_finds_damage_and_rebuild_mends_it(url, damage, term):
    with vecstore.connect(url) as store:
        corpus = store.corpus("c")
        corpus.ingest(stories.documents(3), dim=4)
        store.sql(damage)
        assert term in {difference.term for difference in corpus.verify()}
        corpus.rebuild()
        assert corpus.verify() == []


@settings(max_examples=20)
@given(st.randoms(use_true_random=False))
def test_the_sample_ignores_order_and_grouping(chance):
    def sample(documents):
        drawn = Sample(capacity=600)
        for document in documents:
            [table] = read_documents([document], ReadOptions(), epoch="year", timezone="UTC", reject=stop)
            drawn.add(table)
        return drawn

    documents = stories.documents(3)
    shuffled, cut = chance.sample(documents, len(documents)), chance.randrange(len(documents))
    merged = sample(shuffled[:cut]).merge(sample(shuffled[cut:]))
    texts, whole = (pa.Array.take(*each.texts()).to_pylist() for each in (merged, sample(documents)))
    assert texts == whole
    assert 600 <= sum(map(len, texts)) < 900
