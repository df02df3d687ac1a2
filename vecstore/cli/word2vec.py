"""`train`, `import`, `export` and `evaluate`."""

from typing import Any

import click

from vecstore.cli.options import corpus_option, format_option, open_store, show, url_option
from vecstore.settings import EPOCHS, TOKENIZERS

_ALIGNMENTS = click.Choice(["regression", "procrustes"])
_encoding_option = click.option("--encoding", metavar="NAME", help="The encoding of text. Default: UTF-8.")


@click.command(context_settings={"show_default": True})
@click.argument("new")
@click.option("--source", metavar="CORPUS", help="The corpus to train on. Needed when there are several.")
@click.option("--dim", default=200, help="Dimensions.")
@click.option("--window", default=8, help="Context words on each side.")
@click.option("--skip-gram", is_flag=True, help="Train skip-gram in place of CBOW.")
@click.option("--negative", default=5, help="Negative samples.")
@click.option("--min-count", default=5, help="The uses that a term needs in an epoch.")
@click.option("--passes", default=5, help="Passes over each epoch's text.")
@click.option("--align", type=_ALIGNMENTS, default="regression", help="How to map each epoch onto the root.")
@click.option("--root", metavar="EPOCH", help="The epoch to align to. Default: the one with most tokens.")
@click.option("--step", metavar="STEP", help="Longer epochs than the source's, such as decade or '5 years'.")
@click.option(
    "--phrases/--no-phrases", default=None, help="Join frequent bigrams. Default: as the source does."
)
@click.option(
    "--workers", type=int, help="Threads; with 1, runs repeat exactly. Default: the cores, up to 8."
)
@url_option
@format_option
def train(new: str, url: str | None, output_format: str, **options: Any) -> None:
    """Train a word2vec model for each epoch, and align them as corpus NEW."""
    from vecstore import word2vec

    show(word2vec.train(open_store(url).corpus(new), progress=True, **options), output_format)


@click.command("import")
@click.argument("new")
@click.argument("files", metavar="[EPOCH=]FILE...", nargs=-1, required=True)
@click.option("--align", type=_ALIGNMENTS, help="Map each epoch onto the root. Default: store as given.")
@click.option("--root", metavar="EPOCH", help="The epoch to align to. Default: that of the last file.")
@click.option(
    "--epoch", type=click.Choice(EPOCHS), help="The size of the epochs. Default: as the names show."
)
@click.option(
    "--tokenizer",
    type=click.Choice(TOKENIZERS),
    default="words",
    help="whitespace keeps case and punctuation.",
)
@_encoding_option
@url_option
@format_option
def import_(new: str, files: tuple[str, ...], url: str | None, output_format: str, **options: Any) -> None:
    """Make corpus NEW from a word2vec or GloVe file for each epoch.

    A file's epoch is the date in its name, or else its name as a label.
    """
    from vecstore import word2vec

    show(word2vec.import_vectors(open_store(url).corpus(new), files, **options), output_format)


@click.command(context_settings={"show_default": True})
@click.argument("file", type=click.Path(dir_okay=False))
@click.option(
    "--period", metavar="PERIOD", default="all", help="The epochs to sum; one, for a word2vec corpus."
)
@click.option("--min-count", default=5, help="The uses that a term needs in the period.")
@corpus_option
@url_option
def export(file: str, corpus: str | None, url: str | None, **options: Any) -> None:
    """Write a period's vectors as word2vec or Parquet.

    FILE.parquet is Parquet, FILE.bin is binary word2vec, and any other name is word2vec text.
    Add .gz, .bz2, .xz or .zst to compress word2vec.
    """
    from vecstore import word2vec

    terms = word2vec.export(open_store(url).corpus(corpus), file, **options)
    click.echo(f"Wrote {terms:,} terms to {click.format_filename(file)}.", err=True)


@click.command()
@click.argument("gold", type=click.Path(dir_okay=False))
@click.option(
    "--task",
    type=click.Choice(["analogies", "similarity", "change"]),
    help="Default: as the file's shape shows.",
)
@click.option("--min-count", type=int, help="The uses that a term needs. Default: 5 for analogies, else 1.")
@click.option("--topn", type=int, help="Analogies: the lowest rank that counts towards MRR. Default: 10.")
@click.option("--period", metavar="PERIOD", help="Similarity: the space to measure in. Default: all.")
@click.option(
    "--before", metavar="PERIOD", help="Change: the earlier period. Default: the first of two epochs."
)
@click.option("--after", metavar="PERIOD", help="Change: the later period.")
@_encoding_option
@corpus_option
@url_option
@format_option
def evaluate(gold: str, corpus: str | None, url: str | None, output_format: str, **options: Any) -> None:
    """Score a corpus on temporal analogies, word similarity or graded change.

    GOLD holds a table of years by roles, or lines of `word-year,word-year`, `word word score` or
    `term score`.
    """
    from vecstore.evaluate import evaluate

    show(evaluate(open_store(url).corpus(corpus), gold, **options), output_format)
