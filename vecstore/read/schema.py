"""The table that every reader produces."""

from enum import IntEnum

import pyarrow as pa


class Precision(IntEnum):
    """How much of a date was written."""

    DECADE = 0
    YEAR = 1
    QUARTER = 2
    MONTH = 3
    WEEK = 4
    DAY = 5
    CLOCK = 6  # a time of day without an offset: local to the corpus's zone
    INSTANT = 7  # had an offset, and is kept in UTC


DOCUMENT_SCHEMA = pa.schema(
    [
        ("id", pa.string()),
        ("digest", pa.binary(16)),
        ("moment", pa.timestamp("us")),
        ("precision", pa.int8()),
        ("starts", pa.timestamp("us")),
        ("label", pa.string()),
        ("facet", pa.string()),
        ("text", pa.large_string()),
        ("source", pa.dictionary(pa.int32(), pa.string())),
        ("line", pa.int64()),
        ("fields", pa.string()),  # a JSON object; null when no field is asked for
    ]
)
