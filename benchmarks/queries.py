"""The query ratios: the same answers from plain SQL on one ordinary table of the same rows.

python -m benchmarks.queries CORPUS.jsonl WORD EPOCH DECADE OTHER_DECADE RANGE
"""

import argparse
from pathlib import Path
from typing import Any

import psycopg

import vecstore
from benchmarks.common import median_seconds, scratch_store, uncompressed
from vecstore.embedded.default import resolve_url

_PLAIN_TABLE = """
    CREATE TABLE plain AS SELECT epoch::integer, term, count, vector FROM vecstore.term_vectors ORDER BY 1, 2;
    ALTER TABLE plain ADD PRIMARY KEY (epoch, term)"""
_SPACE = """(
    SELECT term, sum(vector) AS vector FROM plain WHERE epoch BETWEEN {} AND {}
    GROUP BY term HAVING sum(count) >= {})"""
# One epoch needs no adding up, and nobody would write it with GROUP BY.
_EPOCH = "(SELECT term, vector FROM plain WHERE epoch = {} AND count >= 5)"
_NEIGHBOURS = """
    SELECT term FROM {space} AS space WHERE term <> %(word)s
    ORDER BY vector <=> (
        SELECT sum(vector) FROM plain WHERE term = %(word)s AND epoch BETWEEN {first} AND {last})
    LIMIT 10"""
_COSINES = """
    SELECT term, 1 - (early.vector <=> late.vector)
    FROM {} AS early JOIN {} AS late USING (term) ORDER BY 2"""


def compare(connection: psycopg.Connection[Any], name: str, ours: str, plain: str, word: str) -> None:
    def answer(statement: str) -> list[Any]:
        return [row[0] for row in connection.execute(statement.encode(), {"word": word}, binary=True)]

    our_terms, plain_terms = answer(ours), answer(plain)
    same = sorted(our_terms) == sorted(plain_terms) if "drift" in ours else our_terms == plain_terms
    our_time, plain_time = median_seconds(lambda: answer(ours), lambda: answer(plain))
    print(
        f"{name:<28} {our_time * 1000:7.1f} ms, plain SQL {plain_time * 1000:7.1f} ms: "
        f"{plain_time / our_time:5.2f}x, {'same terms' if same else 'DIFFERENT TERMS'}"
    )


def report(store: vecstore.Store, word: str, epoch: int, ranges: list[str]) -> None:
    """The store holds one corpus."""
    spans = [[int(end) for end in period.split("..")] for period in ranges]
    store.sql("VACUUM ANALYZE")
    store.sql("CHECKPOINT")
    with psycopg.connect(resolve_url(), autocommit=True, prepare_threshold=None) as connection:
        periods = {"all": [0, 9999], ranges[1]: spans[1], ranges[2]: spans[2], str(epoch): [epoch, epoch]}
        for period, (first, last) in periods.items():
            space = _EPOCH.format(first) if first == last else _SPACE.format(first, last, 5)
            plain = _NEIGHBOURS.format(space=space, first=first, last=last)
            ours = f"SELECT term FROM vecstore.most_similar(%(word)s, '{period}')"
            compare(connection, f"most_similar, {period}", ours, plain, word)
        plain = _COSINES.format(*(_SPACE.format(*span, 20) for span in spans[:2]))
        compare(connection, "drift", "SELECT * FROM vecstore.drift('{}', '{}')".format(*ranges), plain, word)
    corpus = store.corpus()
    words = [row.term for row in corpus.most_similar(word, ranges[2], topn=100)]
    at_once, in_a_loop = median_seconds(
        lambda: corpus.neighbours(words, ranges[2]),
        lambda: [corpus.most_similar(each, ranges[2]) for each in words],
        repeats=1,
    )
    ratio = in_a_loop / at_once
    print(
        f"neighbours, 100 words {at_once * 1000:14.1f} ms, a loop {in_a_loop * 1000:10.1f} ms: {ratio:5.2f}x"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("word")
    parser.add_argument("epoch", type=int)
    parser.add_argument(
        "ranges", nargs=3, help="two round ranges of years, such as 1990..1999, and any other"
    )
    arguments = parser.parse_args()
    with scratch_store() as (store, folder):
        store.corpus("corpus").ingest(uncompressed(arguments.corpus, folder))
        store.sql(_PLAIN_TABLE)
        report(store, arguments.word, arguments.epoch, arguments.ranges)


if __name__ == "__main__":
    main()
