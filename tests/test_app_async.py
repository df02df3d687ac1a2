"""The plain API under asyncio."""

import asyncio
import gc
import threading
from contextlib import asynccontextmanager
from functools import wraps

import psycopg
import pytest
from sqlalchemy import text
from sqlalchemy.ext.asyncio import AsyncSession, async_scoped_session, async_sessionmaker
from test_app_support import ANALYSES, answers, async_engine_of, document, engine_of, fill, plain, stored

import vecstore

JOINING = ["psycopg", "connection", "session", "scoped_session"]
WAITING = (
    "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()"
)

pytestmark = pytest.mark.filterwarnings("error::ResourceWarning")


def on_a_loop(test):
    @wraps(test)
    def run(**fixtures):
        asyncio.run(asyncio.wait_for(test(**fixtures), 120))

    return run


@pytest.fixture
def news(url):
    with vecstore.connect(fill(url)) as store:
        yield store.corpus("news")


@asynccontextmanager
async def opened(kind, url):
    engine = async_engine_of(url)
    if kind in ("url", "engine"):
        yield url if kind == "url" else engine
    elif kind == "scoped_session":
        scoped = async_scoped_session(async_sessionmaker(engine), lambda: 1)
        yield scoped
        await scoped.remove()
    elif kind == "psycopg":
        async with await psycopg.AsyncConnection.connect(url) as connection:
            yield connection
    else:
        async with engine.connect() if kind == "connection" else AsyncSession(engine) as caller:
            yield caller
    await engine.dispose()


async def add_article(caller, id):
    statement = f"INSERT INTO articles VALUES ({id}, 'storm', 2001)"
    await caller.execute(statement if isinstance(caller, psycopg.AsyncConnection) else text(statement))


async def until_waiting(url, count=1):
    while stored(url, WAITING) != [count]:
        await asyncio.sleep(0.02)


@pytest.mark.parametrize("kind", [*JOINING, "engine", "url"])
@on_a_loop
async def test_every_analysis_gives_the_blocking_answer(news, url, kind):
    async with opened(kind, url) as target, vecstore.connect_async(target) as store:
        corpus = store.corpus("news")
        with pytest.raises(vecstore.TermError):
            await corpus.most_similar("nonesuch")
        given = {name: plain(await getattr(corpus, name)(*args)) for name, args in ANALYSES.items()}
        assert given == answers(news)
        assert await store.sql("SELECT %s::integer", [1]) == [(1,)]


@pytest.mark.parametrize("kind", JOINING)
@on_a_loop
async def test_ingest_and_retract_join_the_transaction(news, url, kind):
    async with opened(kind, url) as caller:
        joined = vecstore.connect_async(caller).corpus("news")
        await joined.ingest(document("a"))
        await add_article(caller, 1)
        await caller.rollback()
        await joined.ingest(document("b") + document("c"))
        await caller.commit()
        await add_article(caller, 2)
        with pytest.raises(vecstore.InputError):
            await joined.ingest(document("d0"))
        assert (await joined.retract(["b"])).retracted == 1
        assert stored(url) == ["b", "c"]
        await caller.commit()
    assert (stored(url), stored(url, "SELECT id FROM articles"), news.verify()) == (["c"], [2], [])


@pytest.mark.parametrize("kind", ["engine", "url"])
@on_a_loop
async def test_many_tasks_share_a_store_that_commits_by_itself(news, url, kind):
    async with opened(kind, url) as target, vecstore.connect_async(target) as store:
        corpus = store.corpus("news")
        writers = [corpus.ingest(document(f"a{number}")) for number in range(10)]
        await asyncio.gather(*writers, *(corpus.most_similar("storm") for _ in range(150)))
        assert len(stored(url)) == 10 and await corpus.verify() == []
        if kind == "engine":
            assert target.pool.checkedout() == 0
            async with target.connect() as connection:
                await add_article(connection, 1)
            assert stored(url, "SELECT id FROM articles") == []


@on_a_loop
async def test_the_loop_runs_during_an_ingest(news, url):
    loop = asyncio.get_running_loop()

    def records():
        answered = threading.Event()
        loop.call_soon_threadsafe(answered.set)
        assert answered.wait(30)
        yield from document("a")

    async with opened("session", url) as session:
        assert (await vecstore.connect_async(session).corpus("news").ingest(records())).added == 1


@pytest.mark.parametrize("kind", ["session", "engine", "url"])
@on_a_loop
async def test_cancelling_stops_a_waiting_ingest_and_undoes_it(news, url, kind):
    async with opened(kind, url) as target, vecstore.connect_async(target) as store:
        corpus = store.corpus("news")
        if kind == "session":
            await add_article(target, 1)
        with psycopg.connect(url) as blocker:
            blocker.execute("LOCK vecstore._vectors")
            task = asyncio.create_task(corpus.ingest(document("a")))
            await until_waiting(url)
            for _ in range(3):
                task.cancel()
                await asyncio.sleep(0)
            with pytest.raises(asyncio.CancelledError):
                await task
        await corpus.ingest(document("b"))
        if kind == "session":
            await target.commit()
            assert stored(url, "SELECT id FROM articles") == [1]
        else:
            assert "interrupted" in stored(url, "SELECT status FROM vecstore.ingests")
    assert (stored(url), news.verify()) == (["b"], [])


@on_a_loop
async def test_waiting_transactions_do_not_starve_the_one_that_they_wait_for(news, url):
    async def ingest_the_same():
        async with opened("psycopg", url) as other:
            return (await vecstore.connect_async(other).corpus("news").ingest(document("a"))).added

    async with opened("psycopg", url) as first:
        joined = vecstore.connect_async(first).corpus("news")
        await joined.ingest(document("a"))
        others = asyncio.gather(*(ingest_the_same() for _ in range(8)))
        await until_waiting(url, 8)
        assert await joined.most_similar("storm")
    assert await others == [0] * 8


@on_a_loop
async def test_the_connection_keeps_its_handlers_statements_and_modes(news, url):
    notices, notifications = [], []
    async with opened("psycopg", url) as connection:
        connection.add_notice_handler(lambda notice: notices.append(notice.message_primary))
        connection.add_notify_handler(lambda _: notifications.append(threading.current_thread()))
        await connection.execute("LISTEN changes")
        await connection.commit()
        await connection.set_isolation_level(psycopg.IsolationLevel.REPEATABLE_READ)
        store = vecstore.connect_async(connection)
        assert await store.sql("SHOW transaction_isolation") == [("repeatable read",)]
        for number in range(8):
            await connection.execute("SELECT %s::integer", [number], prepare=True)
            await store.corpus().ingest(document(f"a{number}"))
            with pytest.raises(vecstore.TermError):
                await store.corpus().get_vector("nonesuch")
        await connection.commit()
        await connection.set_autocommit(True)
        await store.sql("NOTIFY changes")
        gc.collect()
        await connection.execute("DO $$ BEGIN RAISE NOTICE 'mine'; END $$")
    assert (notices, notifications) == (["mine"], [threading.current_thread()])


@on_a_loop
async def test_what_cannot_be_used_is_refused_clearly(url):
    with pytest.raises(vecstore.ArgumentError, match=r"call vecstore\.connect\."):
        vecstore.connect_async(engine_of(url))
    engine = async_engine_of(url, "asyncpg")
    with pytest.raises(vecstore.UnsupportedError, match="psycopg 3"):
        vecstore.connect_async(engine)
    async with AsyncSession(engine) as session:
        with pytest.raises(vecstore.UnsupportedError, match="psycopg 3"):
            await vecstore.connect_async(session).corpus().most_similar("storm")
    await engine.dispose()
