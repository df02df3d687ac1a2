"""Makes a corpus's seeds, stop words and phrases from a sample of its text."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vecstore.read import arrays
from vecstore.seeds.calibration import hashed_calibration, learned_noise_dimensions, topic_noise_dimensions
from vecstore.seeds.hashed import hashed_seeds
from vecstore.seeds.names import count_spellings, find_names
from vecstore.seeds.sample import Sample
from vecstore.seeds.seed_set import SeedSet, windowed
from vecstore.seeds.steadiness import variation
from vecstore.seeds.topic import TOPIC_WINDOW, topic_dimensions
from vecstore.settings import Settings
from vecstore.sums.repeats import WEIGHT_UNIT, find_repeats
from vecstore.sums.sections import plain_window
from vecstore.text.phrases import find_phrases, join_phrases
from vecstore.text.tokenizer import tokenize
from vecstore.text.tokens import GAP, Tokens

# Hashed seeds need no vocabulary, but one keeps the token arrays short.
_HASHED_VOCABULARY = 20_000


def make_seeds(
    settings: Settings,
    sample: Sample,
    stop_list: list[str] | None,
    seed_file: Path | None,
    keep_dim: bool,
    like: SeedSet | None = None,
) -> tuple[SeedSet, int]:
    """The seeds, and about how many tokens the sample was drawn from.

    Seeds from a file have its dimension, unless `keep_dim` holds them to the settings'.
    Learned seeds have the same sections as those that they are to be `like`.
    """
    sampled, times = sample.tokens(settings.tokenizer, settings.tokenizer_version)
    offered_tokens = sample.scaled_up(len(sampled.ids))
    tokens = sampled.without({GAP})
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

    topic_dim = like.topic_dim if like else topic_dimensions(settings)
    # These fill the moments in which learning runs on one core.
    with ThreadPoolExecutor(1) as pool:
        spellings = pool.submit(count_spellings, sample, sampled, settings)
        if settings.kind == "learned" and not seed_file and topic_dim:
            repeats = pool.submit(find_repeats, windowed(sampled, phrases, stop_words), sample.fraction)
        seeds = _seeds(settings, tokens, counts, times, seed_file, keep_dim, topic_dim)
    if seeds.topic_dim:
        seeds = replace(seeds, topic_window=max(TOPIC_WINDOW, settings.window), repeats=repeats.result())
    names = find_names(spellings.result(), seeds.vocabulary, seeds.matrix)
    return replace(seeds, stop_words=stop_words, phrases=phrases, names=names), offered_tokens


def _seeds(
    settings: Settings,
    tokens: Tokens,
    counts: NDArray[np.int64],
    times: NDArray[np.int64],
    seed_file: Path | None,
    keep_dim: bool,
    topic_dim: int,
) -> SeedSet:
    """The vocabulary, its seeds and their calibration, with no lists of words."""
    slots, topic = plain_window(settings.window), None
    if settings.kind == "hashed":
        vocabulary = tokens.terms[:_HASHED_VOCABULARY]
        matrix = hashed_seeds(vocabulary, settings.dim)[:, None]
    elif seed_file:
        from vecstore.seeds.pretrained import pretrained_seeds

        dim = settings.dim if keep_dim else None
        given = pretrained_seeds(seed_file, tokens, settings.tokenizer, dim, settings.window)
        vocabulary, matrix, size = given.vocabulary, given.matrix, given.typical_size
        counts = given.counts
    else:
        from vecstore.seeds.learned import learn_seeds

        learned = learn_seeds(
            tokens.ids,
            tokens.offsets,
            counts,
            variation(tokens, times),
            settings.dim,
            topic_dim,
            settings.window,
        )
        topic = learned.topic if topic_dim else None
        slots, matrix = learned.slot_of_offset, np.ascontiguousarray(learned.matrix.transpose(1, 0, 2))
        vocabulary, size = tokens.terms[: len(matrix)], learned.typical_size
    if vocabulary and topic is not None:
        dimensions = topic_noise_dimensions(topic, counts)
    elif vocabulary and settings.kind == "learned":
        dimensions = learned_noise_dimensions(matrix, slots, counts)
    else:
        size, dimensions = hashed_calibration(counts, matrix.shape[2], slots)
    if settings.kind == "learned":
        size /= WEIGHT_UNIT**2
    if topic is None:
        topic = np.zeros((len(vocabulary), 0), np.int8)
    return SeedSet([], [], vocabulary, slots, matrix, size, dimensions, topic, 0, np.zeros(0, np.int64), [])
