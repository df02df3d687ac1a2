"""Turns a declared function into SQLAlchemy's terms."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import (
    BigInteger,
    ClauseElement,
    ColumnElement,
    DateTime,
    Double,
    Integer,
    Text,
    bindparam,
    cast,
    column,
    func,
    null,
)
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.types import NullType, TypeEngine

from vecstore.api.calls import to_sql
from vecstore.api.declaring import Function
from vecstore.orm.vector import VectorType

_ARGUMENTS: dict[str, TypeEngine[Any]] = {
    "text": Text(),
    "text[]": ARRAY(Text),
    "integer": Integer(),
    "float8": Double(),
}
_RESULTS: dict[str, TypeEngine[Any]] = {
    "str": Text(),
    "int": BigInteger(),
    "float": Double(),
    "datetime": DateTime(timezone=True),
    "Vector": VectorType(),
    "None": NullType(),
}


def selectable(function: Function[..., Any]) -> Callable[..., Any]:
    """Gives a table to select from if the function returns rows, and otherwise a column expression."""

    def build(*args: Any, **kwargs: Any) -> Any:
        given = function.bind(args, kwargs)
        arguments = [
            _argument(given.get(name, parameter.default), function.sql_types[name])
            for name, parameter in function.signature.parameters.items()
        ]
        named = getattr(func.vecstore, function.name)
        if not function.row:
            return named(*arguments, type_=_RESULTS[function.returns])
        columns = [
            column(name, _RESULTS[kind.removesuffix(" | None")]) for name, kind in function.columns.items()
        ]
        return named(*arguments).table_valued(*columns, joins_implicitly=True)

    vars(build)["__signature__"] = function.signature.replace(return_annotation=function.signature.empty)
    build.__name__ = build.__qualname__ = function.name
    build.__doc__ = function.summary
    return build


def _argument(value: Any, sql_type: str) -> ColumnElement[Any]:
    if value is None:
        return null()
    is_column = isinstance(value, ClauseElement) or hasattr(value, "__clause_element__")
    if sql_type != "vector":
        return cast(value if is_column else to_sql(value, sql_type), _ARGUMENTS[sql_type])
    # Written into the statement, since what asyncpg accepts for a parameter depends on `register_vector`.
    return value if is_column else bindparam(None, value, VectorType(), literal_execute=True)
