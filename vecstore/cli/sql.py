"""`vecstore sql`: any statement, with the same output formats as the analyses."""

import click

from vecstore.api.store import connect
from vecstore.cli.options import corpus_option, format_option, open_store, show, url_option
from vecstore.database import query, transaction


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
            statement = click.get_binary_stream("stdin").read().decode("utf-8-sig")
        except UnicodeDecodeError:
            raise click.ClickException("the statement on standard input is not UTF-8") from None
    store = open_store(url)
    if corpus is None:
        rows = store.sql(statement)
    else:
        # The setting ends with the transaction, so a pooler cannot hand it to another client.
        with transaction(store.database) as connection:
            query(connection, "SELECT set_config('vecstore.corpus', %s, true)", [corpus])
            rows = connect(connection).sql(statement)
    if rows.columns:
        show(rows, output_format)
