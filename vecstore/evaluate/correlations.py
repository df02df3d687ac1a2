"""Word similarity and graded change, by rank correlation with people's scores."""

from collections.abc import Sequence
from typing import NamedTuple

from vecstore.api.calls import run
from vecstore.api.corpus import Corpus
from vecstore.api.rows import Rows

_SIMILARITIES = """
    WITH frequent AS MATERIALIZED (
        SELECT term FROM vecstore.terms WHERE corpus = %(corpus)s AND (count < %(min_count)s) IS NOT TRUE
    )
    SELECT CASE
        WHEN vecstore.to_term(a, %(corpus)s) IN (TABLE frequent)
            AND vecstore.to_term(b, %(corpus)s) IN (TABLE frequent)
        THEN (
            SELECT avg(vecstore.similarity(a, b, period, %(corpus)s, 'skip'))
            FROM unnest(%(periods)s::text[]) AS period)
    END
    FROM unnest(%(a)s::text[], %(b)s::text[]) WITH ORDINALITY AS asked(a, b, place)
    ORDER BY place"""
_CHANGES = """
    SELECT found.drift, 1 - found.similarity
    FROM unnest(%(words)s::text[]) WITH ORDINALITY AS asked(word, place)
    LEFT JOIN vecstore.drift(
        %(before)s, %(after)s, %(words)s::text[], %(min_count)s::integer, %(corpus)s, 'skip'
    ) AS found ON found.term = vecstore.to_term(word, %(corpus)s)
    ORDER BY place"""


class Correlation(NamedTuple):
    """`spearman` is over the `scored` items; None if there are too few, or either side is constant."""

    measure: str
    items: int
    scored: int
    coverage: float
    spearman: float | None


def score_similarity(
    corpus: Corpus, pairs: list[list[str]], gold: list[float], periods: list[str], min_count: int
) -> Rows[Correlation]:
    """A pair's score is its mean cosine over those of the `periods` that have both words."""
    a, b = map(list, zip(*pairs, strict=True))
    arguments = {"corpus": corpus.name, "a": a, "b": b, "periods": periods, "min_count": min_count}
    found = [similarity for (similarity,) in run(corpus.database, _SIMILARITIES, arguments)]
    return Rows(Correlation._fields, [_correlation("similarity", found, gold)])


def score_change(
    corpus: Corpus, words: list[str], gold: list[float], before: str, after: str, min_count: int
) -> Rows[Correlation]:
    arguments = {
        "corpus": corpus.name,
        "words": words,
        "before": before,
        "after": after,
        "min_count": min_count,
    }
    drifts, distances = zip(*run(corpus.database, _CHANGES, arguments), strict=True)
    scores = [_correlation("drift", drifts, gold), _correlation("cosine distance", distances, gold)]
    return Rows(Correlation._fields, scores)


def _correlation(measure: str, found: Sequence[float | None], gold: list[float]) -> Correlation:
    # Takes a second to import, which analogies need not wait for.
    from scipy.stats import spearmanr

    ours = [value for value in found if value is not None]
    theirs = [score for value, score in zip(found, gold, strict=True) if value is not None]
    spearman = float(spearmanr(ours, theirs).statistic) if min(len(set(ours)), len(set(theirs))) > 1 else None
    return Correlation(measure, len(gold), len(ours), len(ours) / len(gold), spearman)
