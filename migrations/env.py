"""Alembic's entry point. `vecstore db upgrade` runs it, inside its own locked transaction."""

from alembic import context

from vecstore.schema.version import REVISION_TABLE, SCHEMA

if context.is_offline_mode():
    # Named parameters leave a % in the script as it is.
    target = {"dialect_name": "postgresql", "dialect_opts": {"paramstyle": "named"}, "literal_binds": True}
else:
    target = {"connection": context.config.attributes["connection"]}

context.configure(version_table=REVISION_TABLE, version_table_schema=SCHEMA, **target)
context.run_migrations()
