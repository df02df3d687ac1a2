"""Four writers, a reader and random kills must end in the same rows as one serial ingest.

python -m benchmarks.faults [PATH] [--kills 50]

PATH is JSON Lines with an id, a date and a text. Without it, text is generated.
"""

import argparse
import json
import logging
import multiprocessing
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection as Pipe
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np
import psutil
import psycopg

import vecstore
from benchmarks.common import scratch_store, uncompressed
from vecstore.embedded.home import Home
from vecstore.embedded.processes import find_postmaster
from vecstore.embedded.server import Server
from vecstore.jobs import rounds
from vecstore.jobs import writer as batch_writer

WRITERS = 4
# Small, so that every job is several transactions on several threads.
_BATCH_BYTES = 64 << 10
_SERVER_SHARE = 0.3
_WRITING = """
    SELECT DISTINCT application_name, backend_xid::text FROM pg_stat_activity JOIN pg_locks USING (pid)
    WHERE application_name LIKE 'writer%' AND backend_xid IS NOT NULL AND mode = 'RowExclusiveLock'
      AND relation IN ('vecstore._vectors'::regclass, 'vecstore._documents'::regclass)"""
_SIZES = """
    SELECT corpus.documents, stored.documents, corpus.tokens, stored.tokens,
        (SELECT coalesce(sum(count), 0) FROM vecstore.terms WHERE corpus = name),
        (SELECT coalesce(sum(count), 0) FROM vecstore.term_vectors WHERE corpus = name)
    FROM vecstore.corpora AS corpus, LATERAL (
        SELECT count(*) AS documents, coalesce(sum(tokens), 0) AS tokens
        FROM vecstore.documents WHERE corpus = name) AS stored
    WHERE name = 'faulty'"""
_FINGERPRINT = """
    WITH corpus AS (SELECT id FROM vecstore._corpora WHERE name = %s), line AS (
        -- Which rollups exist depends on the order of the input. `verify` checks them, and the token arrays.
        SELECT (kind, CASE kind WHEN 'cell' THEN epoch END, facet, documents, tokens, part.weight,
            md5(vector_sum::text), term, count, stored.weight,
            weight_squares, squares, md5(vector_send(stored.stored)), residue)::text AS line
        FROM vecstore._parts AS part JOIN vecstore._rows AS stored ON part_id = id
        WHERE corpus_id = (TABLE corpus) AND kind <> 'rollup'
        UNION ALL
        SELECT (id, digest, tokens, moment, epoch, facet, md5(text))::text
        FROM vecstore._documents WHERE corpus_id = (TABLE corpus) AND text IS NOT NULL)
    SELECT count(*), md5(string_agg(md5(line), '' ORDER BY md5(line))) FROM line"""


@dataclass
class Report:
    """A kill is `in_writes` if a transaction that had begun to write documents or sums never committed."""

    documents: int
    job_kills: int = 0
    server_kills: int = 0
    in_writes: int = 0
    reads: int = 0
    torn_reads: int = 0
    logged_as_added: int = 0
    rows: int = 0
    identical: bool = False
    differences: int = 0

    @property
    def passed(self) -> bool:
        exact = self.identical and not self.differences and self.logged_as_added == self.documents
        return exact and not self.torn_reads


def fingerprint(store: vecstore.Store, corpus: str) -> tuple[Any, ...]:
    """The number and a hash of all that a corpus stores: cells, summaries and documents."""
    return tuple(store.sql(_FINGERPRINT, [corpus])[0])


def generated(documents: int, words: int, seed: int = 0) -> list[dict[str, str]]:
    """Documents of twenty years, whose words follow Zipf's law."""
    draw = np.random.default_rng(seed)
    return [
        {
            "id": f"d{number}",
            "date": f"{1990 + draw.integers(20)}-{draw.integers(1, 13):02}-15",
            "text": " ".join(f"w{rank}" for rank in draw.zipf(1.4, words) % 20_000),
        }
        for number in range(documents)
    ]


def run(server: Server, url: str, lines: list[bytes], folder: Path, kills: int, seed: int = 0) -> Report:
    """The documents come in waves. In each, every document goes to two or more writers."""
    chance, report, done = random.Random(seed), Report(len(lines)), Event()
    (folder / "all.jsonl").write_bytes(b"\n".join(lines))
    with vecstore.connect(url) as store, ThreadPoolExecutor(1) as pool:
        store.corpus("serial").ingest(folder / "all.jsonl")
        writers = [_Writer(url, f"writer{number}", folder) for number in range(WRITERS)]
        reader = pool.submit(_read_until, done, url, report)
        # A wave may be over before its kill, so there are some to spare.
        waves = kills + kills // 5 + 1
        try:
            for wave in range(waves):
                shares: list[list[bytes]] = [[] for _ in writers]
                for line in lines[wave::waves]:
                    for share in chance.sample(shares, chance.randint(2, WRITERS)):
                        share.append(line)
                for writer, share in zip(writers, shares, strict=True):
                    writer.path.write_bytes(b"\n".join(chance.sample(share, len(share))))
                    writer.wait()
                for writer in writers:
                    writer.begin()
                while report.job_kills + report.server_kills < min(wave + 1, kills):
                    if not _kill_one(server, url, writers, chance, report):
                        break
                for writer in writers:
                    writer.wait()
        finally:
            done.set()
            for writer in writers:
                writer.kill()
        reader.result()

    with vecstore.connect(url) as store:
        serial, faulty = fingerprint(store, "serial"), fingerprint(store, "faulty")
        report.rows, report.identical = faulty[0], faulty == serial
        report.differences = len(store.corpus("faulty").verify())
        [(added,)] = store.sql("SELECT sum(added) FROM vecstore.ingests WHERE corpus = 'faulty'")
        report.logged_as_added = int(added)
    return report


class _Writer:
    """A process that ingests its file whenever it is told to, and answers when it is ready for more."""

    def __init__(self, url: str, name: str, folder: Path) -> None:
        self.name, self.path, self._url = name, folder / f"{name}.jsonl", f"{url}&application_name={name}"
        self.start()

    def start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_write, args=(self._url, self.path, theirs), daemon=True)
        self._process.start()
        theirs.close()
        self._answer_due = True

    @property
    def busy(self) -> bool:
        return self._answer_due and not self._pipe.poll()

    def begin(self) -> None:
        self.wait()
        self._pipe.send(None)
        self._answer_due = True

    def wait(self) -> None:
        """Raises EOFError if the job failed."""
        if self._answer_due:
            self._pipe.recv()
        self._answer_due = False

    def kill(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()


def _write(url: str, path: Path, pipe: Pipe) -> None:
    rounds.BATCH_BYTES = batch_writer.PRESUMMED_BYTES = _BATCH_BYTES
    corpus = vecstore.connect(url).corpus("faulty")
    logging.disable()
    while True:
        pipe.send(None)
        pipe.recv()
        corpus.ingest(path, seeds="corpus:serial")


def _kill_one(
    server: Server, url: str, writers: list[_Writer], chance: random.Random, report: Report
) -> bool:
    """Kill a job or the server at a random moment of writing. False if the writers finish first."""
    sightings = chance.randint(1, 30)
    with psycopg.connect(url, autocommit=True) as connection:
        while sightings:
            if not any(writer.busy for writer in writers):
                return False
            time.sleep(0.003)
            writing = connection.execute(_WRITING).fetchall()
            sightings -= bool(writing)

    if report.server_kills < _SERVER_SHARE * (report.job_kills + report.server_kills):
        postmaster = find_postmaster(server.home.data)
        assert postmaster
        for process in [*postmaster.children(), postmaster]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        report.server_kills += 1
        server.start()
    else:
        victim = {writer.name: writer for writer in writers}[chance.choice(writing)[0]]
        writing = [each for each in writing if each[0] == victim.name]
        victim.kill()
        report.job_kills += 1
        victim.start()
        victim.begin()
    report.in_writes += any(_never_committed(url, transaction) for _, transaction in writing)
    return True


def _never_committed(url: str, transaction: str) -> bool:
    """A crash may make the server forget an id, or give it out again, which can only lower the count."""
    status = "in progress"
    with psycopg.connect(url, autocommit=True) as connection, suppress(psycopg.errors.InvalidParameterValue):
        while status == "in progress":
            time.sleep(0.01)
            [(status,)] = connection.execute("SELECT pg_xact_status(%s::xid8)", [transaction]).fetchall()
    return status != "committed"


def _read_until(done: Event, url: str, report: Report) -> None:
    """Documents, totals and cells are stored apart, so half a batch would make their sizes differ."""
    while not done.wait(0.05):
        with suppress(psycopg.OperationalError), psycopg.connect(url) as connection:
            for documents, stored, *tokens in connection.execute(_SIZES):
                report.reads += 1
                report.torn_reads += documents != stored or len(set(tokens)) > 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("path", nargs="?", type=Path)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with scratch_store() as (_, folder):
        if arguments.path:
            lines = uncompressed(arguments.path, folder).read_bytes().splitlines()
        else:
            lines = [json.dumps(each).encode() for each in generated(200 * arguments.kills, 300)]
        home = Home.from_environment()
        report = run(Server(home), home.url(), lines, folder, arguments.kills, arguments.seed)
    print(f"kills: {report.job_kills} of jobs and {report.server_kills} of the server")
    print(f"kills that cut a write short: {report.in_writes}")
    print(f"reads that saw half a batch: {report.torn_reads} of {report.reads:,}")
    print(f"documents logged as added: {report.logged_as_added:,} of {report.documents:,}")
    print(f"{report.rows:,} rows, {'identical to' if report.identical else 'NOT those of'} a serial ingest")
    print(f"differences found by verify: {report.differences}")
    sys.exit(not report.passed)


if __name__ == "__main__":
    main()
