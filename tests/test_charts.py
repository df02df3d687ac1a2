"""The charts show what the SQL functions return."""

from datetime import UTC, datetime
from xml.etree import ElementTree

import pytest
from drawn_corpora import MARKUP, ODD_NAME, ODD_TERMS, PHONE, PRISON, fill

import vecstore
from vecstore import charts
from vecstore.charts.files import RENDERERS, specification
from vecstore.charts.style import spoken
from vecstore.charts.time_axis import TimeAxis

ARGUMENTS = {
    "timeline": {"word": "cell"},
    "trajectory": {"word": "cell"},
    "drift": {"before": "2000", "after": "2001"},
    "explain_drift": {"word": "cell", "before": "2000", "after": "2001"},
    "equivalents": {"word": "cell", "source": "2000"},
    "association": {"words": ["cell"], "group_a": ["prison"], "group_b": ["phone"]},
}


@pytest.fixture(scope="module")
def store(new_database, tmp_path_factory):
    with vecstore.connect(new_database()) as store:
        fill(store, tmp_path_factory.mktemp("vectors"))
        yield store


@pytest.fixture
def news(store):
    return store.corpus("news")


def texts(chart):
    drawing = ElementTree.fromstring(RENDERERS["svg"](specification(chart)))
    return [" ".join(text.itertext()) for text in drawing.iterfind(".//{*}text")]


def records(chart, field):
    datasets = specification(chart)["datasets"].values()
    return [rows for rows in datasets if rows and field in rows[0]]


@pytest.mark.parametrize("analysis", charts.CHARTS)
def test_each_chart_is_valid_and_names_its_corpus(news, analysis):
    chart = charts.chart(news, analysis, **ARGUMENTS[analysis])
    assert chart.to_dict(validate=True)["title"]["text"]
    assert any("Corpus news" in text for text in texts(chart))


@pytest.mark.parametrize("analysis", sorted(set(charts.CHARTS) - {"trajectory"}))
def test_word2vec_corpora_are_drawn(store, analysis):
    chart = charts.chart(store.corpus("vectors"), analysis, **ARGUMENTS[analysis])
    assert any("Corpus vectors" in text for text in texts(chart))


@pytest.mark.parametrize("analysis", charts.CHARTS)
def test_an_empty_result_is_a_message(news, analysis):
    absent = {"word": "zebra"} if "word" in ARGUMENTS[analysis] else {"words": ["zebra"]}
    chart = charts.chart(news, analysis, **ARGUMENTS[analysis] | absent, missing="skip")
    assert any("Nothing to draw" in text for text in texts(chart))


def test_a_timeline_has_the_figures_of_sql_and_breaks_at_gaps(news):
    frequency = records(charts.timeline(news, "comet"), "run")[0]
    expected = {row.period: row.per_million for row in news.timeline("comet")}
    assert {row["period"]: row["value"] for row in frequency} == expected
    # The word is absent in 2001, which is a zero, and 2004 has no documents, which is a gap.
    assert [row["run"] for row in frequency] == [0, 0, 0, 0, 1, 1]


def test_only_a_significant_change_point_is_marked(news):
    assert any("a new use starts in 2003" in text for text in texts(charts.timeline(news, "cell")))
    assert not any("Dashed" in text for text in texts(charts.timeline(news, "wheat")))


def test_senses_form_bands_earliest_first(news):
    chart = charts.trajectory(news, "cell", topn=None, pool=12)
    (labels,) = [rows for rows in records(chart, "middle") if "period" not in rows[0]]
    order = [row["term"] for row in labels]
    assert {frozenset(order[:6]), frozenset(order[6:])} == {frozenset(PRISON), frozenset(PHONE)}
    assert labels[6]["middle"] - labels[5]["middle"] > 1.5
    assert records(charts.trajectory(news, "cell"), "rank")[0][0]["term"] in PRISON


def test_drift_keeps_the_order_and_intervals_of_sql(news):
    (rows,) = records(charts.drift(news, "..2002", "2003..", topn=3), "low")
    expected = news.drift("..2002", "2003..", topn=3)
    assert [(row["term"], row["low"], row["high"]) for row in rows] == [
        (r.term, r.low, r.high) for r in expected
    ]


def test_labels_keep_their_natural_order(store):
    shown = texts(charts.timeline(store.corpus("labels"), "cell"))
    assert [text for text in shown if text.startswith("t")] == ["t1", "t2", "t10", "t11"]


def test_odd_terms_stay_text(store):
    shown = texts(charts.trajectory(store.corpus(ODD_NAME), MARKUP, topn=None))
    assert {term.replace("\x01", "\ufffd") for term in ODD_TERMS[1:]} <= set(shown)


@pytest.mark.parametrize(
    ("step", "start", "end"),
    [
        ("1990s", "1990-01-01", "2000-01-01"),
        ("1990..1994", "1990-01-01", "1995-01-01"),
        ("0800", "0800-01-01", "0801-01-01"),
        ("2020-Q4", "2020-10-01", "2021-01-01"),
        ("2020-02", "2020-02-01", "2020-03-01"),
        ("2020-W01", "2019-12-30", "2020-01-06"),
        ("2020-02-29", "2020-02-29", "2020-03-01"),
        ("2020-03-14T06..2020-03-14T11", "2020-03-14T06", "2020-03-14T12"),
        ("2020-03-14T09:59", "2020-03-14T09:59", "2020-03-14T10"),
    ],
)
def test_steps_stand_at_their_dates(step, start, end):
    expected = tuple(
        datetime.fromisoformat(edge).replace(tzinfo=UTC).timestamp() * 1000 for edge in (start, end)
    )
    assert TimeAxis([step], "minute").spans[step] == expected


def test_a_corpus_of_every_fourth_year_has_no_gaps():
    years = ["2000", "2004", "2008", "2016"]
    assert TimeAxis(years, "year").runs(years) == [years[:3], years[3:]]


def test_periods_are_captioned_in_words():
    periods = ["..1899", "1950..@UK", "1990..1995", "2020-03..2020-06"]
    assert list(map(spoken, periods)) == ["up to 1899", "1950 onwards@UK", "1990–1995", "2020-03 to 2020-06"]


@pytest.mark.parametrize(
    ("name", "start"), [("a.PNG", b"\x89PNG"), ("a.svg", b"<svg"), ("a.html", b"<!doctype")]
)
def test_the_suffix_picks_the_format(news, tmp_path, name, start):
    charts.save(charts.timeline(news, "cell"), tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_bad_requests_name_their_cause(news, tmp_path):
    chart = charts.timeline(news, "cell")
    with pytest.raises(vecstore.ArgumentError, match=r"\.png, \.svg or \.html"):
        charts.save(chart, tmp_path / "chart.gif")
    with pytest.raises(vecstore.ArgumentError, match="No such file"):
        charts.save(chart, tmp_path / "absent" / "chart.svg")
    with pytest.raises(vecstore.ArgumentError, match="space has no chart"):
        charts.chart(news, "space")
