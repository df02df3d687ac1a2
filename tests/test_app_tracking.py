"""After `track`, a corpus holds what its table holds."""

import asyncio
import random
from datetime import date, datetime
from uuid import UUID, uuid4

import pytest
from sqlalchemy import ForeignKey, NullPool, bindparam, delete, func, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column, relationship
from test_app_support import SETTINGS, async_engine_of, engine_of

import vecstore
from vecstore.orm import Document, track


class Base(DeclarativeBase):
    pass


class Post(Base):
    __tablename__ = "posts"

    id: Mapped[int] = mapped_column("post_id", primary_key=True)
    slug: Mapped[str | None] = mapped_column(unique=True)
    body: Mapped[str | None] = mapped_column(default="storm rain")
    published: Mapped[date | None] = mapped_column(server_default="2001-03-04")
    desk: Mapped[str] = mapped_column(default="news")
    hidden: Mapped[bool] = mapped_column(default=False)
    views: Mapped[int] = mapped_column(default=0)
    notes: Mapped[list["Note"]] = relationship(cascade="all, delete-orphan")


class Review(Post):
    __tablename__ = "reviews"

    id: Mapped[int] = mapped_column(ForeignKey(Post.id), primary_key=True)


class Note(Base):
    __tablename__ = "notes"

    post_id: Mapped[int] = mapped_column(ForeignKey(Post.id), primary_key=True)
    code: Mapped[UUID] = mapped_column(primary_key=True, default=uuid4)
    text: Mapped[str]
    date: Mapped[datetime] = mapped_column(server_default=func.now())


@pytest.fixture
def session(url):
    engine = engine_of(url, poolclass=NullPool)
    Base.metadata.create_all(engine)
    tracking = track(
        Post,
        "posts",
        text=Post.body,
        date="published",
        facet="desk",
        field="slug",
        where=~Post.hidden,
        **SETTINGS,
    )
    with Session(engine) as session:
        yield session
    tracking.stop()


def indexed(session, corpus="posts"):
    return dict(session.execute(select(Document.id, Document.text).filter_by(corpus=corpus)).all())


def check(session):
    """The corpus has the table's rows, and nothing else."""
    rows = select(Post).where(~Post.hidden, Post.body.is_not(None), Post.published.is_not(None))
    posts = session.execute(rows.with_only_columns(Post.id, Post.body, Post.published, Post.desk))
    stored = session.execute(select(Document.id, Document.text, Document.epoch, Document.facet))
    assert set(map(tuple, stored)) == {(str(id), body, str(day.year), desk) for id, body, day, desk in posts}


def test_changes_reach_the_corpus_in_their_own_transaction(session, db):
    session.add(post := Post(slug="first"))
    assert indexed(session) == {"1": "storm rain"} and session.scalar(select(Document.fields)) == {
        "slug": "first"
    }
    assert db.execute("TABLE vecstore.documents").fetchall() == []
    session.commit()
    post.body = Post.body + " wind"
    assert indexed(session) == {"1": "storm rain wind"}
    session.rollback()
    with session.begin_nested() as savepoint:
        session.delete(post)
        assert indexed(session) == {}
        savepoint.rollback()
    assert indexed(session) == {"1": "storm rain"}


def test_a_deleted_id_can_come_back_and_a_row_never_indexed_can_go(session):
    session.add(draft := Post(id=2, published=None))
    session.commit()
    session.delete(draft)
    for _ in range(2):
        session.add(post := Post(id=1))
        assert list(indexed(session)) == ["1"]
        session.delete(post)
        assert indexed(session) == {}


def test_an_edit_of_another_column_starts_no_job(session, db):
    session.add(post := Post())
    session.commit()
    post.views += 1
    session.commit()
    assert db.execute("SELECT count(*) FROM vecstore.ingests").fetchone() == (1,)


def test_statements_are_followed_and_keep_their_results(session):
    posts = Post.__table__
    upsert = insert(Post).on_conflict_do_update(index_elements=["slug"], set_={"body": "bank rate"})
    for statement, parameters in [
        (insert(Post), [{"slug": "a"}, {"slug": "b"}]),
        (insert(Post), [{"id": 10}, {"id": 11}]),
        (insert(Post).values(id=12, body="loan debt"), None),
        (upsert, [{"id": 99, "slug": "a"}]),
        (update(Post), [{"id": 10, "body": "wind coast"}]),
        (update(Post).where(Post.body == "wind coast").values(body="flood"), None),
        (update(Post).where(Post.id == 11).values(id=21), None),
        (
            update(posts).where(posts.c.slug == bindparam("old")),
            [{"old": each, "desk": "x"} for each in "ab"],
        ),
        (
            select(Post).from_statement(update(Post).filter_by(id=12).values(hidden=True).returning(Post)),
            None,
        ),
        (delete(posts).where(posts.c.slug == "b"), None),
    ]:
        session.execute(statement, parameters)
        check(session)
    assert indexed(session) == {"1": "bank rate", "10": "flood", "21": "storm rain"}
    assert session.scalars(insert(Post).returning(Post.id), [{"slug": "c"}]).all() == [3]
    session.add(Post(id=30))
    assert session.execute(update(Post).where(Post.id > 20).values(body="rain")).rowcount == 2
    check(session)
    assert session.query(Post).delete() == 6 and indexed(session) == {}


def test_a_refused_document_undoes_its_statement_or_flush(session):
    session.add(post := Post())
    session.commit()
    with pytest.raises(vecstore.InputError):
        session.execute(update(Post).values(desk="x" * 2_000))
    session.commit()
    post.desk = "x" * 2_000
    with pytest.raises(vecstore.InputError):
        session.commit()
    session.rollback()
    assert post.desk == "news"
    check(session)


def test_subclasses_cascades_composite_keys_and_expressions(session):
    tracking = track(Note, "notes", text=Note.text + " end", **SETTINGS)
    try:
        session.add(review := Review(notes=[kept := Note(text="storm"), Note(text="rain")]))
        assert list(indexed(session)) == ["1"] and len(indexed(session, "notes")) == 2
        review.notes = [kept]
        assert indexed(session, "notes") == {f"1/{kept.code}": "storm end"}
        session.delete(review)
        assert indexed(session) == indexed(session, "notes") == {}
    finally:
        tracking.stop()
    session.add(Post(notes=[Note(text="wind")]))
    assert indexed(session, "notes") == {}


def test_random_changes_leave_what_a_sync_would(session, url):
    chance = random.Random(0)
    values = {
        "id": range(100, 10_000),
        "body": ["storm rain", "bank loan rate", "", None],
        "published": [date(2001, 1, 2), date(2004, 5, 6), None],
        "desk": ["news", "sport"],
        "hidden": [True, False],
    }
    session.add_all(Post() for _ in range(6))
    session.commit()
    for _ in range(40):
        post, name = (
            chance.choice(session.scalars(select(Post).order_by(Post.id)).all()),
            chance.choice([*values]),
        )
        if chance.random() < 0.8:
            setattr(post, name, chance.choice(values[name]))
        else:
            session.delete(post)
            session.add(Post())
        chance.choice([session.flush, session.commit, session.commit, session.rollback])()
        check(session)
    session.commit()
    with vecstore.connect(url) as store:
        rows = "SELECT post_id AS id, * FROM posts WHERE NOT hidden AND (body, published) IS NOT NULL"
        summary = store.corpus().ingest(query=rows, sync=True)
        assert (summary.added, summary.replaced, summary.retracted) == (0, 0, 0) and summary.skipped
        assert store.corpus().verify() == []


def test_an_async_session(session, url):
    async def main():
        async with AsyncSession(async_engine_of(url, poolclass=NullPool)) as own:
            own.add_all([first := Post(), second := Post()])
            await own.commit()
            await own.delete(first)
            second.body = "bank loan"
            await own.execute(insert(Post).values(body="wind"))
            assert await own.run_sync(indexed) == {"2": "bank loan", "3": "wind"}
            await own.rollback()

    asyncio.run(main())
    assert indexed(session) == {"1": "storm rain", "2": "storm rain"}


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (dict, {}, "not a mapped class"),
        (Post, {}, "no column 'text'"),
        (Note, {"field": Note.post_id + 1}, "needs a name"),
        (Note, {"epoch": "eon"}, "eon"),
        (Note, {"body": "text"}, "body"),
    ],
)
def test_a_mistake_is_refused_at_once(model, options, message):
    with pytest.raises(vecstore.ArgumentError, match=message):
        track(model, "c", **options)
