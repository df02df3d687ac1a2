"""The explorer, over HTTP and in a browser."""

import csv
import io
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from itertools import product
from threading import Thread
from urllib.parse import urlencode, urlsplit
from uuid import uuid4

import psycopg
import pytest
from click.testing import CliRunner
from drawn_corpora import MARKUP, ODD_FACETS, ODD_NAME, PHONE, PRISON, YEARS, documents, fill
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect, sync_playwright
from psycopg.conninfo import make_conninfo
from werkzeug.serving import make_server

import vecstore
from vecstore import charts
from vecstore.charts.captions import spoken
from vecstore.cli.main import main
from vecstore.embedded.home import Home
from vecstore.embedded.server import Server
from vecstore.explore import choices, notation, periods
from vecstore.explore.app import create_app
from vecstore.explore.read_only import ReadOnlyDatabase
from vecstore.migrate import grant

expect.set_options(timeout=30_000)
DESKTOP, PHONE_WIDTH = 1200, 390
COMMAS = ["Early, very", "Late, really", 'The "end"..']


@pytest.fixture(scope="module")
def filled_url(new_database, tmp_path_factory):
    url = new_database()
    with vecstore.connect(url) as store:
        fill(store, tmp_path_factory.mktemp("vectors"))
        settings = {"seeds": "hashed", "stop_words": "none", "dim": 64}
        store.corpus("commas").ingest(documents(COMMAS), epoch="label", **settings)
        # One document a year, and a word that only the last few have.
        speeches = (
            {"date": str(year), "text": "the state of the union " * 5 + "covid is here " * (year > 2020)}
            for year in range(1900, 2025)
        )
        store.corpus("speeches").ingest(speeches, **settings)
        months = [f"{year}-{month:02}" for year in (2020, 2021) for month in (1, 6, 12)]
        store.corpus("months").ingest(documents(months), epoch="month", field="side", **settings)
    return url


@pytest.fixture
def store(filled_url):
    with vecstore.connect(filled_url) as store:
        yield store


@pytest.fixture
def client(store):
    return create_app(store.database, "news", "secret", "ticket").test_client()


@contextmanager
def exploring(*options, env=None):
    command = [sys.executable, "-m", "vecstore", "explore", "--no-browser", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.send_signal(signal.SIGTERM)


@contextmanager
def serving(url):
    """The same page as `exploring` gives, without the wait for a new process."""
    with vecstore.connect(url) as store:
        server = make_server(
            "127.0.0.1", 0, create_app(store.database, None, "secret", "ticket"), threaded=True
        )
        Thread(target=server.serve_forever).start()
        try:
            yield server, f"http://127.0.0.1:{server.port}/secret/"
        finally:
            server.shutdown()


@pytest.fixture(scope="module")
def address(filled_url):
    with exploring("--url", filled_url, "--corpus", "news") as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(browser):
    """Fails its test on a script error, a breach of the content policy or a request to another host."""
    faults = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on(
            "request", lambda sent: urlsplit(sent.url).hostname in ("127.0.0.1", None) or faults.append(sent)
        )
        yield page
    assert not faults


def settled(page):
    expect(page.locator("main[aria-busy=false]")).to_be_attached()
    expect(page.locator("[aria-busy=true]")).to_have_count(0)


def visit(page, address, width=DESKTOP, **state):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(f"{address}?{urlencode(state, doseq=True)}")
    settled(page)


def assert_readable(page):
    """No error, nothing cut off at the side, and no chart shrunk to fit."""
    assert page.get_by_role("alert").all_inner_texts() == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    cut = "boxes => boxes.filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.innerText)"
    assert page.locator("section, article, td, th").evaluate_all(cut) == []
    assert min(chart_scales(page), default=1) > 0.9


def chart_scales(page):
    return page.locator("main svg").evaluate_all(
        "all => all.map(svg => svg.clientWidth / svg.viewBox.baseVal.width)"
    )


def panel(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title))


@pytest.mark.parametrize("path", ["/", "/corpora", "/wrong/corpora", "/static/main.js", "/enter/secret"])
def test_nothing_is_served_without_the_secret(client, path):
    response = client.get(path)
    assert response.status_code == 404
    assert "secret" not in response.text


def test_the_browsers_address_works_once(client):
    assert client.get("/enter/ticket").location == "/secret/"
    assert client.get("/enter/ticket").status_code == 404


def test_another_host_name_is_refused(client):
    assert client.get("/secret/corpora", headers={"Host": "example.org"}).status_code == 400
    assert client.get("/secret/corpora", headers={"Host": "127.0.0.1:8000"}).status_code == 200


def test_the_policy_allows_nothing_inline(client):
    policy = client.get("/secret/corpora").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


def test_postgres_refuses_writes_and_the_session_is_left_as_it_was(store, client):
    with pytest.raises(vecstore.AccessError, match="read-only"):
        vecstore.Corpus(ReadOnlyDatabase(store.database), "news").save_period("early", "2000")
    assert store.sql("SHOW transaction_read_only") == [("off",)]
    assert client.get("/secret/table/save_period.json?name=early&period=2000").status_code == 404


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("table/most_similar.json?word=celll", "near spellings: cell"),
        ("table/most_similar.json?word=cell&topn=many", "topn must be a whole number"),
        ("table/most_similar.json?word=a%00b", "NUL"),
        ("chart/timeline.json", "word"),
        ("sides?before=..2002&after=2002..", "overlap"),
        ("sides?before=soon", '"soon" is neither a date'),
        ("outline?corpus=absent", 'no corpus "absent"'),
    ],
)
def test_bad_input_names_its_cause(client, path, cause):
    response = client.get(f"/secret/{path}")
    assert response.status_code == 400
    assert cause in response.json["error"]


def test_warnings_reach_the_page(client):
    with pytest.warns(vecstore.VecstoreWarning):
        answer = client.get("/secret/table/association.json?words=cell&words=zebra&group_a=jail&group_b=call")
    assert "zebra" in answer.json["warnings"][0]


def test_downloads(client):
    asked = urlencode({"corpus": ODD_NAME, "word": MARKUP, "period": "2000"})
    rows = csv.DictReader(io.StringIO(client.get(f"/secret/table/most_similar.csv?{asked}").text))
    assert "'=1+1" in [row["term"] for row in rows]
    assert "**cell**" in client.get("/secret/table/examples.csv?word=cell").text
    image = client.get("/secret/chart/timeline.svg?word=cell")
    assert image.text.startswith("<svg")
    assert image.headers["Content-Disposition"] == "attachment; filename=timeline-cell.svg"
    assert client.get("/secret/chart/sense_shares.pdf?word=cell").data.startswith(b"%PDF")


def test_completion_normalises_and_has_no_wildcards(client):
    assert set(client.get("/secret/completions?start=BA").json) == {"bars", "barn", "battery"}
    assert client.get("/secret/completions?start=b%25r").json == []


def chosen(corpus, before=None, after=None, word=None):
    step = choices.span_of(corpus, word, None)["step"] if word else None
    return [side["period"] for side in periods.sides(corpus, before, after, word, step)]


@pytest.mark.parametrize("name", ["news", "labels", "vectors", "commas", "months"])
def test_default_periods_can_be_compared(store, name):
    corpus = store.corpus(name)
    for sides in (chosen(corpus), chosen(corpus, word="cell")):
        assert corpus.drift(*sides)[0].term == "cell"


def test_a_words_periods_meet_at_its_change(store):
    assert chosen(store.corpus("news"), word="cell") == ["2000..2002", "2003..2006"]


def test_a_late_word_gets_periods_and_a_step_of_its_own(store):
    speeches = store.corpus("speeches")
    span = choices.span_of(speeches, "covid", None)
    assert (choices.usual_step(speeches), span["step"], span["within"]) == ("decade", "year", "2021..2024")
    assert chosen(speeches, word="covid") == ["2021..2022", "2023..2024"]


def test_a_rare_word_gets_longer_steps(vecstore_store):
    corpus = vecstore_store.corpus("days")
    rows = [
        {"date": str(1960 + n // 10), "text": f"the word {n}th " * 3 + "rare one" * (n % 2)}
        for n in range(400)
    ]
    corpus.ingest(rows, seeds="hashed", stop_words="none", dim=32)
    assert [choices.span_of(corpus, word, None)["step"] for word in ("word", "rare")] == ["year", "5 years"]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("2000–2001", "2003 onwards", ["2000–2001", "2003.."]),
        ("up to 2001 (north)", "2002 to 2005", ["..2001@north", "2002..2005"]),
        ("North", "all but north", ["all@North", "all@!north"]),
        ("north", None, ["all@north", "all@!north"]),
        ("..2005", None, ["..2005", "2006"]),
        (None, "2001..", ["2000", "2001.."]),
    ],
)
def test_periods_are_understood_as_typed_and_the_other_keeps_clear(store, before, after, expected):
    assert chosen(store.corpus("news"), before, after) == expected


@given(
    st.sampled_from(["1990", "..1995", "1995..", "2020-03..2020-06", "all"]),
    st.sampled_from(["", "@UK", "@!UK", "@a,b"]),
)
def test_a_caption_can_be_typed_back(time, facets):
    assert time + facets in notation.readings(spoken(time + facets))


def test_one_epoch_is_compared_by_facet(vecstore_store):
    corpus = vecstore_store.corpus("poll")
    rows = [{"date": "2000", "text": "a b", "side": side} for side in ("x", "y, z")]
    corpus.ingest(rows, facet="side", seeds="hashed")
    assert chosen(corpus) == ["all@x", 'all@"y, z"']


def test_answers_are_kept_for_one_visit_only(vecstore_store):
    corpus, settings = vecstore_store.corpus("feed"), {"seeds": "hashed", "stop_words": "none"}
    client = create_app(vecstore_store.database, "feed", "secret", "ticket").test_client()

    def uses(visit):
        return client.get(f"/secret/word?word=a&visit={visit}").json["uses"]

    corpus.ingest([{"date": "2000", "text": "a b"}], **settings)
    assert uses("first") == 1
    corpus.ingest([{"date": "2000", "text": "a c"}], **settings)
    assert (uses("first"), uses("second"), uses("")) == (1, 2, 2)


def test_sql_accepts_every_step_on_offer(store):
    statement = """SELECT vecstore._parse_step(jsonb_populate_record(
        vecstore._corpus('news'), jsonb_build_object('epoch', %s::text)), step)
        FROM unnest(%s::text[]) AS step"""
    for epoch, steps in choices._STEPS.items():
        assert len(store.sql(statement, [epoch, list(steps)])) == len(steps)


def test_the_command_reports_a_wrong_corpus_and_a_taken_port(filled_url):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        for options, cause in ((["--corpus", "absent"], "no corpus"), (["--port", port], "cannot listen")):
            result = CliRunner().invoke(main, ["explore", "--url", filled_url, "--no-browser", *options])
            assert result.exit_code != 0
            assert cause in result.stderr


@contextmanager
def exploring_embedded(home, *options):
    try:
        with exploring(*options, env=os.environ | {"VECSTORE_HOME": str(home.path)}) as address:
            yield address
    finally:
        Server(home).stop(checkpoint=False)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return Home(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="module")
def embedded_address(home, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VECSTORE_HOME", str(home.path))
        with vecstore.connect() as store:
            fill(store, tmp_path_factory.mktemp("vectors"))
    with exploring_embedded(home, "--corpus", "news") as address:
        yield address


@pytest.mark.parametrize("width", [DESKTOP, PHONE_WIDTH])
@pytest.mark.parametrize("server", ["address", "embedded_address"])
def test_from_the_opening_page_to_a_words_story(page, request, server, width):
    visit(page, request.getfixturevalue(server), width)
    assert_readable(page)
    expect(page.locator("main")).to_contain_text("360 documents")
    expect(page.locator(".sizes i")).to_have_count(len(YEARS))
    card = page.locator("article").first
    old, new = (set(company.split(", ")) for company in card.locator("dd").all_inner_texts())
    assert old <= set(PRISON)
    assert new <= set(PHONE)
    expect(card.locator(".trend i")).to_have_count(len(YEARS))

    card.get_by_role("link", name="cell").click()
    expect(page.locator("h1")).to_have_text("cell")
    settled(page)
    assert_readable(page)
    assert page.locator("h2").all_inner_texts()[:3] == [
        "Its senses",
        "When it changed",
        "What drove the change",
    ]
    senses = {frozenset(words[3:].split(", ")) for words in page.locator(".senses h3").all_inner_texts()}
    assert senses == {frozenset(PRISON), frozenset(PHONE)}
    expect(panel(page, "When it changed")).to_contain_text("starts in 2003")
    expect(page.locator("main svg")).to_have_count(5)
    assert set(page.locator("mark").all_inner_texts()) == {"cell"}
    page.go_back()
    expect(page.locator("h1")).to_have_text("news")


def test_a_band_or_a_date_opens_its_passages(page, address):
    visit(page, address, word="cell")
    bands = panel(page, "Its senses").locator(".mark-area").first.bounding_box()
    page.mouse.click(bands["x"] + 20, bands["y"] + 30)
    reader = page.get_by_role("region", name="Passages")
    expect(reader.locator("cite")).to_contain_text(["2000 · "] * 4)
    assert set(re.findall("[a-z]+", reader.locator("blockquote").first.inner_text())) & set(PRISON)
    reader.get_by_role("button", name="Show more").click()
    expect(reader.locator("cite")).to_contain_text(["2000 · "] * 8)
    reader.get_by_role("button", name="Close").click()
    panel(page, "How often").locator(".mark-symbol .clickable").last.click()
    expect(reader.locator("cite")).to_contain_text(["2006 · "] * 4)


def test_the_word_box_completes_and_takes_patterns_and_lists(page, address):
    visit(page, address)
    box = page.get_by_label("Word", exact=True)
    box.press_sequentially("ce")
    # The completions of "c" may show first.
    expect(page.locator("#completions option")).to_have_count(1)
    expect(page.locator("#completions option")).to_have_attribute("value", "cell")
    box.fill("cell phone|ba*, jail, tower")
    box.press("Enter")
    expect(page.locator("h1")).to_have_text("cell phone|ba*")
    settled(page)
    assert_readable(page)
    expect(panel(page, "Beside other").locator(".role-legend-label")).to_have_text(["jail", "tower"])


def test_periods_are_dragged_picked_and_kept(page, address):
    visit(page, address)
    lane = page.locator(".lane.after").bounding_box()
    page.mouse.move(lane["x"] + 0.35 * lane["width"], lane["y"] + 5)
    page.mouse.down()
    page.mouse.move(lane["x"] + 0.8 * lane["width"], lane["y"] + 5)
    page.mouse.up()
    expect(page.get_by_label("Later period")).to_have_value("2002..2005")
    settled(page)
    expect(page.get_by_label("Earlier period")).to_have_attribute("placeholder", "2000–2001")
    page.locator("#after-group").select_option("south")
    expect(page.locator("dt.after").first).to_contain_text("2002–2005 (south)")
    # Typed, and never sent.
    page.get_by_label("Earlier period").fill("2001")
    page.locator("article").first.locator("dd a").first.click()
    expect(page.get_by_role("heading", name="Neighbours, 2001")).to_be_visible()
    page.get_by_label("Earlier period").fill("North")
    page.get_by_role("link", name="What changed").click()
    expect(page.locator("dt.before").first).to_contain_text("North")
    expect(page.get_by_label("Later period")).to_have_value("2002..2005@south")
    expect(page.get_by_role("heading", name="More used in North")).to_be_visible()


@pytest.mark.parametrize("corpus", ["news", "months"])
def test_groups_of_facets_or_of_a_field_share_charts(page, address, corpus):
    visit(page, address, PHONE_WIDTH, corpus=corpus, word="cell", others="jail")
    page.get_by_label("One side").select_option("north")
    expect(page.get_by_label("Remove north")).to_be_visible()
    page.get_by_label("The other side").select_option("south")
    beside = panel(page, "Beside other")
    expect(beside).to_contain_text("Differences in use: north against south")
    settled(page)
    expect(beside.locator("svg")).to_have_count(3)
    expect(beside).to_contain_text("south (120)")
    assert_readable(page)


def test_charts_are_redrawn_when_the_window_narrows(page, address):
    visit(page, address, 960, word="cell")
    page.set_viewport_size({"width": 500, "height": 800})
    expect(page.locator("main svg[width^='4']")).to_have_count(5)
    assert_readable(page)


def test_a_misspelt_word_gets_one_message_with_links(page, address):
    visit(page, address, word="celll")
    expect(page.get_by_role("alert")).to_have_text(
        '"celll" was never seen in corpus "news"Did you mean cell?'
    )
    page.get_by_role("alert").get_by_role("link", name="cell").click()
    expect(page.locator("h1")).to_have_text("cell")


def test_a_wrong_or_unsuitable_period_gets_one_message(page, address):
    visit(page, address, word="comet", before="2001")
    expect(page.locator(".caution")).to_have_text(re.compile("“comet” is not used in 2001"))
    assert_readable(page)
    page.get_by_label("Earlier period").fill("1800")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text(["holds no document"])
    settled(page)
    assert ["vecstore." in text for text in page.get_by_role("alert").all_inner_texts()] == [False]


def test_short_periods_say_why_nothing_can_be_judged(page, address):
    visit(page, address, corpus="speeches", before="1990..1994", after="2000..2004")
    expect(page.locator(".caution")).to_contain_text("No word can be judged here: 1990–1994 has 5 documents")
    expect(page.locator("article")).to_have_count(0)


def test_a_rare_word_says_so_and_shows_no_error(page, address):
    visit(page, address, corpus="speeches", word="covid")
    expect(page.locator(".caution").first).to_contain_text("few uses")
    assert_readable(page)


def test_two_years_by_month_offer_a_year_and_equivalents_from_either_period(page, address):
    visit(page, address, corpus="months", word="cell")
    page.get_by_label("Time in steps").select_option("year")
    expect(page.get_by_label("Time in steps")).to_contain_text("Suggestedmonth")
    page.get_by_label("Its part in").select_option(index=0)
    expect(panel(page, "Its equivalents")).to_contain_text("Equivalents of “cell” (2020-01 to 2020-12)")


def test_the_keyboard_reaches_terms_in_charts_and_stays_in_the_corpus_list(page, address):
    visit(page, address, word="cell")
    panel(page, "What drove").locator("svg").get_by_role("link", name="jail").focus()
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("jail")
    page.get_by_role("link", name="What changed").click()
    page.get_by_label("Corpus").focus()
    page.keyboard.press("ArrowDown")
    expect(page.locator("h1")).to_have_text("speeches")
    settled(page)
    expect(page.get_by_label("Corpus")).to_be_focused()


def test_downloads_are_named_by_word_and_period(page, address):
    visit(page, address, word="cell")
    names = []
    for table in panel(page, "Its neighbours").locator(".pair > div").all():
        with page.expect_download() as download:
            table.get_by_role("link", name="CSV").click()
        names.append(download.value.suggested_filename)
        first = next(csv.DictReader(io.StringIO(download.value.path().read_text())))
        assert first["term"] == table.locator("td").first.inner_text()
    assert names == ["most_similar-cell-2000_to_2002.csv", "most_similar-cell-2003_to_2006.csv"]


def test_a_restarted_explorer_asks_for_its_new_address(page, filled_url, store):
    with serving(filled_url) as (server, address):
        visit(page, address, corpus="vectors")
        server.app = create_app(store.database, None, "another", "ticket")
        page.locator("article a").first.click()
        expect(page.get_by_role("alert")).to_contain_text("has a new address")


@pytest.mark.parametrize("view", ["changes", ""])
@pytest.mark.parametrize(
    ("server", "corpus", "width"),
    [
        *product(["address", "embedded_address"], ["vectors"], [DESKTOP, PHONE_WIDTH]),
        ("address", "commas", 1024),
    ],
)
def test_other_kinds_of_corpus_show_no_error(page, request, server, corpus, width, view):
    visit(page, request.getfixturevalue(server), width, corpus=corpus, word="cell", view=view)
    assert page.locator("article" if view else "main svg").count()
    assert_readable(page)


@pytest.mark.parametrize("view", ["changes", ""])
def test_corpus_text_stays_text(page, address, view):
    groups = {"a": ODD_FACETS[0], "b": ODD_FACETS[1], "others": "=1+1"}
    visit(
        page,
        address,
        corpus=ODD_NAME,
        word=MARKUP,
        before=f"..2002@{ODD_FACETS[0]}",
        after=ODD_FACETS[1],
        view=view,
        **groups,
    )
    assert page.get_by_role("alert").all_inner_texts() == []
    assert page.locator("body :is(img, script, b, i:not(:empty), u, s)").count() == 0
    assert page.evaluate("window.ran") is None
    expect(page.locator("#corpus")).to_have_value(ODD_NAME)
    expect(page.locator("article a, mark", has_text=MARKUP).first).to_have_text(MARKUP)


def test_a_saved_page_draws_offline_and_keeps_text_as_text(page, store, tmp_path):
    charts.save(charts.trajectory(store.corpus(ODD_NAME), MARKUP), tmp_path / "chart.html")
    page.goto((tmp_path / "chart.html").as_uri())
    expect(page.locator("svg")).to_contain_text("<!--<script>")
    assert page.evaluate("window.ran") is None


@pytest.mark.parametrize("embedded", [False, True])
@pytest.mark.usefixtures("embedded_address")
def test_a_role_without_text_gets_the_rest(page, filled_url, vecstore_server, home, embedded):
    role = f"reader_{uuid4().hex}"
    url = home.url() if embedded else vecstore_server.admin_url(filled_url)
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute(f"CREATE ROLE {role} LOGIN")
        grant(admin, role, "read")
    with serving(make_conninfo(url, user=role)) as (_, address):
        for width in (DESKTOP, PHONE_WIDTH):
            visit(page, address, width, corpus="news")
            assert_readable(page)
            page.locator("article a").first.click()
            expect(page.locator(".caution")).to_contain_text(["--text"])
            settled(page)
            assert_readable(page)
            expect(page.locator("main svg")).to_have_count(4)
            expect(page.locator("blockquote")).to_have_count(0)


@pytest.mark.parametrize("embedded", [False, True])
def test_an_empty_database_says_what_to_do(page, url, tmp_path, embedded):
    with exploring_embedded(Home(tmp_path)) if embedded else exploring("--url", url) as address:
        for width, state in ((DESKTOP, {}), (PHONE_WIDTH, {"word": "cell"})):
            visit(page, address, width, **state)
            expect(page.locator("main")).to_contain_text("vecstore demo")
            assert_readable(page)
