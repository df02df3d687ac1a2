"""Connecting to a URL without ever showing its password."""

import os
import re
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from vecstore.errors import ArgumentError, TransientError

# Prepared statements do not survive PgBouncer's transaction mode.
CONNECTION_OPTIONS: dict[str, Any] = {
    "autocommit": True,
    "prepare_threshold": None,
    "client_encoding": "UTF8",
}

_DRIVER = re.compile(r"^postgres(?:ql)?\+\w+://")
_AFTER_USER = re.compile(r"postgres(?:ql)?://(?:[^@/]*@)?([^?]*)")


def external_url(url: str | None) -> str | None:
    """The argument, else VECSTORE_URL, as libpq spells it. None means the embedded server."""
    url = url or os.environ.get("VECSTORE_URL")
    if not url:
        return None
    url, has_driver = _DRIVER.subn("postgresql://", url.strip())
    if has_driver:
        # SQLAlchemy leaves a space in a password as it is, and writes one in a parameter as +.
        address, mark, parameters = url.partition("?")
        url = (address + mark + parameters.replace("+", " ")).replace(" ", "%20")
    if not _is_well_formed(url):
        # Neither the URL nor the driver's complaint may be quoted: any part could be the password.
        raise ArgumentError(
            "the database URL is malformed",
            "Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with @ / ? % and spaces percent-encoded.",
        )
    return url


def _is_well_formed(url: str) -> bool:
    try:
        parts = conninfo_to_dict(url)
    except (psycopg.Error, UnicodeError):
        return False
    # An unescaped @ or / spills the password into the host, port or database, which errors do quote.
    after_user = _AFTER_USER.match(url)
    if after_user and "@" in after_user[1]:
        return False
    return re.fullmatch(r"[\d,]*", str(parts.get("port", ""))) is not None


def connect(url: str) -> psycopg.Connection[Any]:
    """An autocommit connection, whatever the state of the schema."""
    try:
        return psycopg.connect(url, **CONNECTION_OPTIONS)
    except (psycopg.Error, UnicodeError) as error:
        reason = str(error).strip()
    # Raised out here, so that it does not carry the driver's error, which holds the password.
    raise TransientError(reason, "Check the URL (--url or VECSTORE_URL), and that the server is up.", "08001")
