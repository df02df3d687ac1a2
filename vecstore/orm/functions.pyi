# Written by `python -m vecstore.api.stubs`.

from collections.abc import Callable
from datetime import datetime
from typing import Any, Generic, TypeVar

from sqlalchemy import ColumnElement, TableValuedAlias

from vecstore.api import declarations
from vecstore.api.declaring import Arguments, Function, Result
from vecstore.api.results import Vector

_Columns = TypeVar("_Columns")

class _Table(TableValuedAlias, Generic[_Columns]):
    @property
    def c(self) -> _Columns: ...  # type: ignore[override]

def _table(
    function: Function[Arguments, Any], columns: type[_Columns]
) -> Callable[Arguments, _Table[_Columns]]: ...
def _scalar(function: Function[Arguments, Result]) -> Callable[Arguments, ColumnElement[Result]]: ...

class _SpaceRow:
    term: ColumnElement[str]
    count: ColumnElement[int]
    vector: ColumnElement[Vector]

class _Neighbour:
    rank: ColumnElement[int]
    term: ColumnElement[str]
    similarity: ColumnElement[float]
    count: ColumnElement[int]

class _StepNeighbour:
    period: ColumnElement[str]
    rank: ColumnElement[int | None]
    term: ColumnElement[str | None]
    similarity: ColumnElement[float | None]
    count: ColumnElement[int | None]

class _TimelineStep:
    period: ColumnElement[str]
    count: ColumnElement[int | None]
    per_million: ColumnElement[float | None]
    norm: ColumnElement[float | None]
    drift: ColumnElement[float | None]

class _Drift:
    term: ColumnElement[str]
    drift: ColumnElement[float | None]
    low: ColumnElement[float | None]
    high: ColumnElement[float | None]
    p_value: ColumnElement[float | None]
    q_value: ColumnElement[float | None]
    similarity: ColumnElement[float | None]
    count_before: ColumnElement[int]
    count_after: ColumnElement[int]

class _NeighbourChange:
    term: ColumnElement[str]
    status: ColumnElement[str]
    rank_before: ColumnElement[int | None]
    rank_after: ColumnElement[int | None]

class _ChangePoint:
    term: ColumnElement[str]
    period: ColumnElement[str | None]
    drift: ColumnElement[float | None]
    q_value: ColumnElement[float | None]

class _Arrival:
    term: ColumnElement[str]
    count_before: ColumnElement[int]
    count_after: ColumnElement[int]
    score: ColumnElement[float]
    replaces: ColumnElement[str | None]

class _Association:
    period: ColumnElement[str]
    term: ColumnElement[str]
    similarity_a: ColumnElement[float | None]
    similarity_b: ColumnElement[float | None]
    leaning: ColumnElement[float | None]

class _AssociationTally:
    leans_to: ColumnElement[str | None]
    term: ColumnElement[str]
    steps_a: ColumnElement[int]
    steps_b: ColumnElement[int]
    leaning: ColumnElement[float | None]

class _LikelyTerm:
    rank: ColumnElement[int]
    term: ColumnElement[str]
    score: ColumnElement[float]

class _Filling:
    slot: ColumnElement[int]
    rank: ColumnElement[int]
    term: ColumnElement[str]
    score: ColumnElement[float]

class _Example:
    document: ColumnElement[str]
    date: ColumnElement[datetime | None]
    passage: ColumnElement[str]

space = _table(declarations.space, _SpaceRow)
get_vector = _scalar(declarations.get_vector)
embed = _scalar(declarations.embed)
similarity = _scalar(declarations.similarity)
scale = _scalar(declarations.scale)
most_similar = _table(declarations.most_similar, _Neighbour)
nearest = _table(declarations.nearest, _Neighbour)
analogy = _table(declarations.analogy, _Neighbour)
equivalents = _table(declarations.equivalents, _StepNeighbour)
trajectory = _table(declarations.trajectory, _StepNeighbour)
timeline = _table(declarations.timeline, _TimelineStep)
drift = _table(declarations.drift, _Drift)
explain_drift = _table(declarations.explain_drift, _NeighbourChange)
change_points = _table(declarations.change_points, _ChangePoint)
emerging = _table(declarations.emerging, _Arrival)
association = _table(declarations.association, _Association)
association_tally = _table(declarations.association_tally, _AssociationTally)
positional = _table(declarations.positional, _LikelyTerm)
fill = _table(declarations.fill, _Filling)
examples = _table(declarations.examples, _Example)
save_period = _scalar(declarations.save_period)
drop_period = _scalar(declarations.drop_period)
