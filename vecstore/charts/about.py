"""What a chart must know about its corpus."""

from typing import NamedTuple

from vecstore.api.corpus import Corpus
from vecstore.api.store import Store


class About(NamedTuple):
    name: str
    epoch: str
    additive: bool


def about(corpus: Corpus) -> About:
    statement = "SELECT name, epoch, kind <> 'word2vec' FROM vecstore.corpora WHERE name = %s"
    return About(*Store(corpus.database).sql(statement, [corpus.corpus_name()])[0])
