"""Makes a corpus's seeds, stop words and phrases from a sample of its text."""

from pathlib import Path

import numpy as np

from vecstore.read import arrays
from vecstore.seeds.calibration import hashed_calibration, learned_noise_dimensions
from vecstore.seeds.hashed import hashed_seeds
from vecstore.seeds.sample import Sample
from vecstore.seeds.seed_set import SeedSet
from vecstore.seeds.steadiness import steadiness
from vecstore.settings import Settings
from vecstore.sums.sections import plain_window
from vecstore.sums.window import WEIGHT_UNIT
from vecstore.text.phrases import find_phrases, join_phrases
from vecstore.text.tokenizer import tokenize
from vecstore.text.tokens import GAP

# Hashed seeds need no vocabulary, but one keeps the token arrays short.
_HASHED_VOCABULARY = 20_000


def make_seeds(
    settings: Settings, sample: Sample, stop_list: list[str] | None, seed_file: Path | None, keep_dim: bool
) -> tuple[SeedSet, int]:
    """The seeds, and about how many tokens the sample was drawn from.

    Seeds from a file have its dimension, unless `keep_dim` holds them to the settings'.
    """
    tokens, times = sample.tokens(settings.tokenizer, settings.tokenizer_version)
    offered_tokens = sample.scaled_up(len(tokens.ids))
    tokens = tokens.without({GAP})
    phrases = find_phrases(tokens) if settings.phrases else []
    tokens, counts = join_phrases(tokens, phrases).by_frequency()
    if stop_list is not None:
        stop_words = sorted(
            set(
                tokenize(arrays.from_strings(stop_list), settings.tokenizer, settings.tokenizer_version).terms
            )
            - {""}
        )
    else:
        stop_words = tokens.terms[: int(settings.stop_words.partition("top:")[2] or 0)]
    if stop_words:
        tokens, counts = tokens.without(set(stop_words)).by_frequency()

    slots = plain_window(settings.window)
    if settings.kind == "hashed":
        vocabulary = tokens.terms[:_HASHED_VOCABULARY]
        matrix = hashed_seeds(vocabulary, settings.dim)[:, None]
    elif seed_file:
        from vecstore.seeds.pretrained import pretrained_seeds

        dim = settings.dim if keep_dim else None
        given = pretrained_seeds(
            seed_file, tokens, settings.tokenizer, settings.tokenizer_version, dim, settings.window
        )
        vocabulary, matrix, size = given.vocabulary, given.matrix, given.typical_size
        counts = given.counts
    else:
        from vecstore.seeds.learned import learn_seeds

        learned = learn_seeds(
            tokens.ids, tokens.offsets, counts, steadiness(tokens, times), settings.dim, settings.window
        )
        slots, matrix = learned.slot_of_offset, np.ascontiguousarray(learned.matrix.transpose(1, 0, 2))
        vocabulary, size = tokens.terms[: len(matrix)], learned.typical_size
    if vocabulary and settings.kind == "learned":
        dimensions = learned_noise_dimensions(matrix, counts, slots)
    else:
        size, dimensions = hashed_calibration(counts, matrix.shape[2], slots)
    if settings.kind == "learned":
        size /= WEIGHT_UNIT**2
    return SeedSet(stop_words, phrases, vocabulary, slots, matrix, size, dimensions), offered_tokens
