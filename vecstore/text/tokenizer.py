"""Finds the terms of texts, by a corpus's tokenizer and its version."""

import unicodedata

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from vecstore.errors import UnsupportedError
from vecstore.text import first_version, words
from vecstore.text.markup import plain_texts
from vecstore.text.pieces import END, tokenize_pieces
from vecstore.text.tokens import Tokens

_WORD_RULES = {1: first_version.terms_of, 2: words.terms_of}
VERSIONS = tuple(_WORD_RULES)


def tokenize(texts: pa.Array, tokenizer: str, version: int, order: NDArray[np.int64] | None = None) -> Tokens:
    """The terms of a large_string array's values, or of those at `order`, in that order."""
    _require_known(version)
    rows = np.arange(len(texts)) if order is None else order
    if tokenizer == "whitespace":
        return tokenize_pieces(texts, rows, _as_given, shortcuts=False)
    if version > 1:
        texts, rows = plain_texts(texts, rows)
    return tokenize_pieces(texts, rows, _WORD_RULES[version], shortcuts=True)


def normalise(word: str, tokenizer: str) -> str:
    """The term for a word that another program has found; empty if it holds no letter."""
    if tokenizer == "whitespace":
        return unicodedata.normalize("NFC", word)
    return first_version.normalise(word)


def _as_given(pieces: str) -> list[str]:
    return unicodedata.normalize("NFC", pieces).replace(END, f" {END} ").split()


def _require_known(version: int) -> None:
    if version not in VERSIONS:
        raise UnsupportedError(
            f"this release has no tokenizer version {version}",
            f"Its latest is {max(VERSIONS)}. For a corpus made by a newer release, upgrade pg-vecstore.",
        )
