"""pgvector's type, with NumPy arrays for values."""

from collections.abc import Callable
from typing import Any

import numpy as np
from pgvector.sqlalchemy import VECTOR
from sqlalchemy import Dialect
from sqlalchemy.sql.functions import GenericFunction

from vecstore.api.calls import to_array
from vecstore.api.results import Vector
from vecstore.api.signatures import to_sql


class VectorType(VECTOR):
    """Queries never name the type, so pgvector's schema need not be on the search path."""

    cache_ok = True

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], Any]:
        return lambda value: to_sql(value, "vector")

    def literal_processor(self, dialect: Dialect) -> Callable[[Any], str]:
        return lambda value: f"'{to_sql(value, 'vector')}'"

    def result_processor(self, dialect: Dialect, coltype: object) -> Callable[[Any], Vector | None]:
        return to_array

    def compare_values(self, x: Any, y: Any) -> bool:
        return np.array_equal(x, y)


class avg(GenericFunction[Any]):
    """SQLAlchemy gives `func.avg` no type. Of our vectors it is a vector, and of all else as before."""

    inherit_cache = True

    def __init__(self, *arguments: Any, **options: Any) -> None:
        if arguments and isinstance(getattr(arguments[0], "type", None), VectorType):
            options.setdefault("type_", VectorType())
        super().__init__(*arguments, **options)


class l2_normalize(avg):
    inherit_cache = True


class subvector(avg):
    inherit_cache = True
