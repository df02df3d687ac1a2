"""The header of a table that is text, and with it the separator."""

import csv
import io
import re
from dataclasses import dataclass
from itertools import islice

from vecstore.read.columns import HEADER_ROWS, is_header
from vecstore.read.options import ReadOptions

_SEPARATORS = ",;\t|"


@dataclass
class Header:
    names: list[str]
    separator: str
    last_line: int
    padded: bool  # a space follows every separator


def likeliest_header(top: bytes, options: ReadOptions) -> Header | None:
    """The first row that names the text and date columns, or else the widest, for the error to list."""
    lines = [line[:100_000].decode(errors="ignore") for line in islice(io.BytesIO(top), 1_000)]
    rows = []
    for separator in options.separator or _SEPARATORS:
        reader = csv.reader(
            [*lines, ""], delimiter=separator, skipinitialspace=separator != " ", **options.quoting
        )
        for names in islice((row for row in reader if "".join(row).strip()), HEADER_ROWS):
            if reader.line_num > len(lines):  # its quote is still open
                break
            line = lines[reader.line_num - 1].rstrip(f"{separator} \n")
            padded = line.count(f"{separator} ") == line.count(separator) > 0
            rows.append(Header(names, separator, reader.line_num, padded))
            if is_header(names, options):
                break
    named = [row for row in rows if is_header(row.names, options)]
    # With an unknown separator, the names are all in one column.
    named = named or [row for row in rows if is_header(re.split(r"\W+", row.names[0]), options)]
    if named:
        return min(named, key=lambda row: row.last_line)
    return min(rows, key=lambda row: (len(row.names) < 2, row.last_line, -len(row.names)), default=None)
