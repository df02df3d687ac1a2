"""Writes the type stubs of what is derived at import: `python -m vecstore.api.stubs`.

Signatures are not copied. The stubs point type checkers at the declarations and at `Corpus`.
"""

from pathlib import Path

from vecstore.aio.corpus import AsyncCorpus
from vecstore.api.declaring import FUNCTIONS, Function

_PACKAGE = Path(__file__).resolve().parents[1]
_HEADER = "# Written by `python -m vecstore.api.stubs`.\n"

_FUNCTIONS = """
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
"""

_ASYNC_CORPUS = """
from collections.abc import Callable
from typing import Concatenate, Generic

from vecstore.aio.runners import Runner
from vecstore.api import declarations
from vecstore.api.corpus import Corpus
from vecstore.api.declaring import Arguments, Function, Result

class _Method(Generic[Arguments, Result]):
    async def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result: ...

def _analysis(function: Function[Arguments, Result]) -> _Method[Arguments, Result]: ...
def _job(method: Callable[Concatenate[Corpus, Arguments], Result]) -> _Method[Arguments, Result]: ...

class AsyncCorpus:
    name: str | None
    def __init__(self, runner: Runner, name: str | None) -> None: ...
"""


def stubs() -> dict[Path, str]:
    rows = {function.row.__name__: function.columns for function in FUNCTIONS.values() if function.row}
    classes = "".join(
        f"\nclass _{row}:\n"
        + "".join(f"    {name}: ColumnElement[{kind}]\n" for name, kind in columns.items())
        for row, columns in rows.items()
    )
    functions = "".join(map(_function, FUNCTIONS.values()))
    methods = "".join(_method(name) for name in vars(AsyncCorpus) if not name.startswith("_"))
    return {
        _PACKAGE / "orm" / "functions.pyi": f"{_HEADER}{_FUNCTIONS}{classes}\n{functions}",
        _PACKAGE / "aio" / "corpus.pyi": f"{_HEADER}{_ASYNC_CORPUS}{methods}",
    }


def _function(function: Function[..., object]) -> str:
    if function.row:
        return f"{function.name} = _table(declarations.{function.name}, _{function.row.__name__})\n"
    return f"{function.name} = _scalar(declarations.{function.name})\n"


def _method(name: str) -> str:
    source = f"_analysis(declarations.{name})" if name in FUNCTIONS else f"_job(Corpus.{name})"
    return f"    {name} = {source}\n"


if __name__ == "__main__":
    for path, text in stubs().items():
        path.write_text(text, encoding="utf-8")
