"""A small corpus and a host's table, for the tests of vecstore inside an application."""

import random

import psycopg
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import URL, create_engine
from sqlalchemy.ext.asyncio import create_async_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

import vecstore
from vecstore.api.analyses import FUNCTIONS

SETTINGS = {"seeds": "hashed", "dim": 16, "stop_words": "none"}
WEATHER = ["storm", "rain", "wind", "flood", "cloud", "coast"]
MONEY = ["bank", "loan", "rate", "price", "trade", "debt"]
CALLS = {
    "space": ("2001",),
    "get_vector": ("storm",),
    "embed": (["storm", "rain"],),
    "similarity": ("storm", "rain"),
    "scale": ([1.0, 2.0], 0.5),
    "most_similar": ("storm", 2001),
    "nearest": ([1.0] * 16,),
    "analogy": ("storm", "2001", "2002"),
    "equivalents": ("storm", "2001"),
    "trajectory": ("storm",),
    "timeline": ("storm",),
    "drift": ("2001", "2004"),
    "explain_drift": ("storm", "2001", "2004"),
    "change_points": ("storm",),
    "emerging": ("2001", "2004"),
    "association": (["storm"], ["rain"], ["bank"]),
    "association_tally": (["storm"], ["rain"], ["bank"]),
    "positional": ("storm",),
    "fill": ("storm ?",),
    "examples": ("storm",),
    "neighbours": (["storm", "bank"],),
    "similarities": ("storm", ["rain"]),
    "uses": ("storm", "2001", 5),
    "senses": ("storm",),
    "sense_shares": ("storm",),
    "drivers": ("storm", "2001", "2004"),
    "compare": (["storm"], "epoch", ["2001"], ["2004"], "all", "none"),
    "to_term": ("Storm’s",),
    "corpus_name": (),
    "sizes": (),
    "fields": (),
    "frequency": ("storm",),
    "near_spellings": ("strom",),
    "save_period": ("early", "2001..2002"),
    "drop_period": ("early",),
    "save_group": ("none", [""]),
    "drop_group": ("none",),
}
ANALYSES = {name: arguments for name, arguments in CALLS.items() if not name.startswith(("save_", "drop_"))}
NEED_TEXT = {"examples", "uses", "senses", "sense_shares", "drivers", "compare", "fields"}


class Host(DeclarativeBase):
    pass


class Article(Host):
    __tablename__ = "articles"

    id: Mapped[int] = mapped_column(primary_key=True)
    topic: Mapped[str] = mapped_column(default="storm")
    year: Mapped[int] = mapped_column(default=2001)


def documents(count=160, prefix="d"):
    chance = random.Random(prefix)
    for number in range(count):
        year = 2001 + number // 2 % 4
        words = [WEATHER, MONEY + ["storm", "crypto"] * (year == 2004)][number % 2]
        yield {
            "id": f"{prefix}{number}",
            "date": f"{year}-03-04",
            "text": " ".join(chance.choices(words, k=30)),
        }


def document(id, text="storm and hail", date="2001-05-06"):
    return [{"id": id, "date": date, "text": text}]


def fill(url):
    """Makes the corpus `news` and the host's table."""
    with vecstore.connect(url) as store:
        store.corpus("news").ingest(documents(), order=True, **SETTINGS)
    engine = engine_of(url)
    Host.metadata.create_all(engine)
    engine.dispose()
    return url


def stored(url, statement="SELECT id FROM vecstore.documents WHERE id NOT LIKE 'd%' ORDER BY id"):
    """What is committed."""
    with psycopg.connect(url) as connection:
        return [value for (value,) in connection.execute(statement)]


def alchemy_url(url, driver="psycopg"):
    parts = conninfo_to_dict(url)
    user, database, password = parts.pop("user"), parts.pop("dbname"), parts.pop("password", None)
    return URL.create(f"postgresql+{driver}", user, password, database=database, query=parts)


def engine_of(url, driver="psycopg", **options):
    return create_engine(alchemy_url(url, driver), **options)


def async_engine_of(url, driver="psycopg", **options):
    return create_async_engine(alchemy_url(url, driver), **options)


def answers(corpus, calls=ANALYSES):
    found = {name: plain(getattr(corpus, name)(*arguments)) for name, arguments in calls.items()}
    # A space is in no order.
    return {name: sorted(rows) if name == "space" else rows for name, rows in found.items()}


def plain(value):
    """Comparable with ==. A vector keeps its dtype, so that a list or a string cannot pass for one."""
    if hasattr(value, "dtype"):
        return str(value.dtype), value.tolist()
    if isinstance(value, float):
        return round(value, 6)
    return [plain(each) for each in value] if isinstance(value, list | tuple) else value


def test_the_calls_cover_every_function():
    assert CALLS.keys() == FUNCTIONS.keys()
