"""Cuts UTF-8 text at white space, and numbers the distinct pieces.

The rules for terms then run on those alone, which are a hundredth as many. A plain word, which is ASCII
letters and then punctuation, needs no rule: its term is the letters in lower case.
"""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
from numba import njit, types
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from vecstore.compiled import compiled
from vecstore.read import arrays
from vecstore.simd import intrinsic, prefetch
from vecstore.text.tokens import Tokens

# A rule takes pieces in one string, each followed by END, and lists their terms and the ENDs in order.
# That spares a call and a list for each piece.
Rule = Callable[[str], list[str]]
END = "\0"

# Most other pieces are one word of Latin or Cyrillic letters, or a number, which every rule reads alike.
_LETTERS = "[A-Za-zÀ-ÖØ-öø-ÿЀ-џ]++"
_SIMPLE = re.compile(
    rf"""[-\s"'(\[“‘„«]*+(?:({_LETTERS}(?:-{_LETTERS})*+)(?:['’][sS])?|[-$%0-9,.:]++)[,.;:!?"')\]”’“»]*+"""
)

# The kinds of byte. After an OPEN one, a piece goes on past white space: it may end a hyphen or be in a gap.
_OTHER, _SPACE, _PUNCTUATION, _OPEN = range(4)
_KINDS = np.full(256, _OTHER, np.uint8)
_KINDS[list(b"\0\t\n\v\f\r ")] = _SPACE
_KINDS[list(b""",.;:!?"'()[]""")] = _PUNCTUATION
_KINDS[[mark.encode()[-1] for mark in "-\u2010\u2011\u00ad¬⸗=@"]] = _OPEN

# A block is eight bytes, as one number.
_EACH_BYTE = 0x0101010101010101
_LOWER_CASE, _HIGH_BITS = np.uint64(0x20 * _EACH_BYTE), np.uint64(0x80 * _EACH_BYTE)
# Added to a byte, these set its high bit from "a" on, and from the byte after "z" on.
_FROM_A, _PAST_Z = np.uint64((0x80 - ord("a")) * _EACH_BYTE), np.uint64((0x7F - ord("z")) * _EACH_BYTE)
# For each length up to 16, the masks that keep so many bytes of two blocks.
_MASKS = (np.tri(17, 16, -1, np.uint8) * np.uint8(255)).view(np.uint64)
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def tokenize_pieces(texts: pa.Array, rows: NDArray[np.int64], rule: Rule, shortcuts: bool) -> Tokens:
    """The terms of the texts at `rows`. Without `shortcuts`, every piece goes to the rule."""
    bounds = arrays.offsets(texts)
    starts, ends = bounds[rows], bounds[rows + 1]
    size = int((ends - starts).sum())
    capacity = min(1 << 18, 4 << size.bit_length())
    while True:
        ids, offsets, spelled, plain, fitted = _scan(bytes_of(texts), starts, ends, size, capacity, shortcuts)
        if fitted:
            break
        capacity *= 4
    padded = spelled.view(np.uint8)
    kept = padded != 0
    kept[1:] |= padded[:-1] != 0
    pieces = np.array(padded[kept].tobytes().decode().split(END)[:-1], object)

    # `numbers` has the plain words, and then the terms of each other piece and a -1.
    others = np.flatnonzero(~plain)
    found, order = _terms(pieces[others], rule, shortcuts)
    places = {word: place for place, word in enumerate(pieces[plain].tolist())}
    words = len(places)
    named = [-1 if term == END else places.setdefault(term, len(places)) for term in found]
    numbers = np.concatenate([np.arange(words, dtype=np.int32), np.array(named, np.int32)])
    firsts, counts = plain.cumsum(dtype=np.int32) - 1, np.ones(len(pieces), np.int32)
    others, closes = others[order], np.flatnonzero(numbers < 0)
    counts[others] = np.diff(closes, prepend=words - 1) - 1
    firsts[others] = closes - counts[others]
    return Tokens(*_expand(ids, offsets, firsts, counts, numbers), list(places))


def bytes_of(texts: pa.Array) -> NDArray[np.uint8]:
    data = np.frombuffer(texts.buffers()[2] or b"", np.uint8)
    # numba would compile once more for a writable array.
    data.flags.writeable = False
    return data


def _terms(pieces: NDArray[np.object_], rule: Rule, shortcuts: bool) -> tuple[list[str], NDArray[np.int64]]:
    """What the rule would list, and in which order the pieces come there."""
    matches = map(_SIMPLE.fullmatch, pieces) if shortcuts else [None] * len(pieces)
    words = np.array([match and (match[1] or "") for match in matches], object)
    hard = np.array([word is None for word in words], bool)
    simple = f" {END} ".join([*words[~hard], ""]).lower().split()
    return simple + rule(END.join([*pieces[hard], ""])), np.argsort(hard, kind="stable")


@intrinsic
def _block_at(typing: Any, data: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.gep(context.make_array(data)(context, builder, values[0]).data, [values[1]])
        block = context.get_value_type(types.uint64)
        return builder.load(builder.bitcast(first, block.as_pointer()), align=1)

    return types.uint64(data, types.int64), generate


@njit(inline="always")
def _leading_letters(block: np.uint64) -> np.int64:
    others = (block | ~(block + _FROM_A) | block + _PAST_Z) & _HIGH_BITS
    return np.int64(trailing_zeros(others)) >> 3  # type: ignore[call-arg]


@compiled
def _copy_piece(
    data: NDArray[np.uint8], at: int, end: int, spelled: NDArray[np.uint64], first: int
) -> tuple[int, int]:
    """Returns where the piece ends, and the last block that it takes."""
    spelled[first] = spelled[first + 1] = 0
    length, last_kind = 0, _OTHER
    for byte in data[at:end]:
        if _KINDS[byte] != _SPACE:
            last_kind = _KINDS[byte]
        elif last_kind != _OPEN or byte == 0:
            break
        spelled[first + length // 8] |= np.uint64(byte) << np.uint64(length % 8 * 8)
        length += 1
        spelled[first + length // 8 + 1] = 0
    return at + length, first + max(length // 8, 1)


@compiled
def _scan(
    data: NDArray[np.uint8],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    size: int,
    capacity: int,
    shortcuts: bool,
) -> tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.uint64], NDArray[np.bool_], bool]:
    """Piece numbers, document offsets, the distinct pieces, and which of those are plain words.

    A piece is spelled in two blocks or more, and ends in zero bytes. The last value is false if the pieces
    filled more than half of a hash table of `capacity`. Unsigned indexes spare numba's check for
    negative ones.
    """
    ids, offsets = np.empty(size // 2 + len(starts), np.int32), np.zeros(len(starts) + 1, np.int64)
    most = capacity // 2 + 2
    spelled, spelled_at = np.empty(size // 8 + 2 * most, np.uint64), np.empty(most, np.int64)
    table, plain = np.full(capacity, -1, np.int32), np.empty(most, np.bool_)
    # With a literal 0, numba would compile `_copy_piece` twice.
    tokens = pieces = first = offsets[0]
    for document in range(len(starts)):
        at, end = starts[document], ends[document]
        prefetch(data, starts[min(document + 4, len(starts) - 1)])
        while at < end:
            if _KINDS[data[np.uint64(at)]] == _SPACE:
                at += 1
                continue
            is_plain, stop, last, low, high = False, at, first + 1, np.uint64(0), np.uint64(0)
            if shortcuts and at + 16 <= len(data):
                # No branch depends on the word's length, which the processor could not foresee.
                low, high = _block_at(data, at) | _LOWER_CASE, _block_at(data, at + 8) | _LOWER_CASE
                letters = _leading_letters(low)
                letters = min(letters + (letters >> 3) * _leading_letters(high), end - at)
                low, high = low & _MASKS[np.uint64(letters), 0], high & _MASKS[np.uint64(letters), 1]
                stop, is_plain = at + letters, bool(0 < letters < 16)
                if stop < end and data[np.uint64(stop)] != ord(" "):
                    while stop < end and _KINDS[data[np.uint64(stop)]] == _PUNCTUATION:
                        stop += 1
                    is_plain &= stop == end or _KINDS[data[np.uint64(stop)]] == _SPACE
            if not is_plain:
                stop, last = _copy_piece(data, at, end, spelled, first)
                low, high = spelled[first], spelled[first + 1]
            at = stop + 1

            hashed, block = low ^ high * _GOLDEN_RATIO, first + 2
            while block <= last:
                hashed = (hashed ^ hashed >> np.uint64(32)) * _GOLDEN_RATIO ^ spelled[block]
                block += 1
            slot = (hashed * _GOLDEN_RATIO >> np.uint64(32)) * np.uint64(capacity) >> np.uint64(32)
            while True:
                piece = table[slot]
                if piece < 0:
                    piece = table[slot] = pieces
                    spelled[first], spelled[first + 1] = low, high
                    spelled_at[piece], plain[piece] = first, is_plain
                    pieces, first = pieces + 1, last + 1
                    break
                known = spelled_at[np.uint64(piece)]
                if spelled[np.uint64(known)] == low and spelled[np.uint64(known + 1)] == high:
                    # Two pieces differ within the shorter, as only that has a zero byte there.
                    block = first + 2
                    while block <= last and spelled[known - first + block] == spelled[block]:
                        block += 1
                    if block > last:
                        break
                slot = (slot + np.uint64(1)) & np.uint64(capacity - 1)
            ids[np.uint64(tokens)] = piece
            tokens += 1
            if 2 * pieces > capacity:
                return ids[:0], offsets, spelled[:0], plain[:0], False
        offsets[document + 1] = tokens
    return ids[:tokens], offsets, spelled[:first], plain[:pieces], True


@compiled
def _expand(
    pieces: NDArray[np.int32],
    offsets: NDArray[np.int64],
    firsts: NDArray[np.int32],
    counts: NDArray[np.int32],
    numbers: NDArray[np.int32],
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """Token ids and document offsets, with each piece replaced by its stretch of `numbers`."""
    total = 0
    for place in range(len(pieces)):
        total += counts[np.uint32(pieces[place])]
    ids, new_offsets, tokens = np.empty(total, np.int32), np.zeros_like(offsets), 0
    for document in range(len(offsets) - 1):
        for place in range(offsets[document], offsets[document + 1]):
            piece = np.uint32(pieces[np.uint64(place)])
            first, left = firsts[piece], counts[piece]
            while left:
                ids[np.uint64(tokens)] = numbers[np.uint64(first)]
                tokens, first, left = tokens + 1, first + 1, left - 1
        new_offsets[document + 1] = tokens
    return ids, new_offsets
