"""How many terms does drift flag between two real periods, and which lead?

python -m benchmarks.flagged CORPUS.jsonl 1975..1984 2005..2019 climate floor
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.common import scratch_store, uncompressed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("periods", nargs=2)
    parser.add_argument("words", nargs="*", help="words that are known to have changed")
    arguments = parser.parse_args()
    with scratch_store() as (store, folder):
        corpus = store.corpus("real")
        corpus.ingest(uncompressed(arguments.corpus, folder))
        for background in (False, True):
            rows = [
                row
                for row in corpus.drift(*arguments.periods, background=background)
                if row.drift is not None
            ]
            share = np.mean([row.q_value < 0.05 for row in rows])
            print(f"background {background}: q < 0.05 for {share:.1%} of {len(rows):,} terms")
        print(f"typical drift {rows[0].typical_drift:.3f}")
        for rank, row in enumerate(rows, 1):
            if row.term in arguments.words:
                print(f"{row.term}: rank {rank}, drift {row.drift:.2f}, q {row.q_value:.1g}")
        for kind in ("word", "name", "formula"):
            print(f"{kind}:", *[row.term for row in rows if row.kind == kind][:20])


if __name__ == "__main__":
    main()
