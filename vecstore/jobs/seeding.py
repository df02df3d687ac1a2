"""Chooses a corpus's settings and seeds, for its creation or a rebuild."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TYPE_CHECKING

import pyarrow as pa

from vecstore.db.database import Connection
from vecstore.errors import ArgumentError
from vecstore.jobs import warm_up
from vecstore.seeds.sample import Sample
from vecstore.settings import SEED_SETTINGS, Request, Settings
from vecstore.storage.corpora import StoredCorpus, get_corpus, require_timezone

if TYPE_CHECKING:
    from vecstore.seeds.seed_set import SeedSet


class Seeding:
    """`settings` are known at once. The seeds come from `finish`, after the documents have passed `watch`."""

    def __init__(self, connection: Connection, request: Request, current: StoredCorpus | None = None) -> None:
        self.sample = Sample()
        self._seed_file, self._stop_list = request.seed_file, request.stop_list
        self._dim_was_chosen = "dim" in request.changes
        self._ready: SeedSet | None = None
        base, donor = current.settings if current else Settings(), None
        if request.seed_corpus is not None:
            donor = get_corpus(connection, request.seed_corpus)
            donor.require_sums("copying seeds")
            copied = {setting: getattr(donor.settings, setting) for setting in SEED_SETTINGS}
            base = replace(base, **copied) if current else donor.settings
        elif current and not base.has_own_seeds and "seeds" not in request.changes:
            donor = current
        self.settings = request.applied_to(base)
        require_timezone(connection, self.settings.timezone)

        if donor:
            self._require_fit(donor)
            self._ready = _stored_seeds(connection, donor)
        elif current and self._stop_list is None and self.settings.stop_words.startswith("list:"):
            self._stop_list = _stored_seeds(connection, current).stop_words

    @property
    def needs_sample(self) -> bool:
        return self._ready is None

    def watch(self, tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
        # Loading numba takes as long as reading a large file, and most of the reading runs outside Python.
        # It starts with the first table, so that a mistake in the input is reported without that wait.
        with ThreadPoolExecutor(1) as loader:
            for number, table in enumerate(tables):
                if number == 0:
                    loader.submit(self._load_compiled_code)
                if self.needs_sample:
                    self.sample.add(table)
                yield table

    def finish(self, like: "SeedSet | None" = None) -> tuple["SeedSet", int]:
        """The seeds, and about how many tokens their sample was drawn from.

        Learned seeds are rotated so that vectors stay near those that the seeds `like` gave.
        """
        if self._ready:
            return self._ready, 0
        from vecstore.seeds.make import make_seeds

        seeds, tokens = make_seeds(
            self.settings, self.sample, self._stop_list, self._seed_file, self._dim_was_chosen, like
        )
        self.settings = replace(self.settings, dim=seeds.dim)
        if like and self.settings.kind == "learned":
            from vecstore.seeds.rotation import rotated_onto

            seeds = rotated_onto(seeds, like, self.sample, self.settings)
        self.sample = Sample()
        return seeds, tokens

    def _load_compiled_code(self) -> None:
        warm_up.start().result()
        Sample().tokens(self.settings.tokenizer, self.settings.tokenizer_version)

    def _require_fit(self, donor: StoredCorpus) -> None:
        for setting in SEED_SETTINGS:
            if (theirs := getattr(donor.settings, setting)) != getattr(self.settings, setting):
                raise ArgumentError(
                    f'the seeds of corpus "{donor.name}" were made for {setting} = {theirs}',
                    "Leave that setting out, or ask for new seeds with --seeds learned.",
                )


def _stored_seeds(connection: Connection, corpus: StoredCorpus) -> "SeedSet":
    from vecstore.storage.seeds import load_seeds

    return load_seeds(connection, corpus)
