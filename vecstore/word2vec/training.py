"""One word2vec model per epoch, aligned to a root epoch, as in Szymanski 2017."""

import os
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from tqdm import tqdm

from vecstore import limits
from vecstore.api.corpus import Corpus
from vecstore.api.rows import Rows
from vecstore.db.database import Connection, transaction
from vecstore.errors import ArgumentError, InputError, PeriodError, UnsupportedError, VecstoreWarning
from vecstore.read.space import Space
from vecstore.seeds.sample import Sample
from vecstore.settings import Request
from vecstore.storage.corpora import StoredCorpus, get_corpus
from vecstore.storage.documents import Share, read_stored
from vecstore.storage.seeds import load_seeds
from vecstore.storage.word2vec import training_epochs
from vecstore.text.phrases import find_phrases, join_phrases
from vecstore.text.tokenizer import tokenize
from vecstore.text.tokens import Tokens
from vecstore.word2vec.align import Aligner, check_alignment
from vecstore.word2vec.storing import Epoch, new_corpus

# gensim ignores the rest of a longer sentence.
_SENTENCE_TOKENS = 10_000
_TOO_SMALL_HINT = "Use longer epochs (--step), fewer dimensions (--dim) or a lower --min-count."


def train(
    corpus: Corpus,
    source: str | Corpus | None = None,
    *,
    dim: int = 200,
    window: int = 8,
    skip_gram: bool = False,
    negative: int = 5,
    min_count: int = 5,
    passes: int = 5,
    align: str = "regression",
    root: str | None = None,
    step: str | None = None,
    phrases: bool | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> Rows[tuple[str, int]]:
    """Make `corpus` from the documents of `source`, in the same database. Returns each epoch's size.

    Each keyword is the flag of `vecstore train` of the same name.
    """
    check_alignment(align)
    Request({"dim": dim, "window": window})
    workers = min(os.cpu_count() or 1, 8) if workers is None else workers
    positive = {"negative": negative, "min_count": min_count, "passes": passes, "workers": workers}
    for name, value in positive.items():
        most = 2**31 - 1 if name == "min_count" else limits.TRAINING_EFFORT
        if not isinstance(value, int) or not 1 <= value <= most:
            raise ArgumentError(f"{name} cannot be {value!r}", f"Pass a whole number from 1 to {most:,}.")
    model = {"vector_size": dim, "window": window, "sg": int(skip_gram), "negative": negative}
    model |= {"min_count": min_count, "epochs": passes, "workers": workers}

    with transaction(corpus.database) as connection:
        stored = get_corpus(connection, source.name if isinstance(source, Corpus) else source)
        unit, members = _plan(connection, stored, step)
    first = _root(list(members), root)
    settings = replace(
        stored.settings,
        kind="word2vec",
        epoch=unit,
        seeds="none",
        dim=dim,
        window=window,
        stop_words="none",
        order=False,
        phrases=stored.settings.phrases if phrases is None else phrases,
        split=None,
        frozen=True,
    )
    with new_corpus(corpus, settings, "train", f"corpus:{stored.name}") as writer:
        text = _Text(
            writer.connection, stored, _phrases(writer.connection, stored) if settings.phrases else []
        )
        aligner, left_out = None, []
        in_order = sorted(members, key=lambda epoch: epoch != first)
        for epoch in tqdm(
            in_order, "training", unit=" epochs", leave=False, disable=None if progress else True
        ):
            tokens, counts = text.of(members[epoch]).by_frequency()
            vocabulary = tokens.terms[: np.count_nonzero(counts >= min_count)]
            if aligner is None:
                if not vocabulary:
                    raise InputError(
                        f"no term of epoch {epoch.name} is used {min_count} times", _TOO_SMALL_HINT
                    )
                space = _fit(tokens, counts, model)
                aligner = Aligner(space, epoch.name, align)
                writer.add(epoch, space)
            elif obstacle := aligner.obstacle(vocabulary):
                left_out.append((epoch.name, obstacle))
            else:
                writer.add(epoch, aligner.aligned(_fit(tokens, counts, model)))
        if left_out:
            _report(left_out, none_aligned=len(left_out) == len(members) - 1)
        return writer.finish()


@dataclass(frozen=True)
class _Text:
    connection: Connection
    source: StoredCorpus
    phrases: list[str]

    def of(self, epochs: list[str]) -> Tokens:
        """The documents come in the order of their digests: shuffled, and the same on every run."""
        documents = pa.concat_tables(read_stored(self.connection, self.source, Share(epochs))).select(
            ["digest", "text"]
        )
        texts, settings = documents.sort_by("digest")["text"].combine_chunks(), self.source.settings
        tokens = tokenize(texts, settings.tokenizer, settings.tokenizer_version)
        return join_phrases(tokens, self.phrases).cut_at_gaps()


@dataclass(frozen=True)
class _Sentences:
    """Can be read once for each pass. Long documents come in pieces."""

    tokens: Tokens

    def __iter__(self) -> Iterator[list[str]]:
        terms, offsets = np.array(self.tokens.terms, object), self.tokens.offsets.tolist()
        for start, end in pairwise(offsets):
            for first in range(start, end, _SENTENCE_TOKENS):
                yield terms[self.tokens.ids[first : min(first + _SENTENCE_TOKENS, end)]].tolist()


def _fit(tokens: Tokens, counts: NDArray[np.int64], parameters: dict[str, int]) -> Space:
    from gensim.models import Word2Vec

    model = Word2Vec(**parameters)
    model.build_vocab_from_freq(dict(zip(tokens.terms, counts.tolist(), strict=True)))
    model.train(_Sentences(tokens), total_words=len(tokens.ids), epochs=model.epochs)
    terms = tokens.terms[: len(model.wv)]
    return Space(terms, model.wv[terms], counts[: len(terms)])


def _plan(
    connection: Connection, source: StoredCorpus, step: str | None
) -> tuple[str, dict[Epoch, list[str]]]:
    """The size of the new epochs, and the source's epochs in each."""
    rows = training_epochs(connection, source, step)
    if source.settings.kind == "word2vec" or not rows:
        raise UnsupportedError(
            f'corpus "{source.name}" stores no documents to train on', "Use a corpus filled by ingest."
        )
    return rows[0][0], {Epoch(*epoch): members for _, *epoch, members in rows}


def _root(epochs: list[Epoch], name: str | None) -> Epoch:
    if name is None:
        return max(epochs, key=lambda epoch: epoch.tokens or 0)
    for epoch in epochs:
        if epoch.name == str(name):
            return epoch
    raise PeriodError(f"the root cannot be {name}: the epochs run from {epochs[0].name} to {epochs[-1].name}")


def _phrases(connection: Connection, source: StoredCorpus) -> list[str]:
    """The same for every epoch: the source's own, or else those of a sample that spans it."""
    if source.settings.phrases:
        return load_seeds(connection, source).phrases
    sample = Sample()
    for documents in read_stored(connection, source, Share()):
        sample.add(documents)
    return find_phrases(sample.tokens(source.settings.tokenizer, source.settings.tokenizer_version)[0])


def _report(left_out: list[tuple[str, str]], none_aligned: bool) -> None:
    name, obstacle = left_out[0]
    if none_aligned:
        raise InputError(f"no epoch can be aligned. Take {name}: {obstacle}", _TOO_SMALL_HINT)
    names = ", ".join(name for name, _ in left_out)
    message = f"left out, too small to align: {names}. Take {name}: {obstacle}\nHint: {_TOO_SMALL_HINT}"
    warnings.warn(message, VecstoreWarning, stacklevel=3)
