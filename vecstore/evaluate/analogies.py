"""Temporal analogies: who or what held a word's role in another year."""

import logging
from collections import defaultdict
from datetime import timedelta
from statistics import fmean
from typing import NamedTuple

from vecstore.api.calls import run
from vecstore.api.corpus import Corpus
from vecstore.api.rows import Rows
from vecstore.errors import InputError, PeriodError
from vecstore.evaluate.gold import Analogy
from vecstore.read.dates import MICROSECOND, readings

log = logging.getLogger("vecstore")

_FIVE_YEARS = timedelta(days=5 * 366) // MICROSECOND
_OUTCOMES = """
    SELECT found.rank, vecstore.to_term(word, corpus) IS NOT DISTINCT FROM answer_term,
        vecstore.get_vector(word, source, corpus, 'skip') IS NOT NULL
            AND vecstore.get_vector(answer, target, corpus, 'skip') IS NOT NULL
    FROM vecstore.corpus_name(%s) AS corpus
    CROSS JOIN unnest(%s::text[], %s::text[], %s::text[], %s::text[])
        WITH ORDINALITY AS asked(word, source, answer, target, place)
    CROSS JOIN vecstore.to_term(answer, corpus) AS answer_term
    LEFT JOIN LATERAL vecstore.analogy(word, source, target, %s::integer, %s::integer, corpus, 'skip')
        AS found ON found.term = answer_term
    ORDER BY place"""


class AnalogyScore(NamedTuple):
    """`baseline` is the accuracy of always answering the query word."""

    group: str
    pairs: int
    accuracy: float
    mrr: float
    baseline: float
    coverage: float


class _Outcome(NamedTuple):
    rank: int | None
    same_word: bool
    covered: bool


def score_analogies(
    corpus: Corpus, analogies: list[Analogy], topn: int, min_count: int
) -> Rows[AnalogyScore]:
    asked = _within_corpus(corpus, analogies)
    distinct = list({analogy[:4] for analogy in asked})
    columns = map(list, zip(*distinct, strict=True))
    rows = run(corpus.database, _OUTCOMES, [corpus.name, *columns, topn, min_count])
    outcomes = dict(zip(distinct, map(_Outcome._make, rows), strict=True))

    groups: dict[str, list[_Outcome]] = {
        "all": [],
        "answer differs": [],
        "up to 5 years": [],
        "over 5 years": [],
    }
    categories = defaultdict(list)
    for analogy in asked:
        outcome = outcomes[analogy[:4]]
        for group in filter(None, ["all", None if outcome.same_word else "answer differs", _depth(analogy)]):
            groups[group].append(outcome)
        if analogy.category:
            categories[analogy.category].append(outcome)
    return Rows(
        AnalogyScore._fields, [_score(*each) for each in [*groups.items(), *categories.items()] if each[1]]
    )


def _within_corpus(corpus: Corpus, analogies: list[Analogy]) -> list[Analogy]:
    """A missing word is a wrong answer, but a year that the corpus lacks is no question."""
    refusals: dict[str, PeriodError] = {}
    for period in sorted({period for analogy in analogies for period in (analogy.source, analogy.target)}):
        try:
            corpus.get_vector("", period, missing="skip")
        except PeriodError as refusal:
            refusals[period] = refusal
    asked = [each for each in analogies if each.source not in refusals and each.target not in refusals]
    if not asked:
        cause = next((refusal.message for refusal in refusals.values()), "no role is filled in two years")
        raise InputError(f"no analogy can be asked: {cause}")
    if refusals:
        left_out = len(analogies) - len(asked)
        log.info("Left out %s pairs, as the corpus lacks %s.", f"{left_out:,}", ", ".join(refusals))
    return asked


def _depth(analogy: Analogy) -> str | None:
    source, target = readings(analogy.source), readings(analogy.target)
    if not (source and target):
        return None
    return "up to 5 years" if abs(source[0].moment - target[0].moment) <= _FIVE_YEARS else "over 5 years"


def _score(group: str, outcomes: list[_Outcome]) -> AnalogyScore:
    return AnalogyScore(
        group,
        len(outcomes),
        accuracy=fmean(outcome.rank == 1 for outcome in outcomes),
        mrr=fmean(1 / outcome.rank if outcome.rank else 0 for outcome in outcomes),
        baseline=fmean(outcome.same_word for outcome in outcomes),
        coverage=fmean(outcome.covered for outcome in outcomes),
    )
