"""Chooses a corpus's settings and seeds, for its creation or a rebuild."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from threading import Thread
from typing import TYPE_CHECKING

import pyarrow as pa

from vecstore.db.database import Connection
from vecstore.errors import ArgumentError
from vecstore.jobs.corpora import StoredCorpus, get_corpus
from vecstore.seeds.sample import Sample
from vecstore.settings import SEED_SETTINGS, TOKENIZER_VERSION, Request, Settings

if TYPE_CHECKING:
    from vecstore.seeds.seed_set import SeedSet


class Seeding:
    """`settings` are known at once. The seeds come from `finish`, after the documents have passed `watch`."""

    def __init__(self, connection: Connection, request: Request, current: StoredCorpus | None = None) -> None:
        self.sample = Sample()
        self._seed_file, self._stop_list = request.seed_file, request.stop_list
        self._dim_was_chosen = "dim" in request.changes
        self._ready: SeedSet | None = None
        base, lender = current.settings if current else Settings(), None
        if request.seed_corpus is not None:
            lender = get_corpus(connection, request.seed_corpus)
            lender.require_sums("copying seeds")
            lent = {setting: getattr(lender.settings, setting) for setting in SEED_SETTINGS}
            base = replace(base, **lent) if current else lender.settings
        elif current and not base.has_own_seeds and "seeds" not in request.changes:
            lender = current
        self.settings = request.applied_to(base)

        if lender:
            self._require_fit(lender)
            self._ready = _stored_seeds(connection, lender)
        else:
            self.settings = replace(self.settings, tokenizer_version=TOKENIZER_VERSION)
            if current and self._stop_list is None and self.settings.stop_words.startswith("list:"):
                self._stop_list = _stored_seeds(connection, current).stop_words

    @property
    def needs_sample(self) -> bool:
        return self._ready is None

    def watch(self, tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
        # Loading numba takes as long as reading a large file, and most of the reading runs outside Python.
        loading = Thread(target=_load_compiled_code, args=[self.settings.tokenizer])
        loading.start()
        for table in tables:
            if self.needs_sample:
                self.sample.add(table)
            yield table
        loading.join()

    def finish(self) -> tuple["SeedSet", int]:
        """The seeds, and about how many tokens their sample was drawn from."""
        if self._ready:
            return self._ready, 0
        from vecstore.seeds.make import make_seeds

        seeds, tokens = make_seeds(
            self.settings, self.sample, self._stop_list, self._seed_file, self._dim_was_chosen
        )
        self.settings = replace(self.settings, dim=seeds.matrix.shape[2])
        self.sample = Sample()
        return seeds, tokens

    def _require_fit(self, lender: StoredCorpus) -> None:
        for setting in SEED_SETTINGS:
            if (theirs := getattr(lender.settings, setting)) != getattr(self.settings, setting):
                raise ArgumentError(
                    f'the seeds of corpus "{lender.name}" were made for {setting} = {theirs}',
                    "Leave that setting out, or ask for new seeds with --seeds learned.",
                )


def _stored_seeds(connection: Connection, corpus: StoredCorpus) -> "SeedSet":
    from vecstore.jobs.stored_seeds import load_seeds

    return load_seeds(connection, corpus)


def _load_compiled_code(tokenizer: str) -> None:
    Sample().tokens(tokenizer, TOKENIZER_VERSION)
