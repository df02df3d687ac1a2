"""Takes documents out of a corpus, exactly, and leaves tombstones."""

from collections.abc import Callable, Iterable

from vecstore.db.database import Connection, Database
from vecstore.db.retry import in_transaction
from vecstore.errors import ArgumentError
from vecstore.jobs.runs import Summary, logged_run
from vecstore.jobs.summing import subtract
from vecstore.storage.corpora import StoredCorpus, corpus_size, get_corpus, lock_corpus
from vecstore.storage.documents import Chosen, any_stored, unknown_ids
from vecstore.storage.parts import compact, period_documents
from vecstore.storage.runs import count_work, has_counted
from vecstore.storage.seeds import load_seeds


def retract(
    database: Database,
    name: str | None,
    ids: Iterable[object] | None,
    period: str | None,
    missing: str,
    yes: bool,
    confirm: Callable[[int, int], object] | None,
) -> Summary:
    """All or nothing. An id that was retracted before is passed over."""
    if (ids is None) == (period is None):
        raise ArgumentError("retract takes either ids or a period")
    if missing not in ("error", "skip"):
        raise ArgumentError(f"missing cannot be {missing!r}", "Choose error or skip.")
    wanted = [] if ids is None else _spelled(ids)
    corpus = in_transaction(database, lambda connection: get_corpus(connection, name))
    corpus.require_sums("retract")
    if period is not None:
        period = str(period)
        _ask_first(database, corpus, period, yes, confirm)
    chosen = Chosen.by_id(wanted) if period is None else Chosen.by_period(corpus, period)

    def attempt(connection: Connection) -> None:
        if not has_counted(connection, run.number):
            if missing == "error":
                _require_known(connection, corpus, wanted)
            retracted = retract_chosen(database, connection, corpus, chosen, run.number)
            count_work(connection, run.number, skipped=max(len(wanted) - retracted, 0))

    with logged_run(database, corpus.name, "retract", period or ", ".join(wanted[:100])) as run:
        in_transaction(database, attempt)
    return run.summary


def retract_chosen(
    database: Database, connection: Connection, corpus: StoredCorpus, chosen: Chosen, run: int
) -> int:
    corpus, retracted = lock_corpus(connection, corpus, "shared"), 0
    # A document that another job was replacing shows only on a second look.
    while any_stored(connection, corpus, chosen):
        retracted += subtract(connection, corpus, load_seeds(connection, corpus), chosen)
    compact(connection, corpus, wait_for_jobs=not database.borrowed)
    count_work(connection, run, retracted=retracted)
    return retracted


def _spelled(ids: object) -> list[str]:
    """One id, or the distinct ones of any iterable. Arrow's scalars print as their values."""
    several = ids if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]
    return list(dict.fromkeys(map(str, several)))


def _ask_first(
    database: Database,
    corpus: StoredCorpus,
    period: str,
    yes: bool,
    confirm: Callable[[int, int], object] | None,
) -> None:
    def sizes(connection: Connection) -> tuple[int, int]:
        return period_documents(connection, corpus, period), corpus_size(connection, corpus)[0]

    documents, total = in_transaction(database, sizes)
    if documents == total and not yes:
        raise ArgumentError(
            f'period "{period}" holds all {total:,} documents of corpus "{corpus.name}"; '
            "nothing was retracted",
            "To empty the corpus, pass --yes (in Python, yes=True).",
        )
    if confirm:
        confirm(documents, total)


def _require_known(connection: Connection, corpus: StoredCorpus, ids: list[str]) -> None:
    if unknown := unknown_ids(connection, corpus, ids):
        listed = ", ".join(f'"{each}"' for each in unknown)
        raise ArgumentError(
            f'corpus "{corpus.name}" has no document {listed}; nothing was retracted',
            'See vecstore.documents. --missing skip (in Python, missing="skip") passes over unknown ids.',
        )
