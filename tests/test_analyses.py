"""Each SQL function against the reference, with the sums folded and while they are still deltas."""

import math
import re
from collections import Counter

import numpy as np
import psycopg
import pytest
import reference
import stories
from pytest import approx
from reference import Sums, cosine, unit

import vecstore
from vecstore import ArgumentError, PeriodError, TermError, UnsupportedError, VecstoreWarning

EARLY, LATE = range(1990, 1996), range(1996, 2002)
DOCUMENTS = stories.documents()
TOLERANCE = {"rel": 1e-3, "abs": 1e-5}


@pytest.fixture(scope="module", params=["learned", "hashed", "uncompacted"])
def corpus(request, new_database):
    url = new_database()
    with vecstore.connect(url) as store, psycopg.connect(url) as other:
        corpus = store.corpus("stories")
        if request.param == "learned":
            corpus.ingest(DOCUMENTS, dim=32, order=True)
        else:
            corpus.ingest(DOCUMENTS[::2], seeds="hashed", stop_words=["The", "of"], order=True)
            if request.param == "uncompacted":
                other.execute("SELECT FROM vecstore._parts WHERE kind = 'total' FOR UPDATE")
            corpus.ingest([*DOCUMENTS, {"id": "gone", "date": 1991, "text": "comet rain ghost"}])
            corpus.retract(["gone"])
        [(deltas,)] = store.sql("SELECT count(*) FROM vecstore._parts WHERE kind = 'delta'")
        assert bool(deltas) == (request.param == "uncompacted")
        yield corpus


@pytest.fixture(scope="module")
def model(corpus):
    return reference.Model(corpus, DOCUMENTS)


@pytest.fixture(scope="module")
def sql(corpus):
    return vecstore.Store(corpus.database).sql


def assert_neighbours(rows, expected):
    assert [(row.rank, row.term) for row in rows] == [(n, term) for n, (term, _) in enumerate(expected, 1)]
    assert [row.similarity for row in rows] == approx([score for _, score in expected], **TOLERANCE)


@pytest.mark.parametrize(
    ("period", "years", "facet"), [("all", None, None), ("1991", [1991], None), ("..1995@UK", EARLY, "UK")]
)
@pytest.mark.parametrize("min_count", [1, 5, 20])
def test_space_and_most_similar(corpus, model, period, years, facet, min_count):
    space = model.space(years, facet, min_count)
    assert {row.term: (row.count, row.vector.tolist()) for row in corpus.space(period, min_count)} == {
        term: (sums.count, sums.vector.tolist()) for term, sums in space.items()
    }
    expected = model.closest(model.space(years, facet)["rain"].vector, space, 6, ["rain"])
    assert_neighbours(corpus.most_similar("RAIN", period, 6, min_count), expected)


def test_views(model, sql):
    rows = sql("SELECT epoch, facet, term, count, vector::real[] FROM vecstore.term_vectors")
    assert {row[:3]: row[3:] for row in rows} == {
        k: (s.count, s.vector.tolist()) for k, s in model.rows.items()
    }
    assert dict(sql("SELECT term, count FROM vecstore.terms")) == {
        t: s.count for t, s in model.space().items()
    }
    assert sql("SELECT epoch, documents, tokens, terms FROM vecstore.epochs ORDER BY sort_key") == [
        (
            str(year),
            30,
            model.tokens[str(year), "UK"] + model.tokens[str(year), "US"],
            len(model.space([year])),
        )
        for year in stories.YEARS
    ]
    assert sql("SELECT facet, documents FROM vecstore.facets ORDER BY 1") == [("UK", 180), ("US", 180)]
    assert dict(sql("SELECT id, text FROM vecstore.documents")) == {d["id"]: d["text"] for d in DOCUMENTS}


def test_vectors_and_arithmetic(corpus, model, sql):
    space = model.space(min_count=5)
    rain, loan, vine = (space[term].vector for term in ("rain", "loan", "vine"))
    assert corpus.similarity("rain", "loan") == approx(cosine(rain, loan), **TOLERANCE)
    assert corpus.embed(["rain", "Loan"]) == approx(unit(rain) + unit(loan), **TOLERANCE)
    assert_neighbours(corpus.nearest(rain + 2 * vine), model.closest(rain + 2 * vine, space, 10))
    expected = model.closest(unit(rain) + unit(loan) - unit(vine), space, 10, ["rain", "loan", "vine"])
    assert_neighbours(corpus.most_similar("rain", plus=["loan"], minus=["vine"]), expected)
    weighted = (
        "SELECT (vecstore.scale(vecstore.get_vector('rain'), 0.5) + vecstore.get_vector('loan'))::real[]"
    )
    assert sql(weighted)[0][0] == approx(0.5 * rain + loan)


def test_analogy_and_equivalents(corpus, model):
    source, rows = model.space([1992], None, 5), corpus.equivalents("andrew", "1992", 2)
    query, tokens = source["andrew"], Counter()
    for (year, _), count in model.tokens.items():
        tokens[int(year)] += count

    def expected(year):
        def score(match):
            sums = space[match[0]]
            rivals = [*source.values(), model.space([1992]).get(match[0], query)]
            lead = max(cosine(sums.vector, rival.vector) for rival in rivals) - match[1]
            rarity = abs(math.log(sums.count / tokens[year] / query.count * tokens[1992]))
            return match[1] - 0.5 * lead - 0.03 * rarity

        space = model.space([year], None, 5)
        return sorted(model.closest(query.vector, space, 20), key=score, reverse=True)

    matches = corpus.analogy("andrew", "1992", "2000")
    assert_neighbours(matches, expected(2000)[:10])
    assert 0 < sum(row.confidence for row in matches) <= 1
    for year in stories.YEARS:
        assert_neighbours([row for row in rows if row.period == str(year)], expected(year)[:2])


def test_a_trajectory_is_each_steps_neighbours(corpus):
    rows = corpus.trajectory("amazon", 3, step="4 years")
    periods = ["1988..1991", "1992..1995", "1996..1999", "2000..2003"]
    assert rows == [(period, *row) for period in periods for row in corpus.most_similar("amazon", period, 3)]


def test_delpechs_trajectory(corpus, model):
    total = model.space(min_count=5)
    pool = dict(model.closest(total["amazon"].vector, total, 12, ["amazon"]))
    rows = corpus.trajectory("amazon", 3, 12)
    for year in stories.YEARS:
        space = {term: sums for term, sums in model.space([year], None, 5).items() if term in pool}
        expected = model.closest(total["amazon"].vector, space, 3)
        assert_neighbours([row for row in rows if row.period == str(year)], expected)


def test_timeline(corpus, model):
    rows = corpus.timeline("amazon", "6 years", within="1992..")
    spans = [range(1992, 1998), range(1998, 2002)]
    spaces = [model.space(years) for years in spans]
    assert [row.period for row in rows] == ["1992..1997", "1998..2003"]
    for row, years, space in zip(rows, spans, spaces, strict=True):
        sums = space["amazon"]
        tokens = sum(count for (year, _), count in model.tokens.items() if int(year) in years)
        assert row[1:4] == approx(
            (sums.count, 1e6 * sums.count / tokens, sums.vector @ sums.vector), **TOLERANCE
        )
    expected = model.contrast(spaces[0]["amazon"], spaces[1]["amazon"], *spaces)[0]
    assert [row.drift for row in rows] == [None, approx(expected, **TOLERANCE)]


def test_a_gap_in_a_series_still_has_a_row(corpus):
    assert [row.count for row in corpus.timeline("comet")[:4]] == [1, 0, 1, 0]
    assert corpus.timeline("comet")[1] == ("1991", 0, 0, *[None] * 5)
    assert [row for row in corpus.trajectory("comet") if row.period == "1991"] == [
        ("1991", None, None, None, None)
    ]


@pytest.mark.parametrize("by_facet", [False, True])
def test_drift(corpus, model, by_facet):
    periods = ("all@UK", "all@US") if by_facet else ("..1995", "1996..")
    early, late = (
        (model.space(facet=f) for f in ("UK", "US")) if by_facet else map(model.space, (EARLY, LATE))
    )
    rows = corpus.drift(*periods)
    assert {row.term for row in rows} == {
        t for t in early if min(early[t].count, late.get(t, Sums()).count) >= 20
    }
    # The copies of "The Supreme Court's ruling stands" count as one document.
    assert ("ruling" in {row.term for row in rows if row.drift is None}) == bool(model.settings.topic_dim)
    rows = [row for row in rows if row.drift is not None]
    for row in rows:
        a, b = early[row.term], late[row.term]
        drift, interval, p_value, _ = model.contrast(a, b, early, late, row.typical_drift)
        assert row[1:5] == approx((drift, *interval, p_value), **TOLERANCE)
        assert row[6:9] == approx((cosine(a.vector, b.vector), a.count, b.count), **TOLERANCE)
    assert [row.q_value for row in rows] == approx(reference.q_values([row.p_value for row in rows]))
    assert [row.low for row in rows] == sorted((row.low for row in rows), reverse=True)
    assert [row.term for row in rows if row.q_value < 0.001] == ([] if by_facet else ["amazon"])
    assert corpus.drift(*periods, words=["Amazon"])[0][:5] == next(r[:5] for r in rows if r.term == "amazon")


def test_drift_needs_eight_documents_and_separate_periods(corpus):
    with pytest.warns(VecstoreWarning, match="--split"):
        [row] = corpus.drift("1990", "1992", words=["comet"])
    assert row[1:6] == (None,) * 5
    assert math.isfinite(row.similarity)
    with pytest.raises(PeriodError, match="overlap, for example in 1995"):
        corpus.drift("..1995", "1995..@UK")


def test_explain_drift(corpus):
    early, late = (
        {row.term: row.rank for row in corpus.most_similar("amazon", p, 14)} for p in ("1990", "2001")
    )
    status = {(True, False): "lost", (True, True): "kept", (False, True): "gained"}
    assert set(corpus.explain_drift("amazon", "1990", "2001", 14)) == {
        (term, status[term in early, term in late], early.get(term), late.get(term)) for term in early | late
    }


def test_change_points(corpus, model):
    cuts = {year: (model.space(range(year)), model.space(range(year, 2002))) for year in stories.YEARS[1:]}
    rows, p_values = corpus.change_points(background=False), []
    for row in rows:
        tried = []
        for year, (early, late) in cuts.items():
            a, b = early.get(row.term, Sums()), late.get(row.term, Sums())
            if min(a.count, b.count) >= 20 and (contrast := model.contrast(a, b, early, late)):
                drift, _, p_value, distance = contrast
                explained = distance / (1 / a.weight + 1 / b.weight)
                tried.append((explained, str(year), drift, p_value, math.log(a.weight / b.weight)))
        _, _, drift, p_value, _ = next(each for each in tried if each[1] == row.period)
        assert row.drift == approx(drift, **TOLERANCE)
        assert row.earliest <= max(tried)[1] <= row.latest
        assert row.earliest <= row.period <= row.latest
        p_values.append(min(1, p_value * min(len(tried), 1 + 2 * (tried[-1][-1] - tried[0][-1]))))
    assert [row.q_value for row in rows] == approx(reference.q_values(p_values), **TOLERANCE)
    assert [row[:2] for row in rows if row.q_value < 0.001] == [("amazon", str(stories.CHANGE))]
    assert corpus.change_points(["comet"]) == [("comet", *[None] * 5, "word", None)]


def test_emerging(corpus, model):
    [row] = corpus.emerging("..1995", "1996..", topn=1)
    sums = model.space(LATE)["katrina"]
    early, late = (
        sum(n for (y, _), n in model.tokens.items() if int(y) in years) + 1 for years in (EARLY, LATE)
    )
    error = math.sqrt(sums.copies() * sums.weight_squares / sums.weight**2 + 2)
    score = (math.log((sums.count + 0.5) / 0.5 * early / late) - 1.96 * error) / math.log(2)
    [(closest, _)] = model.closest(sums.vector, model.space(EARLY, None, 5), 1)
    assert row == ("katrina", 0, 60, approx(score), "andrew" if closest == "andrew" else None)
    assert corpus.emerging("1996..", "..1995", direction="falling") == [
        ("katrina", 60, 0, approx(-score), None)
    ]
    assert {row.term for row in corpus.emerging("..1995", "1996..", direction="both")} == {
        "andrew",
        "katrina",
    }


def test_a_watch_list_has_a_row_for_every_word(corpus):
    words = ["katrina", "rain", "comet", "yen"]
    for function in (corpus.drift, corpus.emerging):
        with pytest.raises(TermError, match="never seen"):
            function("1993..1995", "1996..", words=words)
        rows = {row.term: row for row in function("1993..1995", "1996..", words=words, missing="keep")}
        counts = [(rows[word].count_before, rows[word].count_after) for word in ("katrina", "comet", "yen")]
        assert counts == [(0, 60), (0, 0), (0, 0)]
        assert function("1993..1995", "1996..", words=["comet"])[0][0] == "comet"
    assert [rows[word].score for word in words[1:]] == [0, None, None]
    assert [row.term for row in corpus.drift("1993..1995", "1996..", words, missing="skip")] == ["rain"]


@pytest.mark.parametrize(("measure", "combine"), [("max", max), ("mean", np.mean)])
def test_association(corpus, model, measure, combine):
    groups = [stories.TOPICS["jungle"][:3], stories.TOPICS["money"][:3]]
    with pytest.warns(VecstoreWarning, match="group_b.*yen"):
        rows = corpus.association(["amazon"], groups[0], [*groups[1], "yen"], measure=measure)
    for row, year in zip(rows, stories.YEARS, strict=True):
        space = model.space([year])
        a, b = (combine([cosine(space["amazon"].vector, space[term].vector) for term in g]) for g in groups)
        assert row[:2] == (str(year), "amazon")
        assert row[2:5] == approx((a, b, a - b), **TOLERANCE)
    [tally] = corpus.association_tally(["amazon"], *groups, period="1994..", measure=measure)
    assert tally[:5] == ("b", "amazon", 2, 6, approx(np.mean([row.leaning for row in rows[4:]])))
    with pytest.raises(TermError, match="no member of group_a"):
        corpus.association(["amazon"], ["yen", "euro"], groups[1])


@pytest.mark.parametrize("shift", [-2, -1, 1, 2])
def test_positional(corpus, model, shift):
    space = model.space(EARLY, None, 5)
    order = sum(v for (year, _, term), v in model.order.items() if term == "court" and int(year) in EARLY)
    order = order - space["court"].count * reference.hashed_seed("court", 300)
    scores = {
        term: min(sums.count, order @ np.roll(reference.hashed_seed(term, 300), shift) / 300)
        / space["court"].count
        for term, sums in space.items()
    }
    rows = corpus.positional("court", shift, "..1995", topn=None)
    assert {row.term: row.score for row in rows} == approx(scores, **TOLERANCE)
    assert [row.score for row in rows] == sorted((row.score for row in rows), reverse=True)


def test_fill(corpus):
    assert [row[:3] for row in corpus.fill("? court ? stands", topn=1)] == [
        (1, 1, "supreme"),
        (3, 1, "ruling"),
    ]
    with pytest.raises(ArgumentError):
        corpus.fill("? ? ? court")


def test_examples_are_spread_over_documents(corpus):
    rows = corpus.examples("court", topn=4)
    assert len({row.document for row in rows}) == 4
    assert all("Supreme **Court**'s ruling" in row.passage for row in rows)
    everything = corpus.examples("rain", "1990@UK", topn=None)
    uses = {d["id"]: reference.tokenize(d["text"]).count("rain") for d in DOCUMENTS[:30:2]}
    assert Counter(row.document for row in everything) == +Counter(uses)


@pytest.mark.parametrize(
    ("word", "period", "reason"),
    [
        ("rian", "all", "never seen.*near spellings: rain"),
        ("ghost", "all", "never seen"),
        ("katrina", "1990", "absent from period"),
        ("a(b\\", "all", "never seen"),
        ("?!", "all", "holds no word"),
    ],
)
def test_a_missing_word_gives_its_reason_or_is_skipped(corpus, word, period, reason):
    for function, arguments in [
        (corpus.get_vector, (word, period)),
        (corpus.similarity, ("rain", word, period)),
        (corpus.embed, ([word], period)),
        (corpus.most_similar, (word, period)),
        (corpus.analogy, (word, period, "2000")),
        (corpus.equivalents, (word, period)),
        (corpus.explain_drift, (word, "1990", "2000")),
        (corpus.positional, (word, 1, period)),
        (corpus.examples, (word, period)),
    ]:
        with pytest.raises(TermError, match=reason):
            function(*arguments)
        assert not function(*arguments, missing="skip")
    for function in (corpus.timeline, corpus.trajectory, corpus.change_points):
        with pytest.raises(TermError, match=reason):
            function(word, within=period)
        assert function(word, within=period, missing="skip") == []


def test_functions_compose_in_a_read_only_transaction(sql):
    sql("""
        CREATE VIEW public.changed AS
        SELECT changed.term, neighbour.term AS neighbour
        FROM vecstore.drift('..1995', '1996..') AS changed,
            LATERAL vecstore.most_similar(changed.term, '1996..', 1, missing => 'skip') AS neighbour
        WHERE changed.q_value < 0.001""")
    [(term, neighbour)] = sql("SET TRANSACTION READ ONLY; SET LOCAL search_path = ''; TABLE public.changed")
    assert (term, neighbour in stories.TOPICS["money"]) == ("amazon", True)


def test_stop_words_zero_vectors_and_bad_arguments(url):
    with vecstore.connect(url) as store:
        corpus = store.corpus("c")
        texts = ["alone"] * 5 + ["the twin x", "the twine x"] * 5
        corpus.ingest([{"date": 2000, "text": text} for text in texts], seeds="hashed", stop_words=["the"])
        assert [row.term for row in corpus.nearest(corpus.get_vector("twine"), topn=None)] == [
            "twin",
            "twine",
            "x",
        ]
        for word, reason in (("The", "stop word"), ("alone", "no context")):
            with pytest.raises(TermError, match=reason):
                corpus.most_similar(word)
        for arguments in ({"topn": -1}, {"missing": "maybe"}, {"min_count": None}):
            with pytest.raises(ArgumentError):
                corpus.most_similar("x", **arguments)
        for query in ([1, 2], [0] * 300):
            with pytest.raises(ArgumentError):
                corpus.nearest(query)
        with pytest.raises(UnsupportedError, match="--order"):
            corpus.positional("x")


@pytest.mark.parametrize(
    ("word", "text", "marked"),
    [
        ("art", "Artful part of pop-art, art-deco, art'll; 'Art' too", "'**Art**' too"),
        ("café", "Un CAFE\u0301, merci", "Un **CAFÉ**, merci"),
        ("don't", "I DON’T know", "I **DON’T** know"),
        ("мир", "Миру нужен МИР.", "нужен **МИР**."),
        ("भाषा", "भाषाएँ और भाषा।", "और **भाषा**।"),
        ("İstanbul", "to İstanbul's port", "to **İstanbul**'s port"),
        ("cooperate", "we co\xadoperate--now", "**co\xadoperate**--now"),
    ],
)
def test_examples_mark_what_the_tokenizer_counted(url, word, text, marked):
    with vecstore.connect(url) as store:
        store.corpus("c").ingest({"date": 2000, "text": text}, seeds="hashed", stop_words="none")
        [row] = store.corpus("c").examples(word)
        assert marked in row.passage


def test_examples_from_a_long_document_keep_their_context(url):
    words = [f"слово{number} and" for number in range(30_000)]
    with vecstore.connect(url) as store:
        corpus = store.corpus("c")
        corpus.ingest({"date": 2000, "text": " ".join(words)}, seeds="hashed", dim=2, stop_words="none")
        rows = corpus.examples("and", topn=200)
        assert len(rows) == 200
        around = {re.search(r"слово(\d+) \*\*and\*\* слово(\d+)", row.passage).groups() for row in rows}
        assert len(around) == 200 and all(int(before) + 1 == int(after) for before, after in around)
        assert corpus.examples("Слово29999")[0].passage.endswith("слово29998 and **слово29999** and")
