"""What `ingest --sync` adds to an ingest: documents that the input no longer has are retracted."""

import logging
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from vecstore.db.database import Connection
from vecstore.db.retry import in_transaction
from vecstore.errors import ArgumentError
from vecstore.jobs.rounds import Spool
from vecstore.jobs.writer import BatchWriter
from vecstore.storage.documents import Chosen, stored_ids

log = logging.getLogger("vecstore")


def find_gone(writer: BatchWriter, spool: Spool, unreadable: int, yes: bool) -> list[str]:
    """The ids of the stored documents that the input lacks. Nothing has been written yet."""
    stored = in_transaction(writer.database, partial(stored_ids, corpus=writer.corpus))
    present = pa.chunked_array([chunk for table in spool for chunk in table["id"].chunks], pa.string())
    gone: list[str] = stored.filter(pc.invert(pc.is_in(stored, present.cast(stored.type)))).to_pylist()
    if gone and unreadable:
        # A record that cannot be read may be any of them.
        log.warning("%s documents seem gone, but stay until the bad records are mended.", f"{len(gone):,}")
        return []
    if 2 * len(gone) > len(stored) and not yes:
        raise ArgumentError(
            f"the input lacks {len(gone):,} of the {len(stored):,} documents of corpus "
            f'"{writer.corpus.name}"; nothing was changed',
            "If they should all be retracted, pass --yes (in Python, yes=True).",
        )
    return gone


def retract_gone(writer: BatchWriter, gone: list[str]) -> None:
    def attempt(connection: Connection) -> None:
        # A sync with nothing to do need not load the compiled code.
        from vecstore.jobs.retract import retract_chosen

        retract_chosen(writer.database, connection, writer.corpus, Chosen.by_id(gone), writer.run)

    if gone:
        in_transaction(writer.database, attempt)
