"""`vecstore explore`: the local web page."""

import click

from vecstore.cli.options import url_option


@click.command()
@url_option
@click.option("--corpus", metavar="NAME", help="The corpus to show first.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="The loopback port. Default: a free one."
)
@click.option("--no-browser", is_flag=True, help="Print the address without opening it.")
def explore(url: str | None, corpus: str | None, port: int, no_browser: bool) -> None:
    """Browse words and changes in a local web page.

    The page is read-only. Its address holds a secret, which keeps other users of this machine out.
    """
    from vecstore.explore.server import Explorer

    with Explorer(url, corpus, port) as explorer:
        click.echo(explorer.address)
        click.echo("Press Ctrl+C to stop.", err=True)
        if not no_browser:
            explorer.open_browser()
        explorer.serve()
