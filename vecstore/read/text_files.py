"""Plain text, dated or labelled by its path: a document for each file, or for each line."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from vecstore import limits
from vecstore.errors import InputError
from vecstore.read import arrays
from vecstore.read.columns import is_required, missing_hint, path_roles, wanted_names
from vecstore.read.files import File, UnmatchedPath, path_values
from vecstore.read.options import ReadOptions
from vecstore.read.path_dates import path_date
from vecstore.read.records import Records, in_chunks
from vecstore.read.rejects import BadRecord
from vecstore.read.streams import Block, file_chunks, line_blocks, utf8_chunks

_NO_DATE = "the path holds no date, or more than one"
_NO_DATE_HINT = (
    "Say where the date is, as in --path-pattern '*_{date}_*.txt', or use --epoch label. "
    "For a table, name its columns with --text and --date."
)
_PATTERN_HINT = "Take it from the path, as in --path-pattern '{party}/{date}_*.txt' --facet party."


class _Document(NamedTuple):
    name: str
    values: dict[str, str]  # by role
    text: bytes


def read_lines(blocks: Iterable[Block], file: File, options: ReadOptions, epoch: str) -> Iterator[Records]:
    date = path_values(file, options).get("date") or _date(file, options, epoch)
    _require_no_columns(file, options)
    if date is None:
        raise InputError(f"{file.name}: {_NO_DATE}", _NO_DATE_HINT)
    for block in blocks:
        lines = block.data.decode().split("\n")
        filled = [row for row, line in enumerate(lines) if line and not line.isspace()]
        columns = {"text": [lines[row] for row in filled], "date": [date] * len(filled)}
        yield Records(file.name, np.array(filled, np.int64) + block.first_line, columns)


def read_text_files(files: Iterable[File], options: ReadOptions, epoch: str) -> Iterator[Records]:
    """Many files at a time, since most are small."""
    files = list(files)
    _require_no_columns(files[0], options)
    roles = {"date", *path_roles(options), *([] if options.no_id else ["id"])}
    for chunk in in_chunks((_document(file, options, epoch) for file in files), _size):
        documents = [each for each in chunk if isinstance(each, _Document)]
        columns = {role: [each.values[role] for each in documents] for role in roles}
        columns["text"] = arrays.from_bytes([each.text for each in documents])
        names = [each.name for each in documents]
        unreadable = [each for each in chunk if isinstance(each, BadRecord)]
        yield Records(names, np.ones(len(names), np.int64), columns, None, unreadable)


def _size(document: _Document | BadRecord) -> int:
    return len(document.text) if isinstance(document, _Document) else 0


def _document(file: File, options: ReadOptions, epoch: str) -> _Document | BadRecord:
    try:
        values = path_values(file, options)
    except UnmatchedPath as error:
        return BadRecord(file.name, 1, error.CAUSE, error.HINT, "")
    if (date := values.get("date") or _date(file, options, epoch)) is None:
        return BadRecord(file.name, 1, _NO_DATE, _NO_DATE_HINT, "")
    text = bytearray()
    chunks = utf8_chunks(file_chunks(file.path, file.name), file.name, options.encoding)
    for block in line_blocks(chunks, file.name):
        text += block.data
        if len(text) > limits.DOCUMENT_BYTES + 1:
            cause = f"the text is over the limit of {limits.DOCUMENT_BYTES:,} bytes"
            return BadRecord(file.name, 1, cause, "Cut it into several files, or use --lines.", "")
    # Editors add and drop the final line end.
    return _Document(file.name, {"id": file.id, "date": date} | values, bytes(text).rstrip(b"\n"))


def _require_no_columns(file: File, options: ReadOptions) -> None:
    for role in wanted_names(options):
        option = role.split()[0]
        if option in ("facet", "field") and is_required(option, options):
            hint = missing_hint(option, options) if option in options.remembered else _PATTERN_HINT
            raise InputError(f"{file.name}: plain text has no column for a {option}", hint)


def _date(file: File, options: ReadOptions, epoch: str) -> str | None:
    if file.path is None:
        raise InputError(f"{file.name}: plain text is dated by its path, and this has none", "Pass a file.")
    if epoch == "label":
        return file.folders[0] if file.folders else file.stem
    return path_date(file.folders, file.stem, options.date_format)
