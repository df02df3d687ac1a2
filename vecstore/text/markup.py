"""Decodes HTML's entities and drops its tags."""

import html
from html.entities import html5

import numpy as np
import pyarrow as pa
import regex
from numpy.typing import NDArray

from vecstore.read import arrays
from vecstore.text.pieces import bytes_of

# Feeds and dumps often escape twice. Without its semicolon, "&not" may be part of "this&nothing".
_ENTITY = regex.compile(r"&(?:amp;)*(#?[0-9A-Za-z]{1,32};)")
# None runs past the start of another, so that many unclosed ones cost no more than one.
_HIDDEN = regex.compile(r"(?is)<!--(?:(?!<!--).)*?-->|<(script|style)\b(?:(?!<\1).)*?</\1>")
# These may stand inside a word.
_INLINE_TAG = regex.compile(r"(?ai)</?(?:b|i|u|em|strong|sub|wbr)/?>")
# Words after the name must look like attributes, so that "a<b and c>d" stays.
_TAG = regex.compile(
    r"""<(?:(?i:!doctype[^<>]*+|!\[cdata\[)|[/?]?[A-Za-z][A-Za-z0-9:_-]*+"""
    r"""(?:\s++(?:[A-Za-z:-]++=|[^<>=]*+=\s*+["'])[^<>]*+|\s*+/?))(?:>|(?<=\[))"""
)
# A block of this size stays in the processor's cache.
_SCANNED_BYTES = 1 << 18


def without_markup(text: str) -> str:
    text = _ENTITY.sub(_decoded, text)
    return _TAG.sub(" ", _INLINE_TAG.sub("", _HIDDEN.sub(" ", text)))


def _decoded(entity: regex.Match[str]) -> str:
    written = "&" + entity[1]
    return html.unescape(written) if written[1] == "#" else html5.get(entity[1], written)


def plain_texts(texts: pa.Array, rows: NDArray[np.int64]) -> tuple[pa.Array, NDArray[np.int64]]:
    """An array and its rows, which hold the texts at `rows` without their markup."""
    bounds = arrays.offsets(texts)
    data, has_sign = bytes_of(texts)[: bounds[-1]], np.zeros(len(texts), bool)
    for first in range(bounds[0], bounds[-1], _SCANNED_BYTES):
        block = data[first : first + _SCANNED_BYTES]
        signs = first + np.flatnonzero((block == ord("<")) | (block == ord("&")))
        has_sign[np.searchsorted(bounds, signs, "right") - 1] = True
    marked = np.flatnonzero(has_sign[rows])
    if not len(marked):
        return texts, rows
    plain = list(map(without_markup, arrays.take(texts, rows[marked]).to_pylist()))
    rows = rows.copy()
    rows[marked] = len(texts) + np.arange(len(marked))
    return pa.concat_arrays([texts, arrays.from_strings(plain)]), rows
