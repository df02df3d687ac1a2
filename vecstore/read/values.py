"""A column of any values as clean strings."""

from collections.abc import Collection, Mapping
from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vecstore import limits
from vecstore.read import arrays

# The cause and the hint, by row. A row keeps the first fault found.
Faults = dict[int, tuple[str, str | None]]


def value_text(value: object) -> str:
    """Raises ValueError with the words that follow "the id" or "the text"."""
    if isinstance(value, str):
        return value
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value).decode()
    if isinstance(value, Collection):
        raise ValueError(f"is a {type(value).__name__}, not a single value")
    # NaN and NaT differ from themselves; pandas' NA cannot even be compared.
    if value is None or type(value).__name__ == "NAType" or value != value:
        return ""
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, float | np.floating | Decimal) and abs(float(value)) < 1e28 and value == int(value):
        if abs(int(value)) > 2**53 and not isinstance(value, Decimal):
            raise ValueError(f"is the floating-point number {value}, which has lost digits")
        return str(int(value))
    return str(value)


def _joined(pieces: Any) -> str:
    """Rich text mixes strings with objects such as {"type": "bold", "text": "a"}, and may cut a word.

    Pieces of one kind are paragraphs, sentences or words, which have to stay apart.
    """
    texts = [piece.get("text") if isinstance(piece, Mapping) else piece for piece in pieces]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError("is a list, and not every piece is a string or an object with a 'text'")
    if len({isinstance(piece, str) for piece in pieces}) > 1:
        return "".join(map(str, texts))
    texts = ["\n", *filter(None, texts)]
    return "".join(b if a[-1].isspace() or b[0].isspace() else f"\n{b}" for a, b in pairwise(map(str, texts)))


def to_strings(values: Any, role: str, faults: Faults) -> pa.Array:
    """Texts have LF line ends and other values are stripped. A missing value is empty."""
    strings = values if isinstance(values, pa.Array) else _from_list(values, role, faults)
    if role != "text":
        strings = pc.utf8_trim_whitespace(strings)
    elif arrays.holds_byte(strings, b"\r"):
        strings = pc.replace_substring(pc.replace_substring(strings, "\r\n", "\n"), "\r", "\n")

    option = role.split()[0]
    limit = {"text": limits.DOCUMENT_BYTES, "field": limits.FIELD_BYTES}.get(option, limits.NAME_BYTES)
    sizes = arrays.sizes(strings)
    for row in np.flatnonzero(sizes > limit).tolist():
        hint = (
            "Cut it into several documents." if role == "text" else f"Check the column that --{option} names."
        )
        faults.setdefault(row, (f"the {role} has {sizes[row]:,} bytes, and the limit is {limit:,}", hint))
    if arrays.holds_byte(strings, b"\0"):
        for row in pc.indices_nonzero(pc.match_substring(strings, "\0")).to_pylist():
            hint = "Remove it. If the file is UTF-16, pass --encoding utf-16."
            faults.setdefault(row, (f"the {role} holds a NUL character, which Postgres cannot store", hint))
    return strings


def _from_list(values: list[Any], role: str, faults: Faults) -> pa.Array:
    try:
        return arrays.from_strings(values)
    except (TypeError, UnicodeEncodeError):
        pass
    if set(map(type, values)) == {int}:
        return arrays.from_strings(list(map(str, values)))
    encoded = []
    for row, value in enumerate(values):
        try:
            in_pieces = role == "text" and isinstance(value, list | tuple | np.ndarray)
            encoded.append((_joined(value) if in_pieces else value_text(value)).encode())
        except ValueError as error:
            cause = "is not valid Unicode" if isinstance(error, UnicodeError) else error
            hint = None
            if isinstance(value, Mapping) and value:
                hint = f"Name a value inside it, as in --{role.split()[0]} COLUMN.{next(iter(value))}."
            faults.setdefault(row, (f"the {role} {cause}", hint))
            encoded.append(b"")
    return arrays.from_bytes(encoded)
