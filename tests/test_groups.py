"""Comparing groups, and the intervals on similarity and association."""

import random

import numpy as np
import pytest
import reference
import stories
from scipy.stats import norm

import vecstore
from vecstore import ArgumentError

NORTH, SOUTH = ([f"{side}{number}" for number in range(12)] for side in "ns")
TOPICS = list(stories.TOPICS.values())


def speeches():
    """Each speaker has pet words. `bank` differs by side, and `trend` by year; the south speaks later."""
    chance = random.Random(3)
    for speaker in NORTH + SOUTH:
        pets, is_south = chance.sample([word for topic in TOPICS for word in topic], 3), speaker in SOUTH
        for year in range(2000 + 2 * is_south, 2006 + 2 * is_south):
            subjects = {"bank": TOPICS[is_south and chance.random() < 0.6], "trend": TOPICS[year > 2003]}
            for word, topic in (subjects | {f"plain{n}": chance.choice(TOPICS) for n in range(3)}).items():
                words = chance.choices(topic + pets, k=16)
                text = " ".join([*words[:8], word, *words[8:]])
                yield {"date": year, "facet": speaker[0], "Speaker": speaker, "text": text}


@pytest.fixture(scope="module")
def corpus(new_database):
    with vecstore.connect(new_database()) as store:
        store.corpus("c").ingest(speeches(), field="Speaker", dim=60)
        yield store.corpus("c")


def test_a_difference_is_found_and_one_of_date_alone_is_not(corpus):
    bank, trend = corpus.compare(["trend", "bank"], "speaker", NORTH, SOUTH)
    assert (bank.term, bank.count_a, bank.count_b) == ("bank", 72, 72)
    assert bank.q_value < 0.01 and 0 < bank.low < bank.drift < bank.high
    assert trend.p_value > 0.05 and trend.low < 0
    for control in ("none", "decade"):
        assert corpus.compare(["trend"], "speaker", NORTH, SOUTH, control=control)[0].p_value < 0.05


def test_speakers_pet_words_make_no_false_alarms(corpus):
    chance, words = np.random.default_rng(0), ["plain0", "plain1", "plain2"]
    groups = [chance.permutation(NORTH + SOUTH).reshape(2, -1) for _ in range(30)]
    p_values = [row.p_value for pair in groups for row in corpus.compare(words, "speaker", *pair)]
    assert np.mean(np.less(p_values, 0.05)) <= 0.1


def test_the_test_is_a_regression_with_clustered_errors(corpus):
    uses = corpus.uses("plain0")
    vectors = np.stack([use.vector[-24:] for use in uses]).astype(float)
    speakers, years = np.array([(use.fields["Speaker"], use.epoch) for use in uses]).T
    strata = (years[:, None] == np.unique(years)).astype(float)
    demean = np.eye(len(uses)) - strata @ np.linalg.pinv(strata)
    lean, residuals = demean @ np.isin(speakers, SOUTH), demean @ vectors
    effect = lean @ residuals / (lean @ lean)
    scaled = residuals * (lean / (lean @ lean) / np.sqrt(demean.diagonal()))[:, None]
    pulls = (speakers[:, None] == np.unique(speakers)).T @ scaled
    products = pulls @ pulls.T
    noise = products.trace() * len(pulls) / (len(pulls) - 2)
    spread = 2 * ((products**2).sum() - (products.diagonal() ** 2).sum()) / noise**2 / 9
    expected = norm.sf((np.cbrt(effect @ effect / noise) - 1 + spread) / np.sqrt(spread))
    assert corpus.compare(["plain0"], "speaker", NORTH, SOUTH)[0].p_value == pytest.approx(expected, rel=0.01)


def test_groups_may_be_saved_or_be_facets(corpus):
    corpus.save_group("north", NORTH)
    listed = corpus.compare(["bank"], "speaker", NORTH, SOUTH)
    assert corpus.compare(["bank"], "speaker", ["North"], [each.upper() for each in SOUTH]) == listed
    assert corpus.compare(["bank"], "facet", ["n"], ["s"])[0].drift == pytest.approx(
        listed[0].drift, abs=0.05
    )


def test_too_few_documents_give_counts_alone(corpus):
    assert corpus.compare(["bank"], "speaker", ["n0"], ["s0"]) == [("bank", *[None] * 5, 6, 6)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("speaker", ["n0", "n1"], ["n1"]), 'both groups hold "n1"'),
        (("speaker", ["n0"], ["west"]), 'has the Speaker "west"'),
        (("speaker", [], ["n0"]), "no members"),
        (("party", ["n0"], ["n1"]), "no field 'party'; it has epoch, facet, Speaker"),
        (("speaker", ["n0"], ["n1"], "all", "speaker"), "cannot be the control"),
    ],
)
def test_mistakes_are_named(corpus, arguments, cause):
    with pytest.raises(ArgumentError, match=cause):
        corpus.compare(["bank"], *arguments)


def test_similarities_are_the_plain_cosines_with_intervals_that_cover_the_truth(corpus):
    rows = corpus.similarities("rain", ["wind", "loan", "plain0"])
    for row in rows:
        vectors = (corpus.get_vector(word, row.period) for word in ("rain", row.term))
        assert row.similarity == pytest.approx(reference.cosine(*vectors), abs=1e-5)
        assert -1 <= row.low <= row.similarity <= row.high <= 1
    assert np.mean([row.low <= corpus.similarity("rain", row.term) <= row.high for row in rows]) >= 0.9


def test_series_split_by_group(corpus):
    rows = corpus.similarities("bank", ["loan"], "decade", groups=["n", "s"])
    assert [(row.group_name, row.similarity) for row in rows] == [
        (side, pytest.approx(corpus.similarity("bank", "loan", f"all@{side}"))) for side in "ns"
    ]
    north, south = corpus.association_tally(["bank"], TOPICS[0], TOPICS[1], measure="mean", groups=["n", "s"])
    assert (north.group_name, north.leans_to) == ("n", "a") and north.low > max(0, south.high)


def test_a_leaning_that_is_noise_has_an_interval_around_zero(corpus):
    rows = corpus.association(["plain0", "plain1", "plain2"], TOPICS[0][:4], TOPICS[0][4:])
    assert np.mean([row.low < 0 < row.high for row in rows]) >= 0.9
