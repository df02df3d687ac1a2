"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from datetime import date, datetime, time
from itertools import islice
from typing import Any, BinaryIO

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from vecstore.errors import InputError
from vecstore.read.columns import HEADER_ROWS, find_columns, is_header
from vecstore.read.options import ReadOptions
from vecstore.read.records import CHUNK_ROWS, Records, numbered


def read_workbook(file: BinaryIO, options: ReadOptions, source: str) -> Iterator[Records]:
    """Every visible sheet that has the text and date columns."""
    found = False
    other_rows: list[list[Any]] = []
    for sheet, rows in _sheets(file, source):
        top = list(islice(((n, row) for n, row in enumerate(rows, 1) if any(row)), HEADER_ROWS))
        header_line = next((number for number, row in top if is_header(row, options)), None)
        if header_line is None:
            other_rows += [row for _, row in top]
            continue
        name = f"{source}, sheet {sheet}" if found else source
        found = True
        positions = find_columns(rows[header_line - 1], options, name)
        if "date" in positions:
            _restore_midnights(rows, positions["date"])
        for start in range(header_line, len(rows), CHUNK_ROWS):
            some = rows[start : start + CHUNK_ROWS]
            columns = {role: [row[position] for row in some] for role, position in positions.items()}
            yield Records(name, numbered(start + 1, len(some)), columns, some)
    if other_rows and not found:
        # Raises, listing the names of the likeliest header.
        find_columns(max(other_rows, key=lambda row: sum(map(bool, row))), options, source)


def _sheets(file: BinaryIO, source: str) -> Iterator[tuple[str, list[list[Any]]]]:
    try:
        workbook = CalamineWorkbook.from_filelike(file)
        for sheet in workbook.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible:
                grid = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
                yield sheet.name, grid.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise InputError(
            f"{source}: not a readable workbook ({error})", "Save it again, or as CSV."
        ) from error


def _restore_midnights(rows: list[list[Any]], position: int) -> None:
    """In a column of timestamps, the reader hands over midnight as a plain date."""
    if any(isinstance(row[position], datetime) for row in rows):
        for row in rows:
            if type(row[position]) is date:
                row[position] = datetime.combine(row[position], time())
