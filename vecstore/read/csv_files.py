"""CSV and its relatives.

Arrow is fast, but it reports no line numbers and lets a stray quote swallow the rows after it.
So it gets the chunks that are plainly in order, and Python's reader gets the rest.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

from vecstore.read.columns import HEADER_ROWS, find_columns, is_header
from vecstore.read.options import ReadOptions
from vecstore.read.records import CHUNK_BYTES, Records
from vecstore.read.rejects import BadRecord
from vecstore.read.streams import RECORD_BYTES, Block, count_lines

_SEPARATORS = ",;\t|"
_QUOTE_HINT = 'Put the field in quotes, and write each quote inside it as "".'


@dataclass
class _Header:
    names: list[str]
    separator: str
    last_line: int
    padded: bool  # a space follows every separator


def read_csv(blocks: Iterable[Block], options: ReadOptions, source: str) -> Iterator[Records]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * RECORD_BYTES))
    chunks = (block.data for block in blocks)
    top, header = b"", None
    for chunk in chunks:
        top += chunk
        header = _likeliest_header(top, options)
        if header and (is_header(header.names, options) or count_lines(top) > HEADER_ROWS):
            break
    if header is None:
        return
    parser = _Parser(header, find_columns(header.names, options, source), source)
    for chunk in chain(top.split(b"\n", header.last_line)[-1:], chunks):
        yield from parser.feed(chunk)
    yield parser.row_by_row(last=True)


def _likeliest_header(top: bytes, options: ReadOptions) -> _Header | None:
    """The first row that names the text and date columns, or else the widest, for the error to list."""
    lines = [line[:100_000].decode(errors="ignore") for line in islice(io.BytesIO(top), 1_000)]
    rows = []
    for separator in _SEPARATORS:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        for names in islice((row for row in reader if "".join(row).strip()), HEADER_ROWS):
            line = lines[reader.line_num - 1]
            padded = line.count(f"{separator} ") == line.count(separator)
            rows.append(_Header(names, separator, reader.line_num, padded))
            if is_header(names, options):
                break
    named = [row for row in rows if is_header(row.names, options)]
    if named:
        return min(named, key=lambda row: row.last_line)
    return min(rows, key=lambda row: (len(row.names) < 2, row.last_line, -len(row.names)), default=None)


class _Parser:
    def __init__(self, header: _Header, positions: dict[str, int], source: str) -> None:
        self.header = header
        self.positions = positions
        self.source = source
        self.pending = bytearray()  # starts with a record whose quote is still open
        self.line = header.last_line + 1

    def feed(self, chunk: bytes) -> Iterator[Records]:
        # Only an unpaired quote can end the open field, so a book is not scanned anew for each chunk.
        long = CHUNK_BYTES < len(self.pending) < RECORD_BYTES
        self.pending += chunk
        if not long or b'"' in chunk.replace(b'""', b""):
            yield self._by_arrow() or self.row_by_row()

    def _by_arrow(self) -> Records | None:
        ends, line_counts = _record_ends(self.pending, self.header.separator)
        if self.header.padded or not len(ends):
            return None
        data = bytes(memoryview(self.pending)[: ends[-1]])
        names = list(map(str, range(len(self.header.names))))
        wanted = {str(position): pa.large_string() for position in self.positions.values()}
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
                pyarrow.csv.ParseOptions(
                    delimiter=self.header.separator, newlines_in_values=True, ignore_empty_lines=False
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=wanted, include_columns=list(wanted), check_utf8=False
                ),
            )
        except pa.ArrowInvalid:
            return None
        columns = {role: table[str(position)].chunk(0) for role, position in self.positions.items()}
        records = Records(self.source, self.line + np.append(0, line_counts[:-1]), columns, data)
        self.line += int(line_counts[-1])
        del self.pending[: len(data)]
        return records

    def row_by_row(self, *, last: bool = False) -> Records:
        lines = io.StringIO(self.pending.decode()).readlines()
        rows, start = self._rows(lines, 0), 0
        good, starts, originals, unreadable = [], [], [], []
        while start < len(lines):
            row, stop = next(rows)
            if stop > len(lines) and not last and (start or len(self.pending) < RECORD_BYTES):
                break
            cause = None
            if stop > start + 1 and (stop > len(lines) or not self._is_well_quoted(lines[start:stop])):
                cause, stop, rows = "a quote is never closed", start + 1, self._rows(lines, start + 1)
            elif len(row) == len(self.header.names):
                good.append(row)
                starts.append(start)
                originals.append("".join(lines[start:stop]).encode())
            elif "".join(row).strip():
                cause = f"the row has {len(row)} fields, and the header has {len(self.header.names)}"
            if cause:
                record = "".join(lines[start:stop])[:-1]
                unreadable.append(BadRecord(self.source, self.line + start, cause, _QUOTE_HINT, record))
            start = stop
        columns = {role: [row[position] for row in good] for role, position in self.positions.items()}
        records = Records(self.source, self.line + np.array(starts, np.int64), columns, originals, unreadable)
        self.line += start
        self.pending = bytearray("".join(lines[start:]).encode())
        return records

    def _rows(self, lines: list[str], start: int, *, strict: bool = False) -> Iterator[tuple[list[str], int]]:
        """Each row, and the index of the line after it. That is past the end if a quote is left open."""
        rest = chain(map(lines.__getitem__, range(start, len(lines))), [""])
        reader = csv.reader(
            rest, delimiter=self.header.separator, skipinitialspace=self.header.padded, strict=strict
        )
        return ((row, start + reader.line_num) for row in reader)

    def _is_well_quoted(self, lines: list[str]) -> bool:
        with suppress(csv.Error):
            return bool(list(self._rows([re.sub('" +', '"', "".join(lines))], 0, strict=True)))
        return False


def _record_ends(data: bytearray, separator: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The bytes and the lines up to the end of each whole record. None if a quote is out of place."""
    codes = np.frombuffer(data, np.uint8)
    quotes, breaks = np.flatnonzero(codes == ord('"')), np.flatnonzero(codes == ord("\n"))
    # The byte before the first is the last, which is a line end.
    beside = np.append(codes[quotes[::2] - 1], codes[quotes[1::2] + 1])
    in_order = np.isin(beside, list(f'{separator}\n"'.encode())).all()
    last_lines = np.flatnonzero(in_order & (np.searchsorted(quotes, breaks) % 2 == 0))
    return breaks[last_lines] + 1, last_lines + 1
