"""Rewrites the generated parts of the manual, on a throwaway server: `python -m docs.generate`."""

import click

import vecstore
from docs.examples import PAGES, with_real_output
from docs.references import current_references
from vecstore.demo import ingest_demo
from vecstore.embedded.throwaway import throwaway_server


@click.command()
@click.option("--examples", is_flag=True, help="Also run the examples, and rewrite their output blocks.")
def generate(examples: bool) -> None:
    """Bring docs/sql.md and docs/cli.md up to date."""
    with throwaway_server() as server, vecstore.connect(url := server.create_database()) as store:
        pages = current_references(store)
        if examples:
            ingest_demo(store)
            pages |= {page: with_real_output(page.read_text(encoding="utf-8"), url) for page in PAGES}
    for page, text in pages.items():
        if text != page.read_text(encoding="utf-8"):
            page.write_text(text, encoding="utf-8")
            click.echo(f"Rewrote {page.name}")


if __name__ == "__main__":
    generate()
