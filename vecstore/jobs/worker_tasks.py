"""What a Dask worker does with its shards. Each task is safe to run again."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field

import pyarrow as pa

from vecstore.db.database import OwnDatabase, transaction
from vecstore.db.retry import first_contact
from vecstore.jobs.audit import Audit, Findings
from vecstore.jobs.batch import placed_in_epochs
from vecstore.jobs.loader import Loader, Tally
from vecstore.jobs.rounds import in_rounds
from vecstore.jobs.writer import BatchWriter, Policy, compact_leftovers
from vecstore.read.documents import read_documents
from vecstore.read.options import ReadOptions
from vecstore.read.rejects import BadRecord, Reject, stop
from vecstore.read.shards import Shard
from vecstore.seeds.sample import Sample
from vecstore.settings import Settings
from vecstore.storage.corpora import StoredCorpus
from vecstore.storage.documents import Share, read_stored


@dataclass(frozen=True)
class FileShard:
    shard: Shard
    options: ReadOptions

    def read(self, settings: Settings, reject: Reject) -> Iterator[pa.Table]:
        epoch, timezone = settings.epoch, settings.timezone
        return read_documents(self.shard, self.options, epoch=epoch, timezone=timezone, reject=reject)


@dataclass(frozen=True)
class StoredShard:
    # Dask logs the repr of a task that fails.
    url: str = field(repr=False)
    corpus: StoredCorpus
    share: Share

    def read(self, settings: Settings, reject: Reject) -> Iterator[pa.Table]:
        with (
            _connected(self.url) as database,
            transaction(database) as connection,
            closing(read_stored(connection, self.corpus, self.share)) as stored,
        ):
            for table in stored:
                yield placed_in_epochs(table, settings, reject)


Source = FileShard | StoredShard


@dataclass(frozen=True)
class SampleTask:
    settings: Settings
    skip_bad: bool

    def __call__(self, shards: Sequence[Source]) -> Sample:
        """Bad records that are skipped here are reported when the shards are loaded."""
        sample = Sample()
        for shard in shards:
            for table in shard.read(self.settings, (lambda _: None) if self.skip_bad else stop):
                sample.add(table)
        sample.texts()
        return sample


@dataclass(frozen=True)
class LoadTask:
    url: str = field(repr=False)
    corpus: StoredCorpus
    policy: Policy
    run: int
    expect_new: bool
    threads: int = 1

    def __call__(self, shard: Source) -> tuple[Tally, list[BadRecord]]:
        rejected: list[BadRecord] = []
        reject: Reject = rejected.append if self.policy.skip_bad else stop
        with _connected(self.url) as database:
            writer = BatchWriter(database, self.corpus, self.policy, self.run, self.expect_new)
            tally = Loader(writer, reject).load(
                in_rounds(shard.read(self.corpus.settings, reject)), self.threads
            )
            compact_leftovers(database, self.corpus)
        return tally, rejected


@dataclass(frozen=True)
class AuditTask:
    """`snapshot` is the driver's, so that all see the same rows."""

    url: str = field(repr=False)
    corpus: StoredCorpus
    snapshot: str

    def __call__(self, share: Share) -> Findings:
        mode = f"REPEATABLE READ; SET TRANSACTION SNAPSHOT '{self.snapshot}'"
        with _connected(self.url) as database, transaction(database, mode) as connection:
            audit = Audit(connection, self.corpus)
            audit.check_documents(share)
            return audit.findings


@contextmanager
def _connected(url: str) -> Iterator[OwnDatabase]:
    with closing(OwnDatabase(url)) as database:
        first_contact(database)
        yield database
