"""Two words that are given one name should come apart as senses, and a word of random contexts should not.

python -m benchmarks.senses CORPUS.jsonl
"""

import argparse
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.special import comb

from benchmarks.common import scratch_store, uncompressed
from benchmarks.planting import read_tokens
from vecstore.text.tokens import Tokens

PAIRS, TAKEN = 40, (350, 150)
RANDOM_USES = (50, 200, 500, 2_000) * 5


def adjusted_rand_index(one: NDArray[np.int64], other: NDArray[np.int64]) -> float:
    table = np.zeros((one.max() + 1, other.max() + 1))
    np.add.at(table, (one, other), 1)
    both, rows, columns = (comb(counts, 2).sum() for counts in (table, table.sum(axis=1), table.sum(axis=0)))
    chance = rows * columns / comb(len(one), 2)
    return float((both - chance) / ((rows + columns) / 2 - chance))


def renamed(tokens: Tokens, chance: np.random.Generator) -> tuple[Tokens, NDArray[np.bool_]]:
    """With the terms mergedN and randomN; and which tokens came from the rarer word of a pair."""
    counts, ids, terms = tokens.counts(), tokens.ids.copy(), list(tokens.terms)
    for number, uses in enumerate(RANDOM_USES):
        ids[chance.choice(len(ids), uses, replace=False)] = len(terms)
        terms.append(f"random{number}")
    is_second = np.zeros(len(ids), bool)
    pairs = chance.choice(np.flatnonzero((counts >= 500) & (counts <= 5_000)), (PAIRS, 2), replace=False)
    for number, pair in enumerate(pairs):
        for second, (term, taken) in enumerate(zip(pair, TAKEN, strict=True)):
            places = chance.choice(np.flatnonzero(ids == term), taken, replace=False)
            ids[places], is_second[places] = len(terms), second
        terms.append(f"merged{number}")
    return Tokens(ids, tokens.offsets, terms), is_second


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--seeds", default="learned")
    parser.add_argument("--shuffle", type=int, default=0, help="the seed of the random choices")
    arguments = parser.parse_args()
    with scratch_store() as (store, folder):
        tokens, years = read_tokens(uncompressed(arguments.corpus, folder), [])
        tokens, is_second = renamed(tokens, np.random.default_rng(arguments.shuffle))
        words, starts, corpus = (
            np.array(tokens.terms, object)[tokens.ids],
            tokens.offsets,
            store.corpus("merged"),
        )
        records = (
            {"id": number, "date": int(year), "text": " ".join(words[starts[number] : starts[number + 1]])}
            for number, year in enumerate(years)
        )
        # Positions must count every token.
        corpus.ingest(records, seeds=arguments.seeds, tokenizer="whitespace", stop_words="none")
        indices = []
        for word in (f"merged{number}" for number in range(PAIRS)):
            uses, senses = corpus.uses(word), corpus.senses(word, k=2)
            closeness = (
                np.stack([use.vector for use in uses]) @ np.stack([sense.vector for sense in senses]).T
            )
            truth = is_second[[starts[int(use.document)] + use.position - 1 for use in uses]]
            indices.append(adjusted_rand_index(closeness.argmax(axis=1), truth.astype(np.int64)))
        print(f"adjusted Rand index with k = 2: {np.mean(indices):.3f}")
        for name, count in (("merged", PAIRS), ("random", len(RANDOM_USES))):
            found = np.array([len(corpus.senses(f"{name}{number}")) for number in range(count)])
            print(f"{name} words with two senses or more: {(found > 1).sum()} of {count}")


if __name__ == "__main__":
    main()
