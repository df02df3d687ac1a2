"""How word lists, vectors and limits are written on a command line."""

import json
import math
import os
import re
import sys

import click

from vecstore.settings import read_word_list

_LIST_SUFFIXES = (".txt", ".csv", ".tsv")


class WordList(click.ParamType):  # type: ignore[type-arg]
    """Words separated by commas, or a file of them. A bare word is never taken for a file."""

    name = "words"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> list[str]:
        exists = os.path.exists(value)
        is_fraction = value.replace("/", "", 1).isdecimal()
        looks_like_path = (os.sep in value and not is_fraction) or value.lower().endswith(_LIST_SUFFIXES)
        if exists and (looks_like_path or os.path.splitext(value)[1]):
            words = read_word_list(value)
        elif looks_like_path and "," not in value:
            self.fail(f"there is no file {value}. If it is a word, put a comma after it.", param, ctx)
        else:
            if os.path.isfile(value):
                click.echo(f'Taking "{value}" as a word. For the file, write ./{value}', err=True)
            words = [word for entry in value.split(",") if (word := entry.strip())]
        if not words:
            self.fail(f"{value!r} holds no words.", param, ctx)
        return words


def vector(text: str) -> list[float]:
    """As pgvector writes one. `-` reads it from standard input."""
    try:
        components = json.loads(sys.stdin.buffer.read() if text == "-" else text)
        if isinstance(components, list) and components and all(map(math.isfinite, components)):
            return components
    except (ValueError, TypeError, OverflowError, RecursionError):
        pass
    raise ValueError("write a vector as [1,2,3].")


def integer(text: str) -> int:
    """One that Postgres's integer can hold."""
    if not re.fullmatch(r"[-+]?[0-9]{1,9}", text):
        raise ValueError(f"{text[:30]!r} is not a whole number of up to nine digits.")
    return int(text)


def limit(text: str) -> int | None:
    """A number of rows, or all."""
    if text != "all" and not text.isdecimal():
        raise ValueError(f"{text!r} is neither a number of rows nor 'all'.")
    return None if text == "all" else integer(text)
