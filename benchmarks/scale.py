"""Does cost follow the job? A small batch into a small and a large store, and an input ten times as long.

python -m benchmarks.scale
"""

import statistics
from pathlib import Path

import vecstore
from benchmarks.common import scratch_store, seconds
from benchmarks.generated import write_corpus
from benchmarks.ingest import ingest_command, warm_up

YEARS = range(1946, 2025)


def batch_seconds(corpus: vecstore.Corpus, folder: Path) -> float:
    """The median time to add 1,000 documents of 500 words to the last year."""
    times = []
    for seed in range(1, 6):
        write_corpus(folder / "batch.jsonl", 500_000, YEARS[-1:], 500, seed)
        times.append(seconds(lambda: corpus.ingest(folder / "batch.jsonl")))
    return statistics.median(times)


def main() -> None:
    batch, per_token = {}, {}
    for millions in (3, 32, 320):
        with scratch_store() as (store, folder):
            warm_up(folder)
            write_corpus(folder / "corpus.jsonl", millions * 10**6, YEARS)
            cost = ingest_command("corpus", folder / "corpus.jsonl")
            [(terms,)] = store.sql("SELECT count(*) FROM vecstore.terms WHERE corpus = 'corpus'")
            per_token[millions] = cost.seconds / millions
            batch[millions] = batch_seconds(store.corpus("corpus"), folder)
            print(
                f"{millions}M tokens, {terms:,} terms: {cost.seconds:.1f} s, "
                f"{cost.megabytes:,.0f} MB of memory; "
                f"then 1,000 documents in {batch[millions]:.2f} s"
            )
    print(f"1,000 documents, 32M over 3M tokens stored: {batch[32] / batch[3]:.2f}")
    print(f"time per token, 320M over 32M: {per_token[320] / per_token[32]:.2f}")


if __name__ == "__main__":
    main()
