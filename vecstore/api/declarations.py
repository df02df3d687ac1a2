"""Every public SQL function, declared once. A test holds these to the database's catalogue."""

# mypy: disable-error-code="empty-body"

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from vecstore.api.declaring import declare
from vecstore.api.results import (
    Arrival,
    Association,
    AssociationTally,
    ChangePoint,
    Drift,
    Example,
    Filling,
    LikelyTerm,
    Neighbour,
    NeighbourChange,
    SpaceRow,
    StepNeighbour,
    TimelineStep,
    Vector,
)
from vecstore.api.rows import Rows

if TYPE_CHECKING:
    from sqlalchemy import SQLColumnExpression

    # In a selectable, any argument may be a column.
    Text: TypeAlias = str | SQLColumnExpression[Any]
    Words: TypeAlias = Sequence[str] | SQLColumnExpression[Any]
    Integer: TypeAlias = int | SQLColumnExpression[Any]
    Real: TypeAlias = float | SQLColumnExpression[Any]
    Query: TypeAlias = Vector | Sequence[float] | SQLColumnExpression[Any]


@declare
def space(period: Text = "all", min_count: Integer = 5, corpus: Text | None = None) -> Rows[SpaceRow]:
    """The summed vectors of a period."""


@declare
def get_vector(
    word: Text, period: Text = "all", corpus: Text | None = None, missing: Text = "error"
) -> Vector | None:
    """One term's summed vector."""


@declare
def embed(
    words: Words, period: Text = "all", corpus: Text | None = None, missing: Text = "error"
) -> Vector | None:
    """The sum of some terms' unit vectors."""


@declare
def similarity(
    a: Text, b: Text, period: Text = "all", corpus: Text | None = None, missing: Text = "error"
) -> float | None:
    """The cosine between two terms."""


@declare
def scale(vector: Query, factor: Real, corpus: Text | None = None) -> Vector:
    """A vector times a number."""


@declare
def most_similar(
    word: Text,
    period: Text = "all",
    topn: Integer | None = 10,
    min_count: Integer = 5,
    corpus: Text | None = None,
    missing: Text = "error",
    plus: Words | None = None,
    minus: Words | None = None,
) -> Rows[Neighbour]:
    """A term's exact neighbours."""


@declare
def nearest(
    query: Query,
    period: Text = "all",
    topn: Integer | None = 10,
    min_count: Integer = 5,
    corpus: Text | None = None,
) -> Rows[Neighbour]:
    """The exact neighbours of any vector."""


@declare
def analogy(
    word: Text,
    source: Text,
    target: Text,
    topn: Integer | None = 10,
    min_count: Integer = 5,
    corpus: Text | None = None,
    missing: Text = "error",
) -> Rows[Neighbour]:
    """Who or what played a term's role in another period."""


@declare
def equivalents(
    word: Text,
    source: Text,
    topn: Integer | None = 3,
    step: Text | None = None,
    corpus: Text | None = None,
    missing: Text = "error",
    min_count: Integer = 5,
    within: Text = "all",
) -> Rows[StepNeighbour]:
    """Who or what fills a term's role in each step."""


@declare
def trajectory(
    word: Text,
    topn: Integer | None = 5,
    pool: Integer = 50,
    step: Text | None = None,
    corpus: Text | None = None,
    missing: Text = "error",
    min_count: Integer = 5,
    within: Text = "all",
) -> Rows[StepNeighbour]:
    """How a term's senses come and go."""


@declare
def timeline(
    word: Text,
    step: Text | None = None,
    corpus: Text | None = None,
    missing: Text = "error",
    within: Text = "all",
) -> Rows[TimelineStep]:
    """A term's frequency, norm and drift in each step."""


@declare
def drift(
    before: Text,
    after: Text,
    words: Words | None = None,
    min_count: Integer = 20,
    corpus: Text | None = None,
    missing: Text = "error",
    topn: Integer | None = None,
) -> Rows[Drift]:
    """What changed between two periods, surely changed first."""


@declare
def explain_drift(
    word: Text,
    before: Text,
    after: Text,
    topn: Integer | None = 10,
    corpus: Text | None = None,
    missing: Text = "error",
    min_count: Integer = 5,
) -> Rows[NeighbourChange]:
    """The neighbours that a term lost, kept and gained."""


@declare
def change_points(
    words: Words | None = None,
    step: Text | None = None,
    min_count: Integer = 20,
    corpus: Text | None = None,
    missing: Text = "error",
    within: Text = "all",
    topn: Integer | None = None,
) -> Rows[ChangePoint]:
    """When each term most likely changed."""


@declare
def emerging(
    before: Text, after: Text, topn: Integer | None = 20, corpus: Text | None = None, min_count: Integer = 5
) -> Rows[Arrival]:
    """Terms that arrive, and the older term closest to each."""


@declare
def association(
    words: Words,
    group_a: Words,
    group_b: Words,
    period: Text = "all",
    step: Text | None = None,
    corpus: Text | None = None,
    missing: Text = "error",
    measure: Text = "max",
    min_count: Integer = 1,
) -> Rows[Association]:
    """In each step, how close each word is to each of two groups."""


@declare
def association_tally(
    words: Words,
    group_a: Words,
    group_b: Words,
    period: Text = "all",
    step: Text | None = None,
    corpus: Text | None = None,
    missing: Text = "error",
    measure: Text = "max",
    min_count: Integer = 1,
) -> Rows[AssociationTally]:
    """Which of two groups each word was closer to in most steps."""


@declare
def positional(
    word: Text,
    shift: Integer = 1,
    period: Text = "all",
    topn: Integer | None = 10,
    corpus: Text | None = None,
    missing: Text = "error",
    min_count: Integer = 5,
) -> Rows[LikelyTerm]:
    """The likely terms at an offset from a term."""


@declare
def fill(
    pattern: Text,
    period: Text = "all",
    topn: Integer | None = 5,
    corpus: Text | None = None,
    missing: Text = "error",
    min_count: Integer = 5,
) -> Rows[Filling]:
    """The likely terms for each ? in a pattern such as "? trade ?"."""


@declare
def examples(
    word: Text,
    period: Text = "all",
    topn: Integer | None = 5,
    corpus: Text | None = None,
    missing: Text = "error",
    marks: Words = ("**", "**"),
) -> Rows[Example]:
    """Passages that use a term."""


@declare
def save_period(name: Text, period: Text, corpus: Text | None = None) -> None:
    """Name a period and keep its space ready."""


@declare
def drop_period(name: Text, corpus: Text | None = None) -> None:
    """Forget a saved period."""
