"""Generated text whose vocabulary grows with its length, as real text's does."""

import json
from pathlib import Path

import numpy as np

_VOCABULARY = 1_500_000
_TOPICS = 200


def word(rank: int) -> str:
    """Five or six letters, about the length of an English word."""
    letters = ""
    rank += 14**4
    while rank:
        rank, digit = divmod(rank, 14)
        letters += "bdfgklmnprstvz"[digit] if len(letters) % 2 else "aeiouyhwcjqxsn"[digit]
    return letters


def write_corpus(path: Path, tokens: int, years: range, document_tokens: int = 3_000, seed: int = 0) -> None:
    """JSON Lines in order of date. Frequencies follow Zipf's law, steeper in the tail, and vary by topic."""
    chance = np.random.default_rng(seed)
    ranks = np.arange(_VOCABULARY)
    cumulative = np.cumsum(1 / (ranks + 2.7) / (1 + ranks / 4_000) ** 0.88)
    words = np.array([word(rank) for rank in range(_VOCABULARY)], object)
    documents = tokens // document_tokens
    with path.open("w", encoding="utf-8") as file:
        for number in range(documents):
            drawn = np.searchsorted(cumulative, chance.random(document_tokens) * cumulative[-1])
            # Some uses move to the nearest word of the document's topic.
            topical = (drawn > _TOPICS) & (chance.random(document_tokens) < 0.3)
            drawn[topical] += chance.integers(_TOPICS) - drawn[topical] % _TOPICS
            year = years[number * len(years) // documents]
            print(
                json.dumps({"id": f"{seed}-{number}", "date": year, "text": " ".join(words[drawn])}),
                file=file,
            )
