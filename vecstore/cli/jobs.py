"""The commands that change or check a corpus."""

import shlex
import sys
from typing import Any

import click

from vecstore.api.rows import Rows
from vecstore.cli.info import find
from vecstore.cli.options import combined, format_option, open_store, show, url_option, write
from vecstore.cli.reading import reading_options
from vecstore.jobs import warm_up
from vecstore.settings import EPOCHS, TOKENIZERS

_corpus_argument = click.argument("corpus")
_scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."
)
_SHOWN_DIFFERENCES = 50

# A flag that is left out passes None, which keeps the corpus's setting.
_settings_options = combined(
    click.option(
        "--epoch", type=click.Choice(EPOCHS), help="The smallest unit of time kept. At first: year."
    ),
    click.option(
        "--seeds", metavar="SEEDS", help="learned (at first), hashed, corpus:NAME or a file of vectors."
    ),
    click.option("--dim", type=int, metavar="N", help="Dimensions. At first: 160, or 300 with hashed seeds."),
    click.option("--window", type=int, metavar="N", help="Terms of context on each side. At first: 5."),
    click.option(
        "--stop-words",
        metavar="WHICH",
        help="none, top:N or a file. At first: none, or top:100 with hashed seeds.",
    ),
    click.option("--order/--no-order", default=None, help="Keep word order too, for `positional`."),
    click.option("--phrases/--no-phrases", default=None, help="Join frequent pairs of words into one term."),
    click.option(
        "--tokenizer",
        type=click.Choice(TOKENIZERS),
        help="whitespace takes tokens as given. At first: words.",
    ),
    click.option("--tokenizer-version", type=int, metavar="N", help="At first: the latest."),
    click.option(
        "--timezone", metavar="ZONE", help="The zone of epochs, such as Europe/Paris. At first: UTC."
    ),
    click.option(
        "--split", type=int, metavar="N", help="Judge drift on passages of N tokens. 0: on whole documents."
    ),
    click.option("--freeze/--no-freeze", default=None, help="Never relearn the seeds as the corpus grows."),
)


@click.command()
@_corpus_argument
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@reading_options
@click.option("--query", metavar="SQL", help="Read the rows of a SELECT on the same database.")
@click.option("--follow", is_flag=True, help="Read standard input as it comes, and commit every few seconds.")
@click.option(
    "--replace", is_flag=True, help="Replace a document whose id is known and whose content differs."
)
@click.option("--restore", is_flag=True, help="Bring back documents that were retracted.")
@click.option("--sync", is_flag=True, help="Make the corpus equal to the input: also replace and remove.")
@click.option("--yes", "-y", is_flag=True, help="Let --sync remove most of the corpus.")
@click.option("--skip-bad", is_flag=True, help="Go on past bad records, and write them to a file.")
@click.option(
    "--rejects", type=click.Path(dir_okay=False), help="The file for bad records. Implies --skip-bad."
)
@_scheduler_option
@_settings_options
@url_option
def ingest(corpus: str, paths: tuple[str, ...], url: str | None, **options: Any) -> None:
    """Add documents to a corpus, making it if need be.

    A PATH is a file, a folder, a glob, or - for standard input. Documents that are already stored are
    skipped, so it is safe to run a job again. The settings, from --epoch on, are fixed by the first run:
    `rebuild` changes them.
    """
    query = options["query"]
    if paths and query is not None:
        raise click.UsageError("Give either PATH or --query, not both.")
    if options["follow"] and (query is not None or paths not in ((), ("-",))):
        raise click.UsageError("--follow reads standard input only.")
    if not paths and query is None and sys.stdin.isatty():
        raise click.UsageError("Give a PATH or --query, or pipe documents in.")
    warm_up.start()
    source = None if query is not None else list(paths or "-")
    write(f"{open_store(url).corpus(corpus).ingest(source, progress=True, **options)}\n")


@click.command()
@_corpus_argument
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--period", metavar="PERIOD", help="Retract every document of this period.")
@click.option(
    "--missing", type=click.Choice(["error", "skip"]), default="error", help="What an unknown id does."
)
@click.option("--yes", "-y", is_flag=True, help="Do not ask first, even if no document would be left.")
@url_option
def retract(
    corpus: str, ids: tuple[str, ...], period: str | None, missing: Any, yes: bool, url: str | None
) -> None:
    """Subtract documents, by id or by period.

    They stay out, even if ingested again, until an ingest with --restore. On a terminal, a period's
    documents are counted, and it asks first.
    """

    def ask(documents: int, total: int) -> None:
        question = f'Retract {documents:,} of the {total:,} documents of corpus "{corpus}"?'
        click.confirm(question, abort=True, err=True)

    if bool(ids) == (period is not None):
        raise click.UsageError("Give either ids or --period.")
    confirm = ask if sys.stdin.isatty() and not yes else None
    chosen = open_store(url).corpus(corpus)
    summary = chosen.retract(ids or None, period=period, missing=missing, yes=yes, confirm=confirm)
    skipped = f"; {summary.skipped:,} of the ids are not stored" if summary.skipped else ""
    write(f"retracted {summary.retracted:,} documents{skipped}\n")


@click.command()
@_corpus_argument
@_scheduler_option
@_settings_options
@url_option
def rebuild(corpus: str, url: str | None, **settings: Any) -> None:
    """Relearn the seeds from the stored documents, and change any settings given.

    Readers see the old corpus until the new one is complete.
    """
    summary = open_store(url).corpus(corpus).rebuild(**settings)
    write(f"rebuilt {summary.added:,} documents; {summary.tokens:,} tokens in {summary.seconds:.1f} s\n")


@click.command()
@_corpus_argument
@_scheduler_option
@format_option
@url_option
def verify(corpus: str, scheduler: str | None, output_format: str, url: str | None) -> None:
    """Check every stored sum against the stored documents.

    Lists the rows that differ, and exits with status 1 if there are any.
    """
    differences = open_store(url).corpus(corpus).verify(scheduler=scheduler)
    rows = Rows(("place", "term"), differences)
    if output_format != "table":
        show(rows, output_format)
    else:
        write(f"{rows.to_text(_SHOWN_DIFFERENCES) if rows else 'Every stored sum matches the documents.'}\n")
    if differences:
        raise click.ClickException(
            f"{len(differences):,} stored rows differ from what the documents give\n"
            f"Hint: `vecstore rebuild {shlex.quote(corpus)}` makes them again."
        )


@click.command()
@_corpus_argument
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@url_option
def drop(corpus: str, yes: bool, url: str | None) -> None:
    """Delete a corpus and its documents.

    On a terminal, it asks first.
    """
    store = open_store(url)
    if not yes and sys.stdin.isatty():
        documents = find(store, corpus)["documents"] or 0
        click.confirm(f'Delete corpus "{corpus}" and its {documents:,} documents?', abort=True, err=True)
    store.corpus(corpus).drop()
    click.echo(f'Dropped corpus "{corpus}".', err=True)
