"""The reader for each kind of file."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from vecstore.read.csv_files import read_csv
from vecstore.read.files import File
from vecstore.read.json_lines import read_json_lines
from vecstore.read.mappings import read_mappings
from vecstore.read.options import ReadOptions
from vecstore.read.records import Records
from vecstore.read.streams import file_chunks, line_blocks, opened, utf8_chunks
from vecstore.read.tables import read_parquet
from vecstore.read.text_files import read_lines

# Twitter's archives wrap their JSON in an assignment.
_ASSIGNMENT = re.compile(rb"\Awindow\.[\w.]+ = ")


def read_file(file: File, options: ReadOptions, epoch: str) -> Iterator[Records]:
    if file.format not in ("parquet", "xlsx"):
        yield from read_chunks(file_chunks(file.path, file.name), file, options, epoch)
        return
    with opened(file.path, file.name) as stream:
        # Both formats are read from their end.
        whole = (
            stream
            if isinstance(stream, io.BufferedReader) and stream.seekable()
            else io.BytesIO(stream.read())
        )
        if file.format == "parquet":
            yield from read_parquet(whole, options, file.name)
        else:
            from vecstore.read.spreadsheets import read_workbook

            yield from read_workbook(whole, options, file.name)


def read_chunks(chunks: Iterable[bytes], file: File, options: ReadOptions, epoch: str) -> Iterator[Records]:
    """The formats that are text, from a file or from a pipe as it arrives."""
    chunks = utf8_chunks(chunks, file.name, options.encoding)
    start = b""
    for chunk in chunks:
        start += chunk
        if start.lstrip()[1:]:
            break
    if file.format not in ("csv", "txt"):
        start = _ASSIGNMENT.sub(b"", start)
    chunks = chain([start], chunks)
    layout = "json" if options.records and file.format in ("json", "jsonl") else text_layout(start, file)
    if layout == "txt":
        return read_lines(line_blocks(chunks, file.name), file, options, epoch)
    if layout == "csv":
        return read_csv(line_blocks(chunks, file.name), options, file.name)
    if layout == "jsonl":
        return read_json_lines(line_blocks(chunks, file.name), options, file.name)
    from vecstore.read.json_values import json_values

    return read_mappings(json_values(chunks, file.name, options.records), options, file.name)


def text_layout(start: bytes, file: File) -> str:
    """csv, txt, jsonl, or json for any other JSON."""
    start = start.lstrip()
    if file.format in ("csv", "txt"):
        return file.format
    if file.format == "jsonl":
        return "json" if re.match(rb"\[\s*(?:[{\]]|\Z)|\{[\r\n]", start) else "jsonl"
    # An object goes on past its first line if that line ends within it.
    if re.match(rb"\[|(?=\{)[^\r\n]*+(?<=[{\[,: ])(?<!\} )[\r\n]", start):
        return "json"
    return "jsonl" if file.format or start.startswith(b"{") else "csv"
