"""`vecstore demo`: a first corpus, a few answers, and where to go next."""

import shlex
import shutil
import sys
from itertools import groupby
from pathlib import Path

import click

from vecstore.api.corpus import Corpus
from vecstore.api.rows import Rows
from vecstore.cli.options import open_store, show, url_option, write
from vecstore.demo import CORPUS, CREDIT, ingest_demo
from vecstore.jobs import warm_up

_WORD = "welfare"
# Up to the end of Reconstruction, and from the Depression on. Most words need this much text to be judged.
_BEFORE, _AFTER = "1790..1877", "1929.."
_NEXT_STEPS = f"""
Go on from the command line:
  {{vecstore}} drivers {_WORD} {_BEFORE} {_AFTER} --corpus {CORPUS}
  {{vecstore}} examples {_WORD} --sense 2 --corpus {CORPUS}
  {{vecstore}} --help

In a browser:
  {{vecstore}} explore

Or in SQL:
  {{vecstore}} db psql
  SET vecstore.corpus = '{CORPUS}';
  SELECT * FROM vecstore.most_similar('power', period => '1850s');
  SELECT * FROM vecstore.change_points(step => 'decade', ordinary => true) LIMIT 10;
"""


@click.command()
@url_option
def demo(url: str | None) -> None:
    """Ingest the State of the Union addresses, and show what changed in them.

    The corpus is named sotu, and has the party as its facet. Needs the extra "demo".
    """
    warm_up.start()
    store = open_store(url)
    click.echo(f"{CREDIT}\nThe first run also compiles code, which takes some seconds.", err=True)
    write(f"Corpus {CORPUS}: {ingest_demo(store, progress=True)}\n")
    corpus = store.corpus(CORPUS)

    write(f'\nThe senses of "{_WORD}", and the words that mark each:\n\n')
    show(Rows(("sense", "words"), ((row.sense, ", ".join(row.words)) for row in corpus.senses(_WORD))))
    write("\nEach sense's share of its uses:\n\n")
    show(_shares_by_step(corpus))

    write(f"\nThe words that changed most from {_BEFORE} to {_AFTER}, with their neighbours in each.\n")
    write("A q_value under 0.05 is strong evidence that a word moved more than the typical word.\n\n")
    show(_changes(corpus))

    # The URL itself may hold a password.
    write(_NEXT_STEPS.format(vecstore=_command() + (" --url URL" if url else "")))


def _shares_by_step(corpus: Corpus) -> Rows[tuple[object, ...]]:
    shares = corpus.sense_shares(_WORD, step="50 years")
    senses = sorted({row.sense for row in shares})
    steps = groupby(shares, key=lambda row: row.period)
    return Rows(
        ("period", *(f"sense {sense}" for sense in senses)),
        ((period, *(f"{row.share:.0%}" for row in rows)) for period, rows in steps),
    )


def _changes(corpus: Corpus) -> Rows[tuple[object, ...]]:
    def neighbours(term: str, period: str) -> str:
        return ", ".join(row.term for row in corpus.most_similar(term, period, topn=3))

    return Rows(
        ("term", "drift", "q_value", _BEFORE, _AFTER),
        (
            (row.term, row.drift, row.q_value, neighbours(row.term, _BEFORE), neighbours(row.term, _AFTER))
            for row in corpus.drift(_BEFORE, _AFTER, topn=8, ordinary=True)
        ),
    )


def _command() -> str:
    """How this program was run, since it need not be on the PATH."""
    script = sys.argv[0]
    if Path(script).name == "__main__.py":
        return shlex.join([sys.executable, "-m", "vecstore"])
    return "vecstore" if shutil.which("vecstore") == script else shlex.quote(script)
