"""Everything that is frozen with a corpus's seeds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import xxhash
from numpy.typing import NDArray

from vecstore.seeds.hashed import hashed_seeds, order_section
from vecstore.settings import Settings
from vecstore.sums.sections import Section
from vecstore.text.phrases import join_phrases
from vecstore.text.tokens import Tokens


@dataclass(frozen=True)
class SeedSet:
    """`matrix[term, slot]` is a seed of `vocabulary[term]`. Any other term has a hashed seed.

    `typical_size` and `noise_dimensions` calibrate drift: see docs/method.md.
    """

    stop_words: list[str]
    phrases: list[str]
    vocabulary: list[str]
    slot_of_offset: NDArray[np.int8]
    matrix: NDArray[np.int8]
    typical_size: float
    noise_dimensions: float

    @cached_property
    def digest(self) -> str:
        described = (self.stop_words, self.phrases, self.vocabulary, self.typical_size, self.matrix.shape)
        return xxhash.xxh3_128_hexdigest(
            ascii(described).encode() + self.slot_of_offset.tobytes() + self.matrix.tobytes()
        )

    def windowed(self, tokens: Tokens) -> Tokens:
        """The tokens that windows run over."""
        return join_phrases(tokens, self.phrases).without(set(self.stop_words))

    def places(self, terms: Sequence[str]) -> NDArray[np.int64]:
        """Where each term stands in the vocabulary, or -1."""
        find = self._places.get
        return np.array([find(term, -1) for term in terms], np.int64)

    def sections(self, terms: Sequence[str], settings: Settings) -> list[Section]:
        """What these terms add to each section of a stored vector."""
        places = self.places(terms)
        unknown = np.flatnonzero(places < 0)
        seeds = (
            self.matrix.take(places, axis=0)
            if self.vocabulary
            else np.empty((len(terms), *self.matrix.shape[1:]), np.int8)
        )
        seeds[unknown] = hashed_seeds([terms[place] for place in unknown.tolist()], seeds.shape[2])[:, None]
        role = Section(seeds, self.slot_of_offset, damped=settings.kind == "learned", measured=True)
        return [role, order_section(terms)] if settings.order else [role]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {term: place for place, term in enumerate(self.vocabulary)}
