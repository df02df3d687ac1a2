"""Standard input as it arrives."""

import os
import select
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import pyarrow as pa

from vecstore.errors import ArgumentError, UnsupportedError
from vecstore.read.convert import Converter
from vecstore.read.documents import regrouped
from vecstore.read.files import File, chosen_format, require_use
from vecstore.read.formats import read_chunks
from vecstore.read.options import ReadOptions
from vecstore.read.records import CHUNK_BYTES
from vecstore.read.rejects import BadRecord, Reject
from vecstore.read.streams import STANDARD_INPUT

_POLL_SECONDS = 0.1


class _Ended(Exception):
    """Unlike the end of the input, this does not make a record of half a line."""


def follow_documents(
    options: ReadOptions,
    *,
    epoch: str,
    timezone: str,
    reject: Reject,
    seconds: float = 2.0,
    ending: threading.Event | None = None,
) -> Iterator[pa.Table]:
    """Like read_documents on "-", but no whole record waits longer than `seconds`, or past `ending`.

    So a date such as 03/04/1990 cannot wait for a later one to settle its order, and is an error.
    """
    if sys.platform == "win32":
        raise UnsupportedError("--follow cannot wait on a pipe on Windows", "Run it in WSL, or leave it out.")
    file = File(None, STANDARD_INPUT, chosen_format(options))
    if file.format not in (None, "csv", "jsonl") or options.records:
        raise ArgumentError("--follow reads JSON Lines or CSV", "Leave out --follow for other formats.")
    require_use([file], options)
    bad: list[BadRecord] = []
    converter = Converter(options, epoch, timezone, bad.append)
    arrivals = _arrivals(sys.stdin.fileno(), seconds, ending or threading.Event())
    with suppress(_Ended):
        for records in read_chunks(arrivals, file, options, epoch):
            # A stream cannot be read again, so the good records are handed on before a bad one stops it.
            yield from regrouped([converter.table(records)])
            for record in bad:
                reject(record)
            bad.clear()


@contextmanager
def ending_on_signal() -> Iterator[threading.Event]:
    """An event that the first Ctrl-C or SIGTERM sets. A second one has its usual effect."""
    ending = threading.Event()
    # Only the main thread may handle signals.
    in_main = threading.current_thread() is threading.main_thread()
    usual = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM) if in_main}

    def end(*_: object) -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)
        ending.set()

    for number in usual:
        signal.signal(number, end)
    try:
        yield ending
    finally:
        end()


def _arrivals(descriptor: int, seconds: float, ending: threading.Event) -> Iterator[bytes]:
    """Wait for a first byte, then gather for `seconds` or until there is a chunk."""
    gathered, deadline = bytearray(), 0.0
    while True:
        last_look, closed = ending.is_set(), False
        if select.select([descriptor], [], [], 0 if last_look else min(seconds, _POLL_SECONDS))[0]:
            more = os.read(descriptor, CHUNK_BYTES)
            if not gathered:
                deadline = time.monotonic() + seconds
            gathered += more
            closed = not more
        if gathered and (last_look or closed or len(gathered) >= CHUNK_BYTES or time.monotonic() >= deadline):
            yield bytes(gathered)
            gathered.clear()
        # Ctrl-C also ends the program that writes to the pipe, perhaps within a line.
        if last_look or (closed and ending.is_set()):
            raise _Ended
        if closed:
            return
