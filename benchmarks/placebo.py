"""Two random groups of facets should not differ.

python -m benchmarks.placebo CORPUS.jsonl 1990..2009 country peace development security climate rights
"""

import argparse
import json
from pathlib import Path

import numpy as np

from benchmarks.common import scratch_store, uncompressed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("years", help="a range, such as 1990..2009")
    parser.add_argument("facet", help="the column that holds the facet")
    parser.add_argument("words", nargs="+")
    parser.add_argument("--size", type=int, default=20, help="facets in each group")
    parser.add_argument("--draws", type=int, default=50)
    arguments = parser.parse_args()
    first, last = arguments.years.split("..")
    chance = np.random.default_rng(0)
    with scratch_store() as (store, folder):
        corpus = store.corpus("placebo")
        with uncompressed(arguments.corpus, folder).open(encoding="utf-8") as lines:
            records = (record for record in map(json.loads, lines) if first <= record["date"][:4] <= last)
            corpus.ingest(records, facet=arguments.facet)
        facets = sorted(facet for (facet,) in store.sql("SELECT facet FROM vecstore.facets"))
        groups = [chance.choice(facets, (2, arguments.size), replace=False) for _ in range(arguments.draws)]
        for background in (True, False):
            p_values = [
                row.p_value
                for pair in groups
                for row in corpus.drift(
                    *("all@" + ",".join(group) for group in pair), arguments.words, background=background
                )
                if row.p_value is not None
            ]
            share = np.mean(np.less(p_values, 0.05))
            print(f"background {background}: p < 0.05 for {share:.1%} of {len(p_values)}")


if __name__ == "__main__":
    main()
