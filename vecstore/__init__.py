"""Word meaning over time, inside Postgres. Start with `vecstore.connect()`."""

from vecstore.aio.corpus import AsyncCorpus
from vecstore.aio.store import AsyncStore, connect_async
from vecstore.api.corpus import Corpus
from vecstore.api.rows import Rows
from vecstore.api.store import Store, connect
from vecstore.errors import (
    AccessError,
    ArgumentError,
    CorpusError,
    DatabaseError,
    DiskError,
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
    "AsyncCorpus",
    "AsyncStore",
    "Corpus",
    "CorpusError",
    "DatabaseError",
    "DiskError",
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
    "connect_async",
]
