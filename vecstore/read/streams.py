"""Bytes from a file or a pipe, as blocks of whole UTF-8 lines."""

import bz2
import codecs
import gzip
import lzma
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from vecstore import limits
from vecstore.errors import ArgumentError, InputError
from vecstore.read import arrays
from vecstore.read.records import CHUNK_BYTES

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

STANDARD_INPUT = "standard input"
ENCODING_HINT = "Name the file's encoding, such as --encoding cp1252 or --encoding utf-16."
# Room for the largest document with its escapes.
RECORD_BYTES = 3 * limits.DOCUMENT_BYTES

# Dumps such as Reddit's are packed with `zstd --long=31`.
_open_zstd = partial(zstd.open, options={zstd.DecompressionParameter.window_log_max: 31})
DECOMPRESSORS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".xz": lzma.open,
    ".bz2": bz2.open,
    ".zst": _open_zstd,
    ".zstd": _open_zstd,
}


class Block(NamedTuple):
    """Lines that each end in LF."""

    data: bytes
    first_line: int
    line_count: int


@contextmanager
def opened(path: Path | None, name: str) -> Iterator[Any]:
    """The decompressed bytes of a file, or standard input for None. Failures to read name the file."""
    decompress = DECOMPRESSORS.get(path.suffix.lower()) if path else None
    try:
        if path is None:
            stream = nullcontext(sys.stdin.buffer)
        else:
            stream = decompress(path) if decompress else path.open("rb")  # type: ignore[assignment]
        with stream as file:
            yield file
    except (OSError, EOFError, lzma.LZMAError, zlib.error, zstd.ZstdError) as error:
        if decompress and not getattr(error, "errno", None):
            raise InputError(
                f"{name}: the archive is truncated or damaged ({error})", "Copy it again."
            ) from error
        raise InputError(f"{name}: {getattr(error, 'strerror', None) or error}") from error


def file_chunks(path: Path | None, name: str, start: int = 0, stop: int = sys.maxsize) -> Iterator[bytes]:
    with opened(path, name) as file:
        if start:
            file.seek(start)
        while chunk := file.read(min(CHUNK_BYTES, stop - start)):
            start += len(chunk)
            yield chunk


def utf8_chunks(chunks: Iterable[bytes], name: str, encoding: str | None) -> Iterator[bytes]:
    """Without a BOM. Input that should be UTF-8 already is checked later, when its lines are known."""
    if encoding:
        chunks = _recoded(chunks, name, encoding)
    chunks = iter(chunks)
    yield next(chunks, b"").removeprefix(codecs.BOM_UTF8)
    yield from chunks


def line_blocks(
    chunks: Iterable[bytes], name: str, line: int = 1, *, checked: bool = True
) -> Iterator[Block]:
    """Cut UTF-8 at line ends, and turn CRLF and CR into LF."""
    for data in _whole_lines(chunks):
        if len(data) > RECORD_BYTES:
            raise InputError(
                f"{name}, line {line}: the line is longer than {RECORD_BYTES:,} bytes",
                f"A document may have {limits.DOCUMENT_BYTES:,} bytes. Cut it into several.",
            )
        data = unix_lines(data)
        try:
            # Several times faster than decoding.
            arrays.from_bytes([data]).validate(full=checked)
        except pa.ArrowInvalid as error:
            line += next(
                n for n, each in enumerate(data.split(b"\n")) if each.decode(errors="ignore").encode() != each
            )
            raise InputError(f"{name}, line {line}: the text is not UTF-8", ENCODING_HINT) from error
        count = count_lines(data)
        yield Block(data, line, count)
        line += count


def unix_lines(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def count_lines(data: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


def _whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    pending = bytearray()
    for chunk in chunks:
        # A CR at the very end may be half of a CRLF.
        end = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1
        if end or len(pending) > RECORD_BYTES:
            yield b"".join((pending, memoryview(chunk)[:end]))
            pending.clear()
        pending += chunk[end:]
    if pending:
        yield b"".join((pending, b"\n"))


def text_encoding(name: str) -> str:
    """Refuses unknown names, and codecs such as base64."""
    try:
        "a".encode(name)
    except (LookupError, ValueError) as error:
        raise ArgumentError(f"no encoding {name!r}", ENCODING_HINT) from error
    return name


def _recoded(chunks: Iterable[bytes], name: str, encoding: str) -> Iterator[bytes]:
    try:
        yield from map(str.encode, codecs.iterdecode(chunks, text_encoding(encoding)))
    except UnicodeError as error:
        raise InputError(f"{name}: the text is not {encoding} ({error})", ENCODING_HINT) from error
