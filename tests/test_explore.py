"""The explorer, over HTTP and in a browser."""

import csv
import io
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from datetime import timedelta
from urllib.parse import urlencode, urlsplit
from uuid import uuid4

import psycopg
import pytest
from click.testing import CliRunner
from drawn_corpora import MARKUP, ODD_FACETS, ODD_NAME, PHONE, PRISON, fill
from playwright.sync_api import expect, sync_playwright
from psycopg.conninfo import make_conninfo

import vecstore
from vecstore import charts
from vecstore.cli.main import main
from vecstore.explore import choices
from vecstore.explore.app import create_app
from vecstore.explore.read_only import ReadOnlyDatabase
from vecstore.migrate import grant

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def filled_url(new_database, tmp_path_factory):
    url = new_database()
    with vecstore.connect(url) as store:
        fill(store, tmp_path_factory.mktemp("vectors"))
    return url


@pytest.fixture
def store(filled_url):
    with vecstore.connect(filled_url) as store:
        yield store


@pytest.fixture
def client(store):
    return create_app(store.database, "news", "secret", "ticket").test_client()


@contextmanager
def exploring(url, *options):
    command = [sys.executable, "-m", "vecstore", "explore", "--url", url, "--no-browser", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.send_signal(signal.SIGTERM)


@pytest.fixture(scope="module")
def address(filled_url):
    with exploring(filled_url, "--corpus", "news") as address:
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
    image = client.get("/secret/chart/timeline.svg?word=cell")
    assert image.text.startswith("<svg")
    assert image.headers["Content-Disposition"].startswith("attachment")


def test_completion_normalises_and_has_no_wildcards(client):
    assert set(client.get("/secret/completions?start=BA").json) == {"bars", "barn", "battery"}
    assert client.get("/secret/completions?start=b%25r").json == []


@pytest.mark.parametrize("name", ["news", "labels", "vectors"])
def test_default_periods_can_be_compared(store, name):
    corpus = store.corpus(name)
    for periods in (choices.outline(corpus)["periods"], choices.periods_of(corpus, "cell", None)):
        assert corpus.drift(*periods)[0].term == "cell"


def test_one_epoch_is_compared_by_facet(vecstore_store):
    corpus = vecstore_store.corpus("poll")
    corpus.ingest(
        [{"date": "2000", "text": "a b", "side": side} for side in "xy"], facet="side", seeds="hashed"
    )
    assert choices.outline(corpus)["periods"] == ["all@x", "all@y"]


@pytest.mark.parametrize(
    ("epoch", "days", "documents", "step"),
    [("day", 4000, 10**6, "quarter"), ("year", 86_000, 237, "decade"), ("year", 3000, 9, "year")],
)
def test_the_default_step_suits_the_corpus(epoch, days, documents, step):
    assert choices._steps(epoch, timedelta(days), documents)[1] == step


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


def test_a_word_from_completion_to_passages_and_back(page, address):
    page.goto(address)
    settled(page)
    page.get_by_label("Word").press_sequentially("ce")
    expect(page.locator("#completions option")).to_have_attribute("value", "cell")
    page.keyboard.type("ll\n")
    expect(page.locator("main svg")).to_have_count(4)
    settled(page)
    assert "word=cell" in page.url
    early, late = (panel(page, "Neighbours, ").nth(side).locator("td a").first for side in (0, 1))
    assert early.inner_text() in PRISON
    assert late.inner_text() in PHONE
    assert set(page.locator("mark").all_inner_texts()) == {"cell"}

    neighbour = late.inner_text()
    late.click()
    expect(page.get_by_label("Word")).to_have_value(neighbour)
    page.go_back()
    expect(page.get_by_label("Word")).to_have_value("cell")


def test_a_dated_axis_is_drawn_on_a_narrow_screen(page, address):
    page.set_viewport_size({"width": 320, "height": 700})
    page.goto(f"{address}?word=cell")
    settled(page)
    dots = page.locator("main svg").first.locator(".mark-symbol").first.locator("path").all()
    assert len({dot.bounding_box()["x"] for dot in dots}) == 6
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_changed_term_links_to_its_view_with_the_periods(page, address):
    page.goto(f"{address}?view=changes&before=2000..2001&after=2005..")
    with page.expect_download() as download:
        panel(page, "Changed most").get_by_role("link", name="CSV").click()
    assert download.value.path().read_text().splitlines()[1].startswith("cell,")
    page.locator("svg text", has_text="cell").click()
    expect(panel(page, "Passages, 2005..")).to_be_visible()
    page.go_back()
    panel(page, "Changed most").get_by_role("link", name="cell").click()
    expect(panel(page, "Neighbours, 2000..2001")).to_be_visible()


def test_errors_show_in_place(page, address):
    page.goto(f"{address}?word=cell&before=1800")
    expect(panel(page, "Neighbours, 1800").get_by_role("alert")).to_contain_text("See vecstore.epochs")
    expect(page.locator("mark")).to_have_count(5)
    page.goto(f"{address}?word=celll")
    expect(page.get_by_role("alert")).to_contain_text("near spellings: cell")


@pytest.mark.parametrize(
    "state", ["corpus=vectors&word=cell", "corpus=vectors&view=changes", "corpus=labels&word=cell"]
)
def test_other_kinds_of_corpus_show_no_error(page, address, state):
    page.goto(f"{address}?{state}")
    settled(page)
    assert page.locator("main svg").count()
    assert page.get_by_role("alert").all_inner_texts() == []


@pytest.mark.parametrize("view", ["changes", "word"])
def test_corpus_text_stays_text(page, address, view):
    before, after = (f"all@{facet}" for facet in ODD_FACETS)
    state = {"corpus": ODD_NAME, "word": MARKUP, "before": before, "after": after, "view": view}
    page.goto(f"{address}?{urlencode(state)}")
    settled(page)
    assert page.get_by_role("alert").all_inner_texts() == []
    assert page.locator("body :is(img, script, b, i, u, s)").count() == 0
    expect(page.get_by_label("Corpus", exact=False).first).to_have_value(ODD_NAME)
    expect(page.locator("td a, mark", has_text=MARKUP).first).to_have_text(MARKUP)


def test_a_saved_page_draws_offline_and_keeps_text_as_text(page, store, tmp_path):
    charts.save(charts.trajectory(store.corpus(ODD_NAME), MARKUP), tmp_path / "chart.html")
    page.goto((tmp_path / "chart.html").as_uri())
    expect(page.locator("svg")).to_contain_text("<!--<script>")
    assert page.evaluate("window.ran") is None


def test_a_role_without_text_gets_the_rest(page, filled_url, vecstore_server):
    role = f"reader_{uuid4().hex}"
    with psycopg.connect(vecstore_server.admin_url(filled_url), autocommit=True) as admin:
        admin.execute(f"CREATE ROLE {role} LOGIN")
        grant(admin, role, "read")
    with exploring(make_conninfo(filled_url, user=role)) as address:
        page.goto(f"{address}?corpus=news&word=cell")
        settled(page)
        expect(page.get_by_role("alert")).to_contain_text(["grant --text"] * 2)
        expect(page.locator("main svg")).to_have_count(4)


def test_an_empty_database_says_what_to_do(page, url):
    with exploring(url) as address:
        page.goto(address)
        expect(page.locator("main")).to_contain_text("vecstore demo")
