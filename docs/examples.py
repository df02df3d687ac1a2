"""Runs the examples of the manual on the demo corpus.

An example is an `sql` block, or the `vecstore ...` lines of an `sh` block. A `text` block right after it
holds the output of its last statement or command. `<!-- not run -->` on the line before a block exempts it.
"""

import re
import shlex
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from click.testing import CliRunner

import vecstore
from vecstore.cli.main import main
from vecstore.demo import CORPUS
from vecstore.formats import to_table

_ROOT = Path(__file__).parent.parent
PAGES = (_ROOT / "README.md", *(_ROOT / f"docs/{name}.md" for name in ("quickstart", "recipes", "projects")))
_EXAMPLE = re.compile(
    r"^(?<!<!-- not run -->\n)```(?P<language>sql|sh)\n(?P<code>.*?)^```\n"
    r"(?:\n*```text\n(?P<output>.*?)^```$)?",
    re.MULTILINE | re.DOTALL,
)
# These wait for a person, or manage the user's own server.
_NOT_RUN = ("explore", "db")


class Output(NamedTuple):
    """An output block: where it is in its page, what it shows, and what the example really gave."""

    span: tuple[int, int]
    shown: str
    real: str


def run_page(text: str, url: str) -> list[Output]:
    """In an empty folder and one SQL session. Corpora that the page made are dropped afterwards."""
    with vecstore.connect(url) as store, TemporaryDirectory() as folder, chdir(folder):
        try:
            return list(_run_examples(text, store, url))
        finally:
            for (name,) in store.sql("SELECT name FROM vecstore.corpora WHERE name <> %s", [CORPUS]):
                store.corpus(name).drop()


def with_real_output(text: str, url: str) -> str:
    for (start, end), _, real in reversed(run_page(text, url)):
        text = text[:start] + real + text[end:]
    return text


def _run_examples(text: str, store: vecstore.Store, url: str) -> Iterator[Output]:
    for example in _EXAMPLE.finditer(text):
        if example["language"] == "sql":
            outputs = [to_table(store.sql(example["code"]))]
        else:
            outputs = [_run_command(words, url) for words in _commands(example["code"])]
        if outputs and example["output"] is not None:
            yield Output(example.span("output"), example["output"], outputs[-1])


def _commands(script: str) -> Iterator[list[str]]:
    for line in script.replace("\\\n", "").splitlines():
        if re.match(r"(\.venv/bin/)?vecstore ", line):
            words = shlex.split(line, comments=True)[1:]
            if words[0] not in _NOT_RUN:
                yield words


def _run_command(words: list[str], url: str) -> str:
    """Of the shell's syntax, only quotes, comments and a closing `> FILE` are understood."""
    redirected = words[-2:-1] == [">"]
    arguments = words[:-2] if redirected else words
    result = CliRunner().invoke(main, arguments, env={"VECSTORE_URL": url}, catch_exceptions=False)
    if result.exit_code:
        raise RuntimeError(f"vecstore {shlex.join(words)}\n{result.stderr}")
    if redirected:
        Path(words[-1]).write_bytes(result.stdout_bytes)
    return result.stdout
