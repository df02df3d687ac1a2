"""Read-only models over the public views. A column has its name in SQL; a relationship ends in _row(s)."""

from datetime import datetime
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import BigInteger, DateTime, ForeignKey, ForeignKeyConstraint, MetaData, Text, event, inspect
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.ext.asyncio import AsyncAttrs
from sqlalchemy.orm import DeclarativeBase, Mapped, WriteOnlyMapped, mapped_column, relationship

from vecstore.db.version import SCHEMA
from vecstore.errors import UnsupportedError
from vecstore.orm.vector import VectorType


class View(AsyncAttrs, DeclarativeBase):
    """The metadata is apart from the application's, whose `create_all` and autogenerate never see it."""

    metadata = MetaData(schema=SCHEMA)
    type_annotation_map: ClassVar[dict[Any, Any]] = {str: Text, datetime: DateTime(timezone=True)}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, inspect(self).identity or ()))})"


def _in_epoch() -> ForeignKeyConstraint:
    return ForeignKeyConstraint(["corpus", "epoch"], ["epochs.corpus", "epochs.epoch"])


class Corpus(View):
    """A corpus's settings and size."""

    __tablename__ = "corpora"

    name: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[str]
    epoch: Mapped[str]
    timezone: Mapped[str]
    tokenizer: Mapped[str]
    tokenizer_version: Mapped[int]
    seeds: Mapped[str]
    dim: Mapped[int]
    window: Mapped[int | None]
    stop_words: Mapped[str]
    order: Mapped[bool]
    phrases: Mapped[bool]
    split: Mapped[int | None]
    frozen: Mapped[bool]
    seed_version: Mapped[int]
    learned_tokens: Mapped[int] = mapped_column(BigInteger)
    documents: Mapped[int | None] = mapped_column(BigInteger)
    tokens: Mapped[int | None] = mapped_column(BigInteger)
    created: Mapped[datetime]
    topic_dim: Mapped[int]
    topic_window: Mapped[int]

    epoch_rows: Mapped[list["Epoch"]] = relationship(viewonly=True, order_by="Epoch.sort_key")
    term_rows: WriteOnlyMapped["Term"] = relationship(viewonly=True)
    document_rows: WriteOnlyMapped["Document"] = relationship(viewonly=True)


class Epoch(View):
    """An epoch that holds documents. Order by `sort_key`."""

    __tablename__ = "epochs"

    corpus: Mapped[str] = mapped_column(ForeignKey(Corpus.name), primary_key=True)
    epoch: Mapped[str] = mapped_column(primary_key=True)
    sort_key: Mapped[str]
    starts: Mapped[datetime | None] = mapped_column(DateTime)
    documents: Mapped[int | None] = mapped_column(BigInteger)
    tokens: Mapped[int | None] = mapped_column(BigInteger)
    terms: Mapped[int] = mapped_column(BigInteger)

    corpus_row: Mapped[Corpus] = relationship(viewonly=True)
    vector_rows: WriteOnlyMapped["TermVector"] = relationship(viewonly=True)
    document_rows: WriteOnlyMapped["Document"] = relationship(viewonly=True)


class Term(View):
    """A term, and its uses in the whole corpus."""

    __tablename__ = "terms"

    corpus: Mapped[str] = mapped_column(ForeignKey(Corpus.name), primary_key=True)
    term: Mapped[str] = mapped_column(primary_key=True)
    count: Mapped[int | None] = mapped_column(BigInteger)

    corpus_row: Mapped[Corpus] = relationship(viewonly=True)
    vector_rows: Mapped[list["TermVector"]] = relationship(
        viewonly=True, order_by="(TermVector.epoch, TermVector.facet)"
    )


class TermVector(View):
    """A term's uses and summed vector in one epoch and facet."""

    __tablename__ = "term_vectors"
    __table_args__ = (_in_epoch(), ForeignKeyConstraint(["corpus", "term"], ["terms.corpus", "terms.term"]))

    corpus: Mapped[str] = mapped_column(ForeignKey(Corpus.name), primary_key=True)
    epoch: Mapped[str] = mapped_column(primary_key=True)
    facet: Mapped[str] = mapped_column(primary_key=True)
    term: Mapped[str] = mapped_column(primary_key=True)
    count: Mapped[int | None] = mapped_column(BigInteger)
    vector: Mapped[NDArray[np.float32]] = mapped_column(VectorType)

    corpus_row: Mapped[Corpus] = relationship(viewonly=True)
    epoch_row: Mapped[Epoch] = relationship(viewonly=True)
    term_row: Mapped[Term] = relationship(viewonly=True)


class Document(View):
    """A stored document. `text` and `fields` load when asked for, so that any reader can load the rest."""

    __tablename__ = "documents"
    __table_args__ = (_in_epoch(),)

    corpus: Mapped[str] = mapped_column(ForeignKey(Corpus.name), primary_key=True)
    id: Mapped[str] = mapped_column(primary_key=True)
    date: Mapped[datetime | None]
    epoch: Mapped[str]
    facet: Mapped[str]
    tokens: Mapped[int]
    text: Mapped[str] = mapped_column(deferred=True)
    fields: Mapped[dict[str, Any] | None] = mapped_column(JSONB, deferred=True)

    corpus_row: Mapped[Corpus] = relationship(viewonly=True)
    epoch_row: Mapped[Epoch] = relationship(viewonly=True)


@event.listens_for(View, "before_insert", propagate=True)
@event.listens_for(View, "before_update", propagate=True)
@event.listens_for(View, "before_delete", propagate=True)
def _refuse(mapper: object, connection: object, row: View) -> None:
    raise UnsupportedError(
        f"vecstore's {type(row).__name__} is read-only",
        "Change a corpus through vecstore.connect(session).corpus(NAME): ingest, retract, rebuild or drop.",
    )
