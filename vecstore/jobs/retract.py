"""Takes documents out of a corpus, exactly, and leaves tombstones."""

from collections.abc import Iterable
from contextlib import closing
from typing import Any

from vecstore.db.database import Connection, Database, query
from vecstore.db.retry import in_transaction
from vecstore.errors import ArgumentError
from vecstore.jobs import store
from vecstore.jobs.batch import fold_increments
from vecstore.jobs.batches import Spool
from vecstore.jobs.corpora import StoredCorpus, get_corpus, lock_corpus
from vecstore.jobs.runs import Summary, logged_run
from vecstore.jobs.stored_documents import withdraw
from vecstore.jobs.stored_seeds import load_seeds


def retract(
    database: Database, name: str | None, ids: Iterable[object] | None, period: str | None
) -> Summary:
    """All or nothing. An id that was retracted before is passed over, and one never stored is an error."""
    if (ids is None) == (period is None):
        raise ArgumentError("retract takes either ids or a period")
    wanted = [str(each) for each in ([ids] if isinstance(ids, str | int) else ids or [])]
    found = in_transaction(database, lambda connection: get_corpus(connection, name))
    found.require_sums("retract")

    def attempt(connection: Connection) -> None:
        if not run.has_counted(connection):
            corpus = lock_corpus(connection, found, "shared")
            chosen = (
                _by_id(connection, corpus, wanted)
                if period is None
                else _by_period(connection, corpus, period)
            )
            seeds, retracted = load_seeds(connection, corpus), 0
            # A document that another job was replacing shows only on a second look.
            while _any_stored(connection, corpus, *chosen):
                with closing(withdraw(connection, corpus, *chosen)) as leaving, Spool(leaving) as spool:
                    retracted += store.subtract(connection, corpus, seeds, spool)
            fold_increments(connection, corpus, database)
            run.count(connection, retracted=retracted, skipped=max(len(set(wanted)) - retracted, 0))

    with logged_run(database, found.name, "retract", period or ", ".join(wanted[:100])) as run:
        in_transaction(database, attempt)
    return run.summary


def _any_stored(connection: Connection, corpus: StoredCorpus, condition: str, parameters: list[Any]) -> bool:
    stored = "SELECT 1 FROM vecstore._documents WHERE corpus_id = %s AND epoch IS NOT NULL"
    return bool(query(connection, f"{stored} AND {condition} LIMIT 1", [corpus.id, *parameters]))


def _by_id(connection: Connection, corpus: StoredCorpus, ids: list[str]) -> tuple[str, list[Any]]:
    unknown = query(
        connection,
        "SELECT wanted FROM unnest(%s::text[]) AS wanted"
        " WHERE NOT EXISTS (SELECT FROM vecstore._documents WHERE corpus_id = %s AND id = wanted) LIMIT 10",
        [ids, corpus.id],
    )
    if unknown:
        listed = ", ".join(f'"{each}"' for (each,) in unknown)
        raise ArgumentError(
            f'corpus "{corpus.name}" has no document {listed}; nothing was retracted',
            "See vecstore.documents.",
        )
    return "id = ANY (%s::text[])", [ids]


def _by_period(connection: Connection, corpus: StoredCorpus, period: str) -> tuple[str, list[Any]]:
    cells = query(connection, "SELECT * FROM vecstore._period_cells(%s, %s)", [corpus.name, period])
    epochs, facets = map(list, zip(*cells, strict=True))
    return "(epoch, facet) IN (SELECT * FROM unnest(%s::text[], %s::text[]))", [epochs, facets]
