"""The log of runs, which the view `ingests` shows."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from typing import Any

from vecstore.database import Connection, Database, query, transaction
from vecstore.errors import VecstoreError
from vecstore.write.retry import retrying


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
    """`summary` is set when the run ends."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.summary = Summary()

    def count(self, connection: Connection, **counts: int) -> None:
        """Call it last in the transaction that did the work, as it locks the run's row."""
        changes = ", ".join(f"{column} = {column} + %({column})s" for column in counts)
        query(connection, f"UPDATE vecstore._ingests SET {changes} WHERE id = {self.number}", counts)


@contextmanager
def logged_run(database: Database, corpus: str, action: str, source: str | None) -> Iterator[Run]:
    """In a caller's transaction, a run that fails leaves nothing behind, and the transaction usable."""
    started = time.perf_counter()
    with database.connection() as connection:
        in_callers = database.borrowed and not (
            connection.autocommit and connection.info.transaction_status == 0
        )

    def write(statement: str, *parameters: object) -> tuple[Any, ...]:
        with database.connection() as connection:
            return query(connection, statement, parameters)[0]

    def finish(status: str, error: str | None) -> tuple[Any, ...]:
        return write(
            "UPDATE vecstore._ingests SET (status, error, finished) = (%s, %s, clock_timestamp())"
            " WHERE id = %s RETURNING added, skipped, replaced, retracted, rejected, tokens",
            *(status, error, run.number),
        )

    with transaction(database) if in_callers else nullcontext():
        insert = "INSERT INTO vecstore._ingests (corpus, action, source) VALUES (%s, %s, %s) RETURNING id"
        run = Run(*retrying(database, lambda: write(insert, corpus, action, _storable(source))))
        try:
            yield run
        except BaseException as error:
            if not in_callers:
                message = error.message if isinstance(error, VecstoreError) else type(error).__name__
                with suppress(VecstoreError):
                    finish("failed" if isinstance(error, Exception) else "interrupted", _storable(message))
            raise
        counted = Summary(*retrying(database, lambda: finish("done", None)))
        run.summary = replace(counted, seconds=time.perf_counter() - started)


def _storable(text: str | None) -> str | None:
    """A file's name need not be UTF-8."""
    return text and text[:2000].replace("\0", "").encode(errors="backslashreplace").decode()
