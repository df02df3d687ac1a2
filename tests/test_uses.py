"""Single uses, and the patterns whose sums are made from them, against the reference."""

import itertools
from collections import Counter

import numpy as np
import pytest
import reference
import stories
from hypothesis import given, settings
from hypothesis import strategies as st

import vecstore
import vecstore.word2vec
from vecstore import ArgumentError, TermError, UnsupportedError

DOCUMENTS = [
    each | {"place": each["facet"] + str(number % 4)} for number, each in enumerate(stories.documents(12))
]
# After the seeds are frozen, so these words are outside their vocabulary.
LATER = [
    {"id": f"later{n}", "date": 2001, "place": "", "text": f"{text} zyxx {text} größe zyxx 新語"}
    for n, text in enumerate(["rain wind cloud flood", "loan price market debt", "", "storm " * 40])
]
KINDS = {
    "learned": {"dim": 40},
    "narrow": {"dim": 8, "window": 2, "split": 10},
    "hashed": {"seeds": "hashed", "dim": 20, "stop_words": ["the", "of"], "phrases": True, "order": True},
}
names = (f"corpus{number}" for number in itertools.count())


@pytest.fixture(scope="module")
def store(new_database):
    with vecstore.connect(new_database()) as store:
        yield store


@pytest.fixture(scope="module", params=KINDS)
def corpus(store, request):
    corpus = store.corpus(request.param)
    corpus.ingest(DOCUMENTS, field="place", freeze=True, tokenizer_version=1, **KINDS[request.param])
    corpus.ingest(LATER)
    corpus.save_period("nineties", "1990s@UK")
    return corpus


@pytest.fixture(scope="module")
def model(corpus):
    return reference.Model(corpus, DOCUMENTS + LATER)


def expected_uses(model, runs, documents=DOCUMENTS + LATER):
    return {
        (document["id"], place + 1): model.use_vector(terms, place, len(run))
        for document in documents
        for terms in [model.terms(document["text"])]
        for run in runs
        for place in range(len(terms))
        if terms[place : place + len(run)] == run
    }


def assert_uses(rows, expected):
    assert sorted((row.document, row.position) for row in rows) == sorted(expected) != []
    for row in rows:
        # Single and double precision may round a half apart.
        assert np.abs(row.vector - expected[row.document, row.position]).sum() <= 1


@pytest.mark.parametrize("word", ["amazon", "zyxx", "größe", "新語"])
def test_uses_have_the_references_vectors_and_add_up_to_the_count(store, corpus, model, word):
    rows = corpus.uses(word)
    assert_uses(rows, expected_uses(model, [[word]]))
    statement = "SELECT count FROM vecstore.terms WHERE corpus = %s AND term = %s"
    assert store.sql(statement, [corpus.name, word]) == [(len(rows),)]


@pytest.mark.parametrize("period", ["1995", "1990s", "nineties", "1990..1997@US"])
def test_uses_keep_to_the_period_and_carry_their_document(corpus, period):
    rows, by_id = corpus.uses("Amazon", period), {each["id"]: each for each in DOCUMENTS}
    assert len(rows) == sum(step.count for step in corpus.timeline("amazon", within=period))
    for row in rows:
        document = by_id[row.document]
        assert row[2:5] == (str(document["date"]), document["facet"], {"place": document["place"]})


@pytest.mark.parametrize("sample", [0, 7, 60, 10_000])
def test_a_sample_is_repeatable_and_spread_over_documents(corpus, sample):
    everything, rows = corpus.uses("rain"), corpus.uses("rain", sample=sample)
    assert [row[:2] for row in rows] == [row[:2] for row in corpus.uses("rain", sample=sample)]
    assert len({row[:2] for row in rows}) == len(rows) == min(sample, len(everything))
    assert len({row.document for row in rows}) == min(sample, len({row.document for row in everything}))
    assert sum(row.weight for row in rows) == pytest.approx(len(everything) * bool(sample))


@pytest.mark.parametrize(
    ("pattern", "runs"),
    [
        ("Rain  wind", [["rain", "wind"]]),
        ("f*", [["flood"], ["forest"], ["frost"]]),
        ("andrew | katrina|never seen", [["andrew"], ["katrina"]]),
        ("größe zy*|loan pr*", [["größe", "zyxx"], ["loan", "price"], ["loan", "profit"]]),
        ("rain|rain wind", [["rain"]]),
    ],
)
def test_a_pattern_finds_its_runs(corpus, model, pattern, runs):
    expected = expected_uses(model, runs)
    assert_uses(corpus.uses(pattern), expected)
    assert sum(step.count for step in corpus.timeline(pattern)) == len(expected)


def test_a_phrases_sums_are_those_that_ingest_would_store(store, corpus):
    # The phrase never occurs with both its words, but it makes the pattern take its sums from uses.
    sums = "SELECT count, weight, weight_squares, squares, vector FROM vecstore._corpus(%s) AS corpus,"
    sums += " vecstore._term_sums(corpus, vecstore._period_parts(corpus, '1990s'), ARRAY[%s])"
    store.sql("SET search_path = public, vecstore")
    [stored], [made] = (store.sql(sums, [corpus.name, term]) for term in ("amazon", "amazon|comet comet"))
    assert made[:4] == pytest.approx(stored[:4], rel=0.01)
    assert reference.cosine(made[4], stored[4]) > 0.999


def test_a_pattern_goes_wherever_a_word_does(corpus):
    pattern = "andrew|katrina"
    assert (corpus.get_vector(pattern) == corpus.get_vector("andrew") + corpus.get_vector("katrina")).all()
    for asked in (pattern, "wind rain"):
        near = {row.term for row in corpus.most_similar(asked, topn=5)}
        assert near < set(stories.TOPICS["weather"]) | {"andrew", "katrina", "and"} - set(asked.split("|"))
        for missing in ("error", "keep"):
            assert [row.term for row in corpus.drift("..1995", "1996..", [asked], missing=missing)] == [asked]
        assert [row.term for row in corpus.change_points([asked])] == [asked]
        assert corpus.trajectory(asked) and corpus.similarities(asked, ["loan"], "decade")[0].similarity < 0.5
    dated = (corpus.change_points([asked])[0].period for asked in ("amazon|comet", "amazon|comet comet"))
    assert list(dated) == ["1996", "1996"]
    assert "**Supreme Court" in corpus.examples("supreme court", topn=1)[0].passage


def test_neighbours_of_a_pattern_by_place_are_counted(store):
    corpus = store.corpus(next(names))
    corpus.ingest(DOCUMENTS, seeds="hashed", stop_words="none", order=True)
    assert corpus.positional("supreme court", 1, topn=1) == [(1, "ruling", 1)]


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [("rain comet comet", "side by side"), ("*ain", "only end a word"), ("*", "no word")],
)
def test_a_pattern_that_matches_nothing_says_why(corpus, pattern, cause):
    with pytest.raises(TermError, match=cause):
        corpus.most_similar(pattern)
    assert corpus.uses(pattern, missing="skip") == corpus.senses(pattern, missing="skip") == []


def test_limits_and_literal_terms(store):
    corpus = store.corpus(next(names))
    text = "bank|NOUN lends to bank " + " ".join(f"w{number}" for number in range(2_001))
    corpus.ingest(
        {"date": 1990, "text": text}, seeds="hashed", dim=4, stop_words="none", tokenizer="whitespace"
    )
    assert [row.position for row in corpus.uses("bank|NOUN")] == [1]
    with pytest.raises(ArgumentError, match="more than 2000"):
        corpus.uses("w*")


def test_a_word2vec_corpus_says_why_it_has_no_uses(store, tmp_path):
    (tmp_path / "1990.txt").write_text("2 2\nrain 1 0\nwind 0 1\n")
    corpus = store.corpus(next(names))
    vecstore.word2vec.import_vectors(corpus, [tmp_path / "1990.txt"])
    for asking in (corpus.uses, corpus.senses, corpus.sense_shares, corpus.examples, corpus.most_similar):
        with pytest.raises(UnsupportedError, match="word2vec"):
            asking("ra*")


@settings(max_examples=60)
@given(st.text("rain wd*|%_\\é'", max_size=12))
def test_any_pattern_has_as_many_uses_as_its_count(corpus, pattern):
    counts = Counter(row.epoch for row in corpus.uses(pattern, "1990..1991", missing="skip"))
    steps = corpus.timeline(pattern, missing="skip", within="1990..1991")
    assert counts == Counter({step.period: step.count for step in steps})


def test_neighbours_are_most_similar_for_each_word(corpus):
    words = ["Rain", "loan", "andrew|katrina"]
    rows = corpus.neighbours([*words, "ghost"], "1991..1997", 4, missing="skip")
    expected = [(word, *row) for word in words for row in corpus.most_similar(word, "1991..1997", 4)]
    assert rows == [pytest.approx(row) for row in expected]


def test_uses_that_are_made_side_by_side_are_those_of_one_draw(store):
    corpus = store.corpus(next(names))
    texts = (" ".join(f"rain w{(number + place) % 40}" for place in range(30)) for number in range(80))
    corpus.ingest(({"date": 1990, "text": text} for text in texts), seeds="hashed", dim=8, stop_words="none")
    shared, drawn = (
        sorted((row.document, row.position, *row.vector) for row in corpus.uses("rain", sample=sample))
        for sample in (None, 2_400)
    )
    assert len(shared) == 2_400 and shared == drawn
