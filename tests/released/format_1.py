"""A small store of format 1, and the questions put to it.

Run with release 0.1 (commit e2717b6) on the path, this file writes the dump and the answers beside it.
No later release can write them, so they never change.
"""

import json
import lzma
import random
import re
import subprocess
import tempfile
from contextlib import chdir
from pathlib import Path

DUMP = Path(__file__).with_name("format_1.sql.xz")
ANSWERS = Path(__file__).with_name("format_1.json")
READER, TEXT_READER, WRITER, ANALYST = ROLES = ("old_reader", "old_text_reader", "old_writer", "old_analyst")
TOPICS = {
    "sea": ["harbour", "tide", "sail", "anchor", "gull", "wave", "café", "o'clock"],
    "bank": ["loan", "price", "ledger", "profit", "debt", "tax", "long-term", "u.s."],
}
RETRACTED = "1992-3"


def documents(years=range(1990, 1996), per_year=24):
    """`current` leaves the sea for the bank in 1993. Each document has one word of its own."""
    for year in years:
        chance = random.Random(year)
        for number in range(per_year):
            topic = list(TOPICS)[number % 2]
            words = chance.choices(TOPICS[topic] * 2 + ["the", "of", "and"] * 3, k=30)
            if (topic == "sea") == (year < 1993):
                words.insert(chance.randrange(30), "Current")
            words.insert(chance.randrange(30), f"only{year}x{number}")
            if number % 24 == 0:
                words += ["Port", "Authority", "the", "Port", "Authority"]
            # Half of the dates have an offset, which format 1 marked by a precision of 7.
            date = f"{year}-{number % 12 + 1:02}-15" + ("T23:30:00+02:00" if number % 4 < 2 else "")
            side = ("north", "south")[number // 2 % 2]
            yield {"id": f"{year}-{number}", "date": date, "side": side, "text": " ".join(words) + "."}


USER_VIEWS = """
    CREATE VIEW reports.changed AS
        SELECT term, count_before, count_after FROM vecstore.drift('early', '1993..', corpus => 'learned');
    CREATE VIEW reports.most_used AS SELECT * FROM reports.changed ORDER BY count_after DESC, term LIMIT 3;
    CREATE VIEW reports.near WITH (security_barrier) AS
        SELECT * FROM vecstore.analogy('current', '1990', '1995', corpus => 'learned');
    CREATE VIEW reports.sizes AS SELECT corpus, epoch, documents FROM vecstore.epochs;
    CREATE MATERIALIZED VIEW reports.series AS SELECT * FROM vecstore.timeline('tide', corpus => 'learned');
    CREATE UNIQUE INDEX series_by_period ON reports.series (period);
    COMMENT ON VIEW reports.changed IS 'For the weekly report';
    GRANT USAGE ON SCHEMA reports TO old_reader;
    GRANT SELECT ON reports.changed, reports.most_used, reports.near, reports.series TO old_reader;
"""
_EACH_SUMMED = [
    "SELECT md5(string_agg(concat_ws(' ', epoch, facet, term, count, vector), ','"
    " ORDER BY epoch, facet, term)) FROM vecstore.term_vectors WHERE corpus = {}",
    "SELECT md5(string_agg(concat_ws(' ', id, extract(epoch FROM date), epoch, facet, tokens, text), ','"
    " ORDER BY id)) FROM vecstore.documents WHERE corpus = {}",
    "SELECT facet, documents, tokens FROM vecstore.facets WHERE corpus = {} ORDER BY 1",
    "SELECT vecstore.get_vector('current', corpus => {})::text",
    "SELECT vecstore.get_vector('current', '1991..1994@north', {})::text",
    "SELECT rank, term, similarity, count FROM vecstore.most_similar('current', '1993..', 4, corpus => {})",
    "SELECT vecstore.similarity('tide', 'loan', '1990..1992', {})",
    "SELECT term, drift, similarity, count_before, count_after"
    " FROM vecstore.drift('..1992', '1993..', ARRAY['current', 'tide'], corpus => {}) ORDER BY term",
    "SELECT period, count, per_million, norm FROM vecstore.timeline('current', '2 years', {})",
]
QUESTIONS = [
    *(question.format(f"'{name}'") for name in ("learned", "hashed") for question in _EACH_SUMMED),
    'SELECT name, kind, epoch, timezone, tokenizer, tokenizer_version, seeds, dim, "window", stop_words,'
    ' "order", phrases, split, frozen, seed_version, documents, tokens FROM vecstore.corpora ORDER BY 1',
    "SELECT corpus, epoch, documents, tokens, terms FROM vecstore.epochs"
    " WHERE corpus <> 'hashed' ORDER BY corpus, sort_key",
    "SELECT corpus, name, period FROM vecstore.saved_periods ORDER BY 1, 2",
    "SELECT corpus, action, status, added, retracted FROM vecstore.ingests ORDER BY id",
    "SELECT corpus, term, count FROM vecstore.terms WHERE term ~ '^(port|u$|tide)' ORDER BY 1, 2",
    "SELECT vecstore.get_vector('Port Authority', 'early', 'learned')::text",
    "SELECT vecstore.get_vector('tide', 'northern', 'hashed')::text",
    "SELECT vecstore.get_vector('tide', 'first', 'labels')::text",
    "SELECT rank, term, score FROM vecstore.positional('port', 1, topn => 2, corpus => 'hashed')",
    "SELECT rank, term, similarity, count FROM vecstore.most_similar('tide', '1991', 3, corpus => 'trained')",
    "SELECT rank, term, similarity, count FROM vecstore.most_similar('tide', '2001', corpus => 'imported')",
    "SELECT term, drift FROM vecstore.drift('2000', '2001', corpus => 'imported') ORDER BY term",
    "SELECT * FROM reports.most_used",
    "SELECT count(*) FROM reports.near",
    "SELECT count(*) FROM reports.sizes",
    "SELECT period, count FROM reports.series ORDER BY 1",
]


def _fill(url, admin_url):
    import psycopg

    import vecstore
    import vecstore.migrate
    from vecstore.word2vec import import_vectors, train

    with vecstore.connect(url) as store, psycopg.connect(admin_url, autocommit=True) as admin:
        learned, hashed, labels = map(store.corpus, ("learned", "hashed", "labels"))
        learned.ingest(documents(), facet="side", dim=16, phrases=True, timezone="Europe/Paris")
        learned.retract([RETRACTED])
        learned.save_period("early", "..1992")
        settings = {"seeds": "hashed", "dim": 16, "stop_words": "top:2", "order": True, "epoch": "quarter"}
        hashed.ingest(documents(range(1990, 1995)), facet="side", **settings)
        hashed.save_period("northern", "1990..1995,!1991@north")
        labelled = [each | {"date": f"t{int(each['id'][3]) * 5}"} for each in documents(range(1990, 1993), 4)]
        labels.ingest(labelled, epoch="label", seeds="corpus:learned")
        labels.save_period("first", "t0..t5")
        train(store.corpus("trained"), "learned", step="year", dim=8)
        for year, tide in (("2000", "1 0.1"), ("2001", "0.1 1")):
            Path(f"{year}.txt").write_text(f"3 2\ntide {tide}\nsail 1 0\nloan 0 1\n")
        import_vectors(store.corpus("imported"), ["2000.txt", "2001.txt"])
        # While another transaction holds the total, this ingest leaves its increments unfolded.
        with admin.transaction():
            admin.execute("SELECT FROM vecstore._parts WHERE role = 'total' FOR UPDATE")
            hashed.ingest(documents([1995]), facet="side")

        for role, level in zip(ROLES, ("read", "text", "write", "read"), strict=True):
            admin.execute(f"CREATE ROLE {role} LOGIN")
            vecstore.migrate.grant(url, role, level)
        admin.execute(f"CREATE SCHEMA reports AUTHORIZATION {ANALYST}; SET ROLE {ANALYST}; {USER_VIEWS}")
        admin.execute("RESET ROLE")
        return {question: admin.execute(question).fetchall() for question in QUESTIONS}


def _write():
    from vecstore.db.programs import find_program
    from vecstore.db.throwaway import throwaway_server

    with throwaway_server() as server, tempfile.TemporaryDirectory() as folder, chdir(folder):
        url = server.create_database()
        answers = _fill(url, server.admin_url(url))
        command = [find_program("pg_dump"), "--rows-per-insert=500", server.admin_url(url)]
        dump = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    # Only psql reads the first, and only Postgres 17 and later the second.
    dump = re.sub(r"(?m)^(\\(un)?restrict .*|SET transaction_timeout.*)\n", "", dump)
    DUMP.write_bytes(lzma.compress(dump.encode()))
    lines = (f"{json.dumps(question)}:\n  {json.dumps(rows)}" for question, rows in answers.items())
    ANSWERS.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    _write()
