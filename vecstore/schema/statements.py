"""The SQL in steps/, and the settings through which a step takes its arguments."""

import json
from pathlib import Path

from psycopg import sql

from vecstore.schema.access import columns_by_level


def step(name: str) -> str:
    return (Path(__file__).with_name("steps") / f"{name}.sql").read_text(encoding="utf-8").strip()


def setting(name: str, value: str) -> str:
    """A DO block has no parameters."""
    return f"SET LOCAL vecstore_upgrade.{name} = {sql.quote(value)}"


def notice(message: str) -> str:
    return f"DO $$ BEGIN RAISE NOTICE USING MESSAGE = {sql.quote(message)}; END $$"


def grant_levels() -> list[str]:
    return [setting("access", json.dumps(columns_by_level())), step("grant_levels")]
