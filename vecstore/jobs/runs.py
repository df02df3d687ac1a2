"""A job's run: its row in the log, and its summary."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass

from vecstore.db.database import Connection, Database, is_idle, transaction
from vecstore.db.retry import in_transaction
from vecstore.errors import TransientError, VecstoreError
from vecstore.storage.runs import RunKey, finish_run, insert_run, run_exists


@dataclass(frozen=True)
class Summary:
    """What a run did, in documents. `skipped` were stored already, or retracted.

    `relearned` says that the corpus has new seeds, which moves every vector a little.
    """

    added: int = 0
    skipped: int = 0
    replaced: int = 0
    retracted: int = 0
    rejected: int = 0
    tokens: int = 0
    seconds: float = 0.0
    relearned: bool = False

    def __str__(self) -> str:
        if self.retracted and not (self.added or self.skipped or self.replaced):
            return f"retracted {self.retracted:,} documents in {self.seconds:.1f} s"
        speed = self.tokens / (self.seconds or 1)
        unusual = {"retracted": self.retracted, "rejected": self.rejected}
        others = "".join(f", {name} {count:,}" for name, count in unusual.items() if count)
        return (
            f"added {self.added:,}, skipped {self.skipped:,}, replaced {self.replaced:,}{others}; "
            f"{self.tokens:,} tokens in {self.seconds:.1f} s, {speed:,.0f} tokens/s"
        )


@dataclass
class Run:
    """What a job learns about itself along the way. `summary` is set when it ends."""

    number: int
    rejected: int = 0
    accepted: int | None = None
    relearned: bool = False
    summary: Summary = Summary()


@contextmanager
def logged_run(database: Database, corpus: str, action: str, source: str | None) -> Iterator[Run]:
    """In a caller's transaction, a run that fails leaves nothing behind, and the transaction usable."""
    started, in_callers = time.perf_counter(), _in_callers_transaction(database)
    with transaction(database) if in_callers else nullcontext():
        run = Run(_begin(database, corpus, action, source))
        try:
            yield run
        except BaseException as error:
            if not in_callers:
                _log_failure(database, run, error)
            raise
        counts = in_transaction(
            database,
            lambda connection: finish_run(connection, run.number, "done", None, run.rejected, run.accepted),
        )
        run.summary = Summary(**counts, seconds=time.perf_counter() - started, relearned=run.relearned)


def _in_callers_transaction(database: Database) -> bool:
    if not database.borrowed:
        return False
    with database.connection() as connection:
        return not connection.autocommit or not is_idle(connection)


def _begin(database: Database, corpus: str, action: str, source: str | None) -> int:
    key: RunKey | None = None

    def begin(connection: Connection) -> int:
        nonlocal key
        if key is None or not run_exists(connection, key):
            key = insert_run(connection, corpus, action, source)
        return key.id

    return in_transaction(database, begin)


def _log_failure(database: Database, run: Run, error: BaseException) -> None:
    """Does not wait for a server that is down. The first try may meet a connection that has broken."""
    message = error.message if isinstance(error, VecstoreError) else type(error).__name__
    status = "failed" if isinstance(error, Exception) else "interrupted"
    with suppress(VecstoreError):
        for _ in range(2):
            with suppress(TransientError), transaction(database) as connection:
                finish_run(connection, run.number, status, message, run.rejected, run.accepted)
                return
