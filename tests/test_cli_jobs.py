"""The commands that make, change and describe a corpus."""

import io
import json
import os
import subprocess
import sys

import pytest
from command_line import QUICK, CommandLine, json_lines

from vecstore.cli.jobs import ingest
from vecstore.jobs.options import IngestOptions


@pytest.fixture
def cli(url):
    cli = CommandLine(url)
    cli("ingest", "news", "--facet", "side", "--order", "--split", 20, *QUICK, input=json_lines(12))
    return cli


def facts(cli, name="news"):
    return cli.rows("info", name)[0]


def test_ingest_has_a_flag_for_every_keyword():
    keywords = IngestOptions.__annotations__.keys()
    flags = {each.name for each in ingest.params}
    assert keywords - flags == {"progress"}


def test_a_later_ingest_needs_no_settings_and_cannot_change_them(cli, tmp_path):
    (path := tmp_path / "more.jsonl").write_text(json_lines(15))
    assert cli("ingest", "news", path, "--facet", "side").stdout.startswith("added 3, skipped 12, replaced 0")
    assert "vecstore rebuild news --dim" in cli.error("ingest", "news", path, "--dim", 64)


def test_reading_flags_and_rejects(cli, tmp_path):
    (path := tmp_path / "a.csv").write_text("When;Body\n03/04/1995;café\nnever;x\n", encoding="cp1252")
    flags = ["--text", "body", "--date", "when", "--date-format", "%d/%m/%Y", "--encoding", "cp1252"]
    assert "first ingest had this facet" in cli.error("ingest", "news", path, *flags)
    flags += ["--facet", ""]
    assert "never" in cli.error("ingest", "news", path, *flags)
    result = cli("ingest", "news", path, *flags, "--rejects", tmp_path / "bad.jsonl")
    assert "rejected 1" in result.stdout
    assert "bad.jsonl" in result.stderr
    assert "never" in (tmp_path / "bad.jsonl").read_text()
    assert cli.rows("sql", "SELECT text FROM vecstore.documents WHERE epoch = '1995'") == [{"text": "café"}]


def test_ingest_from_a_query(cli):
    cli(
        "ingest",
        "copy",
        "--query",
        "SELECT id, date, text FROM vecstore.documents WHERE id LIKE 'd1%'",
        *QUICK,
    )
    assert facts(cli, "copy")["documents"] == 3
    assert "not both" in cli.error("ingest", "copy", "a.csv", "--query", "SELECT", status=2)
    assert "standard input" in cli.error("ingest", "copy", "a.csv", "--follow", status=2)


def test_retract_and_restore(cli):
    assert cli("retract", "news", "d0", "d1").stdout.startswith("retracted 2 ")
    assert cli("retract", "news", "d0").stdout.startswith("retracted 0 ")
    assert cli("retract", "news", "--period", "1993").stdout.startswith("retracted 3 ")
    assert "either" in cli.error("retract", "news", status=2)
    cli("ingest", "news", "--facet", "side", "--restore", input=json_lines(12))
    assert facts(cli)["documents"] == 12


class Terminal(io.BytesIO):
    def isatty(self):
        return True


def test_retracting_a_period_asks_on_a_terminal(cli):
    asked = cli("retract", "news", "--period", "!1990", input=Terminal(b"n\n"), status=1)
    assert "Retract 9 of the 12 documents" in asked.stderr and facts(cli)["documents"] == 12
    cli("retract", "news", "--period", "1993", input=Terminal(b"y\n"))
    cli("retract", "news", "--period", "1992", "--yes", input=Terminal())
    assert facts(cli)["documents"] == 6


def test_emptying_a_corpus_needs_yes_anywhere(cli):
    for stdin in (None, Terminal(b"y\n")):
        assert "--yes" in cli.error("retract", "news", "--period", "all", input=stdin)
    assert cli("retract", "news", "--period", "all", "--yes").stdout.startswith("retracted 12 ")


def test_retract_can_pass_over_unknown_ids(cli):
    assert "--missing skip" in cli.error("retract", "news", "d0", "never")
    assert cli("retract", "news", "d0", "never", "--missing", "skip").stdout.startswith("retracted 1 ")


def test_rebuild_changes_only_what_is_given(cli):
    cli("rebuild", "news", "--window", 2)
    assert facts(cli).items() >= {"window": 2, "order": True, "split": 20, "dim": 32}.items()
    cli("rebuild", "news", "--no-order", "--split", 0)
    assert facts(cli).items() >= {"window": 2, "order": False, "split": None}.items()


def test_verify_fails_until_a_rebuild(cli, db):
    cli("verify", "news")
    db.execute("DELETE FROM vecstore._vectors WHERE term = 'storm'")
    result = cli("verify", "news", status=1)
    assert "storm" in result.stdout
    assert "vecstore rebuild news" in result.stderr
    cli("rebuild", "news")
    assert cli.rows("verify", "news") == []


def test_info(cli):
    cli("save-period", "early", "..1991")
    described = cli("info", "news").stdout
    for expected in ("4, from 1990 to 1993", "hashed", "Facets:", "early", "Last runs:"):
        assert expected in described
    assert facts(cli)["saved_periods"] == [{"name": "early", "period": "..1991"}]
    assert facts(cli)["last_runs"][0]["added"] == 12
    assert 'no corpus "other"' in cli.error("info", "other")


def test_drop_goes_ahead_in_a_script(cli):
    cli("drop", "news")
    result = cli("info", "--format", "json")
    assert json.loads(result.stdout) == []
    assert "vecstore demo" in result.stderr


def on_a_terminal(cli, *arguments, typed=b""):
    keyboard, terminal = os.openpty()
    os.write(keyboard, typed)
    try:
        command = [sys.executable, "-m", "vecstore", "--url", cli.url, *arguments]
        return subprocess.run(command, stdin=terminal, capture_output=True, text=True, timeout=120)
    finally:
        os.close(keyboard)
        os.close(terminal)


def test_on_a_terminal_drop_asks_and_ingest_does_not_wait(cli):
    assert "Give a PATH" in on_a_terminal(cli, "ingest", "news").stderr
    assert "12 documents?" in on_a_terminal(cli, "drop", "news", typed=b"n\n").stderr
    assert facts(cli)["documents"] == 12
    on_a_terminal(cli, "drop", "news", typed=b"y\n")
    assert cli.rows("info") == []
