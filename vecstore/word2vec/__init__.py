"""Corpora of one word2vec space per epoch, and files of word vectors. Only `train` needs gensim."""

from vecstore.word2vec.exporting import export
from vecstore.word2vec.importing import import_vectors
from vecstore.word2vec.training import train

__all__ = ["export", "import_vectors", "train"]
