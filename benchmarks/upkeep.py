"""Keeping a corpus current: adding to it with stale statistics, and a sync that finds nothing to do.

python -m benchmarks.upkeep CORPUS.jsonl

The first needs 144,000 documents or more.
"""

import argparse
import json
from functools import partial
from pathlib import Path
from typing import Any

import psycopg

import vecstore
from benchmarks.common import scratch_store, seconds, uncompressed
from vecstore.embedded.default import resolve_url

STORED, ADDED = 120_000, 12_000
_TABLES = "SELECT schemaname || '.' || tablename FROM pg_tables WHERE schemaname = 'vecstore'"


def add_with_stale_statistics(store: vecstore.Store, records: list[dict[str, Any]]) -> None:
    """The statistics know only another corpus, until the second addition."""
    for (table,) in store.sql(_TABLES):
        store.sql(f"ALTER TABLE {table} SET (autovacuum_enabled = off)")
    store.corpus("other").ingest(records[:ADDED])
    store.sql("ANALYZE")
    corpus = store.corpus("corpus")
    corpus.ingest(records[:STORED])
    stale = seconds(partial(corpus.ingest, records[STORED : STORED + ADDED]))
    store.sql("ANALYZE")
    fresh = seconds(partial(corpus.ingest, records[STORED + ADDED : STORED + 2 * ADDED]))
    print(
        f"{ADDED:,} documents into {STORED:,}: {stale:.2f} s with stale statistics, {fresh:.2f} s with fresh"
    )


def sync_twice(store: vecstore.Store, records: list[dict[str, Any]]) -> None:
    store.sql("CREATE TABLE articles (id text PRIMARY KEY, date text, text text)")
    with (
        psycopg.connect(resolve_url()) as connection,
        connection.cursor().copy("COPY articles FROM STDIN") as copy,
    ):
        for record in records:
            copy.write_row([record["id"], record["date"], record["text"]])
    sync = partial(store.corpus("synced").ingest, query="SELECT * FROM articles", sync=True)
    first, again = seconds(sync), seconds(sync)
    print(f"sync: {first:.1f} s at first, then {again:.1f} s with nothing to do: {again / first:.2f} of it")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    arguments = parser.parse_args()
    with scratch_store() as (store, folder):
        with uncompressed(arguments.corpus, folder).open(encoding="utf-8") as lines:
            records = list(map(json.loads, lines))
        if len(records) >= STORED + 2 * ADDED:
            add_with_stale_statistics(store, records)
        sync_twice(store, records)


if __name__ == "__main__":
    main()
