"""How a SQL function is declared in Python. The plain API, the selectables and the CLI all read this."""

import inspect
import sys
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Generic, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# By the name of the alias that an argument is annotated with.
SQL_TYPES = {"Text": "text", "Words": "text[]", "Integer": "integer", "Real": "float8", "Query": "vector"}


class Function(Generic[Arguments, Result]):
    """A declared signature. `row` is the type of its rows, or None if it returns one value."""

    def __init__(self, declaration: Callable[..., Any]) -> None:
        self.name = declaration.__name__
        self.summary = inspect.getdoc(declaration) or ""
        self.signature = inspect.signature(declaration)
        self.returns: str = self.signature.return_annotation.removesuffix(" | None")
        self._names = vars(sys.modules[declaration.__module__])

    @cached_property
    def row(self) -> Any:
        return self._names[self.returns[5:-1]] if self.returns.startswith("Rows[") else None

    @cached_property
    def columns(self) -> dict[str, str]:
        """The Python type of each column, as it is written. A single value is named after the function."""
        if not self.row:
            return {self.name: self.signature.return_annotation}
        return {name: kind.__forward_arg__ for name, kind in self.row.__annotations__.items()}

    @cached_property
    def sql_types(self) -> dict[str, str]:
        return {
            name: SQL_TYPES[parameter.annotation.removesuffix(" | None")]
            for name, parameter in self.signature.parameters.items()
        }

    def bind(self, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments given, by name. SQL supplies the defaults, and a lone word stands for a list."""
        try:
            given = self.signature.bind(*args, **kwargs).arguments
        except TypeError as error:
            raise TypeError(f"{self.name}(): {error}") from None
        return {
            name: [value] if self.sql_types[name] == "text[]" and isinstance(value, str) else value
            for name, value in given.items()
        }


FUNCTIONS: dict[str, Function[..., Any]] = {}


def declare(declaration: Callable[Arguments, Result]) -> Function[Arguments, Result]:
    FUNCTIONS[declaration.__name__] = function = Function[Arguments, Result](declaration)
    return function
