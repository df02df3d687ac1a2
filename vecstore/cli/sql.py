"""`vecstore sql`: any statement, with the same output formats as the analyses."""

import sys

import click
from psycopg.sql import Literal

from vecstore.cli.options import corpus_option, format_option, open_store, show, url_option


@click.command()
@click.argument("statement")
@corpus_option
@format_option
@url_option
def sql(statement: str, corpus: str | None, output_format: str, url: str | None) -> None:
    """Run SQL and print its rows.

    A STATEMENT of - is read from standard input. Of several statements, the last that returns rows is
    printed. With --corpus they run in one transaction, in which vecstore.corpus is set.
    """
    if statement == "-":
        try:
            statement = sys.stdin.buffer.read().decode("utf-8-sig")
        except UnicodeDecodeError:
            raise click.ClickException("the statement on standard input is not UTF-8") from None
    if corpus is not None:
        # One message is one transaction, so a pooler cannot hand the setting to another client.
        statement = f"SET LOCAL vecstore.corpus = {Literal(corpus).as_string()}; {statement}"
    rows = open_store(url).sql(statement)
    if rows.columns:
        show(rows, output_format)
