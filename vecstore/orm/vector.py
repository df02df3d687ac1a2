"""pgvector's type, as NumPy arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sqlalchemy import Dialect
from sqlalchemy.types import UserDefinedType

from vecstore.api.calls import from_driver, to_sql
from vecstore.api.results import Vector


class VectorType(UserDefinedType[Vector]):
    """Queries never name the type, so pgvector's schema need not be on the search path."""

    cache_ok = True

    def get_col_spec(self, **options: Any) -> str:
        return "vector"

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], Any]:
        return lambda value: to_sql(value, "vector")

    def literal_processor(self, dialect: Dialect) -> Callable[[Any], str]:
        return lambda value: f"'{to_sql(value, 'vector')}'"

    def result_processor(self, dialect: Dialect, coltype: object) -> "Callable[[Any], Vector | None]":
        return from_driver

    def compare_values(self, x: Any, y: Any) -> bool:
        return np.array_equal(x, y)
