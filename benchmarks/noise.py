"""Is drift honest about noise? Shuffled dates must show no change, and planted changes must be found.

python -m benchmarks.noise CORPUS.jsonl 1975..1984 2005..2019 [--seeds hashed]
"""

import argparse
import json
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import spearmanr

import vecstore
from benchmarks.common import scratch_store, uncompressed
from vecstore.read import arrays
from vecstore.settings import TOKENIZER_VERSION
from vecstore.text.tokenizer import tokenize
from vecstore.text.tokens import Tokens

PLANTED = 200
BANDS = (20, 50, 200, 1_000, 5_000, np.inf)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("periods", nargs=2, help="two ranges of years, such as 1975..1984")
    parser.add_argument("--seeds", default="learned")
    parser.add_argument("--shuffle", type=int, default=0, help="the seed of the random choices")
    arguments = parser.parse_args()
    chance = np.random.default_rng(arguments.shuffle)
    with scratch_store() as (store, folder):
        with uncompressed(arguments.corpus, folder).open(encoding="utf-8") as lines:
            documents = [(int(record["date"][:4]), record["text"]) for record in map(json.loads, lines)]
        spans = [[int(end) for end in period.split("..")] for period in arguments.periods]
        documents = [each for each in documents if any(first <= each[0] <= last for first, last in spans)]
        tokens = tokenize(arrays.from_strings([text for _, text in documents]), "words", TOKENIZER_VERSION)
        years = chance.permutation([year for year, _ in documents])
        late = years >= spans[1][0]

        def ingested(name: str, ids: NDArray[np.int32]) -> vecstore.Corpus:
            words = np.array(tokens.terms, object)[ids]
            texts = (
                " ".join(words[start:end])
                for start, end in zip(tokens.offsets, tokens.offsets[1:], strict=False)
            )
            records = ({"date": int(year), "text": text} for year, text in zip(years, texts, strict=True))
            store.corpus(name).ingest(records, seeds=arguments.seeds)
            return store.corpus(name)

        unchanged = ingested("unchanged", tokens.ids)
        judged = unchanged.drift(*arguments.periods)
        report_no_change(judged, unchanged.change_points())

        pairs = choose_pairs(judged, chance)
        ids = plant(tokens, pairs, [late] * len(pairs), chance)
        ranked = ingested("planted", ids).drift(*arguments.periods)
        print(f"planted changes: average precision {average_precision(ranked, judged, pairs):.3f}")

        starts = chance.choice(np.unique(years)[2:-1], len(pairs))
        ids = plant(tokens, pairs, [years >= start for start in starts], chance)
        report_dating(ingested("dated", ids).change_points(), dict(zip(pairs, starts, strict=True)))


def report_no_change(judged: list[Any], change_points: list[Any]) -> None:
    rows = [row for row in judged if row.drift is not None]
    counts = np.array([min(row.count_before, row.count_after) for row in rows])
    p_values = np.array([row.p_value for row in rows])
    for low, high in pairwise(BANDS):
        if len(band := p_values[(low <= counts) & (counts < high)]):
            print(
                f"no change, {low} to {high} uses: p < 0.05 for {np.mean(band < 0.05):.1%} of {len(band):,}"
            )
    print(f"no change: q < 0.05 for {np.mean([row.q_value < 0.05 for row in rows]):.2%} of {len(rows):,}")
    print(f"no change: 0 lies in the interval for {np.mean([row.low <= 0 <= row.high for row in rows]):.1%}")
    for name, scores in (
        ("drift", [r.drift for r in rows]),
        ("cosine distance", [-(r.similarity or 0) for r in rows]),
    ):
        print(f"no change: rank correlation of {name} with frequency {spearmanr(scores, counts)[0]:+.3f}")
    flagged = np.mean([row.q_value < 0.05 for row in change_points])
    print(f"no change: change_points flags {flagged:.2%} of {len(change_points):,}")


def choose_pairs(judged: list[Any], chance: np.random.Generator) -> dict[str, str]:
    """Each term to change, with a donor that is its neighbour in frequency."""
    rows = sorted(judged, key=lambda row: (row.count_before + row.count_after, row.term))
    terms = [row.term for row in rows if max(row.count_before, row.count_after) < 5_000]
    firsts = 2 * chance.choice(len(terms) // 2, min(PLANTED, len(terms) // 8), replace=False)
    return {terms[first]: terms[first + 1] for first in firsts}


def plant(
    tokens: Tokens, pairs: dict[str, str], affected: list[NDArray[np.bool_]], chance: np.random.Generator
) -> NDArray[np.int32]:
    """In the affected documents, a random 20% to 100% of each donor's uses become its partner."""
    ids, places = tokens.ids.copy(), {term: place for place, term in enumerate(tokens.terms)}
    for (term, donor), documents in zip(pairs.items(), affected, strict=True):
        uses = np.flatnonzero(tokens.ids == places[donor])
        uses = uses[documents[np.searchsorted(tokens.offsets, uses, "right") - 1]]
        ids[chance.permutation(uses)[: round(chance.uniform(0.2, 1) * len(uses))]] = places[term]
    return ids


def average_precision(ranked: list[Any], judged: list[Any], pairs: dict[str, str]) -> float:
    candidates = {row.term for row in judged} - set(pairs.values())
    order = [row.term for row in ranked if row.term in candidates and row.drift is not None]
    order += sorted(candidates - set(order), key=lambda term: term in pairs)
    ranks = np.flatnonzero([term in pairs for term in order]) + 1
    return float(np.mean(np.arange(1, len(ranks) + 1) / ranks))


def report_dating(change_points: list[Any], starts: dict[str, int]) -> None:
    errors = [
        int(row.period) - starts[row.term]
        for row in change_points
        if row.term in starts and row.q_value < 0.05
    ]
    print(f"dated changes: {len(errors)} of {len(starts)} flagged", end=", ")
    print(f"{np.mean(np.abs(errors) <= 1):.1%} of those within one year")


if __name__ == "__main__":
    main()
