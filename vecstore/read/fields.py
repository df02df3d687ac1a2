"""The columns that are kept with a document, as one JSON object."""

from decimal import Decimal
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from vecstore.read import arrays
from vecstore.read.columns import FIELD
from vecstore.read.values import Faults, to_strings

# Sorted keys keep a digest the same whatever the order of the flags.
_ENCODER = msgspec.json.Encoder(decimal_format="number", order="sorted")


def field_objects(columns: dict[str, Any], faults: Faults) -> pa.Array:
    """One object for each row of columns that are keyed by role. An empty value is left out."""
    names = [role.removeprefix(FIELD) for role in columns]
    rows = zip(*(_values(column, role, faults) for role, column in columns.items()), strict=True)
    objects = ({name: value for name, value in zip(names, row, strict=True) if value != ""} for row in rows)
    return arrays.from_bytes(list(map(_ENCODER.encode, objects)))


def _values(column: Any, role: str, faults: Faults) -> list[Any]:
    if isinstance(column, pa.Array):
        return list(to_strings(column, role, faults).to_pylist())
    numbers = list(map(_number, column))
    others = [value if number is None else "" for value, number in zip(column, numbers, strict=True)]
    texts = to_strings(others, role, faults).to_pylist()
    return [text if number is None else number for text, number in zip(texts, numbers, strict=True)]


def _number(value: object) -> int | float | Decimal | None:
    """A boolean or a finite number. 7.0 is 7, since pandas and workbooks turn whole numbers into floats."""
    if isinstance(value, np.bool_ | np.integer | np.floating):
        value = value.item()
    if (
        isinstance(value, float | Decimal)
        and Decimal(value).is_finite()
        and abs(Decimal(value).adjusted()) < 400
    ):
        return int(value) if -(2**53) <= value <= 2**53 and value == int(value) else value
    return value if isinstance(value, bool) else int(value) if isinstance(value, int) else None
