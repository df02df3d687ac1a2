"""vecstore inside an application: python -m benchmarks.application CORPUS.jsonl

Times a Python call against the same SQL, and one more document against a plain INSERT of it. Then counts
the queries that fail under eight readers and a writer.
"""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import count, cycle, islice
from pathlib import Path
from typing import Any

import click
import psycopg
from sqlalchemy import Engine, create_engine
from sqlalchemy.orm import Session

import vecstore
from benchmarks.common import median_seconds, scratch_store, uncompressed
from vecstore.embedded.default import resolve_url

CORPUS = "benchmark"
READERS = 8
WORDS = 500
Document = dict[str, Any]


def new_documents(store: vecstore.Store) -> Iterator[Document]:
    """Stretches of the latest epoch's own text, each under a new id."""
    rows = store.sql(
        "SELECT date, text FROM vecstore.documents"
        " WHERE epoch = (SELECT epoch FROM vecstore.epochs ORDER BY sort_key DESC LIMIT 1) ORDER BY id"
    )
    words = cycle(" ".join(text for _, text in rows).split())
    for number in count():
        yield {"id": f"added-{number}", "date": rows[0][0], "text": " ".join(islice(words, WORDS))}


def compare_calls(store: vecstore.Store, engine: Engine, url: str, word: str, epoch: str) -> None:
    calls = [("get_vector", [word, epoch]), ("most_similar", [word, epoch]), ("most_similar", [word, "all"])]
    with psycopg.connect(url, autocommit=True) as connection, Session(engine) as session:

        def in_sql(name: str, arguments: list[str]) -> object:
            return connection.execute(f"SELECT * FROM vecstore.{name}(%s, %s)", arguments).fetchall()

        ways = {"URL": store, "Engine": vecstore.connect(engine), "Session": vecstore.connect(session)}
        for name, arguments in calls:
            methods = [partial(getattr(each.corpus(CORPUS), name), *arguments) for each in ways.values()]
            peer, *ours = median_seconds(partial(in_sql, name, arguments), *methods, repeats=101)
            print(f"{name}({', '.join(arguments)}): psycopg {peer * 1000:.2f} ms")
            for way, taken in zip(ways, ours, strict=True):
                print(f"  {way:<8}{(taken - peer) * 1000:+.2f} ms, {taken / peer:.2f} times")


def compare_additions(store: vecstore.Store, engine: Engine, url: str, documents: Iterator[Document]) -> None:
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("CREATE TABLE articles (id text PRIMARY KEY, date timestamptz, text text)")
        peer, *ours = median_seconds(
            lambda: connection.execute(
                "INSERT INTO articles VALUES (%(id)s, %(date)s, %(text)s)", next(documents)
            ),
            lambda: store.corpus(CORPUS).ingest([next(documents)]),
            lambda: add_in_session(engine, next(documents)),
            repeats=31,
        )
    print(f"one document of {WORDS} words, committed: a plain INSERT {peer * 1000:.2f} ms")
    for way, taken in zip(["URL", "Session"], ours, strict=True):
        print(f"  {way:<8}{taken * 1000:.1f} ms, {taken / peer:.0f} times")


def add_in_session(engine: Engine, document: Document) -> None:
    with Session(engine) as session, session.begin():
        vecstore.connect(session).corpus(CORPUS).ingest([document])


def repeat(works: list[Callable[[], object]], deadline: float) -> tuple[int, list[str]]:
    """How many calls were made, and the errors of those that failed."""
    made, errors = 0, []
    for work in cycle(works):
        if time.monotonic() > deadline:
            break
        made += 1
        try:
            work()
        except Exception as error:
            errors.append(repr(error))
    return made, errors


def read_while_writing(
    engine: Engine, documents: Iterator[Document], word: str, epoch: str, duration: float
) -> None:
    """Each reader has a session of its own, in which vecstore retries nothing."""
    deadline = time.monotonic() + duration

    def read() -> tuple[int, list[str]]:
        with closing(Session(engine)) as session:
            corpus = vecstore.connect(session).corpus(CORPUS)
            works: list[Callable[[], object]] = [
                lambda: corpus.most_similar(word),
                lambda: corpus.most_similar(word, epoch),
                lambda: corpus.timeline(word),
                lambda: corpus.examples(word, epoch),
            ]
            return repeat([partial(committed, session, work) for work in works], deadline)

    with ThreadPoolExecutor(READERS) as threads:
        readers = [threads.submit(read) for _ in range(READERS)]
        writes, write_errors = repeat([lambda: add_in_session(engine, next(documents))], deadline)
    queries = sum(reader.result()[0] for reader in readers)
    errors = [error for reader in readers for error in reader.result()[1]]
    print(f"{READERS} readers and a writer for {duration:g} s:")
    print(f"  {len(errors)} of {queries:,} queries failed, and {len(write_errors)} of {writes:,} writes")
    for error in sorted({*errors, *write_errors}):
        print(f"  {error}")


def committed(session: Session, work: Callable[[], object]) -> None:
    with session.begin():
        work()


@click.command(help=__doc__)
@click.argument("path", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--seconds", default=20.0, help="How long the readers and the writer run.")
def main(path: Path, seconds: float) -> None:
    with scratch_store() as (store, folder):
        print(store.corpus(CORPUS).ingest(uncompressed(path, folder)))
        url = resolve_url()
        engine = create_engine(url.replace("postgresql:", "postgresql+psycopg:"), pool_size=READERS + 1)
        [(epoch,)] = store.sql("SELECT epoch FROM vecstore.epochs ORDER BY sort_key DESC LIMIT 1")
        [(word,)] = store.sql(
            "SELECT term FROM vecstore.space(%s) ORDER BY count DESC OFFSET 50 LIMIT 1", [epoch]
        )
        documents = new_documents(store)
        compare_calls(store, engine, url, word, epoch)
        compare_additions(store, engine, url, documents)
        read_while_writing(engine, documents, word, epoch, seconds)
        print(f"verify: {len(store.corpus(CORPUS).verify())} rows differ")
        engine.dispose()


if __name__ == "__main__":
    main()
