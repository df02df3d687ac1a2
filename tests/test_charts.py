"""The charts show what the SQL functions return."""

from datetime import UTC, datetime
from xml.etree import ElementTree

import pytest
from drawn_corpora import MARKUP, ODD_NAME, ODD_TERMS, PHONE, PRISON, fill

import vecstore
from vecstore import charts
from vecstore.charts.captions import spoken
from vecstore.charts.files import RENDERERS, specification
from vecstore.charts.time_axis import TimeAxis
from vecstore.cli.analyses import commands

ARGUMENTS = {
    "timeline": {"word": "cell"},
    "frequency": {"word": "cell"},
    "trajectory": {"word": "cell"},
    "drift": {"before": "2000", "after": "2001"},
    "explain_drift": {"word": "cell", "before": "2000", "after": "2001"},
    "equivalents": {"word": "cell", "source": "2000"},
    "association": {"words": ["cell"], "group_a": ["prison"], "group_b": ["phone"]},
    "similarities": {"word": "cell", "others": ["prison", "phone"]},
    "sense_shares": {"word": "cell"},
    "drivers": {"word": "cell", "before": "..2002", "after": "2003.."},
    "compare": {"words": ["cell"], "field": "side", "group_a": ["north"], "group_b": ["south"]},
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


@pytest.mark.parametrize(
    "analysis", sorted(set(charts.CHARTS) - {"sense_shares", "drivers", "compare", "frequency"})
)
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


def test_senses_are_stacked_with_the_shares_of_sql(news):
    chart = charts.sense_shares(news, "cell", k=2)
    (parts,) = records(chart, "start")
    expected = {(row.period, row.sense): row.share for row in news.sense_shares("cell", k=2)}
    assert {(part["period"], part["sense"]): part["top"] - part["bottom"] for part in parts} == pytest.approx(
        expected
    )
    assert [part["top"] for part in parts if part["sense"] == 2] == pytest.approx([1] * 6)
    # 2004 has no documents.
    assert {point["run"] for point in records(chart, "run")[0]} == {0, 1}
    legend = {f"{sense.sense}. {', '.join(sense.words)}" for sense in news.senses("cell", k=2)}
    assert legend <= set(texts(chart))


def test_senses_by_group_name_each_group_and_say_where_uses_are_few(news):
    shown = " ".join(texts(charts.sense_shares(news, "cell", by="side")))
    assert "north (120)" in shown
    assert "south (120)" in shown
    assert "Pale" not in shown
    assert "Pale" in " ".join(texts(charts.sense_shares(news, "cell phone", by="side")))


def test_drivers_are_drawn_as_rates(news):
    (dots,) = records(charts.drivers(news, "cell", "2000", "2003.."), "rate")
    rates = {(dot["term"], dot["side"]): dot["rate"] for dot in dots}
    rows = news.drivers("cell", "2000", "2003..")
    assert {row.term for row in rows} == {*PRISON, *PHONE}
    for row in rows:
        assert rates[row.term, "2000: 40 uses"] == pytest.approx(100 * row.count_before / 40)
        assert rates[row.term, "2003 onwards: 120 uses"] == pytest.approx(100 * row.count_after / 120)


@pytest.mark.parametrize("groups", [None, ["south", "north"]])
@pytest.mark.parametrize(("analysis", "figure"), [("similarities", "similarity"), ("association", "leaning")])
def test_each_word_and_group_has_a_line_with_the_intervals_of_sql(news, analysis, figure, groups):
    arguments = ARGUMENTS[analysis] | {"groups": groups}
    panels = records(charts.chart(news, analysis, **arguments), "run")
    drawn = [
        (point["line"], point["period"], point["value"], point["low"], point["high"])
        for panel in panels
        for point in panel
    ]
    expected = [
        (
            row.group_name or (row.term if analysis == "similarities" else ""),
            row.period,
            getattr(row, figure),
            row.low,
            row.high,
        )
        for row in getattr(news, analysis)(**arguments)
    ]
    assert sorted(drawn) == sorted(expected)


def test_a_comparison_has_the_figures_of_sql(news):
    (rows,) = records(charts.compare(news, **ARGUMENTS["compare"]), "low")
    assert [(row["low"], row["high"], row["sure"]) for row in rows] == [
        (row.low, row.high, False) for row in news.compare(**ARGUMENTS["compare"])
    ]


def test_neighbours_over_time_are_each_steps_own(news):
    (cells,) = records(charts.trajectory(news, "cell", topn=3), "rank")
    for period in ("2000", "2006"):
        expected = {row.term for row in news.most_similar("cell", period, 3)}
        assert {cell["term"] for cell in cells if cell["period"] == period} == expected


def test_doubtful_equivalents_are_drawn_narrow(news):
    (cells,) = records(charts.equivalents(news, "wheat", "2000", min_count=40), "rank")
    narrow = {cell["period"] for cell in cells if cell["bottom"] - cell["top"] < 0.5}
    assert narrow == {
        row.period for row in news.equivalents("wheat", "2000", topn=1, min_count=40) if row.confidence < 0.2
    }
    assert narrow


def test_every_charted_command_has_a_plot_option():
    plotted = {
        name for name, command in vars(commands).items() if "plot" in [each.name for each in command.params]
    }
    assert plotted == set(charts.CHARTS)


@pytest.mark.parametrize("word", ["comet", "cell phone|ba*"])
def test_frequency_agrees_with_the_timeline(news, word):
    expected = [
        (row.period, row.count, pytest.approx(row.per_million))
        for row in news.timeline(word, within="all@north")
    ]
    assert news.frequency(word, within="all@north") == expected


def test_imported_vectors_have_no_frequency(store):
    assert store.corpus("vectors").frequency("cell") == [("2000", None, None), ("2001", None, None)]


def test_sizes_and_near_spellings(news):
    assert [(row.period, row.documents) for row in news.sizes("5 years", "all@north")] == [
        ("2000..2004", 120),
        ("2005..2009", 60),
    ]
    assert [(row.tokens,) for row in news.sizes()] == vecstore.Store(news.database).sql(
        "SELECT tokens FROM vecstore.epochs WHERE corpus = 'news' ORDER BY sort_key"
    )
    assert {row.term for row in news.near_spellings("Barm")} == {"barn", "bars", "farm"}
    assert news.near_spellings("zebra") == news.near_spellings("?") == []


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


@pytest.mark.parametrize(
    ("period", "caption"),
    [
        ("..1899", "up to 1899"),
        ("1950..@UK", "1950 onwards (UK)"),
        ("all@UK", "UK"),
        ("all@!UK", "all but UK"),
        ("1990..1995", "1990–1995"),
        ("2020-03..2020-06", "2020-03 to 2020-06"),
        ('"a..b".."Late, ""really"""', 'a..b–Late, "really"'),
    ],
)
def test_periods_are_captioned_in_words(period, caption):
    assert spoken(period) == caption


@pytest.mark.parametrize(
    ("name", "start"),
    [("a.PNG", b"\x89PNG"), ("a.svg", b"<svg"), ("a.pdf", b"%PDF"), ("a.html", b"<!doctype")],
)
def test_the_suffix_picks_the_format(news, tmp_path, name, start):
    charts.save(charts.timeline(news, "cell"), tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_bad_requests_name_their_cause(news, tmp_path):
    chart = charts.timeline(news, "cell")
    with pytest.raises(vecstore.ArgumentError, match=r"\.png, \.svg, \.pdf or \.html"):
        charts.save(chart, tmp_path / "chart.gif")
    with pytest.raises(vecstore.ArgumentError, match="No such file"):
        charts.save(chart, tmp_path / "absent" / "chart.svg")
    with pytest.raises(vecstore.ArgumentError, match="space has no chart"):
        charts.chart(news, "space")
