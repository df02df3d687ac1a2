"""vecstore's errors, when they come through the application's own statements."""

from typing import Any

from sqlalchemy import Engine, event
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.ext.asyncio import AsyncEngine

from vecstore.errors import ERRORS_BY_SQLSTATE, VecstoreError


def translate_errors(engine: Engine | AsyncEngine) -> None:
    """From now on, what vecstore's SQL raises on this engine is a VecstoreError. Other errors stay as is."""
    event.listen(engine.sync_engine if isinstance(engine, AsyncEngine) else engine, "handle_error", _ours)


def _ours(context: ExceptionContext) -> VecstoreError | None:
    error: Any = context.original_exception
    code = getattr(error, "sqlstate", None) or getattr(error, "pgcode", None) or ""
    if not (code.startswith("VS") and code in ERRORS_BY_SQLSTATE):
        return None
    if context.dialect.driver == "asyncpg":
        return ERRORS_BY_SQLSTATE[code](error.__cause__.message, error.__cause__.hint, code)
    return ERRORS_BY_SQLSTATE[code](error.diag.message_primary, error.diag.message_hint, code)
