"""Planted changes: one term takes over some uses of another, and a ranking should find it."""

import json
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import vecstore
from vecstore.read import arrays
from vecstore.settings import TOKENIZER_VERSION
from vecstore.text.tokenizer import tokenize
from vecstore.text.tokens import GAP, Tokens

_FEWEST_USES, _MOST_USES = 20, 5_000


def read_tokens(corpus: Path, periods: Sequence[str]) -> tuple[Tokens, NDArray[np.int64]]:
    """The documents of some ranges of years, or all of them, and the year of each."""
    spans = [[int(end) for end in period.split("..")] for period in periods] or [[0, 9999]]
    with corpus.open(encoding="utf-8") as lines:
        dated = ((int(record["date"][:4]), record["text"]) for record in map(json.loads, lines))
        kept = [each for each in dated if any(first <= each[0] <= last for first, last in spans)]
    tokens = tokenize(arrays.from_strings([text for _, text in kept]), "words", TOKENIZER_VERSION)
    return tokens.without({GAP}), np.array([year for year, _ in kept])


def ingest_tokens(corpus: vecstore.Corpus, tokens: Tokens, years: Iterable[int], **options: Any) -> None:
    words = np.array(tokens.terms, object)[tokens.ids]
    texts = (" ".join(words[start:end]) for start, end in pairwise(tokens.offsets.tolist()))
    records = ({"date": int(year), "text": text} for year, text in zip(years, texts, strict=True))
    corpus.ingest(records, **options)


def judged_terms(tokens: Tokens, late: NDArray[np.bool_]) -> dict[str, tuple[int, int]]:
    """The terms that `drift` lists by default, with their uses outside and inside the `late` documents."""
    after = tokens.kept(np.repeat(late, tokens.lengths)).counts()
    counts = zip((tokens.counts() - after).tolist(), after.tolist(), strict=True)
    return {term: uses for term, uses in zip(tokens.terms, counts, strict=True) if min(uses) >= _FEWEST_USES}


def choose_pairs(
    judged: dict[str, tuple[int, int]], number: int, chance: np.random.Generator
) -> dict[str, str]:
    """Each term to change, with a donor that is its neighbour in frequency."""
    terms = [term for term, uses in judged.items() if max(uses) < _MOST_USES]
    terms.sort(key=lambda term: (sum(judged[term]), term))
    firsts = 2 * chance.choice(len(terms) // 2, min(number, len(terms) // 8), replace=False)
    return {terms[first]: terms[first + 1] for first in firsts}


def plant(
    tokens: Tokens, pairs: dict[str, str], affected: list[NDArray[np.bool_]], chance: np.random.Generator
) -> Tokens:
    """In the affected documents, a random 20% to 100% of each donor's uses become its partner."""
    ids, places = tokens.ids.copy(), {term: place for place, term in enumerate(tokens.terms)}
    for (term, donor), documents in zip(pairs.items(), affected, strict=True):
        uses = np.flatnonzero(tokens.ids == places[donor])
        uses = uses[documents[np.searchsorted(tokens.offsets, uses, "right") - 1]]
        ids[chance.permutation(uses)[: round(chance.uniform(0.2, 1) * len(uses))]] = places[term]
    return Tokens(ids, tokens.offsets, tokens.terms)


def average_precision(ranked: list[Any], judged: Iterable[str], pairs: dict[str, str]) -> float:
    """A planted term that gets no drift counts as ranked last."""
    candidates = set(judged) - set(pairs.values())
    order = [row.term for row in ranked if row.term in candidates and row.drift is not None]
    order += sorted(candidates - set(order), key=lambda term: term in pairs)
    ranks = np.flatnonzero([term in pairs for term in order]) + 1
    return float(np.mean(np.arange(1, len(ranks) + 1) / ranks))
