"""Drift finds a change of meaning, and nothing else: not noise, spelling, copies or the speakers."""

import numpy as np
import pytest

import vecstore

TOPICS, WORDS_OF_TOPIC, COMMON, LENGTH = 30, 20, 40, 40
YEARS = range(2000, 2012)
HALVES = ("..2005", "2006..")
# These two change places.
MOVED, DONOR = "t0w3", "t1w3"


def zipf(size):
    shares = 1 / np.arange(2, size + 2)
    return shares / shares.sum()


def texts(chance, number, topic_shares=None):
    """Each is about two topics, and half of its words are common to all."""
    for _ in range(number):
        topics = chance.choice(chance.choice(TOPICS, 2, p=topic_shares), LENGTH)
        own = chance.choice(WORDS_OF_TOPIC, LENGTH, p=zipf(WORDS_OF_TOPIC))
        common = chance.choice(COMMON, LENGTH, p=zipf(COMMON))
        yield [
            f"t{topic}w{word}" if is_own else f"c{other}"
            for topic, word, other, is_own in zip(
                topics, own, common, chance.random(LENGTH) < 0.5, strict=True
            )
        ]


def dated(seed=0, number=4800):
    """Documents whose dates are shuffled, as lists of terms."""
    chance = np.random.default_rng(seed)
    return [(int(chance.choice(YEARS)), words) for words in texts(chance, number)]


def moved(documents, years=range(2006, 2012)):
    swap = {MOVED: DONOR, DONOR: MOVED}
    return [
        (year, [swap.get(word, word) for word in words] if year in years else words)
        for year, words in documents
    ]


def ingest(corpus, documents, **options):
    corpus.ingest([{"date": year, "text": " ".join(words)} for year, words in documents], **options)
    return corpus


def flagged(rows):
    return {row.term for row in rows if row.q_value is not None and row.q_value < 0.05}


@pytest.fixture(scope="module")
def store(new_database):
    with vecstore.connect(new_database()) as store:
        yield store


@pytest.fixture(scope="module")
def shuffled(store):
    return ingest(store.corpus("shuffled"), dated())


@pytest.mark.parametrize("background", [True, False])
def test_shuffled_dates_show_no_change(shuffled, background):
    rows = shuffled.drift(*HALVES, background=background)
    assert len(rows) > 500
    assert np.mean([row.p_value < 0.05 for row in rows]) < 0.07
    assert 0.1 < np.mean([row.p_value < 0.25 for row in rows]) < 0.3
    assert np.mean([row.low <= 0 <= row.high for row in rows]) > 0.93
    assert abs(np.median([row.drift for row in rows])) < 0.005
    assert len(flagged(rows)) <= 1
    assert len(flagged(shuffled.change_points(background=background))) <= 1


def test_nothing_arrives_by_chance_or_from_one_document(shuffled, store):
    assert shuffled.emerging(*HALVES, direction="both") == []
    burst = [(2012, ["fad", "c1"] * 20), *((2012, words) for _, words in dated(1, 11))]
    assert ingest(store.corpus("burst"), dated(number=600) + burst).emerging("..2011", "2012") == []


def respelt(documents):
    """The commonest word and a tenth of the rest."""
    return [
        (year, [word + "x" if year > 2005 and word.endswith(("c0", "7")) else word for word in words])
        for year, words in documents
    ]


def repeated(documents):
    return documents + [each for each in documents if each[0] > 2005][::100] * 20


def with_footer(documents):
    footer = [f"t{topic}w{topic % 9}" for topic in range(10, 30)]
    return [(year, words + footer * (year > 2005)) for year, words in documents]


@pytest.mark.parametrize("spoil", [respelt, repeated, with_footer])
def test_spoilt_text_hides_no_change_and_makes_none(store, spoil):
    documents = spoil(moved(dated()))
    rows = ingest(store.corpus(spoil.__name__), documents).drift(*HALVES)
    assert {row.term for row in rows[:2]} == {MOVED, DONOR} <= flagged(rows)
    assert len(flagged(rows)) <= 2 + 0.01 * len(rows)
    assert rows[0].count_after == sum(words.count(rows[0].term) for year, words in documents if year > 2005)


def test_extracts_are_not_taken_for_independent_documents(store):
    chance, documents = np.random.default_rng(5), []
    for number in range(600):
        shares = np.bincount(chance.choice(TOPICS, 3), minlength=TOPICS) / 3
        extracts = list(texts(chance, 8, shares))
        documents += (
            [(2006, words) for words in extracts] if number % 2 else [(2005, np.concatenate(extracts))]
        )
    rows = ingest(store.corpus("extracts"), documents).drift(*HALVES, background=False)
    p_values = [row.p_value for row in rows if row.p_value is not None]
    assert len(p_values) > 400 and np.mean(np.less(p_values, 0.05)) < 0.07


def test_copies_that_the_seeds_never_saw_raise_no_alarm(store, shuffled):
    corpus = ingest(store.corpus("late copies"), repeated(dated()), seeds="corpus:shuffled")
    rows = corpus.drift(*HALVES, background=False)
    assert len(flagged(rows)) <= 0.01 * len(rows)


def test_the_background_shows_that_a_whole_period_differs(store):
    chance = np.random.default_rng(2)
    # Later, every topic shares its documents with the next one.
    late = [
        (
            2006,
            [
                f"t{(topic + chance.integers(2)) % TOPICS}w{word}"
                for word in chance.integers(WORDS_OF_TOPIC, size=20)
            ],
        )
        for topic in list(range(TOPICS)) * 80
    ]
    early = [
        (2005, [f"t{topic}w{word}" for word in chance.integers(WORDS_OF_TOPIC, size=20)])
        for topic in list(range(TOPICS)) * 80
    ]
    corpus = ingest(store.corpus("new source"), moved(early + late))
    rows, against_noise = (corpus.drift(*HALVES, background=each) for each in (True, False))
    assert len(flagged(against_noise)) > 0.9 * len(rows)
    assert MOVED in flagged(rows) and len(flagged(rows)) < 0.05 * len(rows)
    assert rows[0].typical_drift == pytest.approx(np.median([row.drift for row in rows]), rel=0.2)
    [alone] = corpus.drift(*HALVES, words=[rows[0].term])
    [_, step] = corpus.timeline(rows[0].term)
    for row in (alone, step):
        assert (row.p_value, row.typical_drift) == pytest.approx((rows[0].p_value, rows[0].typical_drift))


def test_facets_are_the_units_where_a_period_lists_several(store):
    chance = np.random.default_rng(3)
    speakers = [f"s{number}" for number in range(24)]
    interests = {speaker: chance.dirichlet(np.full(TOPICS, 0.3)) for speaker in speakers}
    documents = [
        {"date": year, "facet": speaker, "text": " ".join(words)}
        for speaker in speakers
        for words in texts(chance, 100, interests[speaker])
        for year, words in moved([(int(chance.choice([2005, 2006])), words)])
    ]
    corpus = store.corpus("speakers")
    corpus.ingest(documents)
    words, p_values = [f"c{number}" for number in range(6)] + ["t5w0", "t6w0"], []
    for _ in range(12):
        groups = ("all@" + ",".join(group) for group in chance.permutation(speakers).reshape(2, -1))
        p_values += [row.p_value for row in corpus.drift(*groups, words, background=False)]
    assert np.mean([p_value < 0.05 for p_value in p_values if p_value is not None]) <= 0.1

    # The same speakers on both sides cancel their own interests.
    everyone = "@" + ",".join(speakers)
    assert flagged(corpus.drift("2005" + everyone, "2006" + everyone)) == {MOVED, DONOR}
    assert flagged(corpus.change_points([MOVED, "t5w0"], within="all" + everyone)) == {MOVED}


def test_a_word_may_have_several_breaks(store):
    corpus = ingest(store.corpus("back"), moved(dated(), range(2003, 2009)))
    assert len(corpus.change_points([MOVED])) == 1
    rows = corpus.change_points([MOVED], breaks=5)
    assert sorted((row.earliest, row.period, row.latest) for row in rows) == [("2003",) * 3, ("2009",) * 3]
    with pytest.raises(vecstore.ArgumentError, match="breaks"):
        corpus.change_points(breaks=0)


def test_a_date_in_a_gap_has_a_range_and_long_series_are_sifted(store):
    days = np.arange("2000-01-01", "2001-06-01", dtype="datetime64[D]").astype(str)
    chance, documents = np.random.default_rng(4), []
    for words in texts(chance, 1500, np.array([0.2] * 5 + [0] * (TOPICS - 5))):
        day = str(chance.choice(days))
        [(_, words)] = moved([(0, words)], [0] if day >= "2000-09-15" else [])
        documents.append((day, [word for word in words if word != MOVED or not "2000-08" < day < "2000-10"]))
    corpus = ingest(store.corpus("daily"), documents, epoch="day", dim=40)
    rows = corpus.change_points()
    assert flagged(rows) == {MOVED, DONOR}
    assert all(row.earliest <= row.period <= row.latest for row in rows)
    [row] = corpus.change_points([MOVED])
    assert "2000-07" < row.earliest <= "2000-08-01" and "2000-10" < row.period <= row.latest < "2000-11"
    assert row[:3] in [each[:3] for each in rows]


def test_names_and_formulae_are_marked_and_can_be_left_out(store):
    def written(year, words):
        words = [word.capitalize() if word.startswith("t2w") else word for word in words]
        return year, [words[0].capitalize(), *words[1:], *["so", "says", "t3w9", "to", "all"] * (year > 2005)]

    corpus = ingest(store.corpus("kinds"), [written(*each) for each in dated()])
    kinds = {row.term: row.kind for row in corpus.drift(*HALVES)}
    assert {kinds[f"t2w{number}"] for number in range(10)} == {"name"}
    assert kinds["t3w9"] == "formula"
    words = {term for term, kind in kinds.items() if kind == "word"}
    assert words == {term for term in kinds if not term.startswith("t2w")} - {"t3w9"}
    assert {row.term for row in corpus.drift(*HALVES, ordinary=True)} == words
    assert [row.term for row in corpus.change_points(["t2w0", "c0"], ordinary=True)] == ["c0"]


def test_a_term_flooded_by_misprints_shows_no_change(store):
    def scanned(common, misprint):
        chance = np.random.default_rng(0)
        for year, words in dated(number=8000):
            words = [misprint if word == "t0w19" else word for word in words]
            for place in (5, 20, 35):
                misread = year > 2005 and chance.random() < 0.008
                words[place:place] = ["will", misprint if misread else common, "be"]
            yield year, words

    corpus = ingest(store.corpus("scanned"), list(scanned("not", "hot")))
    [row] = corpus.drift(*HALVES, ["hot"])
    assert (row.kind, row.low, row.p_value) == ("misprint", 0, 1)
    assert [(row.kind, row.q_value) for row in corpus.change_points(["hot"])] == [("misprint", 1)]

    for common, other in [("not", "never"), ("아니", "아직")]:
        [row] = ingest(store.corpus(other), list(scanned(common, other))).drift(*HALVES, [other])
        assert row.kind != "misprint" and row.p_value < 0.05


def test_citations_and_initials_are_no_ordinary_words(store):
    cited = [(year, [*words[:9], "[ibid.,", *words[9:]]) for year, words in dated(number=600)]
    signed = [(year, [*words, *["q"] * (number % 100 == 0)]) for number, (year, words) in enumerate(cited)]
    rows = ingest(store.corpus("cited"), signed).drift(*HALVES, ["ibid", "q", "c0"])
    assert {row.term: row.kind for row in rows} == {"ibid": "name", "q": "name", "c0": "word"}
