"""Learn integer seeds from a sample of text.

Frequent terms serve as *anchors*. Factorising how often each term stands near each anchor gives every anchor
an embedding and every context term a feature vector. A linear map, fitted so that an anchor's mean context
lands on its embedding, then turns the features into seeds (the "a la carte" method of Khodak et al. 2018).

Contexts are seen through three *views*: the whole window, the term just before and the term just after.
The whole window's view alone gives the topic seeds.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from vecstore.compiled import compiled
from vecstore.seeds.pairs import (
    BOUNDARY,
    UNKNOWN,
    Floats,
    Pairs,
    Text,
    count_pairs,
    gram_product,
    in_threads,
    index_text,
    positive_pmi,
    sum_by_anchor,
    sum_by_term,
    totals,
)
from vecstore.seeds.topic import topic_seeds

MAX_TERMS = 50_000  # Ids and two markers must fit in 16 bits.
MIN_TERMS = 2_000  # Terms seen once get a seed only to make up this number.
MAX_LEARNING_WINDOW = 5  # Bounds time and memory, whatever the corpus's window.

ADJACENT_WEIGHT = 0.5  # More favours a term's role over its topic: better analogies, worse similarities.
EXTRA_RANK = 16
POWER_ITERATIONS = 4
ITERATED_TERMS = 10_000  # Rarer contexts barely move the factors, so they are only projected onto them.

RIDGE_PENALTY = 0.01
NOISE_PENALTY = 0.02
WHITENING = 0.9
WHITENING_FLOOR = 0.04  # Directions weaker than this share of the strongest are mostly noise.
# This makes a role section about three times as long as the topic's, which suits neighbours and analogies.
MEAN_MAGNITUDE = 6.0

# Uses have one length in the topic section, so one size serves every corpus: an eighth of a usual term's.
TYPICAL_TOPIC_SIZE = 11.0
TYPICAL_MIN_COUNT = 20
TYPICAL_TERMS = 1_000
TYPICAL_USES = 200

DISTANT_SLOT, BEFORE_SLOT, AFTER_SLOT = range(3)


@dataclass(frozen=True)
class LearnedSeeds:
    matrix: NDArray[np.int8]
    """Seeds by slot, term and dimension, for the most frequent terms."""
    slot_of_offset: NDArray[np.int8]
    """The slot of each offset -window..window; -1 for offset 0."""
    typical_size: float
    """The scale of a term's squared mean use in the measured section. At least 1."""
    topic: NDArray[np.int8]
    """Topic seeds by term and dimension."""


def learn_seeds(
    tokens: NDArray[np.int32],
    offsets: NDArray[np.int64],
    counts: NDArray[np.int64],
    variation: Floats,
    dim: int,
    topic_dim: int,
    window: int,
) -> LearnedSeeds:
    """Learn seeds from the documents `tokens[offsets[d]:offsets[d + 1]]`, ids descending by `counts`.

    `variation` is how unevenly each term is used over time. `topic_dim` of the `dim` go to the topic seeds.
    """
    term_count = min(MAX_TERMS, max(int((counts >= 2).sum()), min(MIN_TERMS, int((counts >= 1).sum()))))
    slot_of_offset = np.full(2 * window + 1, DISTANT_SLOT, np.int8)
    slot_of_offset[window - 1 : window + 2] = BEFORE_SLOT, -1, AFTER_SLOT
    role_dim = dim - topic_dim
    if term_count == 0:
        return LearnedSeeds(
            np.zeros((3, 0, role_dim), np.int8), slot_of_offset, 1.0, np.zeros((0, topic_dim), np.int8)
        )
    text = Text(*index_text(tokens, offsets, term_count))
    # BLAS rounds differently with each number of threads, and its idle ones spin against ours.
    with threadpool_limits(1):
        # A role section that is cut from a larger fit is better than one fitted at its own size.
        roles, topics = _real_seeds(
            text, variation[:term_count], role_dim + topic_dim // 2, topic_dim, window
        )
        matrix = _round_seeds([slot[:, :role_dim] for slot in roles], role_dim, MEAN_MAGNITUDE)
        topic = _round_seeds([topics], topic_dim)[0]
    size = TYPICAL_TOPIC_SIZE if topic_dim else _typical_size(text, matrix, slot_of_offset)
    return LearnedSeeds(matrix, slot_of_offset, size, topic)


def _real_seeds(
    text: Text, variation: Floats, dim: int, topic_dim: int, window: int
) -> tuple[list[Floats], Floats]:
    """Each slot's seeds and the topic seeds, unrounded. A small sample yields fewer dimensions, or none."""
    reach = min(window, MAX_LEARNING_WINDOW)
    uses = np.diff(text.starts)
    views = [count_pairs(text, *sides) for sides in ((reach, reach), (1, 0), (0, 1))]
    embeddings, features, directions = _factorise(views, dim, topic_dim)
    weights = 1 / (1 + variation**2)
    features = in_threads(lambda block: _centre_with_intercept(block * weights[:, None], uses), features)
    maps = _fit_maps(views, features, embeddings, uses)
    seeds = in_threads(lambda view: features[view] @ maps[view], range(len(views)))
    for slot in (BEFORE_SLOT, AFTER_SLOT):  # An adjacent term is in the whole window's view too.
        seeds[slot] += seeds[DISTANT_SLOT]
    if window > reach:  # Keep the many distant terms from drowning the two adjacent ones.
        seeds[DISTANT_SLOT] *= ((reach - 1) / (window - 1)) ** 0.5
    return seeds, topic_seeds(directions, uses, variation)


def _factorise(views: list[Pairs], dim: int, topic_dim: int) -> tuple[Floats, list[Floats], Floats]:
    """Anchor embeddings, each view's context features and topic directions, from one SVD of all the PMI."""
    weights = (1.0, ADJACENT_WEIGHT, ADJACENT_WEIGHT)
    blocks = [positive_pmi(view, weight) for view, weight in zip(views, weights, strict=True)]
    basis = _dominant_subspace(blocks, dim + EXTRA_RANK)
    projections = [sum_by_term(block, basis) for block in blocks]
    del blocks  # Lowers the peak of memory.
    grams = in_threads(lambda block: block.T @ block, projections)
    variances, axes = _principal_axes(grams[0])
    # The first axis mostly tells how frequent a term is.
    kept = slice(1, topic_dim + 1)
    directions = _unit_rows(projections[0] @ (axes[:, kept] / variances[kept] ** 0.25))
    variances, axes = _principal_axes(np.sum(grams, axis=0))
    root_singular_values, axes = variances[:dim] ** 0.25, axes[:, :dim]
    embeddings = _unit_rows(basis @ (axes * root_singular_values))
    whole, before, after = in_threads(lambda block: block @ (axes / root_singular_values), projections)
    # A rare term has few adjacent uses, so those views lean on the whole window.
    before += whole
    after += whole
    features = [_unit_rows(block) for block in (whole, before, after)]
    return embeddings - embeddings.mean(axis=0), features, directions


def _dominant_subspace(blocks: list[Pairs], rank: int) -> Floats:
    """An orthonormal basis near the leading singular vectors on the anchors' side, by power iteration."""
    basis = np.random.default_rng(0).standard_normal((blocks[0].anchor_count, rank), np.float32)
    for _ in range(POWER_ITERATIONS):
        image = gram_product(blocks, basis, ITERATED_TERMS)
        precise = image.astype(np.float64)  # The Gram matrix squares an already wide spectrum.
        variances, axes = _principal_axes(precise.T @ precise, tolerance=1e-11)
        basis = (image @ (axes / np.sqrt(variances))).astype(np.float32, copy=False)
    return basis


def _centre_with_intercept(features: Floats, uses: NDArray[np.int64]) -> Floats:
    """Make the average context zero. The constant lets the fit see how often a term starts or ends a text."""
    mean = (uses / max(uses.sum(), 1)).astype(np.float32) @ features
    return np.hstack([features - mean, np.ones((len(features), 1), np.float32)])


def _fit_maps(
    views: list[Pairs], features: list[Floats], embeddings: Floats, uses: NDArray[np.int64]
) -> list[Floats]:
    """For each view, the map from features to seeds that best recovers the anchors' embeddings."""
    anchor_uses = np.maximum(uses[: len(embeddings), None], 1).astype(np.float32)
    trust = np.log1p(anchor_uses) ** 2
    trust /= np.linalg.norm(trust)
    sums = np.hstack([sum_by_anchor(view, block) for view, block in zip(views, features, strict=True)])
    contexts = sums * (trust / anchor_uses)
    gram = (contexts.T @ contexts).astype(np.float64)
    ridge = (RIDGE_PENALTY * np.trace(gram) / len(gram) + 1e-9) * np.eye(len(gram))
    # Anchors are frequent, so their means are nearly exact. The noise penalty fits the maps to rare terms.
    noise = NOISE_PENALTY * _single_use_noise(views, features, max(int(uses.sum()), 1))
    maps = np.linalg.solve(gram + ridge + noise, contexts.T @ (embeddings * trust))
    # Without some whitening, a few broad directions decide every cosine.
    variances, axes = _principal_axes(maps.T @ gram @ maps)
    whitened = maps @ (axes * np.maximum(variances, WHITENING_FLOOR * variances[:1]) ** (-WHITENING / 2))
    return np.split(whitened.astype(np.float32), len(views))


def _single_use_noise(views: list[Pairs], features: list[Floats], token_count: int) -> Floats:
    """The covariance of one use's features, were its contexts drawn independently."""
    width = features[0].shape[1]
    noise = np.zeros((len(views) * width, len(views) * width), np.float32)
    for index, (view, block) in enumerate(zip(views, features, strict=True)):
        term_totals, _ = totals(*view)
        scaled = block * np.sqrt(term_totals / token_count).astype(np.float32)[:, None]
        span = slice(index * width, (index + 1) * width)
        noise[span, span] = scaled.T @ scaled
    return noise


def _round_seeds(seeds: list[Floats], dim: int, magnitude: float | None = None) -> NDArray[np.int8]:
    """With `magnitude`, they are scaled so that it is the mean size of a component."""
    term_count, rank = seeds[0].shape
    random = np.random.default_rng(0)
    if not any(slot.any() for slot in seeds):  # Nothing co-occurs, so random seeds are as good as any.
        return random.choice(np.array([-1, 1], np.int8), (len(seeds), term_count, dim))
    # A rotation keeps cosines and spreads the magnitude evenly, so that rounding spares the weak directions.
    rotation = np.linalg.qr(random.standard_normal((dim, rank)))[0].T.astype(np.float32)
    spread = in_threads(lambda slot: slot @ rotation, seeds)
    scale = magnitude / np.mean([np.abs(slot).mean() for slot in spread]) if magnitude else 1
    return np.stack([np.rint(slot * scale).clip(-127, 127).astype(np.int8) for slot in spread])


def _typical_size(text: Text, matrix: NDArray[np.int8], slot_of_offset: NDArray[np.int8]) -> float:
    """The median squared length of a term's mean use, without sampling noise."""
    uses = np.diff(text.starts)
    terms = np.flatnonzero(uses >= (TYPICAL_MIN_COUNT if uses.max() >= TYPICAL_MIN_COUNT else 1))
    sizes = []
    for term in terms[:: len(terms) // TYPICAL_TERMS + 1]:
        positions = text.positions[text.starts[term] : text.starts[term + 1]]
        positions = positions[:: len(positions) // TYPICAL_USES + 1].copy()
        # The halves' noise is independent, so it drops out of their product. A lone use is in both.
        halves = positions[: (len(positions) + 1) // 2], positions[len(positions) // 2 :]
        first, second = (_mean_use(text.stream, half, matrix, slot_of_offset) for half in halves)
        sizes.append(first @ second)
    return max(float(np.median(sizes)), 1.0) if sizes else 1.0


def _principal_axes(gram: NDArray[np.floating], tolerance: float = 1e-6) -> tuple[Floats, Floats]:
    """Eigenvalues and eigenvectors, largest first, without those that are only rounding error."""
    variances, axes = np.linalg.eigh(gram.astype(np.float64))
    kept = np.flatnonzero(variances > max(tolerance * variances.max(initial=0.0), 1e-20))[::-1]
    return variances[kept].astype(np.float32), axes[:, kept].astype(np.float32)


def _unit_rows(rows: Floats) -> Floats:
    """Normalise in place."""
    rows /= np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows)), 1e-12)[:, None]
    return rows


@compiled
def _mean_use(
    stream: NDArray[np.uint16],
    positions: NDArray[np.int32],
    matrix: NDArray[np.int8],
    slot_of_offset: NDArray[np.int8],
) -> NDArray[np.float64]:
    window = len(slot_of_offset) // 2
    total = np.zeros(matrix.shape[2], np.int32)
    for position in positions:
        for step in (-1, 1):
            for distance in range(1, window + 1):
                other = stream[position + step * distance]
                if other == BOUNDARY:
                    break
                if other != UNKNOWN:
                    seed = matrix[slot_of_offset[window + step * distance], other]
                    for column in range(len(total)):
                        total[column] += seed[column]
    return total / len(positions)
