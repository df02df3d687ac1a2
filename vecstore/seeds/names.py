"""Which terms are mostly proper names, with a capital in the middle of a sentence, or abbreviations."""

from functools import cache
from itertools import repeat

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from vecstore.compiled import compiled
from vecstore.read import arrays
from vecstore.seeds.sample import Sample
from vecstore.settings import Settings
from vecstore.text.pieces import bytes_of
from vecstore.text.tokenizer import tokenize
from vecstore.text.tokens import Tokens

_OTHER, _SPACE, _STOP, _SMALL, _CAPITAL = range(5)
_INNER, _OPENING, _DOTTED = range(3)
# The scripts that have capitals lie below this code point.
_CASED_POINTS = 0x2000
# A name has a capital in this share of its uses, leaving aside those that start a sentence.
_CAPITALISED_SHARE, _FEWEST_USES = 0.6, 2
# Where more than this share of the frequent terms have capitals, all nouns do, as in German.
_MOST_NAMES, _FREQUENT_TERMS = 1 / 3, 2_000
# An abbreviation, as in a citation, is short and has a full stop in this share of its uses.
_DOTTED_SHARE, _FEWEST_DOTTED, _ABBREVIATION_BYTES = 0.7, 8, 5
# A single letter is an initial or a scrap of a scan, unless it is among this many commonest terms.
_FUNCTION_WORDS = 200
# On terms whose capitals are known, this score finds eight names in ten, and three guesses in four are right.
_FEWEST_EXAMPLES, _LIKELY_NAME = 200, 0.35


def count_spellings(sample: Sample, tokens: Tokens, settings: Settings) -> list[dict[str, int]]:
    """Each term's uses in the sample, whose `tokens` these are: in all, in the texts whose capitals tell,
    and then as each kind of `_marked_words`.
    """
    texts, order = sample.texts()
    *found, telling = _marked_words(bytes_of(texts), arrays.offsets(texts), _classes())
    told = tokens if telling.all() else tokens.kept(np.repeat(telling[order], tokens.lengths))
    counted = (tokens, told, *(_tokenized(words, settings) for words in found))
    return [dict(zip(each.terms, each.counts().tolist(), strict=True)) for each in counted]


def find_names(spellings: list[dict[str, int]], vocabulary: list[str], seeds: NDArray[np.int8]) -> list[str]:
    """`vocabulary` starts with the most frequent term, and `seeds` are its seeds."""
    # A phrase is judged by its first word.
    words = [term.partition("_")[0] for term in vocabulary]
    uses, told, inner, opening, dotted = (
        np.fromiter(map(counts.get, words, repeat(0)), np.int64) for counts in spellings
    )
    inside = told - opening
    known = inside >= np.maximum(_FEWEST_USES, opening / 2)
    names = known & (inner >= _CAPITALISED_SHARE * inside)
    if names[:_FREQUENT_TERMS].sum() > _MOST_NAMES * _FREQUENT_TERMS:
        names[:] = False
    elif told.sum() < uses.sum() / 2 and names.sum() >= _FEWEST_EXAMPLES:
        names |= (inside == inner) & ~known & _like_names(seeds, known, names)
    names |= dotted >= np.maximum(_FEWEST_DOTTED, _DOTTED_SHARE * uses)
    letters = np.array([len(term) == 1 and term.islower() for term in vocabulary], bool)
    names[_FUNCTION_WORDS:] |= letters[_FUNCTION_WORDS:]
    return [term for term, is_name in zip(vocabulary, names.tolist(), strict=True) if is_name]


def _like_names(
    seeds: NDArray[np.int8], known: NDArray[np.bool_], names: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """For text that is mostly in Title Case: a regression from the seeds of the known terms to the rest."""
    features = np.hstack([seeds.reshape(len(seeds), -1), np.ones((len(seeds), 1))], dtype=np.float32)
    with threadpool_limits(1):
        gram = features[known].T @ features[known]
        slopes = np.linalg.solve(gram + len(gram) * np.eye(len(gram)), features[names].sum(axis=0))
        likely: NDArray[np.bool_] = features @ slopes.astype(np.float32) > _LIKELY_NAME
    return likely


def _tokenized(words: NDArray[np.uint8], settings: Settings) -> Tokens:
    text = arrays.from_bytes([words.tobytes()]).cast(pa.large_string())
    return tokenize(text, settings.tokenizer, settings.tokenizer_version)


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
def _marked_words(
    data: NDArray[np.uint8], bounds: NDArray[np.int64], classes: NDArray[np.uint8]
) -> tuple[NDArray[np.uint8], NDArray[np.uint8], NDArray[np.uint8], NDArray[np.bool_]]:
    """The capitalised words inside sentences, those that open one, the short words before a full stop,
    and which texts tell: not those in Title Case.
    """
    words, sizes = np.empty((3, len(data) + len(bounds)), np.uint8), np.zeros(3, np.int64)
    telling = np.empty(len(bounds) - 1, np.bool_)
    for text in range(len(telling)):
        at, end, opens, small, capitals = bounds[text], bounds[text + 1], 1, 0, 0
        inner_size, opening_size = sizes[_INNER], sizes[_OPENING]
        while at < end:
            start, point = at, int(np.int64(data[at]))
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
            while at < end and data[np.uint64(at)] > 0x2E:
                at += 1
            if at < end and data[np.uint64(at)] == 0x2E and at - start <= _ABBREVIATION_BYTES:
                _note(data[start:at], words, sizes, _DOTTED)
            while at < end and data[np.uint64(at)] > 0x20:
                at += 1
            if kind == _CAPITAL:
                _note(data[start:at], words, sizes, _OPENING if opens else _INNER)
                capitals += 1 - opens
            # A title leaves its short words small.
            small += kind == _SMALL and at - start > 4
            opens = int(data[at - 1] < 0x80 and classes[data[at - 1]] == _STOP)
        telling[text] = 2 * small > capitals
        if not telling[text]:
            sizes[_INNER], sizes[_OPENING] = inner_size, opening_size
    return words[0, : sizes[0]], words[1, : sizes[1]], words[2, : sizes[2]], telling


@compiled
def _note(word: NDArray[np.uint8], words: NDArray[np.uint8], sizes: NDArray[np.int64], kind: int) -> None:
    for place in range(len(word)):
        words[kind, sizes[kind] + place] = word[place]
    words[kind, sizes[kind] + len(word)] = 0x20
    sizes[kind] += len(word) + 1
