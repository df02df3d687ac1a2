"""The log of runs, which the view `ingests` shows."""

from decimal import Decimal
from typing import Any, NamedTuple

from vecstore.db.database import Connection, query
from vecstore.errors import UnsupportedError

_COUNTS = ("added", "skipped", "replaced", "retracted", "rejected", "tokens")


class RunKey(NamedTuple):
    """After a crash, an id that was never committed may be given out again, so its time counts too."""

    id: int
    started: Decimal


def insert_run(connection: Connection, corpus: str, action: str, source: str | None) -> RunKey:
    [key] = query(
        connection,
        "INSERT INTO vecstore._ingests (corpus, action, source) VALUES (%s, %s, %s)"
        " RETURNING id, extract(epoch FROM started)",
        [corpus, action, _storable(source)],
    )
    return RunKey(*key)


def run_exists(connection: Connection, key: RunKey) -> bool:
    statement = "SELECT 1 FROM vecstore._ingests WHERE id = %s AND extract(epoch FROM started) = %s"
    return bool(query(connection, statement, key))


def count_work(connection: Connection, run: int, **counts: int) -> None:
    """Call it last in the transaction that did the work, as it locks the run's row."""
    changes = ", ".join(f"{column} = {column} + %({column})s" for column in counts)
    statement = f"UPDATE vecstore._ingests SET {changes} WHERE id = {run} RETURNING finished"
    # Keeps a worker from writing on after its job has ended.
    if any(finished for (finished,) in query(connection, statement, counts)):
        raise UnsupportedError(f"run {run} has ended")


def has_counted(connection: Connection, run: int) -> bool:
    """For a run of one transaction: whether an earlier try committed, though its answer was lost."""
    statement = "SELECT added + skipped + retracted > 0 FROM vecstore._ingests WHERE id = %s FOR UPDATE"
    return query(connection, statement, [run]) == [(True,)]


def finish_run(
    connection: Connection,
    run: int,
    status: str,
    error: str | None = None,
    rejected: int = 0,
    accepted: int | None = None,
) -> dict[str, Any]:
    """Returns its counts.

    `accepted` is the number of good documents in the whole input. It settles how many were skipped,
    since work that is done again meets its own documents.
    """
    rows = query(
        connection,
        "UPDATE vecstore._ingests SET (status, error, rejected, finished) = (%s, %s, %s, clock_timestamp()),"
        " skipped = greatest(0, coalesce(%s::bigint - added - replaced, skipped))"
        f" WHERE id = %s RETURNING {', '.join(_COUNTS)}",
        [status, _storable(error), rejected, accepted, run],
    )
    return dict(zip(_COUNTS, rows[0], strict=True)) if rows else {}


def _storable(text: str | None) -> str | None:
    """A file's name need not be UTF-8."""
    return text and text[:2000].replace("\0", "").encode(errors="backslashreplace").decode()
