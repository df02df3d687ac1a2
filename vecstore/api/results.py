"""The rows that the SQL functions return, column for column."""

# A field may be called `count`, as in SQL, though tuples have a method of that name.
# mypy: disable-error-code="assignment"

from datetime import datetime
from typing import TYPE_CHECKING, Any, NamedTuple, NewType, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vector: TypeAlias = NDArray[np.float32]
else:
    # A query that returns no vector need not wait for NumPy to load.
    Vector = NewType("Vector", object)


class SpaceRow(NamedTuple):
    term: str
    count: int
    vector: Vector


class Neighbour(NamedTuple):
    rank: int
    term: str
    similarity: float
    count: int


class WordNeighbour(NamedTuple):
    word: str
    rank: int
    term: str
    similarity: float
    count: int


class StepSimilarity(NamedTuple):
    period: str
    term: str
    similarity: float | None
    low: float | None
    high: float | None
    count_word: int | None
    count_term: int | None
    group_name: str | None


class StepNeighbour(NamedTuple):
    period: str
    rank: int | None
    term: str | None
    similarity: float | None
    count: int | None


class Counterpart(NamedTuple):
    rank: int
    term: str
    similarity: float
    count: int
    confidence: float


class StepCounterpart(NamedTuple):
    period: str
    rank: int | None
    term: str | None
    similarity: float | None
    count: int | None
    confidence: float | None


class TimelineStep(NamedTuple):
    period: str
    count: int | None
    per_million: float | None
    norm: float | None
    drift: float | None
    p_value: float | None
    q_value: float | None
    typical_drift: float | None


class Drift(NamedTuple):
    term: str
    drift: float | None
    low: float | None
    high: float | None
    p_value: float | None
    q_value: float | None
    similarity: float | None
    count_before: int
    count_after: int
    kind: str
    typical_drift: float | None


class NeighbourChange(NamedTuple):
    term: str
    status: str
    rank_before: int | None
    rank_after: int | None


class ChangePoint(NamedTuple):
    term: str
    period: str | None
    drift: float | None
    q_value: float | None
    earliest: str | None
    latest: str | None
    kind: str | None
    typical_drift: float | None


class Arrival(NamedTuple):
    term: str
    count_before: int
    count_after: int
    score: float | None
    replaces: str | None


class Association(NamedTuple):
    period: str
    term: str
    similarity_a: float | None
    similarity_b: float | None
    leaning: float | None
    low: float | None
    high: float | None
    group_name: str | None


class AssociationTally(NamedTuple):
    leans_to: str | None
    term: str
    steps_a: int
    steps_b: int
    leaning: float | None
    low: float | None
    high: float | None
    group_name: str | None


class LikelyTerm(NamedTuple):
    rank: int
    term: str
    score: float


class Filling(NamedTuple):
    slot: int
    rank: int
    term: str
    score: float


class Use(NamedTuple):
    document: str
    position: int
    epoch: str
    facet: str
    fields: dict[str, Any] | None
    vector: Vector
    weight: float


class Sense(NamedTuple):
    sense: int
    share: float
    count: int
    words: list[str]
    passage: str | None
    vector: Vector


class SenseShare(NamedTuple):
    period: str
    sense: int
    share: float | None
    low: float | None
    high: float | None
    count: int


class Driver(NamedTuple):
    term: str
    side: str
    score: float
    count_before: int
    count_after: int


class GroupDifference(NamedTuple):
    term: str
    drift: float | None
    low: float | None
    high: float | None
    p_value: float | None
    q_value: float | None
    count_a: int
    count_b: int


class StepSize(NamedTuple):
    period: str
    documents: int | None
    tokens: int | None


class StepFrequency(NamedTuple):
    period: str
    count: int | None
    per_million: float | None


class Field(NamedTuple):
    field: str


class Spelling(NamedTuple):
    term: str


class Example(NamedTuple):
    document: str
    date: datetime | None
    passage: str
