"""Which terms are mostly proper names: those that have a capital letter in the middle of a sentence."""

from functools import cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from vecstore.compiled import compiled
from vecstore.read import arrays
from vecstore.seeds.sample import Sample
from vecstore.settings import Settings
from vecstore.text.tokenizer import tokenize
from vecstore.text.tokens import Tokens

_OTHER, _SPACE, _STOP, _SMALL, _CAPITAL = range(5)
# The scripts that have capitals lie below this code point.
_CASED_POINTS = 0x2000
# A name has a capital in this share of its uses, leaving aside those that start a sentence.
_CAPITALISED_SHARE = 0.7
# Where more than this share of the frequent terms have capitals, all nouns do, as in German.
_MOST_NAMES, _FREQUENT_TERMS = 1 / 3, 2_000


def find_names(sample: Sample, tokens: Tokens, vocabulary: list[str], settings: Settings) -> list[str]:
    """`tokens` are the sample's, and `vocabulary` starts with the most frequent term."""
    texts, order = sample.texts()
    data = np.frombuffer(texts.buffers()[2] or b"", np.uint8)
    data.flags.writeable = False
    *found, telling = _capitalised_words(data, arrays.offsets(texts), _classes())
    inner, opening = (_counted(_tokenized(words, settings)) for words in found)
    uses = _counted(tokens if telling.all() else tokens.kept(np.repeat(telling[order], tokens.lengths)))
    names = {
        term
        for term, count in inner.items()
        if count >= max(2, opening.get(term, 0) / 2)
        and count >= _CAPITALISED_SHARE * (uses.get(term, 0) - opening.get(term, 0))
    }
    if len(names.intersection(vocabulary[:_FREQUENT_TERMS])) > _MOST_NAMES * _FREQUENT_TERMS:
        return []
    return [term for term in vocabulary if term in names or names.issuperset(term.split("_"))]


def _tokenized(words: NDArray[np.uint8], settings: Settings) -> Tokens:
    text = arrays.from_bytes([words.tobytes()]).cast(pa.large_string())
    return tokenize(text, settings.tokenizer, settings.tokenizer_version)


def _counted(tokens: Tokens) -> dict[str, int]:
    return dict(zip(tokens.terms, tokens.counts().tolist(), strict=True))


@cache
def _classes() -> NDArray[np.uint8]:
    """The class of each code point. The last stands for all that are higher."""
    classes = np.full(_CASED_POINTS + 1, _OTHER, np.uint8)
    for point, character in enumerate(map(chr, range(_CASED_POINTS))):
        if character.isalpha():
            classes[point] = _CAPITAL if character.isupper() else _SMALL
    classes[[*b" \t\r\n"]] = _SPACE
    classes[[*b".!?:;"]] = _STOP
    return classes


@compiled
def _capitalised_words(
    data: NDArray[np.uint8], bounds: NDArray[np.int64], classes: NDArray[np.uint8]
) -> tuple[NDArray[np.uint8], NDArray[np.uint8], NDArray[np.bool_]]:
    """Those inside sentences, those that open one, and which texts tell: not those in Title Case."""
    words, sizes = np.empty((2, len(data) + len(bounds)), np.uint8), np.zeros(2, np.int64)
    telling = np.empty(len(bounds) - 1, np.bool_)
    for text in range(len(telling)):
        at, end, opens, small, capitals = bounds[text], bounds[text + 1], 1, 0, 0
        inner_size, opening_size = sizes
        while at < end:
            start, point = at, np.int64(data[at])
            if 0xC0 <= point < 0xE0:
                point = (point & 0x1F) << 6 | data[at + 1] & 0x3F
            elif 0xE0 <= point < 0xF0:
                point = (point & 0xF) << 12 | (data[at + 1] & 0x3F) << 6 | data[at + 2] & 0x3F
            elif point >= 0x80:
                point = _CASED_POINTS
            kind, at = classes[min(point, _CASED_POINTS)], at + 1
            if kind < _SMALL:
                opens |= kind == _STOP
                continue
            while at < end and data[np.uint64(at)] > 0x20:
                at += 1
            if kind == _CAPITAL:
                for place in range(start, at):
                    words[opens, sizes[opens] + place - start] = data[place]
                words[opens, sizes[opens] + at - start] = 0x20
                sizes[opens] += at - start + 1
                capitals += 1 - opens
            # A title leaves its short words small.
            small += kind == _SMALL and at - start > 4
            opens = int(data[at - 1] < 0x80 and classes[data[at - 1]] == _STOP)
        telling[text] = 2 * small > capitals
        if not telling[text]:
            sizes[0], sizes[1] = inner_size, opening_size
    return words[0, : sizes[0]], words[1, : sizes[1]], telling
