"""Everything that is frozen with a corpus's seeds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np
import xxhash
from numpy.typing import NDArray

from vecstore.seeds.hashed import hashed_seeds, order_section
from vecstore.settings import Settings
from vecstore.sums.repeats import Repeats
from vecstore.sums.sections import Section, plain_window
from vecstore.text.phrases import join_phrases
from vecstore.text.tokens import Tokens


def windowed(tokens: Tokens, phrases: list[str], stop_words: list[str]) -> Tokens:
    """The tokens that windows run over."""
    return join_phrases(tokens, phrases).without(set(stop_words))


@dataclass(frozen=True)
class SeedSet:
    """`matrix[term, slot]` is a seed of `vocabulary[term]`. Any other term has a hashed seed.

    `topic[term]` is its topic seed, with no components where vectors have no topic section.
    Any other term's is zero. `names` are the terms that are mostly proper names.
    `typical_size` and `noise_dimensions` calibrate drift: see docs/method.md.
    """

    stop_words: list[str]
    phrases: list[str]
    vocabulary: list[str]
    slot_of_offset: NDArray[np.int8]
    matrix: NDArray[np.int8]
    typical_size: float
    noise_dimensions: float
    topic: NDArray[np.int8]
    topic_window: int
    repeats: Repeats
    names: list[str]

    @property
    def topic_dim(self) -> int:
        return int(self.topic.shape[1])

    @property
    def dim(self) -> int:
        return int(self.matrix.shape[2]) + self.topic_dim

    @cached_property
    def digest(self) -> str:
        described = (
            self.stop_words,
            self.phrases,
            self.vocabulary,
            self.names,
            self.typical_size,
            self.matrix.shape,
        )
        tables = (self.slot_of_offset, self.matrix, self.topic, self.repeats)
        return xxhash.xxh3_128_hexdigest(
            ascii(described).encode() + b"".join(each.tobytes() for each in tables)
        )

    def windowed(self, tokens: Tokens) -> Tokens:
        return windowed(tokens, self.phrases, self.stop_words)

    def places(self, terms: Sequence[str]) -> NDArray[np.int64]:
        """Where each term stands in the vocabulary, or -1."""
        return np.fromiter(map(self._places.get, terms, repeat(-1)), np.int64, len(terms))

    def sections(self, terms: Sequence[str], places: NDArray[np.int64], settings: Settings) -> list[Section]:
        """What the terms at these places add to each section of a stored vector."""
        unknown = np.flatnonzero(places < 0)
        seeds = (
            self.matrix.take(places, axis=0)
            if self.vocabulary
            else np.empty((len(terms), *self.matrix.shape[1:]), np.int8)
        )
        seeds[unknown] = hashed_seeds([terms[place] for place in unknown.tolist()], seeds.shape[2])[:, None]
        sections = [
            Section(seeds, self.slot_of_offset, settings.kind == "learned", measured=not self.topic_dim)
        ]
        if self.topic_dim:
            topic = np.zeros((len(terms), 1, self.topic_dim), np.int8)
            topic[places >= 0, 0] = self.topic[places[places >= 0]]
            window = plain_window(self.topic_window)
            sections.append(
                Section(
                    topic, window, damped=True, measured=True, repeats=self.repeats, doubled=settings.window
                )
            )
        return [*sections, order_section(terms)] if settings.order else sections

    @cached_property
    def _places(self) -> dict[str, int]:
        return {term: place for place, term in enumerate(self.vocabulary)}
