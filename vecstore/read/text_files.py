"""Plain text, dated or labelled by its path: a document for each file, or for each line."""

from collections.abc import Iterable, Iterator

import numpy as np

from vecstore import limits
from vecstore.errors import InputError
from vecstore.read import arrays
from vecstore.read.columns import is_required, missing_hint
from vecstore.read.files import File
from vecstore.read.options import ReadOptions
from vecstore.read.path_dates import path_date
from vecstore.read.records import CHUNK_BYTES, CHUNK_ROWS, Records
from vecstore.read.rejects import BadRecord
from vecstore.read.streams import Block, file_chunks, line_blocks, utf8_chunks

_NO_DATE = "the path holds no date, or more than one"
_NO_DATE_HINT = (
    "Name it like 1990/a.txt or 1990-05-01-a.txt, or use --epoch label. For a table, pass --input-format csv."
)


def read_lines(blocks: Iterable[Block], file: File, options: ReadOptions, epoch: str) -> Iterator[Records]:
    date = _date(file, options, epoch)
    if date is None:
        raise InputError(f"{file.name}: {_NO_DATE}", _NO_DATE_HINT)
    for block in blocks:
        lines = block.data.decode().split("\n")
        filled = [row for row, line in enumerate(lines) if line and not line.isspace()]
        columns = {"text": [lines[row] for row in filled], "date": [date] * len(filled)}
        yield Records(file.name, np.array(filled, np.int64) + block.first_line, columns)


def read_text_files(files: Iterable[File], options: ReadOptions, epoch: str) -> Iterator[Records]:
    """Many files at a time, since most are small."""
    documents: list[tuple[File, str, bytes]] = []
    unreadable: list[BadRecord] = []
    size = 0
    for file in files:
        if (date := _date(file, options, epoch)) is None:
            unreadable.append(BadRecord(file.name, 1, _NO_DATE, _NO_DATE_HINT, ""))
        elif (text := _text(file, options)) is None:
            cause = f"the text is over the limit of {limits.DOCUMENT_BYTES:,} bytes"
            unreadable.append(
                BadRecord(file.name, 1, cause, "Cut it into several files, or use --lines.", "")
            )
        else:
            documents.append((file, date, text))
            size += len(text)
        if size >= CHUNK_BYTES or len(documents) == CHUNK_ROWS or unreadable:
            yield _records(documents, unreadable, options)
            documents, unreadable, size = [], [], 0
    yield _records(documents, unreadable, options)


def _records(
    documents: list[tuple[File, str, bytes]], unreadable: list[BadRecord], options: ReadOptions
) -> Records:
    columns = {
        "text": arrays.from_bytes([text for _, _, text in documents]),
        "date": [date for _, date, _ in documents],
    }
    if not options.no_id:
        columns["id"] = [file.id for file, _, _ in documents]
    names = [file.name for file, _, _ in documents]
    return Records(names, np.ones(len(documents), np.int64), columns, None, unreadable)


def _text(file: File, options: ReadOptions) -> bytes | None:
    """Without the final line end, which editors add and drop. None if it is too long."""
    text = bytearray()
    chunks = utf8_chunks(file_chunks(file.path, file.name), file.name, options.encoding)
    for block in line_blocks(chunks, file.name):
        text += block.data
        if len(text) > limits.DOCUMENT_BYTES + 1:
            return None
    return bytes(text).rstrip(b"\n")


def _date(file: File, options: ReadOptions, epoch: str) -> str | None:
    if file.path is None:
        raise InputError(f"{file.name}: plain text is dated by its path, and this has none", "Pass a file.")
    for option in ("facet", "field"):
        if is_required(option, options):
            raise InputError(
                f"{file.name}: plain text has no column for a {option}", missing_hint(option, options)
            )
    if epoch == "label":
        return file.folders[0] if file.folders else file.plain_name.stem
    return path_date(file.folders, file.plain_name.stem, options.date_format)
