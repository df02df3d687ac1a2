"""The time of each function that reads single uses, for words from rare to frequent.

python -m benchmarks.uses CORPUS.jsonl BEFORE AFTER FIELD WORD... [--copies 10]
"""

import argparse
import json
from pathlib import Path

import vecstore
from benchmarks.common import median_seconds, scratch_store, uncompressed

GROUP = 20
# Without a sample, time grows with the rows, so the commonest words would only prolong the run.
MOST_USES = 200_000


def multiplied(path: Path, copies: int, folder: Path) -> Path:
    """Each copy starts with a word of its own, so that it is another document."""
    longer = folder / "longer.jsonl"
    with path.open(encoding="utf-8") as lines, longer.open("w", encoding="utf-8") as output:
        for record in map(json.loads, lines):
            for copy in range(copies):
                changed = {"id": f"{record['id']}-{copy}", "text": f"copy{copy} {record['text']}"}
                print(json.dumps(record | changed), file=output)
    return longer


def report(corpus: vecstore.Corpus, word: str, periods: list[str], field: str, values: list[str]) -> None:
    calls = {
        "uses of 1,000": lambda: corpus.uses(word, sample=1_000),
        "senses": lambda: corpus.senses(word),
        "sense_shares": lambda: corpus.sense_shares(word),
        "drivers": lambda: corpus.drivers(word, periods[0], periods[1]),
        "examples": lambda: corpus.examples(word),
        "compare": lambda: corpus.compare([word], field, values[::2], values[1::2]),
    }
    if (count := sum(row.count or 0 for row in corpus.frequency(word))) <= MOST_USES:
        calls[f"all {count:,} uses"] = lambda: corpus.uses(word)
    times = zip(calls, median_seconds(*calls.values(), repeats=1), strict=True)
    print(f"{word}: " + ", ".join(f"{name} {taken:.2f} s" for name, taken in times), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("periods", nargs=2)
    parser.add_argument("field", help="its commonest values make the groups of `compare`")
    parser.add_argument("words", nargs="+")
    parser.add_argument("--copies", type=int, default=1)
    arguments = parser.parse_args()
    with scratch_store() as (store, folder):
        corpus = store.corpus("corpus")
        path = multiplied(uncompressed(arguments.corpus, folder), arguments.copies, folder)
        corpus.ingest(path, field=[arguments.field])
        store.sql("VACUUM ANALYZE")
        store.sql("CHECKPOINT")
        commonest = (
            "SELECT fields ->> %s FROM vecstore.documents GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT %s"
        )
        values = [value for (value,) in store.sql(commonest, [arguments.field, 2 * GROUP])]
        for word in arguments.words:
            report(corpus, word, arguments.periods, arguments.field, values)


if __name__ == "__main__":
    main()
