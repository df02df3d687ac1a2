"""A batch of documents with their tokens, ready to be summed."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from vecstore import limits
from vecstore.jobs.problems import without
from vecstore.jobs.rounds import in_batches
from vecstore.read import arrays
from vecstore.read.epochs import epoch_starts
from vecstore.read.rejects import Reject, stop
from vecstore.read.schema import DOCUMENT_SCHEMA
from vecstore.seeds.seed_set import SeedSet
from vecstore.settings import Settings
from vecstore.storage.cells import Cells
from vecstore.storage.token_arrays import MOST_OWN_TERMS, decode
from vecstore.text.tokenizer import tokenize
from vecstore.text.tokens import GAP, Tokens


@dataclass(frozen=True)
class Batch:
    """`lengths` count each document's tokens before phrases were joined and stop words removed.

    `places` say where each term stands in the seeds' vocabulary.
    """

    cells: Cells
    tokens: Tokens
    places: NDArray[np.int64]
    lengths: NDArray[np.int64]

    def cell_tokens(self) -> NDArray[np.int64]:
        return np.add.reduceat(self.lengths, self.cells.bounds[:-1])


def placed_in_epochs(documents: pa.Table, settings: Settings, reject: Reject) -> pa.Table:
    """With the epochs that their dates fall in now: the settings may have changed since they were read."""
    documents = documents.select(DOCUMENT_SCHEMA.names)
    if settings.epoch == "label":
        return documents
    starts = epoch_starts(documents["moment"], documents["precision"], settings.epoch, settings.timezone)
    for name, column in (("starts", starts), ("label", pa.nulls(len(starts), pa.string()))):
        documents = documents.set_column(documents.schema.get_field_index(name), name, column)
    unsettled = np.flatnonzero(arrays.to_numpy(starts.is_null(), np.uint8))
    cause = f"its date does not settle an epoch of one {settings.epoch}"
    return without(documents, unsettled, cause, "Choose a longer --epoch.", reject)


def tokenize_batch(documents: pa.Table, seeds: SeedSet, settings: Settings, reject: Reject) -> Batch | None:
    """Documents that are past a limit go to `reject`. None if that leaves no document."""
    if not len(documents):
        return None
    cells = Cells.of(documents)
    found = tokenize(cells.documents["text"].chunk(0), settings.tokenizer, settings.tokenizer_version)
    tokens = seeds.windowed(found)
    for rows, cause, hint in _past_limits(tokens):
        if len(rows):
            return tokenize_batch(
                without(cells.documents, rows, cause, hint, reject), seeds, settings, reject
            )
    return Batch(cells, tokens, seeds.places(tokens.terms), found.without({GAP}).lengths)


def tokenize_round(stored: pa.Table, seeds: SeedSet, settings: Settings) -> Iterator[Batch]:
    """For stored documents, none of which may be left out."""
    return filter(None, (tokenize_batch(gather(), seeds, settings, stop) for gather in in_batches(stored)))


def recall_batch(stored: pa.Table, seeds: SeedSet, settings: Settings) -> Batch:
    """Stored documents as they were summed, whatever a tokenizer's library or the time zones do today."""
    cells = Cells.of(stored)
    codes, own_terms, texts, lengths = (
        cells.documents[name].chunk(0) for name in ("codes", "own_terms", "text", "tokens")
    )
    if codes.null_count:
        # An upgrade by script has left them out. Its documents have tokenizer 1, which never changes.
        tokens = seeds.windowed(tokenize(texts, settings.tokenizer, settings.tokenizer_version))
    else:
        tokens = decode(codes, own_terms, seeds)
    return Batch(cells, tokens, seeds.places(tokens.terms), arrays.to_numpy(lengths, np.int64))


def _past_limits(tokens: Tokens) -> Iterator[tuple[NDArray[np.int64], str, str]]:
    long = [
        place
        for place, term in enumerate(tokens.terms)
        if len(term) > limits.TERM_BYTES // 4 and len(term.encode()) > limits.TERM_BYTES
    ]
    positions = np.flatnonzero(np.isin(tokens.ids, long) if long else [])
    yield (
        np.unique(np.searchsorted(tokens.offsets, positions, "right") - 1),
        f"it holds a token of more than {limits.TERM_BYTES:,} bytes",
        "Remove encoded data from the text, and put spaces between the words of an unsegmented script.",
    )
    varied = [
        row
        for row in np.flatnonzero(tokens.lengths > MOST_OWN_TERMS)
        if len(np.unique(tokens.ids[tokens.offsets[row] : tokens.offsets[row + 1]])) > MOST_OWN_TERMS
    ]
    yield (
        np.array(varied, np.int64),
        f"it holds more than {MOST_OWN_TERMS:,} different terms",
        "Cut it into several documents.",
    )
