"""A gold file as rows of cells, whatever separates them."""

import csv
import re
from pathlib import Path
from typing import NamedTuple

from vecstore.errors import InputError
from vecstore.read.streams import file_chunks, line_blocks, utf8_chunks

_COMMENT = re.compile(r"#(\s|#|$)")
_ENDS_IN_DECIMAL_COMMA = re.compile(r"[^,]*\s-?\d+,\d+\s*")


class Row(NamedTuple):
    place: str
    cells: list[str]


def read_rows(path: Path, encoding: str | None) -> list[Row]:
    """Without comments, empty rows, empty columns and empty cells at the end of a row."""
    name = str(path)
    blocks = line_blocks(utf8_chunks(file_chunks(path, name), name, encoding), name)
    text = b"".join(block.data for block in blocks).decode()
    lines = {
        f"{name}, line {number}": line
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip() and not _COMMENT.match(line)
    }
    separator = _separator(list(lines.values()))
    rows = [Row(place, _split(line, separator, place)) for place, line in lines.items()]
    used = {column for row in rows for column, cell in enumerate(row.cells) if cell}
    for row in rows:
        row.cells[:] = [cell for column, cell in enumerate(row.cells) if column in used]
        while row.cells and not row.cells[-1]:
            row.cells.pop()
    return _without_index([row for row in rows if row.cells])


def _without_index(rows: list[Row]) -> list[Row]:
    """pandas numbers the rows from 0, in a first column that has no name."""
    numbered = [row.cells[0] for row in rows] == ["", *map(str, range(len(rows) - 1))]
    return [Row(place, cells[1:]) for place, cells in rows] if numbered else rows


def _separator(lines: list[str]) -> str:
    for separator in "\t;|,":
        holding = [line for line in lines if separator in line.strip()]
        decimal = separator == "," and all(map(_ENDS_IN_DECIMAL_COMMA.fullmatch, holding))
        if 2 * len(holding) > len(lines) and not decimal:
            return separator
    return " "


def _split(line: str, separator: str, place: str) -> list[str]:
    if "\0" in line:
        raise InputError(f"{place}: the line holds a NUL", "For UTF-16, pass --encoding utf-16.")
    if separator == " ":
        line = " ".join(line.split())
    try:
        return [
            cell.strip()
            for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
        ]
    except csv.Error as error:
        raise InputError(
            f"{place}: cannot split the line into cells ({error})", "Check its quotes."
        ) from error
