"""What a Dask worker does with its parts of the input. Each task is safe to run again."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field

import pyarrow as pa

from vecstore.db.database import OwnDatabase
from vecstore.db.retry import first_contact
from vecstore.jobs.batch import BatchWriter, Policy
from vecstore.jobs.batches import in_rounds
from vecstore.jobs.corpora import StoredCorpus
from vecstore.jobs.runs import Run
from vecstore.jobs.tally import Tally, load_rounds
from vecstore.read.documents import read_documents
from vecstore.read.options import ReadOptions
from vecstore.read.rejects import BadRecord, Reject, stop
from vecstore.read.shards import Shard
from vecstore.seeds.sample import Sample
from vecstore.settings import Settings


@dataclass(frozen=True)
class SampleTask:
    read: ReadOptions
    settings: Settings
    skip_bad: bool

    def __call__(self, parts: list[Shard]) -> Sample:
        """Bad records that are skipped here are reported when the parts are loaded."""
        sample = Sample()
        for part in parts:
            for table in _read(part, self.read, self.settings, (lambda _: None) if self.skip_bad else stop):
                sample.add(table)
        sample.texts()
        return sample


@dataclass(frozen=True)
class LoadTask:
    # Dask logs the repr of a task that fails.
    url: str = field(repr=False)
    read: ReadOptions
    corpus: StoredCorpus
    policy: Policy
    run: int
    expect_new: bool
    threads: int

    def __call__(self, part: Shard) -> tuple[Tally, list[BadRecord]]:
        rejected: list[BadRecord] = []
        reject: Reject = rejected.append if self.policy.skip_bad else stop
        with closing(OwnDatabase(self.url)) as database:
            first_contact(database)
            writer = BatchWriter(database, self.corpus, self.policy, Run(self.run), self.expect_new)
            rounds = in_rounds(_read(part, self.read, self.corpus.settings, reject))
            return load_rounds(writer, rounds, reject, threads=self.threads), rejected


def _read(part: Shard, options: ReadOptions, settings: Settings, reject: Reject) -> Iterator[pa.Table]:
    return read_documents(part, options, epoch=settings.epoch, timezone=settings.timezone, reject=reject)
