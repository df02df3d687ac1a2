"""The manual's examples run, its references are current, and the demo's advice works."""

import re
import shlex
from pathlib import Path

import pytest
from command_line import QUICK, CommandLine, json_lines

import vecstore
from docs.examples import PAGES, run_page, with_real_output
from docs.references import current_references, uncommented
from vecstore.api.analyses import FUNCTIONS
from vecstore.errors import ERRORS_BY_SQLSTATE

DOCS = Path(__file__).parent.parent / "docs"


@pytest.fixture(scope="module")
def cli(new_database):
    cli = CommandLine(new_database())
    cli("demo")
    return cli


def heading(output):
    """The first line without its figures, which differ a little between processors."""
    return re.sub(r"\d[\d,.]*", "", output.partition("\n")[0]).split()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_give_the_columns_shown(cli, page):
    outputs = run_page(page.read_text(encoding="utf-8"), cli.url)
    assert [heading(each.shown) for each in outputs] == [heading(each.real) for each in outputs]


def test_output_blocks_can_be_rewritten(cli):
    page = (
        "```sh\nvecstore sql 'SELECT 1 AS a'\n```\n\n```text\n{}```\n<!-- not run -->\n```sql\nwrong\n```\n"
    )
    assert with_real_output(page.format("stale\n"), cli.url) == page.format("a\n-\n1\n")
    with pytest.raises(RuntimeError, match="wrong"):
        run_page("```sh\nvecstore wrong\n```\n", cli.url)


def test_every_function_has_a_recipe():
    recipes = (DOCS / "recipes.md").read_text(encoding="utf-8").replace("-", "_")
    assert [name for name in FUNCTIONS if not re.search(rf"vecstore[. ]{name}\b", recipes)] == []


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in [*DOCS.parent.glob("*.md"), *DOCS.glob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_the_references_are_current(vecstore_store):
    for page, text in current_references(vecstore_store).items():
        assert page.read_text(encoding="utf-8") == text, "Run: python -m docs.generate"


def test_every_public_object_has_a_comment(vecstore_store):
    assert uncommented(vecstore_store) == []


def test_every_error_code_is_listed():
    reference = (DOCS / "sql.md").read_text(encoding="utf-8")
    for code, kind in ERRORS_BY_SQLSTATE.items():
        assert not code.startswith("VS") or f"`{code}` | `{kind.__name__}`" in reference


def test_the_demo_runs_again_beside_another_corpus_and_its_advice_works(cli, monkeypatch):
    monkeypatch.setattr("sys.argv", [".venv/bin/vecstore"])
    cli("ingest", "other", *QUICK, input=json_lines(4))
    try:
        output = cli("demo").stdout
        assert "added 0," in output
        commands = re.findall(r"^  \.venv/bin/vecstore (?!explore|db)(.+)", output, re.MULTILINE)
        statements = re.findall(r"^  (.+;)$", output, re.MULTILINE)
        assert commands and all(cli(*shlex.split(command)).stdout for command in commands)
        with vecstore.connect(cli.url) as store:
            assert [bool(store.sql(statement)) for statement in statements] == [False, True, True]
    finally:
        cli("drop", "other")
