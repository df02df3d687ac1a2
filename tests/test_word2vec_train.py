"""`train`, and the SQL on what it stores."""

import json
import random

import numpy as np
import pytest
from click.testing import CliRunner

import vecstore
from vecstore.cli.main import main
from vecstore.word2vec import train

TOPICS = [[f"{topic}{number}" for number in range(10)] for topic in "abcdef"]
SMALL = {"dim": 12, "passes": 4, "workers": 1}


def sentences(year, count, leader):
    """Each sentence keeps to one topic. The leader stands in for `a0`."""
    dice = random.Random(year)
    for _ in range(count):
        yield " ".join(dice.choices(dice.choice(TOPICS), k=10)).replace("a0", leader)


def documents(year, count=1500, leader="a0"):
    return [{"date": str(year), "text": text} for text in sentences(year, count, leader)]


@pytest.fixture(scope="module")
def store(new_database):
    with vecstore.connect(new_database()) as store:
        store.corpus("news").ingest(
            documents(1990, leader="reagan") + documents(1991, 2000) + documents(2000, leader="clinton"),
            seeds="hashed",
        )
        yield store


@pytest.fixture(scope="module")
def trained(store):
    train(store.corpus("trained"), "news", **SMALL)
    return store.corpus("trained")


def names(store):
    return {name for (name,) in store.sql("SELECT name FROM vecstore.corpora")}


@pytest.mark.parametrize(
    "options", [{}, {"align": "procrustes", "skip_gram": True, "root": "1990"}], ids=["paper", "procrustes"]
)
def test_epochs_share_their_coordinates(store, options):
    corpus = store.corpus(f"aligned {len(options)}")
    assert train(corpus, "news", **SMALL, **options) == [("1990", 60), ("1991", 60), ("2000", 60)]
    assert "clinton" in [row.term for row in corpus.analogy("Reagan", "1990", "2000")]
    assert min(row.similarity for row in corpus.drift("1990", "2000")) > 0.9


def test_one_worker_repeats_exactly(store, trained):
    train(store.corpus("again"), store.corpus("news"), **SMALL)
    assert np.array_equal(store.corpus("again").get_vector("b1", "2000"), trained.get_vector("b1", "2000"))


def test_analyses_of_one_epoch_at_a_time(trained):
    assert {row.term[0] for row in trained.most_similar("b1", "1990", topn=9)} == {"b"}
    assert trained.nearest(trained.get_vector("c2", "1991"), "1991")[0].term == "c2"
    assert trained.similarity("b1", "b2", "1990") > trained.similarity("b1", "c2", "1990")
    assert [row.period for row in trained.equivalents("reagan", "1990", topn=1)] == ["1990", "1991", "2000"]
    changes = {row.term: row.status for row in trained.explain_drift("a1", "1990", "2000", topn=9)}
    assert (changes["reagan"], changes["clinton"], changes["a2"]) == ("lost", "gained", "kept")
    assert [row.leaning > 0 for row in trained.association(["b1"], ["b2"], ["c2"])] == [True] * 3
    [moved] = trained.drift("1990", "1991", ["b1"])
    assert moved.drift == pytest.approx(1 - moved.similarity) and moved.p_value is None
    assert trained.timeline("b1")[1].drift == pytest.approx(moved.drift)
    assert [row.count is None for row in trained.timeline("reagan")] == [False, True, True]
    with pytest.raises(vecstore.TermError, match="absent from period"):
        trained.most_similar("reagan", "2000")


def test_views_have_the_true_sizes(store, trained):
    uses = sum(text.split().count("reagan") for text in sentences(1990, 1500, "reagan"))
    for select, expected in {
        "kind, dim, documents, tokens FROM vecstore.corpora WHERE name": ("word2vec", 12, 5000, 50000),
        "documents, tokens, terms FROM vecstore.epochs WHERE epoch = '1991' AND corpus": (2000, 20000, 60),
        "count FROM vecstore.terms WHERE term = 'reagan' AND corpus": (uses,),
        "epoch, count FROM vecstore.term_vectors WHERE term = 'reagan' AND corpus": ("1990", uses),
    }.items():
        assert store.sql(f"SELECT {select} = 'trained'") == [expected]


@pytest.mark.parametrize(
    "ask",
    [
        lambda corpus: corpus.most_similar("b1"),
        lambda corpus: corpus.space("1990..1991"),
        lambda corpus: corpus.drift("1990s", "2000"),
        lambda corpus: corpus.timeline("b1", step="decade"),
        lambda corpus: corpus.trajectory("b1", method="delpech"),
        lambda corpus: corpus.change_points(),
        lambda corpus: corpus.emerging("1990", "2000"),
        lambda corpus: corpus.save_period("early", "1990"),
        lambda corpus: corpus.ingest(documents(1990, 1)),
        lambda corpus: corpus.retract(period="1990"),
        lambda corpus: corpus.retract(["1"]),
        lambda corpus: corpus.rebuild(),
        lambda corpus: corpus.verify(),
    ],
)
def test_whatever_needs_sums_is_refused(trained, ask):
    with pytest.raises(vecstore.UnsupportedError, match="cannot be added up"):
        ask(trained)


@pytest.mark.parametrize(
    ("step", "epochs"), [("decade", ["1990s", "2000s"]), ("5 years", ["1990..1994", "2000..2004"])]
)
def test_steps_make_longer_epochs(store, step, epochs):
    corpus = store.corpus(step)
    assert train(corpus, "news", step=step, **SMALL) == list(zip(epochs, [61, 60], strict=True))
    assert corpus.most_similar("reagan", epochs[0], topn=1)[0].term[0] == "a"


def test_the_end_of_a_long_document_is_learned(store):
    filler = " ".join(f"w{number % 3000}" for number in range(30_000))
    text = " ".join([filler, *sentences(1990, 1500, "a0")])
    store.corpus("book").ingest([{"date": "1990", "text": text}], seeds="hashed")
    train(store.corpus("book2vec"), "book", window=2, **SMALL)
    assert {row.term[0] for row in store.corpus("book2vec").most_similar("b1", "1990", topn=5)} == {"b"}


def test_tiny_epochs_are_left_out_or_refused(store):
    stray = [{"date": "1900", "text": "b1 b1 b1 b1 b1"}, {"date": "1901", "text": ""}]
    store.corpus("stray").ingest(stray + documents(1990, 200) + documents(1991, 200), seeds="hashed")
    with pytest.warns(vecstore.VecstoreWarning, match="too small to align: 1900, 1901"):
        assert [epoch for epoch, _ in train(store.corpus("kept"), "stray", **SMALL)] == ["1990", "1991"]
    with pytest.raises(vecstore.InputError, match="200 dimensions takes 201"):
        train(store.corpus("failed"), "stray")
    with pytest.raises(vecstore.InputError, match="no term of epoch 1901"):
        train(store.corpus("failed"), "stray", root="1901")
    assert "failed" not in names(store)


@pytest.mark.parametrize("source_has_phrases", [True, False])
def test_phrases(store, source_has_phrases):
    source, corpus = (
        store.corpus(f"source {source_has_phrases}"),
        store.corpus(f"phrased {source_has_phrases}"),
    )
    named = [{"date": "1990", "text": f"a{number % 9} White House b{number % 7}"} for number in range(20)]
    source.ingest(documents(1990) + named, phrases=source_has_phrases)
    train(corpus, source, phrases=None if source_has_phrases else True, **SMALL)
    for each in [corpus, source] if source_has_phrases else [corpus]:
        best = each.analogy("White House", "1990", "1990")[0]
        assert (best.term, best.count) == ("white_house", 20)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("news", {}, "exists already"),
        ("new", {"source": "trained"}, "no documents to train on"),
        ("new", {"source": "nothing"}, "no corpus"),
        ("new", {"root": "1066"}, "run from 1990 to 2000"),
        ("new", {"dim": 5000}, "dim cannot be"),
        ("new", {"passes": 0}, "passes cannot be"),
        ("new", {"align": "magic"}, "align cannot be"),
        ("new", {"step": "month"}, "would cut"),
    ],
)
def test_refusals_change_nothing(store, trained, name, options, message):
    before = names(store)
    with pytest.raises(vecstore.VecstoreError, match=message):
        train(store.corpus(name), **{"source": "news"} | options)
    assert names(store) == before


def test_command_and_drop(store):
    rows = store.sql("SELECT count(*) FROM vecstore._vectors")
    arguments = ["train", "brief", "--source", "news", "--dim", "8", "--passes", "1", "--format", "json"]
    result = CliRunner().invoke(main, [*arguments, "--url", store.database.url])
    assert json.loads(result.stdout)[0] == {"epoch": "1990", "terms": 60}
    store.corpus("brief").drop()
    assert store.sql("SELECT count(*) FROM vecstore._vectors") == rows
