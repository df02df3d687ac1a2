"""A load, and what it can tell about its input that the database cannot."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import pyarrow as pa

from vecstore.jobs.batch import BatchWriter
from vecstore.jobs.loader import THREADS, Loader
from vecstore.read.rejects import BadRecord, Reject


@dataclass(frozen=True)
class Tally:
    """`accepted` documents were added, replaced or skipped."""

    accepted: int = 0
    still_retracted: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.accepted + other.accepted, self.still_retracted + other.still_retracted)


def load_rounds(
    writer: BatchWriter,
    rounds: Iterable[pa.Table],
    reject: Reject,
    advance: Callable[[int], object] = int,
    threads: int = THREADS,
) -> Tally:
    changes: list[int] = []

    def refused(record: BadRecord) -> None:
        changes.append(-1)
        reject(record)

    def handled(documents: int) -> None:
        changes.append(documents)
        advance(documents)

    loader = Loader(writer, refused, handled)
    loader.load(rounds, threads)
    return Tally(sum(changes), loader.still_retracted)
