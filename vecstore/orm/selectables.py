"""Turns a call of a SQL function into SQLAlchemy's terms."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY, JSONB
from sqlalchemy.types import NullType, TypeEngine

from vecstore.api.signatures import function_of, to_sql
from vecstore.orm.vector import VectorType

Value = TypeVar("Value")
Columns = TypeVar("Columns")
OrColumn: TypeAlias = Value | sa.SQLColumnExpression[Any]

_ARGUMENT_TYPES: dict[str, TypeEngine[Any]] = {
    "text": sa.Text(),
    "text[]": ARRAY(sa.Text),
    "integer": sa.Integer(),
    "float8": sa.Double(),
    "boolean": sa.Boolean(),
    "timestamptz": sa.DateTime(timezone=True),
    "jsonb": JSONB(),
    "vector": VectorType(),
}
_COLUMN_TYPES: dict[str, TypeEngine[Any]] = {
    **_ARGUMENT_TYPES,
    "integer": sa.BigInteger(),
    "void": NullType(),
}


class Table(sa.TableValuedAlias, Generic[Columns]):
    """Tells a type checker which columns are under `c`."""

    if TYPE_CHECKING:

        @property
        def c(self) -> Columns: ...  # type: ignore[override]


def scalar(method: Callable[..., Value], arguments: Mapping[str, Any]) -> sa.ColumnElement[Value]:
    [sql_type] = function_of(method).column_types.values()
    return _call(method, arguments, _COLUMN_TYPES[sql_type])


def table(method: Callable[..., Any], arguments: Mapping[str, Any]) -> Table[Any]:
    types = function_of(method).column_types
    columns = [sa.column(name, _COLUMN_TYPES[sql_type]) for name, sql_type in types.items()]
    return _call(method, arguments).table_valued(*columns, joins_implicitly=True)  # type: ignore[return-value]


def _call(
    method: Callable[..., Any], arguments: Mapping[str, Any], returns: TypeEngine[Any] | None = None
) -> sa.Function[Any]:
    function = function_of(method)
    values = [_argument(arguments[name], sql_type) for name, sql_type in function.argument_types.items()]
    return sa.Function(function.name, *values, packagenames=("vecstore",), type_=returns)


def _argument(value: Any, sql_type: str) -> Any:
    if value is None:
        return sa.null()
    is_column = isinstance(value, sa.ClauseElement | sa.SQLColumnExpression)
    if sql_type != "vector":
        return sa.cast(value if is_column else to_sql(value, sql_type), _ARGUMENT_TYPES[sql_type])
    # Written into the statement, since what asyncpg accepts for a parameter depends on `register_vector`.
    return value if is_column else sa.bindparam(None, value, VectorType(), literal_execute=True)
