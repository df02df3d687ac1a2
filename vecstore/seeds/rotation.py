"""Turns relearned seeds so that the vectors which users have saved stay near their terms.

Cosines between terms do not depend on the axes, so the axes are free to choose (orthogonal Procrustes).
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import orthogonal_procrustes

from vecstore.seeds.sample import Sample
from vecstore.seeds.seed_set import SeedSet
from vecstore.settings import Settings
from vecstore.sums.accumulate import accumulate
from vecstore.sums.window import COUNT
from vecstore.text.tokens import Tokens

# The sample is in random order, so its start stands for all of it.
_FITTED_TOKENS = 1_000_000
# A term with this many uses has half the say of a frequent one.
_HALF_TRUSTED_USES = 10


def rotated_onto(new: SeedSet, old: SeedSet, sample: Sample, settings: Settings) -> SeedSet:
    tokens = new.windowed(sample.tokens(settings.tokenizer, settings.tokenizer_version)[0])
    offsets = tokens.offsets[: np.searchsorted(tokens.offsets, _FITTED_TOKENS) + 1]
    tokens, _ = Tokens(tokens.ids[: offsets[-1]], offsets, tokens.terms).by_frequency()
    if not new.vocabulary or not tokens.terms:
        return new
    role_dim, (ours, theirs) = (
        new.dim - new.topic_dim,
        (_directions(tokens, each, settings) for each in (new, old)),
    )
    return replace(
        new,
        matrix=_turned(new.matrix, ours[:, :role_dim], theirs[:, :role_dim]),
        topic=_turned(new.topic, ours[:, role_dim:], theirs[:, role_dim:]) if new.topic_dim else new.topic,
    )


def _turned(
    seeds: NDArray[np.int8], ours: NDArray[np.float32], theirs: NDArray[np.float32]
) -> NDArray[np.int8]:
    turned: NDArray[np.int8] = (
        np.rint(seeds @ orthogonal_procrustes(ours, theirs)[0]).clip(-127, 127).astype(np.int8)
    )
    return turned


def _directions(tokens: Tokens, seeds: SeedSet, settings: Settings) -> NDArray[np.float32]:
    """Each term's vector, at a length that says how far it is trusted."""
    one_cell = np.array([0, len(tokens.lengths)])
    directions = []
    sections = seeds.sections(tokens.terms, seeds.places(tokens.terms), settings)
    for rows in accumulate(tokens, one_cell, sections, settings.split):
        vectors, uses = rows.vectors[:, : settings.dim].astype(np.float32), rows.sums[:, [COUNT]]
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True).clip(1)
        directions.append(vectors / lengths * (uses / (uses + _HALF_TRUSTED_USES)).astype(np.float32))
    return np.concatenate(directions)
