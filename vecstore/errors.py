"""The one exception family, and the table that maps SQLSTATEs onto it."""

from collections.abc import Iterator
from contextlib import contextmanager

import psycopg


class VecstoreError(Exception):
    """Anything vecstore refuses or cannot do. `hint` is the next step."""

    def __init__(self, message: str, hint: str | None = None, sqlstate: str | None = None) -> None:
        super().__init__(message, hint, sqlstate)
        self.message = message
        self.hint = hint
        self.sqlstate = sqlstate

    def __str__(self) -> str:
        return f"{self.message}\nHint: {self.hint}" if self.hint else self.message


class PeriodError(VecstoreError):
    """A period or step is malformed, cuts an epoch or holds no document."""


class CorpusError(VecstoreError):
    """The corpus does not exist, or several do and none was named."""


class TermError(VecstoreError):
    """A word has no vector in the period."""


class UnsupportedError(VecstoreError):
    """This kind of corpus, or this installation, cannot do that."""


class ArgumentError(VecstoreError):
    """An argument or setting is out of range, or differs from the corpus's."""


class InputError(VecstoreError):
    """A file or a record cannot be ingested."""


class SchemaError(VecstoreError):
    """The database's vecstore schema is missing, too old or too new."""


class AccessError(VecstoreError):
    """The role lacks a privilege."""


class TransientError(VecstoreError):
    """The database is out of reach or aborted the transaction. Trying again may work."""


class DatabaseError(VecstoreError):
    """Any other error from Postgres."""


class DiskError(DatabaseError):
    """The server's disk, or that of TMPDIR, is full or nearly so."""


class VecstoreWarning(UserWarning):
    """Something to know about an answer, such as words that were left out of it."""


# Keyed by SQLSTATE, or by its two-character class.
ERRORS_BY_SQLSTATE: dict[str, type[VecstoreError]] = {
    "VS001": PeriodError,
    "VS002": CorpusError,
    "VS003": TermError,
    "VS004": UnsupportedError,
    "VS005": ArgumentError,
    "VS006": SchemaError,
    "42501": AccessError,
    "25006": AccessError,
    "08": TransientError,
    "40": TransientError,
    "25P03": TransientError,
    "25P04": TransientError,
    "53100": DiskError,
    "53300": TransientError,
    "55P03": TransientError,
    "57P01": TransientError,
    "57P02": TransientError,
    "57P03": TransientError,
    "57P05": TransientError,
}


def translate(error: psycopg.Error) -> VecstoreError:
    """The family's exception for an error from the driver."""
    # The driver reports a lost connection without a SQLSTATE.
    code = error.sqlstate or ("08006" if isinstance(error, psycopg.OperationalError) else "")
    kind = ERRORS_BY_SQLSTATE.get(code) or ERRORS_BY_SQLSTATE.get(code[:2], DatabaseError)
    return kind(error.diag.message_primary or str(error).strip(), error.diag.message_hint, code or None)


@contextmanager
def translated() -> Iterator[None]:
    """Turn the driver's errors into the family's."""
    try:
        yield
    except psycopg.Error as error:
        raise translate(error) from error
