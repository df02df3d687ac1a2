"""The word2vec methods that vecstore is compared with, trained by gensim from pre-tokenized files.

Each writes `YEAR.bin` files for `vecstore import`. All use every core, five passes and terms used five times
or more in the year.
"""

import os
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from gensim.models import KeyedVectors, Word2Vec

from vecstore.read.documents import read_documents
from vecstore.read.options import ReadOptions
from vecstore.read.rejects import stop
from vecstore.settings import TOKENIZER_VERSION
from vecstore.text.tokenizer import tokenize

PASSES, MIN_COUNT = 5, 5
PAPER = {"vector_size": 200, "window": 8, "negative": 5}
SKIP_GRAM = {"vector_size": 128, "window": 5, "negative": 5, "sg": 1}
COMPASS = {"vector_size": 128, "window": 5, "negative": 5}
# gensim ignores the rest of a longer line.
_LINE_TOKENS = 10_000


@dataclass(frozen=True)
class Text:
    """A file of one document a line, and the uses of its terms."""

    path: Path
    counts: Counter[str]


def tokenized_years(corpus: Path, folder: Path) -> dict[str, Text]:
    """The same tokens that vecstore sees."""
    years: dict[str, Text] = {}
    for table in read_documents(corpus, ReadOptions(), epoch="year", timezone="UTC", reject=stop):
        tokens = tokenize(table["text"].combine_chunks().cast(pa.large_string()), "words", TOKENIZER_VERSION)
        words = np.array(tokens.terms, object)[tokens.ids].tolist()
        lines: dict[str, list[str]] = {}
        for starts, (start, end) in zip(table["starts"].to_pylist(), pairwise(tokens.offsets), strict=True):
            lines.setdefault(str(starts.year), []).extend(
                " ".join(words[first : min(first + _LINE_TOKENS, end)]) + "\n"
                for first in range(start, end, _LINE_TOKENS)
            )
        for year, added in lines.items():
            text = years.setdefault(year, Text(folder / f"{year}.txt", Counter()))
            text.counts.update("".join(added).split())
            with text.path.open("a", encoding="utf-8") as file:
                file.writelines(added)
    return dict(sorted(years.items()))


def train_apart(years: dict[str, Text], folder: Path, parameters: dict[str, int]) -> None:
    for year, text in years.items():
        trained(text, parameters).wv.save_word2vec_format(str(folder / f"{year}.bin"), binary=True)


def train_compass(years: dict[str, Text], folder: Path) -> None:
    """CBOW on all years, saved as `static.vec`; then each year from random vectors, on its output layer.

    gensim cannot freeze that layer, so it is put back before every pass.
    """
    whole = Text(folder / "all.txt", sum((text.counts for text in years.values()), Counter()))
    lines = [line for text in years.values() for line in text.path.read_bytes().splitlines(keepends=True)]
    # In order of date, the last years would weigh most.
    whole.path.write_bytes(b"".join(lines[row] for row in np.random.default_rng(0).permutation(len(lines))))
    model = trained(whole, COMPASS)
    model.wv.save_word2vec_format(str(folder / "static.vec"), binary=True)
    outputs, shape = model.syn1neg.copy(), model.wv.vectors.shape
    inputs = np.random.default_rng(0).uniform(-1, 1, shape) / shape[1]
    rates = np.linspace(model.alpha, model.min_alpha, PASSES + 1).tolist()
    for year, text in years.items():
        model.wv.vectors[:] = inputs
        for start, end in pairwise(rates):
            model.syn1neg[:] = outputs
            _train(model, text, epochs=1, start_alpha=start, end_alpha=end)
        terms = [term for term, count in text.counts.most_common() if count >= MIN_COUNT]
        vectors = KeyedVectors(model.vector_size)
        vectors.add_vectors(terms, model.wv[terms])
        vectors.save_word2vec_format(str(folder / f"{year}.bin"), binary=True)


def trained(text: Text, parameters: dict[str, int]) -> Any:
    model = Word2Vec(**{"min_count": MIN_COUNT, **parameters}, workers=os.cpu_count())
    model.build_vocab_from_freq(text.counts)
    _train(model, text, epochs=PASSES)
    return model


def _train(model: Any, text: Text, **schedule: float) -> None:
    model.train(corpus_file=str(text.path), total_words=text.counts.total(), **schedule)
