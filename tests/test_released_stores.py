"""What release 0.1 stored opens whole, answers the same, and can be worked on."""

import json
import lzma

import psycopg
import pytest
from psycopg.conninfo import make_conninfo
from released import format_1

import vecstore
import vecstore.migrate


def restore_format_1(server):
    """The owner's URL of a new database that holds the store, not yet upgraded."""
    url = server.create_database(empty=True)
    with psycopg.connect(server.admin_url(url), autocommit=True) as admin:
        for role in format_1.ROLES:
            if not admin.execute("SELECT 1 FROM pg_roles WHERE rolname = %s", [role]).fetchone():
                admin.execute(f"CREATE ROLE {role} LOGIN")
        admin.execute(lzma.decompress(format_1.DUMP.read_bytes()))
    return url


def upgraded(server):
    """An administrator upgrades, since the users' views belong to another role."""
    url = restore_format_1(server)
    vecstore.migrate.upgrade(server.admin_url(url))
    return url


def roughly(value):
    return pytest.approx(value, rel=1e-4, abs=1e-5) if isinstance(value, float) else value


@pytest.fixture(scope="module")
def untouched(vecstore_server):
    return upgraded(vecstore_server)


@pytest.fixture
def store(vecstore_server):
    with vecstore.connect(make_conninfo(upgraded(vecstore_server), user=format_1.WRITER)) as store:
        yield store


def test_it_answers_the_same(vecstore_server, untouched):
    with psycopg.connect(vecstore_server.admin_url(untouched)) as admin:
        for question, expected in json.loads(format_1.ANSWERS.read_text()).items():
            answer = [list(row) for row in admin.execute(question)]
            assert answer == [list(map(roughly, row)) for row in expected], question


def test_roles_keep_their_levels(untouched):
    with vecstore.connect(make_conninfo(untouched, user=format_1.READER)) as store:
        assert store.corpus("learned").most_similar("tide")
        assert len(store.sql("SELECT * FROM reports.most_used")) == 3
        for forbidden in (
            "SELECT text FROM vecstore.documents",
            "SELECT * FROM vecstore._documents",
            "SELECT * FROM vecstore.examples('tide', corpus => 'learned')",
            "SELECT * FROM reports.sizes",
            "SELECT vecstore.drop_period('early', 'learned')",
        ):
            with pytest.raises(vecstore.AccessError):
                store.sql(forbidden)
    with vecstore.connect(make_conninfo(untouched, user=format_1.TEXT_READER)) as store:
        assert "**tide**" in store.corpus("learned").examples("tide")[0].passage


def test_users_views_keep_their_definitions(vecstore_server, untouched):
    with psycopg.connect(vecstore_server.admin_url(untouched)) as admin:
        described = admin.execute(
            "SELECT relname, relowner::regrole::text, reloptions, obj_description(oid, 'pg_class')"
            " FROM pg_class WHERE relnamespace = 'reports'::regnamespace ORDER BY 1"
        ).fetchall()
    assert described == [
        ("changed", format_1.ANALYST, None, "For the weekly report"),
        ("most_used", format_1.ANALYST, None, None),
        ("near", format_1.ANALYST, ["security_barrier=true"], None),
        ("series", format_1.ANALYST, None, None),
        ("series_by_period", format_1.ANALYST, None, None),
        ("sizes", format_1.ANALYST, None, None),
    ]


def test_it_takes_more_documents_retracts_and_verifies(store):
    for name, stored, saved in (("learned", 143, "early"), ("hashed", 144, "northern")):
        corpus = store.corpus(name)
        assert corpus.verify() == []
        before = corpus.get_vector("tide").tolist()

        summary = corpus.ingest(format_1.documents(range(1990, 1997)), facet="side")
        assert (summary.added, summary.skipped) == (24, 144)
        assert corpus.get_vector("tide").tolist() != before
        assert corpus.retract(period="1996").retracted == 24
        assert corpus.get_vector("tide").tolist() == before

        assert corpus.retract(["1990-0", "1995-1"]).retracted == 2
        assert corpus.verify() == []
        assert corpus.rebuild().added == stored - 2
        assert corpus.verify() == []
        assert corpus.most_similar("tide", saved)

    learned = store.corpus("learned")
    assert learned.ingest(format_1.documents([1992]), facet="side", restore=True).added == 1
    assert store.corpus("labels").verify() == []
    assert store.sql("SELECT DISTINCT tokenizer_version FROM vecstore.corpora") == [(1,)]
