"""Seeds from a user's pretrained vectors, for corpora too small to learn from.

A term's seed is its pretrained vector, through a linear map that is fitted so that a term's mean context
lands on its own vector ("a la carte", Khodak et al. 2018). The less text there is, the closer the map
stays to the identity.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from vecstore.errors import InputError
from vecstore.read.vector_files import read_vectors
from vecstore.text.tokenizer import normalise
from vecstore.text.tokens import Tokens

Floats = NDArray[np.float32]

MAX_WORDS = 100_000
# The file's order stands in for frequencies, with the weight of a text this long.
_PRIOR_TOKENS = 2_000
_FULL_WEIGHT_SHARE = 0.001
# The identity weighs as much as this many terms for each dimension.
_IDENTITY_TERMS = 1.0
_MEAN_MAGNITUDE = 3.0
# A typical term's mean use has about this share of the squared length of a single use.
_SIZE_SHARE = 0.07


@dataclass(frozen=True)
class PretrainedSeeds:
    """`matrix` is by term, slot and dimension, with one slot. `counts` are estimated uses per billion."""

    vocabulary: list[str]
    matrix: NDArray[np.int8]
    counts: NDArray[np.int64]
    typical_size: float


def pretrained_seeds(
    path: Path, tokens: Tokens, tokenizer: str, dim: int | None, window: int
) -> PretrainedSeeds:
    """Seeds for the file's first words, whether or not `tokens` has them. Without `dim`, in the file's."""
    given = read_vectors(path, limit=MAX_WORDS)
    space = given.renamed([normalise(word, tokenizer) for word in given.terms])
    if len(space.terms) < 2 or not np.ptp(space.vectors, axis=0).any():
        raise InputError(f"{path}: seeds need at least two words with different vectors")
    places = {term: place for place, term in enumerate(space.terms)}
    ids = np.array([places.get(term, -1) for term in tokens.terms], np.int32)[tokens.ids]
    counts = np.bincount(ids[ids >= 0], minlength=len(places))
    zipf = 1 / np.arange(1, len(places) + 1)
    shares = (counts + _PRIOR_TOKENS * zipf / zipf.sum()) / (counts.sum() + _PRIOR_TOKENS)

    embeddings = _embeddings(space.vectors, dim or space.dim)
    weights = np.minimum(1, np.sqrt(_FULL_WEIGHT_SHARE / shares))
    mean = np.average(embeddings, axis=0, weights=shares * weights)
    features = ((embeddings - mean) * weights[:, None]).astype(np.float32)
    seeds = features @ _fit_map(
        _pair_counts(ids, tokens.lengths, len(places), window), features, embeddings, counts
    )
    seeds *= _MEAN_MAGNITUDE / (np.abs(seeds).mean() or 1)
    seeds = np.rint(seeds).clip(-127, 127)
    size = _SIZE_SHARE * 2 * window * float(shares @ np.square(seeds).sum(axis=1))
    per_billion = (shares * 1e9).astype(np.int64)
    return PretrainedSeeds(space.terms, seeds.astype(np.int8)[:, None], per_billion, max(size, 1.0))


def _embeddings(vectors: Floats, dim: int) -> Floats:
    """Centred unit rows on their `dim` main axes, turned so that rounding treats all axes alike."""
    lengths = np.linalg.norm(vectors.astype(np.float64), axis=1, keepdims=True)
    unit = vectors / np.where(lengths, lengths, 1)
    unit -= unit.mean(axis=0)
    axes = np.linalg.eigh(unit.T @ unit)[1][:, -dim:]
    rotation = np.linalg.qr(np.random.default_rng(0).standard_normal((dim, axes.shape[1])))[0].T
    embeddings: Floats = (unit @ (axes @ rotation)).astype(np.float32)
    return embeddings


def _pair_counts(
    ids: NDArray[np.int32], lengths: NDArray[np.int64], terms: int, window: int
) -> scipy.sparse.csr_array:
    document = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    pairs = scipy.sparse.csr_array((terms, terms), dtype=np.float32)
    for gap in range(1, window + 1):
        left, right = ids[:-gap], ids[gap:]
        near = (document[:-gap] == document[gap:]) & (left >= 0) & (right >= 0)
        pairs += scipy.sparse.csr_array(
            (np.ones(near.sum(), np.float32), (left[near], right[near])), pairs.shape
        )
    return pairs + pairs.T


def _fit_map(
    pairs: scipy.sparse.csr_array, features: Floats, embeddings: Floats, counts: NDArray[np.int64]
) -> Floats:
    """Ridge regression from mean contexts to embeddings, shrunk towards a multiple of the identity."""
    identity = np.eye(features.shape[1], dtype=np.float32)
    totals = pairs.sum(axis=1)
    used = np.flatnonzero((counts > 1) & (totals > 0))
    trust = np.sqrt(np.log(counts[used]))[:, None]
    contexts, targets = pairs[used] @ features / totals[used, None] * trust, embeddings[used] * trust
    if not (contexts.any() and targets.any()):
        return identity
    targets *= np.linalg.norm(contexts) / np.linalg.norm(targets)
    penalty = _IDENTITY_TERMS * np.square(contexts).sum() / len(used) * identity
    fitted: Floats = np.linalg.solve(contexts.T @ contexts + penalty, contexts.T @ targets + penalty)
    return fitted.astype(np.float32)
