from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import vecstore
from vecstore import ArgumentError, CorpusError, InputError, PeriodError

DATES = {
    "year": ["1989", "1990", "1991", "1995", "1999", "2000", "2006", "2010"],
    "decade": ["1985", "1990", "2004"],
    "month": ["2019-12", "2020-01", "2020-03", "2020-04", "2020-06", "2020-07", "2020-12"],
    "week": ["2019-12-29", "2019-12-30", "2020-01-29", "2021-01-03", "2021-01-04"],
    "hour": ["2020-03-14T08:59", "2020-03-14T09:30", "2020-03-15T00:00"],
    "label": ["t1", "t2", "t10", "Late, really"],
}


@pytest.fixture(scope="module")
def store(new_database):
    """Document n of each corpus holds the term `dn`, so a space shows which documents it has."""
    with vecstore.connect(new_database()) as store:
        for epoch, dates in DATES.items():
            documents = [
                {"date": date, "facet": ("UK", "a@b, c")[number % 2], "text": f"d{number} word"}
                for number, date in enumerate(dates)
            ]
            store.corpus(epoch).ingest(documents, epoch=epoch, seeds="hashed", dim=4, stop_words="none")
        yield store


def selected(corpus, period):
    return "".join(sorted(row.term[1:] for row in corpus.space(period, min_count=1) if row.term != "word"))


@pytest.mark.parametrize(
    ("epoch", "period", "documents"),
    [
        ("year", "1990", "1"),
        ("year", " 1990 .. 1995 ", "123"),
        ("year", "..1990", "01"),
        ("year", "2006..", "67"),
        ("year", "1990s", "1234"),
        ("year", "1990,1995..1999,1999", "134"),
        ("year", "2000..2010,!2006", "57"),
        ("year", "!1990s", "0567"),
        ("year", "ALL", "01234567"),
        ("year", "all@uk", "0246"),
        ("year", "1990s@a@b, c", "13"),
        ("year", "1990-01..1991-12", "12"),
        ("year", "1990-1995", "123"),
        ("year", "1990–1995,!1991", "13"),
        ("year", "last 5 years", "67"),
        ("year", "Last year", "7"),
        ("year", "all@!UK", "1357"),
        ("year", '1990s@!"a@b, c"', "24"),
        ("month", "last 2 quarters", "56"),
        ("hour", "last 15 hours", "2"),
        ("label", '"Late, really",t1', "03"),
        ("decade", "1990..2009", "12"),
        ("month", "2020", "123456"),
        ("month", "2020,!2020-04", "12456"),
        ("month", "2020-03..2020-06", "234"),
        ("month", "2020-Q1", "12"),
        ("month", "2020@UK", "246"),
        ("week", "2020", "123"),
        ("week", "2020-W05", "2"),
        ("week", "2020-w53..", "34"),
        ("hour", "2020-03-14T09", "1"),
        ("hour", "2020-03-14", "01"),
        ("label", "t2..t10", "12"),
        ("label", "..T1", "03"),
        ("label", "Late, really", "3"),
    ],
)
def test_a_period_selects(store, epoch, period, documents):
    assert selected(store.corpus(epoch), period) == documents


@pytest.mark.parametrize(
    ("epoch", "period", "cause"),
    [
        *[("year", text, "malformed") for text in ("", "..", "1990-", "1990,", "1..2..3", "'; --", None)],
        ("month", "2020-13", "malformed"),
        ("week", "2021-W53", "malformed"),
        ("year", "0000", "malformed"),
        ("year", "1995..1990", "ends before"),
        ("year", "1990-05", "cuts an epoch"),
        ("decade", "1995", "cuts an epoch"),
        ("week", "2020-01", "cuts an epoch"),
        ("year", "1850", "holds no document"),
        ("year", "1990@UK", "holds no document"),
        ("label", "t3", "no epoch"),
    ],
)
def test_a_bad_period_names_the_cause_and_the_epochs(store, epoch, period, cause):
    with pytest.raises(PeriodError, match=f"{cause}.*has the epochs") as refusal:
        store.corpus(epoch).space(period)
    assert refusal.value.sqlstate == "VS001"
    assert refusal.value.hint


def test_an_unknown_facet_lists_the_known(store):
    with pytest.raises(PeriodError, match="has the facets UK"):
        store.corpus("year").space("all@FR")


@pytest.mark.parametrize(
    ("epoch", "step", "expected"),
    [
        ("year", "decade", {"1980s": 1, "1990s": 4, "2000s": 2, "2010s": 1}),
        ("year", "20 Years", {"1980..1999": 5, "2000..2019": 3}),
        ("month", "year", {"2019": 1, "2020": 6}),
        ("month", "2 quarters", {"2019-Q3..2019-Q4": 1, "2020-Q1..2020-Q2": 4, "2020-Q3..2020-Q4": 2}),
        ("week", "year", {"2019": 1, "2020": 3, "2021": 1}),
        ("hour", "12 hours", {"2020-03-14T00..2020-03-14T11": 2, "2020-03-15T00..2020-03-15T11": 1}),
        ("hour", "week", {"2020-W11": 3}),
        ("label", None, {"Late, really": 1, "t1": 1, "t2": 1, "t10": 1}),
    ],
)
def test_steps_are_aligned_and_named_as_periods(store, epoch, step, expected):
    corpus = store.corpus(epoch)
    assert [(row.period, row.count) for row in corpus.timeline("word", step)] == list(expected.items())
    assert {period: len(selected(corpus, period)) for period in expected} == expected


@pytest.mark.parametrize(
    ("epoch", "step"), [("year", "month"), ("year", "0 years"), ("week", "month"), ("label", "year")]
)
def test_a_step_that_does_not_fit_is_refused(store, epoch, step):
    with pytest.raises(PeriodError):
        store.corpus(epoch).timeline("word", step)


def test_the_corpus_is_the_argument_then_the_setting_then_the_only_one(store):
    with pytest.raises(CorpusError, match="decade, hour, label"):
        store.corpus().space()
    chosen = "SET LOCAL vecstore.corpus = 'hour'; SELECT count FROM vecstore.space(min_count => 3{})"
    assert store.sql(chosen.format("")) == [(3,)]
    assert store.sql(chosen.format(", corpus => 'year'")) == [(8,)]


def test_a_saved_period_stays_current(url):
    with vecstore.connect(url) as store:
        corpus = store.corpus("c")
        first = [{"id": n, "date": 1990 + n, "facet": "xy"[n % 2], "text": f"d{n} word"} for n in range(3)]
        corpus.ingest(first, seeds="hashed", stop_words="none")
        corpus.save_period("recent", "1991..")
        corpus.save_period("recent x", "recent@x")
        corpus.ingest([{"id": n, "date": 1990 + n, "facet": "x", "text": f"d{n} word"} for n in (0, 5)])
        corpus.retract([2])
        assert [selected(corpus, name) for name in ("recent", "recent x", "recent@y")] == ["15", "5", "1"]
        corpus.rebuild(dim=8)
        assert selected(corpus, "recent") == "15"
        with pytest.raises(PeriodError, match=r"recent.*cuts an epoch"):
            corpus.rebuild(epoch="decade")
        for name in ("1990", "all", "a,b", "1990s", ""):
            with pytest.raises(ArgumentError):
                corpus.save_period(name, "1991")
        corpus.drop_period("recent")
        assert store.sql("SELECT name, period FROM vecstore.saved_periods") == [("recent x", "1991..@x")]
        assert corpus.verify() == []


def sided(numbers, **more):
    return [{"id": n, "date": 1990 + n, "facet": "xyz"[n % 3], "text": f"d{n} word", **more} for n in numbers]


def test_groups_and_saved_names_are_items_of_a_period(vecstore_store):
    corpus = vecstore_store.corpus("c")
    corpus.ingest(sided(range(6)), seeds="hashed", stop_words="none")
    corpus.save_group("West", ["X", "y"])
    corpus.save_group("world", ["west", "z"])
    corpus.save_period("early", "..1991")
    corpus.save_period("lately", "last 2 years@west")
    corpus.ingest(sided([6]))
    periods = ["all@west", "all@!west", "all@world,!x", "early,1995", "!early", "lately", "last 2 years@west"]
    assert [selected(corpus, period) for period in periods] == [
        "01346",
        "25",
        "1245",
        "015",
        "23456",
        "4",
        "6",
    ]
    corpus.drop_group("West")
    assert vecstore_store.sql("SELECT name, facets FROM vecstore.groups") == [("world", ["x", "y", "z"])]
    with pytest.raises(PeriodError, match='unknown facet, "w"'):
        corpus.save_group("other", ["x", "w"])


def test_no_name_gets_a_second_meaning(vecstore_store):
    corpus = vecstore_store.corpus("c")
    corpus.ingest(sided([0], date="early"), epoch="label", seeds="hashed", stop_words="none")
    corpus.save_period("draft", "early")
    corpus.save_group("west", ["x"])
    for taken in ({"date": "draft"}, {"date": "Draft"}, {"date": "All"}, {"date": "late", "facet": "West"}):
        with pytest.raises(InputError, match=r'document "1": its .* already names a'):
            corpus.ingest(sided([1], **taken))
    for naming in (lambda: corpus.save_period("Early", "all"), lambda: corpus.save_group("X", ["x"])):
        with pytest.raises(ArgumentError, match="cannot be named"):
            naming()
    corpus.drop_period("draft")
    corpus.ingest(sided([1], date="draft"))
    assert selected(corpus, "draft") == "1"


def test_long_lists_of_ranges_and_facets(store):
    assert (
        selected(store.corpus("year"), ",".join(map(str, [*range(1001, 1991), *range(2007, 9999)] * 2)))
        == "017"
    )
    assert selected(store.corpus("year"), "1990s@" + ",".join(["UK"] * 10_000)) == "24"


@settings(max_examples=300)
@given(
    st.sampled_from(list(DATES)),
    st.lists(
        st.sampled_from(
            [*'.,!@"-–:Tsqw 0', "..", "1990", "2020", "9999", "0001", "03", "all", "last ", "UK", "t1"]
        )
        | st.sampled_from(["7", "999999", " days", " decades", "W53", "Q1"])
        | st.characters(codec="utf-8", exclude_characters="\0"),
        max_size=8,
    ).map("".join),
)
def test_any_text_is_a_period_or_a_period_error(store, epoch, period):
    with suppress(PeriodError):
        assert set(selected(store.corpus(epoch), period)) <= set("01234567")
