"""Finds terms in UTF-8 text.

A compiled loop finds and numbers the runs of word characters. Only the distinct runs, a hundredth
as many, then go through Unicode normalisation in Python.
"""

import unicodedata
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
from numba import njit
from numpy.typing import NDArray

from vecstore.compiled import compiled
from vecstore.errors import UnsupportedError
from vecstore.read import arrays
from vecstore.simd import prefetch
from vecstore.text.tokens import Tokens

VERSIONS = (1,)
SEPARATOR, JOINER, MARK, NUMBER, LETTER = range(5)
_PLAIN_JOINERS = str.maketrans({"\u2019": "'", "\u02bc": "'", "\u2010": "-", "\u2011": "-", "\u00ad": None})
# Persian and Sinhala write the two zero-width joiners inside words.
_JOINERS = [*b"'-", *_PLAIN_JOINERS, 0x200C, 0x200D]
_SPACES = [*range(9, 14), *range(0x1C, 0x21), 0x85, 0xA0, 0x1680, *range(0x2000, 0x200B)]
_SPACES += [0x2028, 0x2029, 0x202F, 0x205F, 0x3000]


def tokenize(texts: pa.Array, tokenizer: str, version: int, order: NDArray[np.int64] | None = None) -> Tokens:
    """The terms of a large_string array's values, or of those at `order`, in that order."""
    _require_known(version)
    bounds = arrays.offsets(texts)
    rows = np.arange(len(texts)) if order is None else order
    data = np.frombuffer(texts.buffers()[2] or b"", np.uint8)
    data.flags.writeable = False
    size = int(bounds[-1] - bounds[0])
    capacity = min(1 << 18, 4 << size.bit_length())
    while True:
        ids, offsets, spelled, fitted = _scan(
            data, bounds[rows], bounds[rows + 1], size, *_tables(tokenizer), capacity
        )
        if fitted:
            break
        capacity *= 4
    runs = spelled.tobytes().decode().split(" ")[:-1]
    terms = [run if run.isascii() and "'" not in run else normalise(run, tokenizer, version) for run in runs]
    tokens = Tokens(ids, offsets, runs).renamed(terms)
    return tokens.without({""}) if "" in terms else tokens


def normalise(run: str, tokenizer: str, version: int) -> str:
    """The term for a run of word characters; empty if it holds no letter. `_term` in sql/ is its twin."""
    if tokenizer == "whitespace":
        return unicodedata.normalize("NFC", run)
    composed = unicodedata.normalize("NFC", run.translate(_PLAIN_JOINERS))
    term = unicodedata.normalize("NFC", composed.lower().removesuffix("'s"))
    return term if any(map(str.isalpha, term)) else ""


def _require_known(version: int) -> None:
    if version not in VERSIONS:
        raise UnsupportedError(
            f"this release has no tokenizer version {version}",
            f"Its latest is {max(VERSIONS)}. For a corpus made by a newer release, upgrade pg-vecstore.",
        )


@cache
def _tables(tokenizer: str) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """The class of each code point, and what each byte is stored as."""
    classes = np.full(0x110000, LETTER if tokenizer == "whitespace" else SEPARATOR, np.uint8)
    stored_as = bytes(range(256))
    if tokenizer == "whitespace":
        classes[_SPACES] = SEPARATOR
        return classes, np.frombuffer(stored_as, np.uint8)
    for line in Path(__file__).with_name("word_characters.txt").read_text("ascii").splitlines():
        category, *spans = line.split()
        for span in spans if category != "#" else ():
            first, last = (int(end, 16) for end in span.split("-"))
            classes[first : last + 1] = {"L": LETTER, "M": MARK, "N": NUMBER}[category]
    classes[_JOINERS] = JOINER
    return classes, np.frombuffer(stored_as.lower(), np.uint8)


@njit(inline="always")
def _character(data: NDArray[np.uint8], at: int, classes: NDArray[np.uint8]) -> tuple[int, int]:
    """The class and the width of the character at a byte."""
    code, width = np.int64(data[np.uint64(at)]), 1
    if code >= 0x80:
        width = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
        code &= 0x7F >> width
        for following in range(at + 1, at + width):
            code = code << 6 | data[following] & 0x3F
    return classes[np.uint64(code)], width


@compiled
def _scan(
    data: NDArray[np.uint8],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    size: int,
    classes: NDArray[np.uint8],
    stored_as: NDArray[np.uint8],
    capacity: int,
) -> tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.uint8], bool]:
    """Token ids, document offsets, and the distinct runs, each followed by a space.

    The last value is false if the runs filled more than half of a hash table of `capacity`.
    Unsigned indexes spare numba's check for negative ones.
    """
    ids = np.empty(size // 2 + len(starts), np.int32)
    offsets = np.zeros(len(starts) + 1, np.int64)
    spelled = np.empty(size + len(starts) + 1, np.uint8)
    spelled_at = np.zeros(capacity // 2 + 2, np.int64)
    # A run's tail is its last eight bytes.
    table, tails = np.full(capacity, -1, np.int32), np.empty(capacity // 2 + 2, np.uint64)
    tokens = runs = 0
    for document in range(len(starts)):
        at, end = starts[document], ends[document]
        prefetch(data, starts[min(document + 4, len(starts) - 1)])
        while at < end:
            kind, width = _character(data, at, classes)
            # A mark cannot start a run: it belongs to the symbol before it, as in a decomposed "not equal".
            if kind < NUMBER:
                at += width
                continue
            first = written = spelled_at[runs]
            tail, hashed, highest = np.uint64(0), np.uint64(0), kind
            while True:
                # The character's bytes, and then any ASCII letters, which need no decoding.
                stop = at + width
                while at < end:
                    byte = data[np.uint64(at)]
                    if at >= stop and (byte >= 0x80 or classes[byte] != LETTER):
                        break
                    spelled[np.uint64(written)] = stored_as[byte]
                    tail = tail << np.uint64(8) | stored_as[byte]
                    hashed = (hashed << np.uint64(5)) + (hashed >> np.uint64(7)) + tail
                    written += 1
                    at += 1
                highest = LETTER if at > stop else max(highest, kind)
                if at >= end:
                    break
                kind, width = _character(data, at, classes)
                if kind == SEPARATOR:
                    at += width
                    break
                if kind == JOINER and (
                    at + width >= end or _character(data, at + width, classes)[0] < NUMBER
                ):
                    break
            if highest != LETTER:
                continue
            spelled[written] = 32
            hashed = (hashed ^ hashed >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15)
            slot = np.int64(hashed >> np.uint64(32)) & (capacity - 1)
            while True:
                run = table[np.uint64(slot)]
                if run < 0:
                    run = table[slot] = runs
                    tails[runs] = tail
                    runs += 1
                    spelled_at[runs] = written + 1
                    break
                if tails[np.uint64(run)] == tail:
                    # A short run is told by its tail. Longer ones both end in a space, so any two differ
                    # within the shorter.
                    known, at_byte = (
                        spelled_at[np.uint64(run)] - first,
                        first if written - first >= 8 else written + 1,
                    )
                    while (
                        at_byte <= written
                        and spelled[np.uint64(known + at_byte)] == spelled[np.uint64(at_byte)]
                    ):
                        at_byte += 1
                    if at_byte > written:
                        break
                slot = (slot + 1) & (capacity - 1)
            ids[np.uint64(tokens)] = run
            tokens += 1
            if 2 * runs > capacity:
                return ids[:0], offsets, spelled[:0], False
        offsets[document + 1] = tokens
    return ids[:tokens], offsets, spelled[: spelled_at[runs]], True
