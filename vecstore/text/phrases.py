"""Joins frequent bigrams into one term, as word2phrase does: `white house` becomes `white_house`."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from vecstore.text.tokens import GAP, Tokens

# word2phrase's defaults.
_MIN_COUNT = 5
_THRESHOLD = 100


def find_phrases(tokens: Tokens) -> list[str]:
    """The bigrams that occur far more often than chance, each as two terms and a space."""
    counts = tokens.counts().astype(np.float64)
    pairs, together = np.unique(_pairs(tokens), return_counts=True)
    frequent = (together > _MIN_COUNT) & (pairs >= 0)
    first, second = np.divmod(pairs[frequent], len(tokens.terms))
    scores = (together[frequent] - _MIN_COUNT) / (counts[first] * counts[second]) * len(tokens.ids)
    chosen = scores > _THRESHOLD
    found = ((tokens.terms[a], tokens.terms[b]) for a, b in zip(first[chosen], second[chosen], strict=True))
    return sorted(" ".join(pair) for pair in found if GAP not in pair)


def join_phrases(tokens: Tokens, phrases: Sequence[str]) -> Tokens:
    """One pass from left to right: a term that ends one phrase does not start another."""
    if not phrases or not len(tokens.ids):
        return tokens
    places = {term: place for place, term in enumerate(tokens.terms)}
    present = sorted(
        (places[first] * len(places) + places[second], f"{first}_{second}")
        for first, second in (phrase.split(" ") for phrase in phrases)
        if first in places and second in places
    )
    keys = np.array([key for key, _ in present] + [len(places) ** 2], np.int64)
    pairs = _pairs(tokens)
    phrase_at = np.searchsorted(keys, pairs)
    matches = np.flatnonzero(keys[phrase_at] == pairs)
    # In a chain of overlapping matches, every other one is joined.
    chain_start = np.maximum.accumulate(np.where(np.diff(matches, prepend=-2) > 1, matches, 0))
    joined = matches[(matches - chain_start) % 2 == 0]

    ids, keep = tokens.ids.copy(), np.ones(len(tokens.ids), bool)
    ids[joined] = len(places) + phrase_at[joined]
    keep[joined + 1] = False
    terms = tokens.terms + [name for _, name in present]
    return Tokens(ids, tokens.offsets, terms).kept(keep).renamed(terms)


def _pairs(tokens: Tokens) -> NDArray[np.int64]:
    """A number for each token and the next, or -1 where a document ends."""
    pairs = tokens.ids.astype(np.int64) * len(tokens.terms) + np.roll(tokens.ids, -1)
    pairs[tokens.offsets[tokens.offsets > 0] - 1] = -1
    return pairs
