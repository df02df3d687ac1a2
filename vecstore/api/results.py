"""The rows that the SQL functions return, column for column."""

# A field may be called `count`, as in SQL, though tuples have a method of that name.
# mypy: disable-error-code="assignment"

from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple, NewType, TypeAlias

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


class StepNeighbour(NamedTuple):
    period: str
    rank: int | None
    term: str | None
    similarity: float | None
    count: int | None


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


class AssociationTally(NamedTuple):
    leans_to: str | None
    term: str
    steps_a: int
    steps_b: int
    leaning: float | None


class LikelyTerm(NamedTuple):
    rank: int
    term: str
    score: float


class Filling(NamedTuple):
    slot: int
    rank: int
    term: str
    score: float


class Example(NamedTuple):
    document: str
    date: datetime | None
    passage: str
