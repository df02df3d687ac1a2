"""Which rows of a mapped class an INSERT, UPDATE or DELETE statement touches."""

from typing import Any, TypeAlias

import sqlalchemy as sa
from sqlalchemy.orm import Mapper, ORMExecuteState

Key: TypeAlias = tuple[Any, ...]


def target_table(call: ORMExecuteState, mapper: Mapper[Any]) -> sa.Table | None:
    """The mapper's table that the statement writes to, if there is one."""
    target = getattr(_statement(call), "table", None)
    return next((table for table in mapper.tables if isinstance(table, sa.Table) and table == target), None)


def keys_aimed_at(
    call: ORMExecuteState, connection: sa.Connection, mapper: Mapper[Any], table: sa.Table
) -> set[Key] | None:
    """To be asked before the statement runs. None for an INSERT whose parameters do not hold the keys."""
    given: Any = call.parameters
    parameter_sets = given if call.is_executemany else [given or {}]
    if call.is_insert or (call.is_executemany and call.is_orm_statement):
        names = [mapper.get_property_by_column(column).key for column in mapper.primary_key]
        keys = {tuple(each.get(name) for name in names) for each in parameter_sets}
        return None if any(None in key for key in keys) else keys
    aimed_at = sa.select(*_key_columns(mapper, table)).with_for_update(of=table, key_share=True)
    if (criteria := _statement(call).whereclause) is not None:
        aimed_at = aimed_at.where(criteria)
    return {tuple(row) for each in parameter_sets for row in connection.execute(aimed_at, each)}


def keys_written(connection: sa.Connection, mapper: Mapper[Any], table: sa.Table) -> set[Key]:
    """Of the rows that this transaction or a younger one wrote. It scans the table."""
    recent = sa.select(*_key_columns(mapper, table)).where(sa.func.age(sa.column("xmin")) <= 0)
    return set(map(tuple, connection.execute(recent)))


def _statement(call: ORMExecuteState) -> Any:
    """`select().from_statement()` wraps one."""
    return getattr(call.statement, "element", call.statement)


def _key_columns(mapper: Mapper[Any], table: sa.Table) -> list[sa.ColumnElement[Any]]:
    """Under inheritance, each of a class's tables has its own copy of the key."""
    copies = (mapper.get_property_by_column(column).columns for column in mapper.primary_key)
    return [column for columns in copies for column in columns if column.table is table]
