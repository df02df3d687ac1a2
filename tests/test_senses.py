"""Senses, their shares, drivers and passages, on text in which `amazon` moves from the jungle to money."""

import random
from collections import Counter

import numpy as np
import pytest
import stories

import vecstore
from vecstore import ArgumentError

DOCUMENTS = stories.documents()
JUNGLE, MONEY, WEATHER = (set(stories.TOPICS[topic]) for topic in ("jungle", "money", "weather"))


def later_documents():
    """`zyxx` has two senses and `anyword` has none. Neither has a seed, and a hundred texts are copies."""
    chance = random.Random(1)
    for number in range(160):
        words = chance.choices(sorted([WEATHER, MONEY, MONEY, MONEY][number % 4]), k=20)
        yield {"date": 2002, "facet": "UK", "text": " ".join([*words[:10], "zyxx", *words[10:]])}
        words = chance.choices(sorted(JUNGLE | MONEY | WEATHER), k=20)
        yield {"date": 2002, "facet": "UK", "text": " ".join([*words[:10], "anyword", *words[10:]])}
    yield from [{"date": 2002, "facet": "UK", "text": "canoe vine tribe zyxx river swamp"}] * 5


@pytest.fixture(scope="module", params=[{"dim": 60}, {"seeds": "hashed", "stop_words": "top:3"}], ids=str)
def corpus(request, new_database):
    with vecstore.connect(new_database()) as store:
        corpus = store.corpus("stories")
        corpus.ingest(DOCUMENTS, freeze=True, **request.param)
        corpus.ingest(later_documents())
        yield corpus


def assigned(corpus, word, **options):
    """Each use, and the sense whose vector is closest."""
    centres = np.stack([sense.vector for sense in corpus.senses(word, **options)])
    return [(use, int((centres @ use.vector).argmax()) + 1) for use in corpus.uses(word)]


def test_a_word_with_two_subjects_has_two_senses(corpus):
    senses = corpus.senses("amazon")
    topics = [JUNGLE if set(sense.words[:4]) <= JUNGLE else set(sense.words[:4]) <= MONEY for sense in senses]
    assert sorted(topics, key=str) == [True, JUNGLE]
    assert all("**Amazon**" in sense.passage for sense in senses)
    assert [sense[:5] for sense in corpus.senses("amazon")] == [sense[:5] for sense in senses]


def test_a_word_outside_the_vocabulary_has_senses_too(corpus):
    first, second = corpus.senses("zyxx")
    assert set(first.words) <= MONEY and set(second.words[:4]) <= WEATHER


@pytest.mark.parametrize(
    ("word", "period"), [("rain", "..2001"), ("loan", "..2001"), ("anyword", "all"), ("comet", "all")]
)
def test_a_word_with_one_subject_or_none_has_one_sense(corpus, word, period):
    assert [sense.share for sense in corpus.senses(word, period)] == [1]


@pytest.mark.parametrize("k", [None, 1, 4])
def test_counts_and_shares_are_those_of_the_closest_uses(corpus, k):
    uses = assigned(corpus, "amazon", k=k)
    counts = Counter(sense for _, sense in uses)
    assert len(counts) == (k or 2)
    assert [(row.sense, row.count, row.share) for row in corpus.senses("amazon", k=k)] == [
        (sense, count, pytest.approx(count / len(uses))) for sense, count in sorted(counts.items())
    ]
    for column, options in (("epoch", {}), ("facet", {"by": "facet"})):
        rows = corpus.sense_shares("amazon", k=k, **options)
        assert Counter({row[:2]: row.count for row in rows}) == Counter(
            (getattr(use, column), sense) for use, sense in uses
        )
        assert all(0 <= row.low <= row.share <= row.high <= 1 for row in rows if row.period != "2002")


def test_shares_cross_and_a_step_without_uses_has_none(corpus):
    early = next(row.sense for row in corpus.senses("amazon") if row.words[0] in JUNGLE)
    rows = [row for row in corpus.sense_shares("amazon") if row.sense == early]
    assert [row.share for row in rows] == [1] * 6 + [0] * 6 + [None]
    # Wilson's interval for ten documents out of ten.
    assert (rows[0].low, rows[0].high) == pytest.approx((10 / (10 + 1.96**2), 1))


def test_shares_by_saved_group(corpus):
    corpus.save_group("both", ["UK", "US"])
    rows = corpus.sense_shares("amazon", groups=["us", "both"], k=1)
    assert [(row.period, row.count) for row in rows] == [("us", 60), ("both", 120)]


def test_drivers_are_each_sides_company_with_true_counts(corpus):
    rows = corpus.drivers("amazon", "..1995", "1996..", topn=4)
    assert [row.side for row in rows] == ["before"] * 4 + ["after"] * 4
    assert {row.term for row in rows[:4]} <= JUNGLE and {row.term for row in rows[4:]} <= MONEY
    stop_words = set() if corpus.uses("the", missing="skip") else {"the", "of", "and"}
    near = Counter()
    for document in DOCUMENTS:
        terms = [term for term in document["text"].lower().replace(".", "").split() if term not in stop_words]
        if "amazon" in terms:
            place = terms.index("amazon")
            near.update((term, document["date"] > 1995) for term in terms[max(place - 5, 0) : place + 6])
    assert [row[3:] for row in rows] == [(near[row.term, False], near[row.term, True]) for row in rows]


def test_a_steady_word_has_no_drivers_to_speak_of(corpus):
    assert len(corpus.drivers("river", "1990..1992", "1993..1995")) <= 1


def test_examples_are_typical_of_a_period_a_contrast_or_a_sense(corpus):
    def years(rows):
        return {row.date.year > 1995 for row in rows}

    assert years(corpus.examples("amazon", "1994..")) == {True}
    assert years(corpus.examples("amazon", "1994..", against="2001")) == {False}
    for sense in corpus.senses("amazon"):
        rows = corpus.examples("amazon", sense=sense.sense)
        assert years(rows) == {sense.words[0] in MONEY} and rows[0].passage == sense.passage
        within = corpus.examples("amazon", "1990", sense=sense.sense, within="all")
        assert bool(within) == (sense.words[0] in JUNGLE)


def test_examples_hold_no_copies(corpus):
    passages = [row.passage for row in corpus.examples("zyxx", topn=None)]
    assert len(passages) == len(set(passages)) == 161


@pytest.mark.parametrize(
    ("function", "options", "cause"),
    [
        ("senses", {"k": 0}, "k cannot be 0"),
        ("uses", {"sample": -1}, "sample cannot be"),
        ("examples", {"sense": 3}, "no sense 3"),
        ("examples", {"k": 3}, "need a sense"),
        ("sense_shares", {"by": "party"}, "no field 'party'; it has epoch, facet"),
        ("sense_shares", {"by": "facet", "step": "decade"}, "not by both"),
        ("sense_shares", {"groups": ["FR"]}, 'has the facet "FR"'),
    ],
)
def test_mistakes_are_named(corpus, function, options, cause):
    with pytest.raises(ArgumentError, match=cause):
        getattr(corpus, function)("amazon", **options)
