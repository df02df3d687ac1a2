"""Word meaning over time, inside Postgres. Start with `vecstore.connect()`."""

from vecstore.api.corpus import Corpus
from vecstore.api.rows import Rows
from vecstore.api.store import Store, connect
from vecstore.errors import (
    AccessError,
    ArgumentError,
    CorpusError,
    DatabaseError,
    InputError,
    PeriodError,
    SchemaError,
    TermError,
    TransientError,
    UnsupportedError,
    VecstoreError,
    VecstoreWarning,
)

__all__ = [
    "AccessError",
    "ArgumentError",
    "Corpus",
    "CorpusError",
    "DatabaseError",
    "InputError",
    "PeriodError",
    "Rows",
    "SchemaError",
    "Store",
    "TermError",
    "TransientError",
    "UnsupportedError",
    "VecstoreError",
    "VecstoreWarning",
    "connect",
]
