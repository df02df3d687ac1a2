"""A column of any values as clean strings."""

from collections.abc import Collection
from datetime import date
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vecstore import limits
from vecstore.read import arrays

# The cause and the hint, by row. A row keeps the first fault found.
Faults = dict[int, tuple[str, str | None]]


def cell_text(cell: object) -> str:
    """Raises ValueError with the words that follow "the id" or "the text"."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bytes | bytearray | memoryview):
        return bytes(cell).decode()
    if isinstance(cell, Collection):
        raise ValueError(f"is a {type(cell).__name__}, not a single value")
    # NaN and NaT differ from themselves; pandas' NA cannot even be compared.
    if cell is None or type(cell).__name__ == "NAType" or cell != cell:
        return ""
    if isinstance(cell, date):
        return cell.isoformat()
    if isinstance(cell, float | np.floating | Decimal) and abs(float(cell)) < 1e28 and cell == int(cell):
        if abs(int(cell)) > 2**53 and not isinstance(cell, Decimal):
            raise ValueError(f"is the floating-point number {cell}, which has lost digits")
        return str(int(cell))
    return str(cell)


def to_strings(cells: Any, role: str, faults: Faults) -> pa.Array:
    """Texts have LF line ends and other cells are stripped. A missing cell is empty."""
    strings = cells if isinstance(cells, pa.Array) else _from_list(cells, role, faults)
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
        for row in np.flatnonzero(arrays.to_numpy(pc.match_substring(strings, "\0"), np.uint8)).tolist():
            hint = "Remove it. If the file is UTF-16, pass --encoding utf-16."
            faults.setdefault(row, (f"the {role} holds a NUL character, which Postgres cannot store", hint))
    return strings


def _from_list(cells: list[Any], role: str, faults: Faults) -> pa.Array:
    try:
        return arrays.from_strings(cells)
    except (TypeError, UnicodeEncodeError):
        pass
    if set(map(type, cells)) == {int}:
        return arrays.from_strings(list(map(str, cells)))
    encoded = []
    for row, cell in enumerate(cells):
        try:
            encoded.append(cell_text(cell).encode())
        except ValueError as error:
            cause = "is not valid Unicode" if isinstance(error, UnicodeError) else error
            faults.setdefault(row, (f"the {role} {cause}", None))
            encoded.append(b"")
    return arrays.from_bytes(encoded)
