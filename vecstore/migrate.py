"""For an application that has Alembic migrations of its own."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import URL, Connection, Engine

from vecstore.api.store import Target, connect
from vecstore.db.engines import conninfo_of
from vecstore.db.version import SCHEMA
from vecstore.embedded.default import resolve_url
from vecstore.schema import grants
from vecstore.schema.access import Level
from vecstore.schema.upgrade import upgrade as upgrade_database
from vecstore.schema.upgrade import upgrade_script

__all__ = ["grant", "include_name", "include_object", "upgrade", "upgrade_script"]


def upgrade(target: str | URL | Engine | Connection | None = None) -> None:
    """`vecstore db upgrade`. A connection's open transaction is joined, and left for the caller to commit."""
    if isinstance(target, URL):
        target = conninfo_of(target)
    upgrade_database(resolve_url(target) if target is None or isinstance(target, str) else target)


def grant(target: Target, role: str, level: Level) -> None:
    """`vecstore db grant`, through anything that `vecstore.connect` takes."""
    with connect(target) as store, store.database.connection() as connection:
        grants.grant(connection, role, level)


def include_name(name: str | None, type_: str, parent_names: Mapping[Any, str | None]) -> bool:
    """For `context.configure`: keeps autogenerate from reading the vecstore schema."""
    return (name if type_ == "schema" else parent_names.get("schema_name")) != SCHEMA


def include_object(item: Any, name: str | None, type_: str, reflected: bool, compare_to: Any) -> bool:
    """The same, and also hides vecstore's models when they are in the host's metadata."""
    return getattr(getattr(item, "table", item), "schema", None) != SCHEMA
