"""Result rows as a table to read, or as CSV or JSON to keep."""

import csv
import io
from collections import Counter
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import msgspec

from vecstore.api.rows import Rows

# A spreadsheet may run a cell that starts with one of these, even after white space.
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def to_table(rows: Rows[Any]) -> str:
    """Aligned, with numbers rounded."""
    return Rows(rows.columns, (tuple(map(flatten, row)) for row in rows)).to_text() + "\n"


def to_csv(rows: Rows[Any]) -> str:
    """Safe to open in a spreadsheet: text that would be a formula starts with an apostrophe."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_csv_cell, row) for row in [rows.columns, *rows])
    return text.getvalue()


def to_json(rows: Rows[Any]) -> str:
    """An array with one object to a line. Numbers keep every digit, and NaN is null."""
    names = _distinct(rows.columns)
    objects = (_json(dict(zip(names, row, strict=True))) for row in rows)
    return "[" + ",\n ".join(objects) + "]\n"


FORMATS: dict[str, Callable[[Rows[Any]], str]] = {"table": to_table, "csv": to_csv, "json": to_json}


def flatten(value: Any) -> Any:
    """A vector as pgvector writes it, an array or object as JSON, and anything else as it is."""
    if hasattr(value, "ndim"):
        return "[" + ",".join(str(component).removesuffix(".0") for component in value) + "]"
    return _json(value) if isinstance(value, list | dict) else value


def _csv_cell(value: Any) -> Any:
    if value is None or isinstance(value, int | float | Decimal):
        return value
    text = str(flatten(value))
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) or text.startswith(("\t", "\r")) else text


def _finite(value: Any) -> Any:
    """The encoder turns a float's NaN into null, but not a Decimal's."""
    if isinstance(value, dict):
        return {name: _finite(each) for name, each in value.items()}
    if isinstance(value, list):
        return list(map(_finite, value))
    return None if isinstance(value, Decimal) and not value.is_finite() else value


_ENCODER = msgspec.json.Encoder(
    enc_hook=lambda value: value.tolist() if hasattr(value, "ndim") else str(value), decimal_format="number"
)


def _json(value: Any) -> str:
    return _ENCODER.encode(_finite(value)).decode()


def _distinct(columns: tuple[str, ...]) -> list[str]:
    """A join can return two columns of one name, and an object would keep only the last."""
    seen: Counter[str] = Counter()
    names = []
    for name in columns:
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name}_{seen[name]}")
    return names
