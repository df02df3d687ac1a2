"""Is drift honest about noise? Shuffled dates must show no change, and planted changes must be found.

python -m benchmarks.noise CORPUS.jsonl 1975..1984 2005..2019 [--seeds hashed]
"""

import argparse
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import spearmanr

import vecstore
from benchmarks.common import scratch_store, uncompressed
from benchmarks.planting import (
    average_precision,
    choose_pairs,
    ingest_tokens,
    judged_terms,
    plant,
    read_tokens,
)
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
        tokens, years = read_tokens(uncompressed(arguments.corpus, folder), arguments.periods)
        years = chance.permutation(years)
        late = years >= int(arguments.periods[1].partition("..")[0])

        def ingested(name: str, text: Tokens) -> vecstore.Corpus:
            ingest_tokens(store.corpus(name), text, years, seeds=arguments.seeds)
            return store.corpus(name)

        unchanged = ingested("unchanged", tokens)
        report_no_change(unchanged.drift(*arguments.periods), unchanged.change_points())

        judged = judged_terms(tokens, late)
        pairs = choose_pairs(judged, PLANTED, chance)
        planted = ingested("planted", plant(tokens, pairs, [late] * len(pairs), chance))
        precision = average_precision(planted.drift(*arguments.periods), judged, pairs)
        print(f"planted changes: average precision {precision:.3f}")

        starts = chance.choice(np.unique(years)[2:-1], len(pairs))
        dated = ingested("dated", plant(tokens, pairs, [years >= start for start in starts], chance))
        report_dating(dated.change_points(), dict(zip(pairs, starts, strict=True)))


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
