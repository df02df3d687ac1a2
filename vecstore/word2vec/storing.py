"""Makes a word2vec corpus from one space for each epoch."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from vecstore.api.corpus import Corpus
from vecstore.api.rows import Rows
from vecstore.db.database import Connection, query, transaction
from vecstore.db.disk import require_room
from vecstore.errors import ArgumentError, CorpusError
from vecstore.jobs.runs import logged_run
from vecstore.read.space import Space
from vecstore.settings import Settings, check_corpus_name
from vecstore.storage.corpora import StoredCorpus, insert_corpus
from vecstore.storage.deltas import open_deltas
from vecstore.storage.word2vec import finish_corpus, insert_space, to_terms


@dataclass(frozen=True)
class Epoch:
    """Without `starts`, `name` is a label. The sizes are None where they are unknown."""

    name: str
    starts: datetime | None
    documents: int | None = None
    tokens: int | None = None


class SpaceWriter:
    def __init__(self, connection: Connection, corpus: StoredCorpus) -> None:
        self.connection, self._corpus = connection, corpus

    def normalised(self, space: Space) -> Space:
        """With each word spelled as a query for it is."""
        return space.renamed(to_terms(self.connection, self._corpus, space.terms))

    def add(self, epoch: Epoch, space: Space) -> None:
        require_room(self.connection)
        label = None if epoch.starts else epoch.name
        delta = open_deltas(
            self.connection, self._corpus, [epoch.starts], [label], [""], [epoch.documents], [epoch.tokens]
        )
        insert_space(self.connection, delta, space.terms, space.vectors, space.counts)

    def finish(self) -> Rows[tuple[str, int]]:
        """Returns each epoch's number of terms."""
        finish_corpus(self.connection, self._corpus)
        statement = "SELECT epoch, terms FROM vecstore.epochs WHERE corpus = %s ORDER BY sort_key"
        return Rows(("epoch", "terms"), query(self.connection, statement, [self._corpus.name]))


@contextmanager
def new_corpus(corpus: Corpus, settings: Settings, action: str, source: str) -> Iterator[SpaceWriter]:
    """One transaction, whose snapshot also holds a source corpus still."""
    if corpus.name is None:
        raise ArgumentError("the new corpus needs a name", "Pass store.corpus(NAME).")
    check_corpus_name(corpus.name)
    with (
        logged_run(corpus.database, corpus.name, action, source),
        transaction(corpus.database, "REPEATABLE READ") as connection,
    ):
        stored = insert_corpus(connection, corpus.name, settings)
        if stored is None:
            raise CorpusError(
                f'corpus "{corpus.name}" exists already', "Choose another name, or `vecstore drop` it first."
            )
        yield SpaceWriter(connection, stored)
