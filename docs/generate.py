"""Rewrites all that is generated: `python -m docs.generate`."""

from pathlib import Path

import click

from docs.entities import current_entities
from docs.forms import current_forms


@click.command()
@click.option("--examples", is_flag=True, help="Also run the examples, and rewrite their output blocks.")
def generate(examples: bool) -> None:
    """Bring the async and ORM forms of the API, SQL's entities, docs/sql.md and docs/cli.md up to date."""
    _write(current_forms() | current_entities())
    _write(_current_pages(examples))


def _current_pages(examples: bool) -> dict[Path, str]:
    # These import the forms, which had to be written first.
    import vecstore
    from docs.examples import PAGES, with_real_output
    from docs.references import current_references
    from vecstore.demo import ingest_demo
    from vecstore.embedded.throwaway import throwaway_server

    with throwaway_server() as server, vecstore.connect(url := server.create_database()) as store:
        pages = current_references(store)
        if examples:
            ingest_demo(store)
            pages |= {page: with_real_output(page.read_text(encoding="utf-8"), url) for page in PAGES}
    return pages


def _write(files: dict[Path, str]) -> None:
    for path, text in files.items():
        if text != path.read_text(encoding="utf-8"):
            path.write_text(text, encoding="utf-8")
            click.echo(f"Rewrote {path}")


if __name__ == "__main__":
    generate()
