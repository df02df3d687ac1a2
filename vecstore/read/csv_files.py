"""CSV and its relatives.

Arrow parses the fields, but it reports no line numbers and lets a stray quote swallow the rows after it.
So the records are found here first.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice, repeat

import numpy as np
import pyarrow as pa
import pyarrow.csv

from vecstore.read import arrays
from vecstore.read.columns import HEADER_ROWS, find_columns, is_header
from vecstore.read.options import ReadOptions
from vecstore.read.records import CHUNK_BYTES, Records, numbered, show
from vecstore.read.rejects import BadRecord
from vecstore.read.streams import RECORD_BYTES, Block, count_lines

_SEPARATORS = ",;\t|"
_QUOTE_HINT = 'Put the field in quotes, and write each quote inside it as "".'


@dataclass
class _Header:
    values: list[str]
    separator: str
    last_line: int
    padded: bool  # a space follows every separator


def read_csv(blocks: Iterable[Block], options: ReadOptions, source: str) -> Iterator[Records]:
    blocks = iter(blocks)
    top, header = b"", None
    for block in blocks:
        top += block.data
        header = _likeliest_header(top, options)
        if header and (is_header(header.values, options) or count_lines(top) > HEADER_ROWS):
            break
    if header is None:
        return
    parser = _Parser(header, find_columns(header.values, options, source), source)
    body = top.split(b"\n", header.last_line)[-1]
    for data in chain([body], (block.data for block in blocks)):
        yield from parser.feed(data)
    yield from parser.feed(b"", last=True)


def _likeliest_header(top: bytes, options: ReadOptions) -> _Header | None:
    """The first row that names the text and date columns, or else the widest, for the error to list."""
    lines = [line[:100_000].decode(errors="ignore") for line in islice(io.BytesIO(top), 1_000)]
    rows = []
    for separator in _SEPARATORS:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):
            for values in islice((row for row in reader if "".join(row).strip()), HEADER_ROWS):
                line = lines[reader.line_num - 1]
                padded = line.count(f"{separator} ") == line.count(separator)
                rows.append(_Header(values, separator, reader.line_num, padded))
                if is_header(values, options):
                    break
    named = [row for row in rows if is_header(row.values, options)]
    if named:
        return min(named, key=lambda row: row.last_line)
    return min(rows, key=lambda row: (len(row.values) < 2, row.last_line, -len(row.values)), default=None)


class _Parser:
    def __init__(self, header: _Header, positions: dict[str, int], source: str) -> None:
        self.header = header
        self.positions = positions
        self.source = source
        self.pending = bytearray()  # a record whose quote is still open
        self.line = header.last_line + 1
        separator = re.escape(header.separator)
        opening = rf'(?<![^{separator}\n])"[^"]*+(?:""[^"]*+)*+'
        # As in `"Hello," she said`. Across lines, that is more likely a quote that was never closed.
        quotation = rf'(?<![^{separator}\n])"[^"\n]*+(?:""[^"\n]*+)*+"'
        fields = rf'(?:[^"\n]++|{opening}"(?= *[{separator}\n])|{quotation}|(?<=[^{separator}\n])")*+'
        self.record_or_rest = re.compile(rf"({fields}\n)|(?s:.+)".encode())
        self.unfinished = re.compile(f"{fields}{opening}".encode())
        self.padding = re.compile(rf'(?<![^{separator}\n]) *+("[^"]*+(?:""[^"]*+)*+"?)?'.encode())

    def feed(self, data: bytes, *, last: bool = False) -> Iterator[Records]:
        # Only an unpaired quote can end the open field, so a book is not scanned anew for each block.
        long = CHUNK_BYTES < len(self.pending) < RECORD_BYTES
        if long and not last and b'"' not in data.replace(b'""', b""):
            self.pending += data
            return
        data, start = b"".join((self.pending, data)), 0
        if self.header.padded:
            data = self.padding.sub(rb"\1", data)
        while start < len(data):
            records = self.record_or_rest.findall(data, start)
            if not records[-1]:
                records.pop()
            if records:
                end = start + sum(map(len, records))
                yield self._records(records, data[start:end])
                start = end
            waiting = not last and len(data) - start < RECORD_BYTES and self.unfinished.fullmatch(data, start)
            if start == len(data) or waiting:
                break
            end = data.index(b"\n", start) + 1
            bad = BadRecord(
                self.source, self.line, "a quote is never closed", _QUOTE_HINT, show(data[start:end])
            )
            yield Records(self.source, numbered(0, 0), {role: [] for role in self.positions}, None, [bad])
            self.line += 1
            start = end
        self.pending = bytearray(data[start:])

    def _records(self, records: list[bytes], data: bytes) -> Records:
        line_count = count_lines(data)
        lines = numbered(self.line, len(records))
        if line_count != len(records):
            spans = np.fromiter(map(bytes.count, records, repeat(b"\n")), np.int64, len(records))
            lines = self.line + spans.cumsum() - spans
        self.line += line_count

        table, ragged = self._fields(data)
        unreadable = []
        if ragged:
            for row, width in ragged.items():
                if records[row].strip(f' \t\n"{self.header.separator}'.encode()):
                    cause = f"the row has {width} fields, and the header has {len(self.header.values)}"
                    unreadable.append(
                        BadRecord(self.source, int(lines[row]), cause, _QUOTE_HINT, show(records[row]))
                    )
            records = [record for row, record in enumerate(records) if row not in ragged]
            lines = np.delete(lines, list(ragged))
        columns = {
            role: table[str(position)].combine_chunks() if records else arrays.from_strings([])
            for role, position in self.positions.items()
        }
        return Records(self.source, lines, columns, records, unreadable)

    def _fields(self, data: bytes) -> tuple[pa.Table, dict[int, int]]:
        """The wanted columns, and the width of each row that was left out for not matching the header."""
        ragged = {}

        def leave_out(row: pyarrow.csv.InvalidRow) -> str:
            ragged[row.number - 1] = row.actual_columns
            return "skip"

        wanted = {str(position): pa.large_string() for position in self.positions.values()}
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                column_names=list(map(str, range(len(self.header.values)))),
                use_threads=False,
                block_size=len(data) + 1,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.header.separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=leave_out,
            ),
            pyarrow.csv.ConvertOptions(column_types=wanted, include_columns=list(wanted), check_utf8=False),
        )
        return table, ragged
