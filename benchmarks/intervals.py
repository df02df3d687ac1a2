"""Do `compare` and the intervals keep their promises? Placebo groups, a planted difference, and coverage.

python -m benchmarks.intervals CORPUS.jsonl country
"""

import argparse
import json
import re
from pathlib import Path
from typing import Any

import numpy as np

import vecstore
from benchmarks.common import scratch_store, uncompressed

DRAWS, GROUP = 25, 20
STEPS = 40


def frequent_words(store: vecstore.Store, corpus: str, ranks: range) -> list[str]:
    terms = store.sql("SELECT term FROM vecstore.terms WHERE corpus = %s ORDER BY count DESC, term", [corpus])
    return [terms[rank][0] for rank in ranks]


def report(name: str, outcomes: list[bool]) -> None:
    print(f"{name}: {np.mean(outcomes):.1%} of {len(outcomes):,}", flush=True)


def check_compare(
    store: vecstore.Store, records: list[dict[str, Any]], field: str, chance: np.random.Generator
) -> None:
    values = sorted({record[field] for record in records})
    planted, others = np.array_split(chance.permutation(values), 2)
    early, late = np.percentile([int(record["date"][:4]) for record in records], [40, 60])
    for record in records:
        value, year = record[field], int(record["date"][:4])
        # In the field `dated`, half of the values keep their early documents, and half their late ones.
        record["dated"] = value if (year <= late if value in planted else year >= early) else "neither"
        words = "water|freedom" if value in planted else "water"
        record["text"] = re.sub(rf"\b(?:{words})\b", "planted", record["text"])
    corpus = store.corpus("groups")
    corpus.ingest(records, field=[field, "dated"])
    kept = {value for (value,) in store.sql("SELECT DISTINCT fields ->> 'dated' FROM vecstore.documents")}
    words = frequent_words(store, "groups", range(100, 1_100, 200))

    def drawn(pool: Any) -> list[str]:
        return list(chance.choice([value for value in pool if value in kept], GROUP, replace=False))

    def significant(by: str, pairs: list[Any], **options: str) -> list[bool]:
        rows = (row for pair in pairs for row in corpus.compare(words, by, *pair, **options))
        return [row.p_value < 0.05 for row in rows if row.p_value is not None]

    placebo = [chance.choice(values, (2, GROUP), replace=False) for _ in range(DRAWS)]
    report("placebo groups with p < 0.05", significant(field, placebo))
    pairs = [(drawn(planted), drawn(others)) for _ in range(DRAWS)]
    report("groups that differ in date alone", significant("dated", pairs))
    report("the same without the control", significant("dated", pairs[:5], control="none"))
    [truth] = corpus.compare(["planted"], field, planted, others)
    rows = [row for pair in pairs for row in corpus.compare(["planted"], field, *pair)]
    report(f"a planted difference of {truth.drift:.2f} is found", [row.p_value < 0.05 for row in rows])
    report("its interval covers it", [row.low <= truth.drift <= row.high for row in rows])


def check_coverage(store: vecstore.Store, records: list[dict[str, Any]], chance: np.random.Generator) -> None:
    """With dates dealt at random, each step is a sample of the whole corpus, whose figure is the truth."""
    corpus = store.corpus("dealt")
    corpus.ingest({"date": 2000 + int(chance.integers(STEPS)), "text": each["text"]} for each in records)
    words = frequent_words(store, "dealt", range(50, 4_050, 100))
    covered: dict[str, list[bool]] = {"similarities": [], "association": [], "sense_shares": []}

    def check(function: str, rows: Any, truth: Any) -> None:
        covered[function] += [row.low <= truth(row) <= row.high for row in rows if row.low is not None]

    for word in words:
        others = [corpus.most_similar(word, topn=1, min_count=500)[0].term, str(chance.choice(words))]
        cosines = {other: corpus.similarity(word, other) for other in others if other != word}
        check("similarities", corpus.similarities(word, cosines), lambda row, all=cosines: all[row.term])
    for measure in ("max", "mean"):
        lists = (words[10:], words[:5], words[5:10])
        whole = {
            row.term: row.leaning for row in corpus.association(*lists, step="100 years", measure=measure)
        }
        check(
            "association", corpus.association(*lists, measure=measure), lambda row, all=whole: all[row.term]
        )
    for word in words[::4]:
        shares = {row.sense: row.share for row in corpus.sense_shares(word, "100 years", k=2)}
        check("sense_shares", corpus.sense_shares(word, k=2), lambda row, all=shares: all[row.sense])
    for function, outcomes in covered.items():
        report(f"intervals of {function} that cover the truth", outcomes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument(
        "field", nargs="?", help="a column with 100 values or more; without it, only coverage"
    )
    arguments = parser.parse_args()
    chance = np.random.default_rng(0)
    with scratch_store() as (store, folder):
        with uncompressed(arguments.corpus, folder).open(encoding="utf-8") as lines:
            records = list(map(json.loads, lines))
        check_coverage(store, records, chance)
        if arguments.field:
            check_compare(store, records, arguments.field, chance)


if __name__ == "__main__":
    main()
