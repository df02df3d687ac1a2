"""Options that several commands share."""

import click

url_option = click.option(
    "--url", metavar="URL", help="An external database. Default: VECSTORE_URL, else the embedded one."
)
