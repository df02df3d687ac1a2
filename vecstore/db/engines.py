"""Databases on an application's SQLAlchemy engine, connection or session."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeAlias
from weakref import WeakSet

import psycopg
from psycopg.conninfo import make_conninfo
from sqlalchemy import URL, Connection, Dialect, Engine, exc
from sqlalchemy.dialects.postgresql.psycopg import PGDialect_psycopg
from sqlalchemy.orm import Session, scoped_session

from vecstore.db.database import BorrowedDatabase, Database, FirstUse, OwnDatabase, is_idle
from vecstore.errors import ArgumentError, TransientError, UnsupportedError, translated

Bind: TypeAlias = URL | Engine | Connection | Session | scoped_session[Any]

_ENGINES = WeakSet[Engine]()


def _forget_parents_connections() -> None:
    for engine in _ENGINES:
        engine.dispose(close=False)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_parents_connections)


def database_of(bind: Bind) -> Database:
    if isinstance(bind, URL):
        return OwnDatabase(conninfo_of(bind))
    if isinstance(bind, Session | scoped_session):
        return BorrowedDatabase(lambda: _joined(session_connection(bind)))
    if not isinstance(bind, Engine | Connection):
        raise ArgumentError(
            f"cannot connect through {type(bind).__module__}.{type(bind).__name__}",
            "Pass a URL, a psycopg 3 Connection, or a SQLAlchemy Engine, Connection or Session. "
            "For their async forms, call vecstore.connect_async.",
        )
    _require_blocking_psycopg(bind.dialect)
    return EngineDatabase(bind) if isinstance(bind, Engine) else BorrowedDatabase(lambda: _joined(bind))


def conninfo_of(url: URL) -> str:
    """SQLAlchemy and libpq escape URLs differently, so the parts are handed over one by one."""
    with suppress(psycopg.Error, exc.ArgumentError):
        if url.get_backend_name() == "postgresql":
            _, parts = PGDialect_psycopg().create_connect_args(url)
            return make_conninfo(**parts)
    raise ArgumentError("the database URL is malformed", "Use postgresql:// and libpq's parameters.")


class EngineDatabase:
    """Connections from the application's pool, in autocommit for as long as we have them."""

    borrowed = False

    def __init__(self, engine: Engine) -> None:
        _ENGINES.add(engine)
        self._engine = engine
        self._first_use = FirstUse()

    @property
    def url(self) -> str:
        """An engine's own URL may lack what its `creator` or `connect_args` add."""
        raise ArgumentError(
            "workers cannot write through an engine", "Connect with a URL to use a scheduler."
        )

    @contextmanager
    def connection(self) -> Iterator[psycopg.Connection[Any]]:
        with translated(), self._lent() as connection:
            self._first_use.check(connection)
            yield connection

    @contextmanager
    def _lent(self) -> Iterator[psycopg.Connection[Any]]:
        with pooled(self._engine) as lent:
            yield driver_connection(lent)

    def close(self) -> None:
        """The engine is the application's to dispose of."""


@contextmanager
def pooled(engine: Engine) -> Iterator[Connection]:
    """A connection in autocommit, which goes back to the pool as it came."""
    with _reaching():
        lent = engine.connect()
    with lent:
        # For an async engine this is SQLAlchemy's blocking adapter.
        adapter: Any = lent.connection.dbapi_connection
        connection, autocommit = driver_connection(lent), adapter.autocommit
        try:
            # A listener of the pool's may have left a transaction open.
            adapter.rollback()
            adapter.autocommit = True
            yield lent
        finally:
            if is_idle(connection):
                adapter.autocommit = autocommit
            else:
                # On meeting a lost connection itself, SQLAlchemy renews the whole pool.
                with suppress(exc.DBAPIError):
                    lent.exec_driver_sql("SELECT")
                lent.invalidate()


def session_connection(session: Session | scoped_session[Any]) -> Connection:
    with _reaching():
        return session.connection()


def begun(connection: Connection) -> Connection:
    """SQLAlchemy's `commit()` does nothing unless it knows of a transaction."""
    if not connection.in_transaction():
        connection.begin()
    return connection


def driver_connection(connection: Connection) -> Any:
    return connection.connection.driver_connection


def require_psycopg(dialect: Dialect) -> None:
    if (dialect.name, dialect.driver) != ("postgresql", "psycopg"):
        raise UnsupportedError(
            f"the plain API needs the psycopg 3 driver, and this engine has {dialect.name}+{dialect.driver}",
            "Create the engine with a postgresql+psycopg:// URL, or pass vecstore a URL of its own.",
        )


def _require_blocking_psycopg(dialect: Dialect) -> None:
    require_psycopg(dialect)
    if dialect.is_async:
        raise ArgumentError("this engine is async", "Pass its async form to vecstore.connect_async.")


def _joined(connection: Connection) -> Any:
    _require_blocking_psycopg(connection.dialect)
    return driver_connection(begun(connection))


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except (exc.OperationalError, exc.TimeoutError) as error:
        reason = str(getattr(error, "orig", error)).strip()
        raise TransientError(reason, "Check the engine's URL and pool, and the server.", "08001") from None
