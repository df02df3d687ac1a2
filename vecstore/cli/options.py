"""Options that several commands share, and what they do with them."""

import os
import sys
from collections.abc import Callable
from typing import Any, TypeVar

import click

from vecstore.api.rows import Rows
from vecstore.api.store import Store, connect
from vecstore.formats import FORMATS

Target = TypeVar("Target", bound=Callable[..., Any])

url_option = click.option(
    "--url",
    metavar="URL",
    callback=lambda context, _, url: url or context.find_root().params.get("url"),
    help="An external database. Default: VECSTORE_URL, else the embedded one.",
)
corpus_option = click.option("--corpus", metavar="NAME", help="The corpus. Needed when there are several.")
format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(list(FORMATS)),
    default="table",
    help="A table rounds numbers; csv and json keep every digit.",
)


def combined(*options: Callable[[Any], Any]) -> Callable[[Target], Target]:
    """Several options as one decorator, in the order given."""

    def decorate(target: Target) -> Target:
        for option in reversed(options):
            target = option(target)
        return target

    return decorate


def open_store(url: str | None) -> Store:
    """The store, which closes when the running command ends."""
    return click.get_current_context().with_resource(connect(url))


def show(rows: Rows[Any], output_format: str = "table") -> None:
    write(FORMATS[output_format](rows))


def write(text: str) -> None:
    """To stdout, in UTF-8 whatever the locale."""
    left = memoryview(text.encode(errors="backslashreplace"))
    try:
        # An unbuffered stream may take only a part.
        while left:
            left = left[sys.stdout.buffer.write(left) :]
        sys.stdout.buffer.flush()
    except OSError:
        # What stays in the buffer would fail again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise
