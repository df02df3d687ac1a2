"""Keeps a corpus equal to the rows of a mapped class, in the application's own transactions.

Events only tell which keys were touched. Those rows are then read back, so the corpus gets what the database
holds, with its defaults and computed values.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext, suppress
from typing import Any, TypeAlias, Unpack

import sqlalchemy as sa
from sqlalchemy import event
from sqlalchemy.orm import InstanceState, Mapper, ORMExecuteState, QueryableAttribute, Session
from sqlalchemy.sql import visitors

from vecstore.aio.store import connect_async
from vecstore.api.store import connect
from vecstore.db.engines import driver_connection, require_psycopg
from vecstore.errors import ArgumentError, CorpusError
from vecstore.orm.statements import Key, keys_aimed_at, keys_written, target_table
from vecstore.settings import Choices, Request

# An attribute or its name, or any expression over the class's columns.
Value: TypeAlias = str | sa.SQLColumnExpression[Any]

_ROWS_AT_ONCE = 10_000


def track(
    model: type[Any],
    corpus: str,
    *,
    text: Value = "text",
    date: Value = "date",
    facet: Value | None = None,
    field: Value | Sequence[Value] = (),
    where: sa.SQLColumnExpression[bool] | None = None,
    **settings: Unpack[Choices],
) -> "Tracking":
    """From now on, inserts, edits and deletes of `model` reach the corpus as any session flushes them.

    A document's id is the primary key. A row is left out while its text or date is NULL, or `where` is not
    true. The `settings` are those of `ingest`, for the write that makes the corpus.
    """
    Request(settings)
    mapper = sa.inspect(model, raiseerr=False)
    if not isinstance(mapper, Mapper):
        raise ArgumentError(f"{model!r} is not a mapped class", "Pass a SQLAlchemy model, such as Article.")
    given = {"text": text, "date": date} | ({} if facet is None else {"facet": facet})
    roles = {role: _labelled(mapper, value, role) for role, value in given.items()}
    fields = [_labelled(mapper, each) for each in (field if isinstance(field, list | tuple) else [field])]
    rows = sa.select(*{each.name: each for each in [*roles.values(), *fields]}.values()).select_from(model)
    rows = rows.where(
        roles["text"].is_not(None), roles["date"].is_not(None), sa.true() if where is None else where
    )
    columns = {role: each.name for role, each in roles.items()} | {"field": [each.name for each in fields]}
    return Tracking(mapper, corpus, rows, {**columns, **settings})


def _labelled(mapper: Mapper[Any], value: Any, role: str | None = None) -> sa.Label[Any]:
    """An attribute keeps its name, which the corpus then remembers for `ingest --query`."""
    found = getattr(mapper.class_, value, None) if isinstance(value, str) else value
    if not isinstance(found, sa.SQLColumnExpression):
        raise ArgumentError(
            f"{mapper.class_.__name__} has no column {value!r} for the {role or 'field'}",
            f"Pass {role or 'field'}= one of {', '.join(mapper.columns.keys())}, or a SQL expression.",
        )
    name = found.key if isinstance(found, QueryableAttribute | sa.Label) else role
    if name is None:
        raise ArgumentError("a field that is an expression needs a name", "Give it one with .label().")
    return found.label(name)


class Tracking:
    """What `track` started."""

    def __init__(
        self, mapper: Mapper[Any], corpus: str, rows: sa.Select[Any], options: dict[str, Any]
    ) -> None:
        self._mapper, self._corpus, self._rows, self._options = mapper, corpus, rows, options
        used = [*rows.selected_columns, rows.whereclause, *mapper.primary_key]
        self._watched = {
            node for each in used for node in visitors.iterate(each) if isinstance(node, sa.Column)
        }
        self._listeners: list[tuple[Any, str, Callable[..., Any]]] = [
            (mapper, "after_insert", self._note),
            (mapper, "before_update", self._note_if_changed),
            (mapper, "after_delete", self._note),
            (Session, "after_flush", self._flushed),
            (Session, "do_orm_execute", self._execute),
        ]
        for target, name, listener in self._listeners:
            event.listen(
                target, name, listener, **({"raw": True, "propagate": True} if target is mapper else {})
            )

    def stop(self) -> None:
        """Later changes no longer reach the corpus."""
        while self._listeners:
            event.remove(*self._listeners.pop())

    def _note(self, mapper: Mapper[Any], connection: sa.Connection, state: InstanceState[Any]) -> None:
        assert state.session
        keys = state.session.info.setdefault(self, set())
        # These differ if the key itself was edited.
        keys.update(filter(None, [state.identity, tuple(mapper.primary_key_from_instance(state.obj()))]))

    def _note_if_changed(
        self, mapper: Mapper[Any], connection: sa.Connection, state: InstanceState[Any]
    ) -> None:
        if any(
            column.onupdate or column.server_onupdate or state.attrs[name].history.has_changes()
            for name, column in mapper.columns.items()
            if column in self._watched
        ):
            self._note(mapper, connection, state)

    def _flushed(self, session: Session, flush: object) -> None:
        if keys := session.info.pop(self, None):
            self._follow(session.connection({"mapper": self._mapper}), keys)

    def _execute(self, call: ORMExecuteState) -> sa.Result[Any] | None:
        """Runs an INSERT, UPDATE or DELETE of the class's table, and follows it."""
        table = target_table(call, self._mapper)
        if table is None:
            return None
        if call.session.autoflush and call.execution_options.get("autoflush", True):
            call.session.flush()
        connection = call.session.connection({"mapper": self._mapper})
        require_psycopg(connection.dialect)
        with nullcontext() if driver_connection(connection).autocommit else connection.begin_nested():
            keys = keys_aimed_at(call, connection, self._mapper, table)
            result = call.invoke_statement()
            self._follow(connection, keys or ())
            if not call.is_delete and (keys is None or self._any_gone(connection, keys)):
                self._follow(connection, keys_written(connection, self._mapper, table) - (keys or set()))
        return result

    def _any_gone(self, connection: sa.Connection, keys: set[Key]) -> bool:
        """Then the statement gave a row another key, or met a conflict under another."""
        present = sa.select(sa.func.count()).select_from(self._mapper)
        return any(
            connection.scalar(present.where(self._among(some))) != len(some) for some in _in_lots(keys)
        )

    def _among(self, keys: list[Key]) -> sa.ColumnElement[bool]:
        columns = self._mapper.primary_key
        return (
            columns[0].in_([key for (key,) in keys]) if len(columns) == 1 else sa.tuple_(*columns).in_(keys)
        )

    def _follow(self, connection: sa.Connection, keys: Iterable[Key]) -> None:
        names = self._rows.selected_columns.keys()
        with_keys = self._rows.add_columns(*(column.label(None) for column in self._mapper.primary_key))
        for some in _in_lots(keys):
            rows = connection.execute(with_keys.where(self._among(some)))
            found = {_id(row[len(names) :]): dict(zip(names, row, strict=False)) for row in rows}
            if gone := set(map(_id, some)) - found.keys():
                with suppress(CorpusError):
                    self._call(connection, "retract", gone, missing="skip")
            if documents := [values | {"id": id} for id, values in found.items()]:
                self._call(
                    connection, "ingest", documents, replace=True, restore=True, id="id", **self._options
                )

    def _call(self, connection: sa.Connection, job: str, /, *arguments: Any, **options: Any) -> None:
        def run(store: Any) -> Any:
            return getattr(store.corpus(self._corpus), job)(*arguments, **options)

        require_psycopg(connection.dialect)
        if connection.dialect.is_async:
            adapter: Any = connection.connection.dbapi_connection
            adapter.run_async(lambda driver: run(connect_async(driver)))
        else:
            run(connect(connection))


def _in_lots(keys: Iterable[Key]) -> list[list[Key]]:
    listed = list(keys)
    return [listed[first : first + _ROWS_AT_ONCE] for first in range(0, len(listed), _ROWS_AT_ONCE)]


def _id(key: Iterable[object]) -> str:
    return "/".join(map(str, key))
