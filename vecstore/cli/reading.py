"""The flags of `ingest` that say how to read its input."""

import click

from vecstore.cli.options import combined

reading_options = combined(
    click.option("--text", metavar="COLUMN", help="The column of text. Default: text."),
    click.option("--date", metavar="COLUMN", help="The column of dates. Default: date."),
    click.option("--id", metavar="COLUMN", help="The column of ids. Default: id, if there is one."),
    click.option("--no-id", is_flag=True, help="Know documents by their content, even if there are ids."),
    click.option("--facet", metavar="COLUMN", help="A second key, such as party or outlet."),
    click.option(
        "--field", metavar="COLUMN", multiple=True, help="A column to keep with each document. Repeatable."
    ),
    click.option("--records", metavar="PATH", help="The list of documents inside JSON, such as data.items."),
    click.option(
        "--path-pattern", metavar="PATTERN", help="Values in a file's path, such as {genre}_{date}_{id}.txt."
    ),
    click.option("--lines", is_flag=True, help="Each line of a text file is a document."),
    click.option("--date-format", metavar="FORMAT", help="How dates are written, such as %d/%m/%Y."),
    click.option("--separator", metavar="CHAR", help="What parts a table's columns. Default: , ; | or tab."),
    click.option("--quote", metavar="CHAR", help='What quotes a value in a table, or none. Default: ".'),
    click.option("--encoding", metavar="NAME", help="The encoding of text that is not UTF-8."),
    click.option("--input-format", metavar="FORMAT", help="The format, where a file's name does not tell."),
)
