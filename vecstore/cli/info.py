"""`vecstore info`: what the database holds."""

from dataclasses import fields
from typing import Any

import click

from vecstore.api.rows import Rows
from vecstore.api.store import Store
from vecstore.cli.options import format_option, open_store, show, url_option, write
from vecstore.settings import Settings

_SHOWN_ROWS = 12
_CORPORA = """
    SELECT name, kind, epoch, dim, documents, tokens FROM vecstore.corpora ORDER BY name
"""
_PARTS = {
    "epochs": """
        SELECT epoch, documents, tokens FROM vecstore.epochs WHERE corpus = %(name)s ORDER BY sort_key
    """,
    "facets": """
        SELECT facet, documents, tokens FROM vecstore.facets WHERE corpus = %(name)s
        ORDER BY tokens DESC, facet
    """,
    "saved_periods": "SELECT name, period FROM vecstore.saved_periods WHERE corpus = %(name)s ORDER BY name",
    "last_runs": """
        SELECT date_trunc('second', started) AS started, action, status, added, skipped, replaced, retracted,
            rejected, coverage
        FROM vecstore.ingests WHERE corpus = %(name)s AND (finished IS NULL OR finished >= %(created)s)
        ORDER BY id DESC LIMIT 5
    """,
}
_COVERAGE = """
    SELECT coverage FROM vecstore.ingests
    WHERE corpus = %(name)s AND finished >= %(created)s AND coverage IS NOT NULL AND action <> 'retract'
    ORDER BY id DESC LIMIT 1
"""


@click.command()
@click.argument("corpus", required=False)
@format_option
@url_option
def info(corpus: str | None, output_format: str, url: str | None) -> None:
    """List the corpora, or describe one.

    For one corpus: its settings, size, epochs, facets, saved periods and last runs, and the share of the
    newest text that its seeds cover. CSV holds the settings, size and coverage only.
    """
    store = open_store(url)
    if corpus is None:
        corpora = store.sql(_CORPORA)
        show(corpora, output_format)
        if not corpora:
            click.echo("No corpus yet. Try `vecstore demo`, or `vecstore ingest NAME FILE`.", err=True)
        return
    facts = find(store, corpus)
    parts = {name: store.sql(statement, facts) for name, statement in _PARTS.items()}
    facts["coverage"] = next((share for (share,) in store.sql(_COVERAGE, facts)), None)
    if output_format == "table":
        write(_describe(facts, parts))
        return
    if output_format == "json":
        facts |= {name: rows.to_dicts() for name, rows in parts.items()}
    show(Rows(list(facts), [tuple(facts.values())]), output_format)


def find(store: Store, corpus: str) -> dict[str, Any]:
    """A corpus's row of the view, or the usual error if there is none."""
    name = store.corpus(corpus).corpus_name()
    return store.sql("SELECT * FROM vecstore.corpora WHERE name = %s", [name]).to_dicts()[0]


def _describe(facts: dict[str, Any], parts: dict[str, Rows[Any]]) -> str:
    lines = {"corpus": facts["name"]}
    lines |= {name: f"{facts[name]:,}" for name in ("documents", "tokens") if facts[name] is not None}
    if epochs := parts.pop("epochs"):
        lines["epochs"] = f"{len(epochs):,}, from {epochs[0][0]} to {epochs[-1][0]}"
    for name in (*(field.name for field in fields(Settings)), "seed_version"):
        lines[name] = {"True": "yes", "False": "no", "None": "no"}.get(str(facts[name]), facts[name])
    if facts["coverage"] is not None and facts["kind"] == "learned":
        lines["coverage"] = f"{facts['coverage']:.1%} of the last run's tokens have a learned seed"
    blocks = ["\n".join(f"{name:<19}{value}" for name, value in lines.items())]
    for name, rows in parts.items():
        if rows:
            blocks.append(f"{name.replace('_', ' ').capitalize()}:\n{rows.to_text(_SHOWN_ROWS)}")
    return "\n\n".join(blocks) + "\n"
