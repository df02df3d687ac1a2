"""What a method's signature says of the SQL function that it calls."""

import inspect
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple, TypeAlias, get_args, get_origin

from vecstore.api.results import Vector
from vecstore.api.rows import Rows
from vecstore.errors import ArgumentError

# A lone word stands for a list of one.
Words: TypeAlias = Iterable[str]
Query: TypeAlias = Iterable[float]

_SQL_TYPES: dict[Any, str] = {
    str: "text",
    int: "integer",
    float: "float8",
    bool: "boolean",
    datetime: "timestamptz",
    Words: "text[]",
    list[str]: "text[]",
    dict[str, Any]: "jsonb",
    Query: "vector",
    Vector: "vector",
}
_SQL_TYPES |= {kind | None: sql_type for kind, sql_type in _SQL_TYPES.items()} | {None: "void"}


class Function(NamedTuple):
    """`row` is the type of its rows. It is None for a single value, whose column has the function's name."""

    name: str
    summary: str
    defaults: dict[str, Any]
    argument_types: dict[str, str]
    row: Any
    column_types: dict[str, str]


@cache
def function_of(method: Callable[..., Any]) -> Function:
    signature = inspect.signature(method)
    _, *parameters = signature.parameters.values()
    returns = signature.return_annotation
    row = get_args(returns)[0] if get_origin(returns) is Rows else None
    columns = inspect.get_annotations(row) if row else {method.__name__: returns}
    return Function(
        name=method.__name__,
        summary=inspect.getdoc(method) or "",
        defaults={each.name: each.default for each in parameters if each.default is not each.empty},
        argument_types={each.name: _SQL_TYPES[each.annotation] for each in parameters},
        row=row,
        column_types={name: _SQL_TYPES[kind] for name, kind in columns.items()},
    )


def to_sql(value: Any, sql_type: str) -> Any:
    """An argument as any driver takes it."""
    if value is None:
        return None
    if sql_type == "vector":
        try:
            return "[" + ",".join(repr(float(component)) for component in value) + "]"
        except (TypeError, ValueError):
            raise ArgumentError("a vector must be a flat sequence of numbers") from None
    if sql_type == "text[]":
        return [value] if isinstance(value, str) else [None if word is None else str(word) for word in value]
    # A year may come as a number.
    return str(value) if sql_type == "text" else value
