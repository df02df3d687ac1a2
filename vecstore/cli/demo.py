"""`vecstore demo`: a first corpus, a few answers, and where to go next."""

import shlex
import shutil
import sys
from pathlib import Path

import click

from vecstore.api.rows import Rows
from vecstore.cli.options import open_store, show, url_option, write
from vecstore.demo import CORPUS, CREDIT, ingest_demo
from vecstore.jobs import warm_up

_WORD, _THEN, _NOW = "energy", "1790..1899", "1970.."
_BEFORE, _AFTER = "1900..1945", "1980.."
_NEXT_STEPS = f"""
Go on from the command line:
  {{vecstore}} explain-drift health {_BEFORE} {_AFTER} --corpus {CORPUS}
  {{vecstore}} examples {_WORD} --period 1840s --corpus {CORPUS}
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

    write(f'\nThe neighbours of "{_WORD}":\n\n')
    then, now = ([row.term for row in corpus.most_similar(_WORD, period, 8)] for period in (_THEN, _NOW))
    show(Rows((_THEN, _NOW), zip(then, now, strict=True)))

    write(f"\nThe words that changed most from {_BEFORE} to {_AFTER} (low to high is a 95% interval):\n\n")
    show(corpus.drift(_BEFORE, _AFTER, topn=10, ordinary=True))

    # The URL itself may hold a password.
    write(_NEXT_STEPS.format(vecstore=_command() + (" --url URL" if url else "")))


def _command() -> str:
    """How this program was run, since it need not be on the PATH."""
    script = sys.argv[0]
    if Path(script).name == "__main__.py":
        return shlex.join([sys.executable, "-m", "vecstore"])
    return "vecstore" if shutil.which("vecstore") == script else shlex.quote(script)
