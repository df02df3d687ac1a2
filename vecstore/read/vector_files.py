"""Reads word2vec's text and binary formats, and GloVe's, which is the text format without its header."""

import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vecstore import limits
from vecstore.errors import InputError, VecstoreWarning
from vecstore.read.space import Space
from vecstore.read.streams import ENCODING_HINT, file_chunks, line_blocks, text_encoding, utf8_chunks

# Where it stands, the word, and its vector.
Entry = tuple[str, bytes, NDArray[np.float32]]

_HEADER = re.compile(rb"\s*(\d{1,15})[ \t]+(\d{1,15})[ \t]*(?:\r\n|\r|\n)")
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_NUMBER = re.compile(rb"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|[-+]?(nan|inf)", re.IGNORECASE)
# word2vec cuts words at 98 bytes, and its forks at 48 or more. A short word that ends so is Latin-1.
_SHORTEST_CUT = 40
_FORMAT_HINT = (
    "Each line holds a word and its numbers, separated by spaces. "
    "Save a gensim model with model.wv.save_word2vec_format()."
)


def read_vectors(path: Path, encoding: str | None = None, limit: int | None = None) -> Space:
    """The first `limit` words as the file spells them, with `_` for any space inside one."""
    header, entries, word_encoding = _entries(path, encoding)
    words, rows, count = [], [], 0
    # A number too large for float32 becomes infinite, and is refused as such.
    with np.errstate(over="ignore"):
        for place, word, vector in islice(entries, limit):
            if not np.isfinite(vector).all():
                raise InputError(f"{path}, {place}: the vector holds a value that is not finite")
            count += 1
            if (whole := _checked_word(word, f"{path}, {place}", word_encoding)) is not None:
                words.append(whole)
                rows.append(vector)
    if not words:
        raise InputError(f"{path}: the file holds no vectors", _FORMAT_HINT)
    if header and count not in (limit, int(header[1])):
        raise InputError(
            f"{path}: the header announces {int(header[1]):,} words, and the file holds {count:,}",
            "If the file was cut on purpose, correct its first line.",
        )
    if cut := count - len(words):
        message = f"{path}: left out {cut:,} of its words, which word2vec cut short within a character"
        warnings.warn(message, VecstoreWarning, stacklevel=2)
    return Space(words, np.array(rows, np.float32))


def _entries(path: Path, encoding: str | None) -> tuple[re.Match[bytes] | None, Iterator[Entry], str]:
    """The header, the entries, and the encoding of their words. A binary file cannot be recoded whole."""
    raw = file_chunks(path, str(path))
    top = next(raw, b"")
    if header := _HEADER.match(top):
        dim, body = _checked_dim(int(header[2]), path), top[header.end() :]
        if _is_binary(body, dim, path):
            return header, _binary_entries(chain([body], raw), path, dim), text_encoding(encoding or "UTF-8")
    chunks = utf8_chunks(chain([top], raw), str(path), encoding)
    top = next(chunks)
    if header := _HEADER.match(top):
        dim, line = _checked_dim(int(header[2]), path), len(header[0].splitlines()) + 1
        return header, _text_entries(chain([top[header.end() :]], chunks), path, dim, line), "UTF-8"
    return None, _text_entries(chain([top], chunks), path, None, 1), "UTF-8"


def _is_binary(body: bytes, dim: int, path: Path) -> bool:
    first = body[: limits.TERM_BYTES + 40 * dim].lstrip().partition(b"\n")[0].split()
    if _trailing_numbers(first) >= min(dim, 4):
        return False
    return ".bin" in path.suffixes or bool(_CONTROL_BYTE.search(body))


def _text_entries(chunks: Iterable[bytes], path: Path, dim: int | None, first_line: int) -> Iterator[Entry]:
    for block in line_blocks(chunks, str(path), first_line, checked=False):
        for number, line in enumerate(block.data.split(b"\n"), block.first_line):
            if not (fields := line.split()):
                continue
            dim = dim or _checked_dim(_trailing_numbers(fields), f"{path}, line {number}")
            word, numbers = fields[:-dim], fields[-dim:]
            # GloVe's files have a few words with spaces in them.
            if not word or _trailing_numbers(word):
                raise InputError(
                    f"{path}, line {number}: expected a word and {dim} numbers, not {len(fields) - 1}",
                    _FORMAT_HINT,
                )
            try:
                yield f"line {number}", b" ".join(word), np.array(list(map(float, numbers)), np.float32)
            except ValueError:
                wrong = next(field for field in numbers if not _NUMBER.fullmatch(field))
                raise InputError(
                    f"{path}, line {number}: {wrong.decode(errors='replace')[:40]!r} is not a number",
                    _FORMAT_HINT,
                ) from None


def _binary_entries(chunks: Iterable[bytes], path: Path, dim: int) -> Iterator[Entry]:
    data, number = b"", 1
    for chunk in chunks:
        data, start = data + chunk, 0
        while 0 <= (gap := data.find(b" ", start)) < len(data) - 4 * dim:
            yield f"word {number}", data[start:gap].lstrip(b"\n"), np.frombuffer(data, "<f4", dim, gap + 1)
            start, number = gap + 1 + 4 * dim, number + 1
        data = data[start:]
    if data.strip():
        raise InputError(f"{path}, word {number}: the file ends inside a vector", "Copy it again.")


def _trailing_numbers(fields: list[bytes]) -> int:
    """How many fields at the end are numbers. The first field is a word, even if it reads as one."""
    last_word = max((at for at, field in enumerate(fields) if not _NUMBER.fullmatch(field)), default=0)
    return len(fields[last_word + 1 :])


def _checked_dim(dim: int, place: object) -> int:
    if dim < 2:
        raise InputError(f"{place}: expected a word and at least 2 numbers", _FORMAT_HINT)
    if dim > limits.DIMENSIONS:
        raise InputError(f"{place}: the vectors have {dim:,} dimensions; the limit is {limits.DIMENSIONS:,}")
    return dim


def _checked_word(word: bytes, place: str, encoding: str) -> str | None:
    """None for a word that was cut within a character."""
    if len(word) > limits.TERM_BYTES or b"\0" in word:
        raise InputError(f"{place}: the word holds a NUL, or more than {limits.TERM_BYTES:,} bytes")
    try:
        return "_".join(word.decode(encoding).split())
    except UnicodeDecodeError as error:
        if error.reason == "unexpected end of data" and len(word) >= _SHORTEST_CUT:
            return None
        raise InputError(f"{place}: the word is not {encoding}", ENCODING_HINT) from None
