"""Every SQL function, for use in `select()`. Any argument may be a column."""

# Written by `python -m docs.generate`, from the methods in vecstore/api/.

from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement

from vecstore.api.analyses import Analyses
from vecstore.api.results import Vector
from vecstore.api.signatures import Query, Words
from vecstore.orm.selectables import OrColumn, Table, scalar, table


class SpaceRowColumns:
    term: ColumnElement[str]
    count: ColumnElement[int]
    vector: ColumnElement[Vector]


class NeighbourColumns:
    rank: ColumnElement[int]
    term: ColumnElement[str]
    similarity: ColumnElement[float]
    count: ColumnElement[int]


class WordNeighbourColumns:
    word: ColumnElement[str]
    rank: ColumnElement[int]
    term: ColumnElement[str]
    similarity: ColumnElement[float]
    count: ColumnElement[int]


class StepSimilarityColumns:
    period: ColumnElement[str]
    term: ColumnElement[str]
    similarity: ColumnElement[float | None]
    low: ColumnElement[float | None]
    high: ColumnElement[float | None]
    count_word: ColumnElement[int | None]
    count_term: ColumnElement[int | None]
    group_name: ColumnElement[str | None]


class StepNeighbourColumns:
    period: ColumnElement[str]
    rank: ColumnElement[int | None]
    term: ColumnElement[str | None]
    similarity: ColumnElement[float | None]
    count: ColumnElement[int | None]


class CounterpartColumns:
    rank: ColumnElement[int]
    term: ColumnElement[str]
    similarity: ColumnElement[float]
    count: ColumnElement[int]
    confidence: ColumnElement[float]


class StepCounterpartColumns:
    period: ColumnElement[str]
    rank: ColumnElement[int | None]
    term: ColumnElement[str | None]
    similarity: ColumnElement[float | None]
    count: ColumnElement[int | None]
    confidence: ColumnElement[float | None]


class TimelineStepColumns:
    period: ColumnElement[str]
    count: ColumnElement[int | None]
    per_million: ColumnElement[float | None]
    norm: ColumnElement[float | None]
    drift: ColumnElement[float | None]
    p_value: ColumnElement[float | None]
    q_value: ColumnElement[float | None]
    typical_drift: ColumnElement[float | None]


class DriftColumns:
    term: ColumnElement[str]
    drift: ColumnElement[float | None]
    low: ColumnElement[float | None]
    high: ColumnElement[float | None]
    p_value: ColumnElement[float | None]
    q_value: ColumnElement[float | None]
    similarity: ColumnElement[float | None]
    count_before: ColumnElement[int]
    count_after: ColumnElement[int]
    kind: ColumnElement[str]
    typical_drift: ColumnElement[float | None]


class NeighbourChangeColumns:
    term: ColumnElement[str]
    status: ColumnElement[str]
    rank_before: ColumnElement[int | None]
    rank_after: ColumnElement[int | None]


class ChangePointColumns:
    term: ColumnElement[str]
    period: ColumnElement[str | None]
    drift: ColumnElement[float | None]
    q_value: ColumnElement[float | None]
    earliest: ColumnElement[str | None]
    latest: ColumnElement[str | None]
    kind: ColumnElement[str | None]
    typical_drift: ColumnElement[float | None]


class ArrivalColumns:
    term: ColumnElement[str]
    count_before: ColumnElement[int]
    count_after: ColumnElement[int]
    score: ColumnElement[float | None]
    replaces: ColumnElement[str | None]


class AssociationColumns:
    period: ColumnElement[str]
    term: ColumnElement[str]
    similarity_a: ColumnElement[float | None]
    similarity_b: ColumnElement[float | None]
    leaning: ColumnElement[float | None]
    low: ColumnElement[float | None]
    high: ColumnElement[float | None]
    group_name: ColumnElement[str | None]


class AssociationTallyColumns:
    leans_to: ColumnElement[str | None]
    term: ColumnElement[str]
    steps_a: ColumnElement[int]
    steps_b: ColumnElement[int]
    leaning: ColumnElement[float | None]
    low: ColumnElement[float | None]
    high: ColumnElement[float | None]
    group_name: ColumnElement[str | None]


class LikelyTermColumns:
    rank: ColumnElement[int]
    term: ColumnElement[str]
    score: ColumnElement[float]


class FillingColumns:
    slot: ColumnElement[int]
    rank: ColumnElement[int]
    term: ColumnElement[str]
    score: ColumnElement[float]


class UseColumns:
    document: ColumnElement[str]
    position: ColumnElement[int]
    epoch: ColumnElement[str]
    facet: ColumnElement[str]
    fields: ColumnElement[dict[str, Any] | None]
    vector: ColumnElement[Vector]
    weight: ColumnElement[float]


class SenseColumns:
    sense: ColumnElement[int]
    share: ColumnElement[float]
    count: ColumnElement[int]
    words: ColumnElement[list[str]]
    passage: ColumnElement[str | None]
    vector: ColumnElement[Vector]


class SenseShareColumns:
    period: ColumnElement[str]
    sense: ColumnElement[int]
    share: ColumnElement[float | None]
    low: ColumnElement[float | None]
    high: ColumnElement[float | None]
    count: ColumnElement[int]


class DriverColumns:
    term: ColumnElement[str]
    side: ColumnElement[str]
    score: ColumnElement[float]
    count_before: ColumnElement[int]
    count_after: ColumnElement[int]


class GroupDifferenceColumns:
    term: ColumnElement[str]
    drift: ColumnElement[float | None]
    low: ColumnElement[float | None]
    high: ColumnElement[float | None]
    p_value: ColumnElement[float | None]
    q_value: ColumnElement[float | None]
    count_a: ColumnElement[int]
    count_b: ColumnElement[int]


class StepSizeColumns:
    period: ColumnElement[str]
    documents: ColumnElement[int | None]
    tokens: ColumnElement[int | None]


class StepFrequencyColumns:
    period: ColumnElement[str]
    count: ColumnElement[int | None]
    per_million: ColumnElement[float | None]


class FieldColumns:
    field: ColumnElement[str]


class SpellingColumns:
    term: ColumnElement[str]


class ExampleColumns:
    document: ColumnElement[str]
    date: ColumnElement[datetime | None]
    passage: ColumnElement[str]


def space(
    period: OrColumn[str] = "all", min_count: OrColumn[int] = 5, corpus: OrColumn[str | None] = None
) -> Table[SpaceRowColumns]:
    """The summed vectors of a period."""
    return table(Analyses.space, locals())


def get_vector(
    word: OrColumn[str],
    period: OrColumn[str] = "all",
    corpus: OrColumn[str | None] = None,
    missing: OrColumn[str] = "error",
) -> ColumnElement[Vector | None]:
    """One term's summed vector."""
    return scalar(Analyses.get_vector, locals())


def embed(
    words: OrColumn[Words],
    period: OrColumn[str] = "all",
    corpus: OrColumn[str | None] = None,
    missing: OrColumn[str] = "error",
) -> ColumnElement[Vector | None]:
    """The sum of some terms' unit vectors."""
    return scalar(Analyses.embed, locals())


def similarity(
    a: OrColumn[str],
    b: OrColumn[str],
    period: OrColumn[str] = "all",
    corpus: OrColumn[str | None] = None,
    missing: OrColumn[str] = "error",
) -> ColumnElement[float | None]:
    """The cosine between two terms."""
    return scalar(Analyses.similarity, locals())


def similarities(
    word: OrColumn[str],
    others: OrColumn[Words],
    step: OrColumn[str | None] = None,
    within: OrColumn[str] = "all",
    corpus: OrColumn[str | None] = None,
    missing: OrColumn[str] = "error",
    groups: OrColumn[Words | None] = None,
) -> Table[StepSimilarityColumns]:
    """In each step, a word's cosine with each of some others, and its interval."""
    return table(Analyses.similarities, locals())


def scale(
    vector: OrColumn[Query], factor: OrColumn[float], corpus: OrColumn[str | None] = None
) -> ColumnElement[Vector]:
    """A vector times a number."""
    return scalar(Analyses.scale, locals())


def most_similar(
    word: OrColumn[str],
    period: OrColumn[str] = "all",
    topn: OrColumn[int | None] = 10,
    min_count: OrColumn[int] = 5,
    corpus: OrColumn[str | None] = None,
    missing: OrColumn[str] = "error",
    plus: OrColumn[Words | None] = None,
    minus: OrColumn[Words | None] = None,
) -> Table[NeighbourColumns]:
    """A term's exact neighbours."""
    return table(Analyses.most_similar, locals())


def neighbours(
    words: OrColumn[Words],
    period: OrColumn[str] = "all",
    topn: OrColumn[int | None] = 10,
    min_count: OrColumn[int] = 5,
    corpus: OrColumn[str | None] = None,
    missing: OrColumn[str] = "error",
) -> Table[WordNeighbourColumns]:
    """The exact neighbours of many words, in one pass."""
    return table(Analyses.neighbours, locals())


def nearest(
    query: OrColumn[Query],
    period: OrColumn[str] = "all",
    topn: OrColumn[int | None] = 10,
    min_count: OrColumn[int] = 5,
    corpus: OrColumn[str | None] = None,
) -> Table[NeighbourColumns]:
    """The exact neighbours of any vector."""
    return table(Analyses.nearest, locals())


def analogy(
    word: OrColumn[str],
    source: OrColumn[str],
    target: OrColumn[str],
    topn: OrColumn[int | None] = 10,
    min_count: OrColumn[int] = 5,
    corpus: OrColumn[str | None] = None,
    missing: OrColumn[str] = "error",
) -> Table[CounterpartColumns]:
    """Who or what played a term's role in another period."""
    return table(Analyses.analogy, locals())


def equivalents(
    word: OrColumn[str],
    source: OrColumn[str],
    topn: OrColumn[int | None] = 3,
    step: OrColumn[str | None] = None,
    corpus: OrColumn[str | None] = None,
    missing: OrColumn[str] = "error",
    min_count: OrColumn[int] = 5,
    within: OrColumn[str] = "all",
) -> Table[StepCounterpartColumns]:
    """Who or what fills a term's role in each step."""
    return table(Analyses.equivalents, locals())


def trajectory(
    word: OrColumn[str],
    topn: OrColumn[int | None] = 5,
    pool: OrColumn[int | None] = None,
    step: OrColumn[str | None] = None,
    corpus: OrColumn[str | None] = None,
    missing: OrColumn[str] = "error",
    min_count: OrColumn[int] = 5,
    within: OrColumn[str] = "all",
    method: OrColumn[str | None] = None,
) -> Table[StepNeighbourColumns]:
    """A term's neighbours in each step."""
    return table(Analyses.trajectory, locals())


def timeline(
    word: OrColumn[str],
    step: OrColumn[str | None] = None,
    corpus: OrColumn[str | None] = None,
    missing: OrColumn[str] = "error",
    within: OrColumn[str] = "all",
    background: OrColumn[bool] = True,
) -> Table[TimelineStepColumns]:
    """A term's frequency, norm and drift in each step."""
    return table(Analyses.timeline, locals())


def drift(
    before: OrColumn[str],
    after: OrColumn[str],
    words: OrColumn[Words | None] = None,
    min_count: OrColumn[int] = 20,
    corpus: OrColumn[str | None] = None,
    missing: OrColumn[str] = "error",
    topn: OrColumn[int | None] = None,
    background: OrColumn[bool] = True,
    ordinary: OrColumn[bool] = False,
) -> Table[DriftColumns]:
    """What changed between two periods, surely changed first."""
    return table(Analyses.drift, locals())


def explain_drift(
    word: OrColumn[str],
    before: OrColumn[str],
    after: OrColumn[str],
    topn: OrColumn[int | None] = 10,
    corpus: OrColumn[str | None] = None,
    missing: OrColumn[str] = "error",
    min_count: OrColumn[int] = 5,
) -> Table[NeighbourChangeColumns]:
    """The neighbours that a term lost, kept and gained."""
    return table(Analyses.explain_drift, locals())


def change_points(
    words: OrColumn[Words | None] = None,
    step: OrColumn[str | None] = None,
    min_count: OrColumn[int] = 20,
    corpus: OrColumn[str | None] = None,
    missing: OrColumn[str] = "error",
    within: OrColumn[str] = "all",
    topn: OrColumn[int | None] = None,
    background: OrColumn[bool] = True,
    ordinary: OrColumn[bool] = False,
    breaks: OrColumn[int] = 1,
) -> Table[ChangePointColumns]:
    """When each term most likely changed."""
    return table(Analyses.change_points, locals())


def emerging(
    before: OrColumn[str],
    after: OrColumn[str],
    topn: OrColumn[int | None] = 20,
    corpus: OrColumn[str | None] = None,
    min_count: OrColumn[int] = 5,
    direction: OrColumn[str] = "rising",
    words: OrColumn[Words | None] = None,
    missing: OrColumn[str] = "error",
) -> Table[ArrivalColumns]:
    """Terms that arrive or leave, and what each arrival replaces."""
    return table(Analyses.emerging, locals())


def association(
    words: OrColumn[Words],
    group_a: OrColumn[Words],
    group_b: OrColumn[Words],
    period: OrColumn[str] = "all",
    step: OrColumn[str | None] = None,
    corpus: OrColumn[str | None] = None,
    missing: OrColumn[str] = "error",
    measure: OrColumn[str] = "max",
    min_count: OrColumn[int] = 1,
    groups: OrColumn[Words | None] = None,
) -> Table[AssociationColumns]:
    """In each step, how close each word is to each of two groups."""
    return table(Analyses.association, locals())


def association_tally(
    words: OrColumn[Words],
    group_a: OrColumn[Words],
    group_b: OrColumn[Words],
    period: OrColumn[str] = "all",
    step: OrColumn[str | None] = None,
    corpus: OrColumn[str | None] = None,
    missing: OrColumn[str] = "error",
    measure: OrColumn[str] = "max",
    min_count: OrColumn[int] = 1,
    groups: OrColumn[Words | None] = None,
) -> Table[AssociationTallyColumns]:
    """Which of two groups each word was closer to in most steps."""
    return table(Analyses.association_tally, locals())


def positional(
    word: OrColumn[str],
    shift: OrColumn[int] = 1,
    period: OrColumn[str] = "all",
    topn: OrColumn[int | None] = 10,
    corpus: OrColumn[str | None] = None,
    missing: OrColumn[str] = "error",
    min_count: OrColumn[int] = 5,
) -> Table[LikelyTermColumns]:
    """The likely terms at an offset from a term."""
    return table(Analyses.positional, locals())


def fill(
    pattern: OrColumn[str],
    period: OrColumn[str] = "all",
    topn: OrColumn[int | None] = 5,
    corpus: OrColumn[str | None] = None,
    missing: OrColumn[str] = "error",
    min_count: OrColumn[int] = 5,
) -> Table[FillingColumns]:
    """The likely terms for each ? in a pattern such as "? trade ?"."""
    return table(Analyses.fill, locals())


def uses(
    word: OrColumn[str],
    period: OrColumn[str] = "all",
    sample: OrColumn[int | None] = None,
    corpus: OrColumn[str | None] = None,
    missing: OrColumn[str] = "error",
) -> Table[UseColumns]:
    """Each use of a word, with its own vector."""
    return table(Analyses.uses, locals())


def senses(
    word: OrColumn[str],
    period: OrColumn[str] = "all",
    k: OrColumn[int | None] = None,
    corpus: OrColumn[str | None] = None,
    missing: OrColumn[str] = "error",
    marks: OrColumn[Words] = ("**", "**"),
) -> Table[SenseColumns]:
    """A word's senses, each with its telling words and a typical passage."""
    return table(Analyses.senses, locals())


def sense_shares(
    word: OrColumn[str],
    step: OrColumn[str | None] = None,
    within: OrColumn[str] = "all",
    k: OrColumn[int | None] = None,
    corpus: OrColumn[str | None] = None,
    missing: OrColumn[str] = "error",
    by: OrColumn[str | None] = None,
    groups: OrColumn[Words | None] = None,
) -> Table[SenseShareColumns]:
    """Each sense's share of a word's uses, over time or by group."""
    return table(Analyses.sense_shares, locals())


def drivers(
    word: OrColumn[str],
    before: OrColumn[str],
    after: OrColumn[str],
    topn: OrColumn[int | None] = 10,
    corpus: OrColumn[str | None] = None,
    missing: OrColumn[str] = "error",
) -> Table[DriverColumns]:
    """The context words behind a change."""
    return table(Analyses.drivers, locals())


def compare(
    words: OrColumn[Words],
    field: OrColumn[str],
    group_a: OrColumn[Words],
    group_b: OrColumn[Words],
    period: OrColumn[str] = "all",
    control: OrColumn[str] = "epoch",
    corpus: OrColumn[str | None] = None,
    missing: OrColumn[str] = "error",
) -> Table[GroupDifferenceColumns]:
    """Whether two groups of documents use each word differently."""
    return table(Analyses.compare, locals())


def examples(
    word: OrColumn[str],
    period: OrColumn[str] = "all",
    topn: OrColumn[int | None] = 5,
    corpus: OrColumn[str | None] = None,
    missing: OrColumn[str] = "error",
    marks: OrColumn[Words] = ("**", "**"),
    against: OrColumn[str | None] = None,
    sense: OrColumn[int | None] = None,
    k: OrColumn[int | None] = None,
    within: OrColumn[str | None] = None,
) -> Table[ExampleColumns]:
    """Typical passages of a word in a period, a sense or a contrast."""
    return table(Analyses.examples, locals())


def save_period(
    name: OrColumn[str], period: OrColumn[str], corpus: OrColumn[str | None] = None
) -> ColumnElement[None]:
    """Name a period and keep its space ready."""
    return scalar(Analyses.save_period, locals())


def drop_period(name: OrColumn[str], corpus: OrColumn[str | None] = None) -> ColumnElement[None]:
    """Forget a saved period."""
    return scalar(Analyses.drop_period, locals())


def save_group(
    name: OrColumn[str], facets: OrColumn[Words], corpus: OrColumn[str | None] = None
) -> ColumnElement[None]:
    """Name a set of facets, for periods such as 1960s@west."""
    return scalar(Analyses.save_group, locals())


def drop_group(name: OrColumn[str], corpus: OrColumn[str | None] = None) -> ColumnElement[None]:
    """Forget a group."""
    return scalar(Analyses.drop_group, locals())


def sizes(
    step: OrColumn[str | None] = None, within: OrColumn[str] = "all", corpus: OrColumn[str | None] = None
) -> Table[StepSizeColumns]:
    """The documents and tokens in each step."""
    return table(Analyses.sizes, locals())


def fields(corpus: OrColumn[str | None] = None) -> Table[FieldColumns]:
    """The columns that were kept with the documents."""
    return table(Analyses.fields, locals())


def frequency(
    word: OrColumn[str],
    step: OrColumn[str | None] = None,
    within: OrColumn[str] = "all",
    corpus: OrColumn[str | None] = None,
    missing: OrColumn[str] = "error",
) -> Table[StepFrequencyColumns]:
    """A word's uses in each step."""
    return table(Analyses.frequency, locals())


def near_spellings(word: OrColumn[str], corpus: OrColumn[str | None] = None) -> Table[SpellingColumns]:
    """The terms that a mistyped word may have meant."""
    return table(Analyses.near_spellings, locals())


def to_term(word: OrColumn[str], corpus: OrColumn[str | None] = None) -> ColumnElement[str | None]:
    """The term that a word stands for."""
    return scalar(Analyses.to_term, locals())


def corpus_name(corpus: OrColumn[str | None] = None) -> ColumnElement[str]:
    """The corpus that a call means."""
    return scalar(Analyses.corpus_name, locals())
