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
from vecstore.db.connection import check_schema, open_connection
from vecstore.errors import AccessError, ArgumentError
from vecstore.migrate import grant, upgrade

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
