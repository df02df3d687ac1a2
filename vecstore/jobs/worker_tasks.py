"""What a Dask worker does with its shards of the input. Each task is safe to run again."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field

import pyarrow as pa

from vecstore.db.database import OwnDatabase
from vecstore.db.retry import first_contact
from vecstore.jobs.loader import Loader, Tally
from vecstore.jobs.rounds import in_rounds
from vecstore.jobs.writer import BatchWriter, Policy
from vecstore.read.documents import read_documents
from vecstore.read.options import ReadOptions
from vecstore.read.rejects import BadRecord, Reject, stop
from vecstore.read.shards import Shard
from vecstore.seeds.sample import Sample
from vecstore.settings import Settings
from vecstore.storage.corpora import StoredCorpus


@dataclass(frozen=True)
class SampleTask:
    read: ReadOptions
    settings: Settings
    skip_bad: bool

    def __call__(self, shards: list[Shard]) -> Sample:
        """Bad records that are skipped here are reported when the shards are loaded."""
        sample = Sample()
        for shard in shards:
            for table in _read(shard, self.read, self.settings, (lambda _: None) if self.skip_bad else stop):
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

    def __call__(self, shard: Shard) -> tuple[Tally, list[BadRecord]]:
        rejected: list[BadRecord] = []
        reject: Reject = rejected.append if self.policy.skip_bad else stop
        with closing(OwnDatabase(self.url)) as database:
            first_contact(database)
            writer = BatchWriter(database, self.corpus, self.policy, self.run, self.expect_new)
            rounds = in_rounds(_read(shard, self.read, self.corpus.settings, reject))
            return Loader(writer, reject).load(rounds, self.threads), rejected


def _read(shard: Shard, options: ReadOptions, settings: Settings, reject: Reject) -> Iterator[pa.Table]:
    return read_documents(shard, options, epoch=settings.epoch, timezone=settings.timezone, reject=reject)
