"""The async and ORM forms of the API, written from the methods of `Corpus`.

It reads source and imports nothing of vecstore, so it also works while a form is too stale to import.
"""

import ast
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

_PACKAGE = Path(__file__).parents[1] / "vecstore"
_MARK = "# Written by `python -m docs.generate`, from the methods in vecstore/api/."
_ASYNC_HEADER = f'''"""`Corpus`, with every method awaitable."""

{_MARK}

from vecstore.aio.runners import AsyncHandle
from vecstore.api.corpus import Corpus
'''
_ORM_HEADER = f'''"""Every SQL function, for use in `select()`. Any argument may be a column."""

{_MARK}

from datetime import datetime
from typing import Any
from sqlalchemy import ColumnElement
from vecstore.api.analyses import Analyses
from vecstore.api.results import Vector
from vecstore.api.signatures import Query, Words
from vecstore.orm.selectables import OrColumn, Table, scalar, table
'''


def current_forms() -> dict[Path, str]:
    """Each file as it should be."""
    analyses, corpus, results = (
        ast.parse((_PACKAGE / "api" / name).read_text(encoding="utf-8"))
        for name in ("analyses.py", "corpus.py", "results.py")
    )
    forms = {
        _PACKAGE / "aio" / "corpus.py": _async_form(analyses, corpus),
        _PACKAGE / "orm" / "functions.py": _orm_form(analyses, results),
    }
    return {path: _tidied("\n".join(lines), path) for path, lines in forms.items()}


def _async_form(*modules: ast.Module) -> Iterator[str]:
    yield _ASYNC_HEADER
    for kind in (ast.Import | ast.ImportFrom, ast.If):
        yield from (ast.unparse(node) for module in modules for node in module.body if isinstance(node, kind))
    yield "class AsyncCorpus(AsyncHandle):"
    yield '    """A handle, which holds no data. It has the methods of `Corpus`, as coroutines."""'
    for method in (method for module in modules for method in _methods(module)):
        arguments = [each.arg for each in method.args.args[1:]]
        arguments += [f"{each.arg}={each.arg}" for each in method.args.kwonlyargs]
        arguments += [f"**{method.args.kwarg.arg}"] if method.args.kwarg else []
        yield f"    async def {method.name}({ast.unparse(method.args)}) -> {ast.unparse(method.returns)}:"
        yield f'        """{ast.get_docstring(method, clean=False)}"""'
        yield f"        return await self._run(Corpus.{method.name}, {', '.join(arguments)})".replace(
            ", )", ")"
        )


def _orm_form(analyses: ast.Module, results: ast.Module) -> Iterator[str]:
    yield _ORM_HEADER
    for row in _classes(results):
        yield f"class {row.name}Columns:"
        for field in (node for node in row.body if isinstance(node, ast.AnnAssign)):
            yield f"    {ast.unparse(field.target)}: ColumnElement[{ast.unparse(field.annotation)}]"
    for method in _methods(analyses):
        del method.args.args[0]
        for each in method.args.args:
            each.annotation = ast.Subscript(ast.Name("OrColumn"), each.annotation)
        match method.returns:
            case ast.Subscript(value=ast.Name("Rows"), slice=ast.Attribute(attr=name)):
                build, returns = "table", f"Table[{name}Columns]"
            case value:
                build, returns = "scalar", f"ColumnElement[{ast.unparse(value)}]"
        yield f"def {method.name}({ast.unparse(method.args)}) -> {returns}:"
        yield f'    """{ast.get_docstring(method, clean=False)}"""'
        yield f"    return {build}(Analyses.{method.name}, locals())"


def _classes(module: ast.Module) -> list[ast.ClassDef]:
    return [node for node in module.body if isinstance(node, ast.ClassDef)]


def _methods(module: ast.Module) -> list[ast.FunctionDef]:
    nodes = (node for each in _classes(module) for node in each.body)
    return [node for node in nodes if isinstance(node, ast.FunctionDef) and not node.name.startswith("_")]


def _tidied(source: str, path: Path) -> str:
    """With its imports pruned and sorted, and formatted like the rest."""
    for action in (["check", "--fix-only", "--select", "F401,I"], ["format"]):
        command = [sys.executable, "-m", "ruff", *action, "--quiet", "--stdin-filename", str(path)]
        source = subprocess.check_output(command, input=source, encoding="utf-8", cwd=_PACKAGE.parent)
    return source
