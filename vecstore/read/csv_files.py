"""The rows of CSV and its relatives.

Arrow is fast, but it reports no line numbers and lets a stray quote swallow the rows after it.
So it gets the chunks that are plainly in order, and Python's reader gets the rest.
"""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

from vecstore.errors import InputError
from vecstore.read import arrays
from vecstore.read.columns import HEADER_ROWS, find_columns, is_header
from vecstore.read.csv_headers import Header, likeliest_header
from vecstore.read.loose_dates import evident_readings
from vecstore.read.options import ReadOptions
from vecstore.read.records import CHUNK_BYTES, Records
from vecstore.read.rejects import BadRecord
from vecstore.read.streams import RECORD_BYTES, Block, count_lines

_QUOTE_HINT = (
    "Put a field that holds a quote, a separator or a line end in quotes, and double each quote inside it. "
    "If the file uses no quoting, pass --quote none."
)


def read_csv(blocks: Iterable[Block], options: ReadOptions, source: str) -> Iterator[Records]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * RECORD_BYTES))
    chunks = (block.data for block in blocks)
    top, header = b"", None
    for chunk in chunks:
        top += chunk
        header = likeliest_header(top, options)
        if header and (is_header(header.names, options) or count_lines(top) > HEADER_ROWS):
            break
    if header is None:
        if top.strip(b' \t\n",;|'):
            raise InputError(f"{source}: a quote in the header is never closed", _QUOTE_HINT)
        return
    parser = _Parser(header, options, source)
    for chunk in chain(top.split(b"\n", header.last_line)[-1:], chunks):
        yield from parser.feed(chunk)
    yield parser.row_by_row(last=True)


class _Parser:
    def __init__(self, header: Header, options: ReadOptions, source: str) -> None:
        self.header, self.options, self.source = header, options, source
        try:
            self.positions = find_columns(header.names, options, source)
        except InputError as error:
            if len(header.names) > 1:
                raise
            hint = f"{error.hint} If the header holds several names, pass what parts them as --separator."
            raise InputError(error.message, hint) from None
        self.quote = options.quote_character
        # A separator may end the header, the rows or both.
        self.named_width = max(position for position, name in enumerate(header.names, 1) if name.strip())
        self.row_width = len(header.names)  # of the latest row
        self.pending = bytearray()  # starts with a record whose quote is still open
        self.line = header.last_line + 1

    def feed(self, chunk: bytes) -> Iterator[Records]:
        # Only an unpaired quote can end the open field, so a book is not scanned anew for each chunk.
        long = CHUNK_BYTES < len(self.pending) < RECORD_BYTES
        self.pending += chunk
        quote = self.quote.encode()
        if not long or quote in chunk.replace(2 * quote, b""):
            yield self._by_arrow() or self.row_by_row()

    def _by_arrow(self) -> Records | None:
        ends, line_counts = _record_ends(self.pending, self.header.separator, self.quote)
        # Arrow would drop a BOM that chances to start the chunk.
        if self.header.padded or not len(ends) or self.pending.startswith(codecs.BOM_UTF8):
            return None
        data = bytes(memoryview(self.pending)[: ends[-1]])
        names = list(map(str, range(self.row_width)))
        surplus = names[len(self.header.names) :]
        wanted = dict.fromkeys([*map(str, self.positions.values()), *surplus], pa.large_string())
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
                pyarrow.csv.ParseOptions(
                    delimiter=self.header.separator,
                    quote_char=self.quote or False,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=wanted, include_columns=list(wanted), check_utf8=False
                ),
            )
        except pa.ArrowInvalid:
            return None
        if len(table) != len(ends) or any(arrays.sizes(table[name].chunk(0)).any() for name in surplus):
            return None
        starts, lines = np.append(0, ends[:-1]), self.line + np.append(0, line_counts[:-1])
        for row in np.flatnonzero(np.diff(line_counts, prepend=0) > 1).tolist():
            self._check_for_swallowed_rows(
                map(bytes.decode, io.BytesIO(data[starts[row] : ends[row]])), lines[row]
            )
        self.line += int(line_counts[-1])
        del self.pending[: len(data)]
        columns = {role: table[str(position)].chunk(0) for role, position in self.positions.items()}
        return Records(self.source, lines, columns, data)

    def row_by_row(self, *, last: bool = False) -> Records:
        lines = io.StringIO(self.pending.decode()).readlines()
        rows, start = self._rows(lines, 0), 0
        good, starts, originals, unreadable = [], [], [], []
        has_tabs, width = self.header.separator == "\t", len(self.header.names)
        while start < len(lines):
            row, stop = next(rows)
            record, cause = lines[start], None
            if stop > len(lines) and not last and (start or len(self.pending) < RECORD_BYTES):
                break
            if stop > start + 1 or (has_tabs and self.quote and self.quote in record):
                record = "".join(lines[start:stop])
                if stop > len(lines) or not self._is_well_quoted(record):
                    if stop > start + 1:
                        cause, rows = "a quote is never closed", self._rows(lines, start + 1)
                    record, stop = lines[start], start + 1
                    # Many programs write tabs and quote nothing, so such a quote belongs to the text.
                    if has_tabs and self._fits(as_written := record[:-1].split("\t")):
                        row, cause = as_written, None
                elif stop > start + 1:
                    self._check_for_swallowed_rows(lines[start:stop], self.line + start)
            if not cause and (len(row) == width or self._fits(row)):
                good.append(row)
                starts.append(start)
                originals.append(record)
            elif cause or "".join(row).strip():
                cause = cause or f"the row has {len(row)} fields, and the header has {self.named_width}"
                unreadable.append(BadRecord(self.source, self.line + start, cause, _QUOTE_HINT, record[:-1]))
            start = stop
        columns = {role: [row[position] for row in good] for role, position in self.positions.items()}
        numbers = self.line + np.array(starts, np.int64)
        records = Records(self.source, numbers, columns, list(map(str.encode, originals)), unreadable)
        self.line += start
        self.row_width = len(good[-1]) if good else self.row_width
        self.pending = bytearray("".join(lines[start:]).encode())
        return records

    def _rows(self, lines: list[str], start: int, *, strict: bool = False) -> Iterator[tuple[list[str], int]]:
        """Each row, and the index of the line after it. That is past the end if a quote is left open."""
        rest = chain(map(lines.__getitem__, range(start, len(lines))), [""])
        reader = csv.reader(
            rest,
            delimiter=self.header.separator,
            skipinitialspace=self.header.padded,
            strict=strict,
            **self.options.quoting,
        )
        return ((row, start + reader.line_num) for row in reader)

    def _fits(self, row: list[str]) -> bool:
        return len(row) >= self.named_width and not "".join(row[len(self.header.names) :]).strip()

    def _is_well_quoted(self, record: str) -> bool:
        unpadded = re.sub(f"(?<={re.escape(self.quote)}) +", "", record)
        with suppress(csv.Error):
            return bool(list(self._rows([unpadded], 0, strict=True)))
        return False

    def _check_for_swallowed_rows(self, lines: Iterable[str], first_line: int) -> None:
        """One row may open a quote by chance, and a later one close it."""
        rows = (line.split(self.header.separator) for line in lines if not line.isspace())
        if not self.options.quote and all(map(self._stands_alone, rows)):
            raise InputError(
                f"{self.source}, line {first_line}: a quote that opens here takes in the lines after it, "
                "but each of them also reads as a row",
                "Pass --quote none if they are rows, or --quote '\"' if they are one text.",
            )

    def _stands_alone(self, row: list[str]) -> bool:
        if not self._fits(row):
            return False
        date = row[self.positions.get("date", 0)].strip()
        if self.header.separator == "\t":
            return bool(date)
        # Prose has commas too, and a space after each.
        is_prose = not self.header.padded and any(value.startswith(" ") for value in row)
        return not is_prose and len(date) > 3 and bool(evident_readings(date, self.options.date_format))


def _record_ends(data: bytearray, separator: str, quote: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The bytes and the lines up to the end of each whole record. Empty if a quote is out of place."""
    codes = np.frombuffer(data, np.uint8)
    breaks = np.flatnonzero(codes == ord("\n"))
    quotes = np.flatnonzero(codes == ord(quote)) if quote else breaks[:0]
    # The byte before the first is the last, which is a line end.
    if not np.isin(codes[quotes - 1], list(f"{separator}\n".encode())).any():
        quotes = quotes[:0]
    beside = np.append(codes[quotes[::2] - 1], codes[quotes[1::2] + 1])
    in_order = np.isin(beside, list(f"{separator}\n{quote}".encode())).all()
    last_lines = np.flatnonzero(in_order & (np.searchsorted(quotes, breaks) % 2 == 0))
    return breaks[last_lines] + 1, last_lines + 1
