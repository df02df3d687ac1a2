"""The log of runs, which the view `ingests` shows."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from typing import Any

from psycopg.pq import TransactionStatus

from vecstore.db.database import Connection, Database, query, transaction
from vecstore.db.retry import in_transaction
from vecstore.errors import TransientError, UnsupportedError, VecstoreError


@dataclass(frozen=True)
class Summary:
    """What a run did, in documents. `skipped` were stored already, or retracted."""

    added: int = 0
    skipped: int = 0
    replaced: int = 0
    retracted: int = 0
    rejected: int = 0
    tokens: int = 0
    seconds: float = 0.0

    def __str__(self) -> str:
        if self.retracted:
            return f"retracted {self.retracted:,} documents in {self.seconds:.1f} s"
        speed = self.tokens / (self.seconds or 1)
        rejected = f", rejected {self.rejected:,}" if self.rejected else ""
        return (
            f"added {self.added:,}, skipped {self.skipped:,}, replaced {self.replaced:,}{rejected}; "
            f"{self.tokens:,} tokens in {self.seconds:.1f} s, {speed:,.0f} tokens/s"
        )


class Run:
    """`rejected` and `accepted` go into the log when the run ends, and `summary` is set then.

    `accepted` is the number of good documents in the whole input. It settles how many were skipped,
    since work that is done again meets its own documents.
    """

    def __init__(self, number: int) -> None:
        self.number = number
        self.rejected = 0
        self.accepted: int | None = None
        self.summary = Summary()

    def count(self, connection: Connection, **counts: int) -> None:
        """Call it last in the transaction that did the work, as it locks the run's row."""
        changes = ", ".join(f"{column} = {column} + %({column})s" for column in counts)
        statement = f"UPDATE vecstore._ingests SET {changes} WHERE id = {self.number} RETURNING finished"
        # Keeps a worker from writing on after its job has ended.
        if any(finished for (finished,) in query(connection, statement, counts)):
            raise UnsupportedError(f"run {self.number} has ended")

    def has_counted(self, connection: Connection) -> bool:
        """For a run of one transaction: whether an earlier try committed, though its answer was lost."""
        statement = "SELECT added + skipped + retracted > 0 FROM vecstore._ingests WHERE id = %s FOR UPDATE"
        return query(connection, statement, [self.number]) == [(True,)]


@contextmanager
def logged_run(database: Database, corpus: str, action: str, source: str | None) -> Iterator[Run]:
    """In a caller's transaction, a run that fails leaves nothing behind, and the transaction usable."""
    started, in_callers = time.perf_counter(), _in_callers_transaction(database)
    with transaction(database) if in_callers else nullcontext():
        run = _begin(database, corpus, action, _storable(source))
        try:
            yield run
        except BaseException as error:
            if not in_callers:
                _log_failure(database, run, error)
            raise
        counted = in_transaction(database, lambda connection: _finish(connection, run, "done", None))
        run.summary = replace(counted, seconds=time.perf_counter() - started)


def _in_callers_transaction(database: Database) -> bool:
    if not database.borrowed:
        return False
    with database.connection() as connection:
        return not connection.autocommit or connection.info.transaction_status != TransactionStatus.IDLE


def _begin(database: Database, corpus: str, action: str, source: str | None) -> Run:
    insert = "INSERT INTO vecstore._ingests (corpus, action, source) VALUES (%s, %s, %s)"
    # After a crash, an id that was never committed may be given out again.
    key, rows = "id, extract(epoch FROM started)", list[tuple[Any, ...]]()

    def begin(connection: Connection) -> Run:
        if not (
            rows and query(connection, f"SELECT 1 FROM vecstore._ingests WHERE ({key}) = (%s, %s)", rows[0])
        ):
            rows[:] = query(connection, f"{insert} RETURNING {key}", [corpus, action, source])
        return Run(rows[0][0])

    return in_transaction(database, begin)


def _finish(connection: Connection, run: Run, status: str, error: str | None) -> Summary:
    rows = query(
        connection,
        "UPDATE vecstore._ingests SET (status, error, rejected, finished) = (%s, %s, %s, clock_timestamp()),"
        " skipped = greatest(0, coalesce(%s::bigint - added - replaced, skipped))"
        " WHERE id = %s RETURNING added, skipped, replaced, retracted, rejected, tokens",
        [status, error, run.rejected, run.accepted, run.number],
    )
    return Summary(*rows[0]) if rows else Summary()


def _log_failure(database: Database, run: Run, error: BaseException) -> None:
    """Does not wait for a server that is down. The first try may meet a connection that has broken."""
    message = error.message if isinstance(error, VecstoreError) else type(error).__name__
    status = "failed" if isinstance(error, Exception) else "interrupted"
    with suppress(VecstoreError):
        for _ in range(2):
            with suppress(TransientError), transaction(database) as connection:
                _finish(connection, run, status, _storable(message))
                return


def _storable(text: str | None) -> str | None:
    """A file's name need not be UTF-8."""
    return text and text[:2000].replace("\0", "").encode(errors="backslashreplace").decode()
