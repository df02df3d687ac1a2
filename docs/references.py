"""The generated parts of sql.md and cli.md, from the database's catalogue and from the commands."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

import click

from vecstore import Store
from vecstore.api.analyses import FUNCTIONS
from vecstore.cli.analyses import Analysis
from vecstore.cli.main import SECTIONS, main

_MARK = "<!-- The rest is written by: python -m docs.generate -->\n"
_SHARED_FLAGS = ("--corpus", "--format", "--url")
_FUNCTIONS = """
    SELECT proname AS name, pg_get_function_arguments(oid) AS arguments,
        pg_get_function_result(oid) AS result, obj_description(oid, 'pg_proc') AS comment
    FROM pg_proc WHERE pronamespace = 'vecstore'::regnamespace AND NOT starts_with(proname, '_')
"""
_VIEWS = """
    SELECT relname AS name, obj_description(oid, 'pg_class') AS comment, (
        SELECT string_agg(attname || ' ' || format_type(atttypid, NULL), ', ' ORDER BY attnum)
        FROM pg_attribute WHERE attrelid = pg_class.oid AND attnum > 0) AS columns
    FROM pg_class
    WHERE relnamespace = 'vecstore'::regnamespace AND relkind = 'v' AND NOT starts_with(relname, '_')
    ORDER BY relname
"""


def current_references(store: Store) -> dict[Path, str]:
    """Each page as it should be. Its introduction, above the mark, is kept."""
    pages = {"sql.md": _sql_reference(store), "cli.md": _cli_reference()}
    return {
        (path := Path(__file__).with_name(name)): "\n".join(
            [path.read_text(encoding="utf-8").partition(_MARK)[0] + _MARK, *(f"{each}\n" for each in blocks)]
        )
        for name, blocks in pages.items()
    }


def uncommented(store: Store) -> list[str]:
    """The public functions and views that lack a COMMENT ON."""
    objects = store.sql(_FUNCTIONS).to_dicts() + store.sql(_VIEWS).to_dicts()
    return [each["name"] for each in objects if not each["comment"]]


def _sql_reference(store: Store) -> Iterator[str]:
    places = {name: place for place, name in enumerate(FUNCTIONS)}
    functions = sorted(store.sql(_FUNCTIONS), key=lambda row: (places.get(row[0], len(places)), row[0]))
    yield "## Functions"
    yield _wrapped(", ".join(f"[{name}](#{name})" for name, *_ in functions))
    for name, arguments, result, comment in functions:
        yield f"### {name}"
        yield _declaration(f"vecstore.{name}({arguments})", f"RETURNS {result}")
        yield _wrapped(comment or "")
    yield "## Views"
    for name, comment, columns in store.sql(_VIEWS):
        yield f"### {name}"
        yield _declaration(f"vecstore.{name}({columns})")
        yield _wrapped(comment or "")


def _declaration(*lines: str) -> str:
    """Without the casts and long type names of the catalogue, and broken only after commas."""
    shown = []
    for line in lines:
        line = re.sub(r"::\w+(\[\])?|\b\w+\.(?=vector\b)", "", line)
        for long, short in (
            (" DEFAULT ", " = "),
            ("double precision", "float8"),
            ("timestamp with time zone", "timestamptz"),
            ("timestamp without time zone", "timestamp"),
        ):
            line = line.replace(long, short)
        unbreakable = re.sub(r"(?<!,) ", "\xa0", line)
        shown.append(textwrap.fill(unbreakable, 100, subsequent_indent="    ").replace("\xa0", " "))
    return "\n".join(["```", *shown, "```"])


def _cli_reference() -> Iterator[str]:
    root = click.Context(main, info_name="vecstore")
    for heading, section in SECTIONS.items():
        yield f"## {heading}"
        for name in section:
            yield from _command(root, main, name)


def _command(parent: click.Context, group: click.Group, name: str) -> Iterator[str]:
    command = group.get_command(parent, name)
    assert command
    context = click.Context(command, parent, info_name=name)
    if isinstance(command, click.Group):
        for inner in command.list_commands(context):
            yield from _command(context, command, inner)
        return
    path = context.command_path
    options = [each for each in command.params if isinstance(each, click.Option)]
    shared = [f"[{each.opts[0]}]" for each in options if each.opts[0] in _SHARED_FLAGS]
    own = [each.get_help_record(context) for each in options if each.opts[0] not in _SHARED_FLAGS]
    if isinstance(command, Analysis):
        own = [*command.required_help(), *own]
    pieces = [piece for piece in command.collect_usage_pieces(context) if piece != "[OPTIONS]"]
    yield f"### {path.removeprefix('vecstore ')}"
    yield f"`{' '.join([path, *pieces, *shared])}`"
    yield from map(_wrapped, inspect.cleandoc(command.help or "").replace("\b\n", "").split("\n\n"))
    if rows := [(f"`{usage}`", text) for usage, text in filter(None, own)]:
        lines = [("Argument", "Meaning"), ("---", "---"), *rows]
        yield "\n".join("| " + " | ".join(_in_cell(cell) for cell in line) + " |" for line in lines)


def _in_cell(text: str) -> str:
    return text.replace("|", "\\|").replace("*", "\\*")


def _wrapped(paragraph: str) -> str:
    return textwrap.fill(paragraph, 110, break_on_hyphens=False, break_long_words=False)
