"""Standard input as it arrives."""

import os
import select
import sys
import time
from collections.abc import Iterator

import pyarrow as pa

from vecstore.errors import ArgumentError
from vecstore.read.batch import BATCH_BYTES
from vecstore.read.convert import Converter
from vecstore.read.documents import regrouped
from vecstore.read.files import File, chosen_format
from vecstore.read.formats import read_chunks
from vecstore.read.options import ReadOptions
from vecstore.read.rejects import Reject
from vecstore.read.streams import STANDARD_INPUT


def follow_documents(
    options: ReadOptions, *, epoch: str, timezone: str, reject: Reject, seconds: float = 2.0
) -> Iterator[pa.Table]:
    """Like read_documents on "-", but no whole record waits longer than `seconds`.

    So a date such as 03/04/1990 cannot wait for a later one to settle its order, and is an error.
    """
    file = File(None, STANDARD_INPUT, chosen_format(options))
    if file.format not in (None, "csv", "jsonl"):
        raise ArgumentError("--follow reads JSON Lines or CSV", "Leave out --follow for other formats.")
    converter = Converter(options, epoch, timezone, reject)
    for batch in read_chunks(_arrivals(sys.stdin.fileno(), seconds), file, options, epoch):
        yield from regrouped([converter.table(batch)])


def _arrivals(descriptor: int, seconds: float) -> Iterator[bytes]:
    """Wait for a first byte, then gather for `seconds` or until there is a batch."""
    while first := os.read(descriptor, BATCH_BYTES):
        gathered = bytearray(first)
        deadline = time.monotonic() + seconds
        while len(gathered) < BATCH_BYTES and (left := deadline - time.monotonic()) > 0:
            if select.select([descriptor], [], [], left)[0]:
                if not (more := os.read(descriptor, BATCH_BYTES)):
                    yield bytes(gathered)
                    return
                gathered += more
        yield bytes(gathered)
