"""The three levels of access."""

from uuid import uuid4

import click
import psycopg
import pytest
from click.testing import CliRunner
from psycopg import sql
from psycopg.conninfo import make_conninfo
from psycopg.pq import TransactionStatus

from vecstore.cli.db import db as db_command
from vecstore.db.version import check_schema
from vecstore.embedded.default import open_connection
from vecstore.errors import AccessError, ArgumentError
from vecstore.migrate import grant, upgrade
from vecstore.schema import access

ATTEMPTS = {
    "query": "SELECT count(corpus) FROM vecstore.documents",
    "read the view's text": "SELECT text FROM vecstore.documents",
    "read the table's text": "SELECT text FROM vecstore._documents",
    "write": "DELETE FROM vecstore._documents",
    "change the ledger": "DELETE FROM vecstore._definitions",
    "create": "CREATE TABLE vecstore.mine ()",
}
ALLOWED = {
    "read": {"query"},
    "text": {"query", "read the view's text", "read the table's text"},
    "write": {"query", "read the view's text", "read the table's text", "write"},
}


@pytest.fixture
def role(admin_url):
    name = f'Odd "role"; 100% {{{uuid4().hex}}}'
    with psycopg.connect(admin_url) as connection:
        connection.execute(sql.SQL("CREATE ROLE {} LOGIN").format(sql.Identifier(name)))
    return name


def allowed(url):
    succeeded = set()
    with open_connection(url) as connection:
        for name, statement in ATTEMPTS.items():
            try:
                connection.execute(statement)
            except psycopg.errors.InsufficientPrivilege:
                continue
            succeeded.add(name)
    return succeeded


def test_each_level_replaces_the_last(url, role):
    for level in ["read", "write", "text", "read"]:
        CliRunner().invoke(db_command, ["grant", role, f"--{level}", "--url", url], catch_exceptions=False)
        assert allowed(make_conninfo(url, user=role)) == ALLOWED[level]
    upgrade(url)
    assert allowed(make_conninfo(url, user=role)) == ALLOWED["read"]


def test_every_table_view_and_column_is_on_one_list(db):
    columns = db.execute(
        "SELECT table_name, column_name, table_type FROM information_schema.columns"
        " JOIN information_schema.tables USING (table_schema, table_name) WHERE table_schema = 'vecstore'"
    )

    def times_listed(name, column, kind):
        listed = f"{access.READABLE.get(name, '')} {access.TEXT.get(name, '')}".split()
        return listed.count(column) + (kind == "VIEW" and access.WHOLE_VIEW in listed)

    assert [row[:2] for row in columns if times_listed(*row) != 1] == [], "see vecstore/schema/access.py"


@pytest.mark.parametrize("level", ALLOWED)
def test_what_is_added_later_is_closed_until_it_is_listed(db, url, role, level, monkeypatch):
    def readable():
        return [
            db.execute("SELECT has_column_privilege(%s, %s, 'note', 'SELECT')", [role, table]).fetchone()[0]
            for table in ["vecstore._notes", "vecstore._corpora"]
        ]

    grant(db, role, level)
    db.execute("CREATE TABLE vecstore._notes (note text); ALTER TABLE vecstore._corpora ADD note text")
    assert not readable()[0]
    upgrade(url)
    assert readable() == [False, False]
    monkeypatch.setitem(access.READABLE, "_notes", "note")
    monkeypatch.setitem(access.TEXT, "_corpora", "note")
    upgrade(url)
    assert readable() == [True, level != "read"]
    assert allowed(make_conninfo(url, user=role)) == ALLOWED[level]


def test_an_upgrade_gives_nothing_to_a_role_without_a_level(db, url, role):
    by_hand = sql.SQL("GRANT SELECT ON vecstore._definitions, vecstore.terms TO {}")
    db.execute(by_hand.format(sql.Identifier(role)))
    upgrade(url)
    held = db.execute("SELECT table_name FROM information_schema.table_privileges WHERE grantee = %s", [role])
    assert sorted(held) == [("_definitions",), ("terms",)]


def test_a_role_without_a_grant_is_told_so_and_keeps_its_transaction(url, role):
    with psycopg.connect(url, user=role) as connection:
        with pytest.raises(AccessError, match="db grant"):
            check_schema(connection)
        assert connection.info.transaction_status == TransactionStatus.INTRANS


def test_refusals(db, url, role):
    with pytest.raises(ArgumentError, match="does not exist"):
        grant(db, "public", "read")
    with pytest.raises(ArgumentError, match="owner"):
        grant(db, db.info.user, "read")
    with pytest.raises(ArgumentError, match="level"):
        grant(db, role, "all")
    grant(db, role, "write")
    with open_connection(make_conninfo(url, user=role)) as writer, pytest.raises(AccessError, match="owner"):
        grant(writer, role, "text")
    with pytest.raises(AccessError, match="owner"):
        upgrade(make_conninfo(url, user=role))


@pytest.mark.parametrize("flags", [[], ["--read", "--write"]])
def test_exactly_one_level_is_needed(flags):
    with pytest.raises(click.UsageError, match="Choose one"):
        db_command(["grant", "someone", *flags], standalone_mode=False)
