"""The models and the selectables, and that both match the database's catalogue."""

import asyncio
from datetime import UTC, datetime

import numpy as np
import pgvector.asyncpg
import pgvector.psycopg
import pgvector.psycopg2
import pgvector.sqlalchemy
import psycopg
import pytest
from psycopg.conninfo import make_conninfo
from sqlalchemy import event, exc, func, select, text, true, update
from sqlalchemy.dialects import postgresql
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import Session, selectinload
from sqlalchemy.types import NullType
from test_app_support import ANALYSES, Article, Host, answers, async_engine_of, engine_of, fill, plain

import vecstore
from vecstore.api.analyses import FUNCTIONS
from vecstore.orm import Corpus, Document, Epoch, Term, TermVector, functions, translate_errors

SHORT_TYPES = {"double precision": "float8", "timestamp with time zone": "timestamptz"}
CATALOGUE = r"""
    SELECT proname, proargnames, coalesce(proallargtypes, proargtypes::oid[])::regtype[]::text[], pronargs,
        prorettype::regtype::text, proretset, pg_get_expr(proargdefaults, 0)
    FROM pg_proc WHERE pronamespace = 'vecstore'::regnamespace AND proname NOT LIKE '\_%'
"""


@pytest.fixture(scope="module")
def url(new_database):
    return fill(new_database())


@pytest.fixture(scope="module")
def expected(url):
    with vecstore.connect(url) as store:
        return answers(store.corpus())


@pytest.fixture
def session(url):
    engine = engine_of(url)
    with Session(engine) as session:
        yield session
    engine.dispose()


def test_the_declarations_match_the_catalogue(db):
    catalogue = db.execute(CATALOGUE).fetchall()
    assert sorted(row[0] for row in catalogue) == sorted(FUNCTIONS)
    for name, names, types, count, returns, is_set, defaults in catalogue:
        function = FUNCTIONS[name]
        pairs = [(each, SHORT_TYPES.get(kind, kind)) for each, kind in zip(names, types, strict=True)]
        assert list(function.argument_types.items()) == pairs[:count], name
        assert is_set == bool(function.row), name
        columns = pairs[count:] or [(name, SHORT_TYPES.get(returns, returns))]
        assert list(function.column_types.items()) == [
            (each, kind.replace("bigint", "integer")) for each, kind in columns
        ], name
        values = db.execute(f"SELECT {defaults}").fetchone() if defaults else ()
        assert plain(list(function.defaults.values())) == list(values), name


@pytest.mark.parametrize("model", [Corpus, Epoch, Term, TermVector, Document])
def test_the_models_match_the_views(db, model):
    table = model.__table__
    columns = db.execute(
        "SELECT attname, atttypid::regtype::text FROM pg_attribute"
        " WHERE attrelid = %s::regclass AND attnum > 0",
        [table.fullname],
    )
    assert {each.name: each.type.compile(postgresql.dialect()).lower() for each in table.c} == dict(columns)
    keys = ", ".join(each.name for each in table.primary_key)
    unique = f"SELECT count(*) > 0 AND count(*) = count(DISTINCT ({keys})) FROM {table.fullname}"
    assert db.execute(unique).fetchone() == (True,)
    assert table.metadata is not Host.metadata


def test_relationships(session):
    news = session.get(Corpus, "news")
    assert [each.epoch for each in news.epoch_rows] == ["2001", "2002", "2003", "2004"]
    assert len(session.scalars(news.document_rows.select()).all()) == news.documents == 160
    first = news.epoch_rows[0]
    assert len(session.scalars(first.vector_rows.select()).all()) == first.terms
    assert len(session.scalars(first.document_rows.select()).all()) == first.documents
    storm = session.scalars(news.term_rows.select().where(Term.term == "storm")).one()
    assert sum(each.count for each in storm.vector_rows) == storm.count
    row = storm.vector_rows[0]
    assert (row.term_row, row.epoch_row, row.corpus_row, first.corpus_row) == (storm, first, news, news)
    assert repr(row) == "TermVector('news', '2001', '', 'storm')"
    document = session.get(Document, ("news", "d0"))
    assert (document.epoch_row, document.date) == (first, datetime(2001, 3, 4, tzinfo=UTC))
    assert "text" not in vars(document) and len(document.text.split()) == 30
    joined = select(func.count()).select_from(Document).join(Document.epoch_row).where(Epoch.epoch == "2001")
    assert session.scalar(joined) == 40


@pytest.mark.parametrize(
    "change",
    [
        lambda session: session.add(Term(corpus="news", term="new")),
        lambda session: setattr(session.get(Corpus, "news"), "dim", 3),
        lambda session: setattr(session.scalars(select(TermVector)).first(), "vector", np.ones(16)),
        lambda session: session.delete(session.get(Document, ("news", "d0"))),
        lambda session: session.delete(session.get(Corpus, "news")),
    ],
)
def test_a_change_is_refused(session, change):
    change(session)
    with pytest.raises(vecstore.UnsupportedError, match="read-only"):
        session.flush()


def test_a_bulk_change_is_refused_by_postgres(session):
    with pytest.raises(exc.DBAPIError, match="cannot update view"):
        session.execute(update(Corpus).values(dim=3))


def check_everything(session, expected):
    for name, arguments in ANALYSES.items():
        result = session.execute(select(getattr(functions, name)(*arguments)))
        given = [tuple(row) for row in result] if FUNCTIONS[name].row else result.scalar_one()
        assert plain(given) == expected[name], name
    storm = session.scalars(
        select(Term).filter_by(term="storm").options(selectinload(Term.vector_rows))
    ).one()
    vector = sum(each.vector for each in storm.vector_rows)
    assert plain(vector) == expected["get_vector"]
    for query in [vector, -vector, functions.scale(functions.get_vector("storm"), 2)]:
        nearest = functions.nearest(query, topn=1)
        assert (session.scalar(select(nearest.c.term)) == "storm") == (not np.array_equal(query, -vector))
    assert session.scalar(select(functions.get_vector("nonesuch", missing="skip"))) is None

    with pytest.raises(exc.DBAPIError), session.begin_nested():
        session.execute(select(functions.most_similar("stormm")))
    translate_errors(session.get_bind())
    with pytest.raises(vecstore.PeriodError, match="1066") as caught, session.begin_nested():
        session.execute(select(functions.most_similar("storm", 1066)))
    assert caught.value.hint and caught.value.sqlstate == "VS001"
    with pytest.raises(exc.DBAPIError, match="division by zero"):
        session.execute(text("SELECT 1 / 0"))


@pytest.mark.parametrize("registered", [False, True])
@pytest.mark.parametrize("driver", ["psycopg", "psycopg2"])
def test_a_session_gives_the_plain_answers(url, expected, driver, registered):
    engine = engine_of(url if registered else make_conninfo(url, options="-c search_path="), driver)
    if registered:
        event.listen(engine, "connect", lambda made, _: getattr(pgvector, driver).register_vector(made))
    with Session(engine) as session:
        if driver == "psycopg":
            store = vecstore.connect(session)
            assert answers(store.corpus()) == expected
            assert plain(store.sql("SELECT vecstore.get_vector('storm')")) == [[expected["get_vector"]]]
        check_everything(session, expected)
    engine.dispose()


@pytest.mark.parametrize("registered", [False, True])
@pytest.mark.parametrize("driver", ["psycopg", "asyncpg"])
def test_an_async_session_gives_the_plain_answers(url, expected, driver, registered):
    engine = async_engine_of(url, driver)
    register = (
        pgvector.psycopg.register_vector_async if driver == "psycopg" else pgvector.asyncpg.register_vector
    )
    if registered:
        event.listen(engine.sync_engine, "connect", lambda made, _: made.run_async(register))

    async def main():
        async with AsyncSession(engine) as session:
            if not registered:
                await session.execute(text("SET search_path = ''"))
            document = await session.get(Document, ("news", "d0"))
            assert len((await document.awaitable_attrs.text).split()) == 30
            assert (
                plain(await session.scalar(select(functions.get_vector("storm")))) == expected["get_vector"]
            )
            await session.run_sync(check_everything, expected)
        await engine.dispose()

    asyncio.run(main())


def test_columns_as_arguments_join_the_hosts_table(session, url):
    session.add_all(Article(id=id, topic=topic) for id, topic in enumerate(["storm", "bank", "'; nonesuch"]))
    similar = functions.most_similar(Article.topic, period=Article.year, topn=3, missing="skip")
    with vecstore.connect(url) as store:
        best = [store.corpus().most_similar(topic, "2001")[0] for topic in ["storm", "bank"]]
    columns = select(Article.id, similar.c.term, similar.c.count).order_by(Article.id)
    wanted = [(id, row.term, row.count) for id, row in enumerate(best)]
    assert session.execute(columns.where(similar.c.rank == 1)).all() == wanted
    outer = columns.outerjoin_from(Article, similar, similar.c.rank == 1)
    assert session.execute(outer).all() == [*wanted, (2, None, None)]
    assert len(session.execute(columns.join_from(Article, similar, true())).all()) == 6

    closeness = functions.similarity(Article.topic, "loan", missing="skip")
    closest = select(Article.topic).where(closeness.is_not(None)).order_by(closeness.desc())
    assert session.scalars(closest).all() == ["bank", "storm"]
    drift = functions.drift(
        "2001", "2004", select(func.array_agg(Article.topic)).scalar_subquery(), missing="skip"
    )
    assert session.scalars(select(drift.c.term)).all() == ["storm", "bank"]


def test_arithmetic_on_vectors_gives_arrays(session):
    column, of_storm = TermVector.vector, TermVector.term == "storm"
    vectors = np.array(session.scalars(select(column).where(of_storm)).all())
    total = vectors.sum(axis=0)
    for expression, wanted in [
        (func.avg(column), vectors.mean(axis=0)),
        (func.sum(column), total),
        (func.sum(column + column), 2 * total),
        (func.avg(column - vectors[0]), (vectors - vectors[0]).mean(axis=0)),
        (func.l2_normalize(func.sum(column)), total / np.linalg.norm(total)),
        (func.subvector(func.sum(column), 1, 3), total[:3]),
        (pgvector.sqlalchemy.avg(column), vectors.mean(axis=0)),
    ]:
        found = session.scalar(select(expression).where(of_storm))
        assert isinstance(found, np.ndarray) and np.allclose(found, wanted)


def test_other_averages_stay_as_they_were(session):
    session.add_all([Article(id=1), Article(id=2)])
    assert session.scalar(select(func.avg(Article.id))) == 1.5
    assert isinstance(func.avg(Article.id).type, NullType)


def test_vectors_have_pgvectors_distances(session):
    row = session.get(TermVector, ("news", "2001", "", "storm"))
    for target in (row.vector, functions.get_vector("storm", "2001")):
        closest = select(TermVector).order_by(TermVector.vector.cosine_distance(target)).limit(1)
        assert session.scalar(closest) is row


def test_periods_are_saved_in_the_hosts_transaction(session):
    session.execute(select(functions.save_period("early", "2001..2002")))
    assert session.execute(select(functions.most_similar("storm", "early"))).all()
    session.execute(select(functions.drop_period("early")))
    with pytest.raises(exc.DBAPIError) as caught:
        session.execute(select(functions.most_similar("storm", "early")))
    assert isinstance(caught.value.orig, psycopg.Error) and caught.value.orig.sqlstate == "VS001"
