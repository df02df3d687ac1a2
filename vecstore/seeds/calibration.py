"""The two constants that drift needs, which are frozen with the seeds. docs/method.md explains them.

The numbers here were fitted to shuffled dates on speeches and on headlines, at 32 to 300 dimensions.
"""

import numpy as np
from numpy.typing import NDArray

from vecstore.seeds.hashed import hashed_seeds

_FREQUENT_TERMS = 5_000
# A smaller sample says less about frequencies than Zipf's law does.
_USABLE_TOKENS = 1_000
# One term's contexts are narrower than the corpus's, and the more so where similar words have similar seeds.
_LEARNED_NARROWING = 0.008
_TOPIC_NARROWING = 0.004
_HASHED_NARROWING = 0.002


def learned_noise_dimensions(
    matrix: NDArray[np.int8], slots: NDArray[np.int8], counts: NDArray[np.int64]
) -> float:
    frequent = matrix[:_FREQUENT_TERMS]
    return _noise_dimensions(frequent, _shares(counts[: len(frequent)]), slots, _LEARNED_NARROWING)


def topic_noise_dimensions(topic: NDArray[np.int8], counts: NDArray[np.int64]) -> float:
    frequent, one_slot = topic[:_FREQUENT_TERMS, None], np.zeros(1, np.int8)
    return _noise_dimensions(frequent, _shares(counts[: len(frequent)]), one_slot, _TOPIC_NARROWING)


def hashed_calibration(counts: NDArray[np.int64], dim: int, slots: NDArray[np.int8]) -> tuple[float, float]:
    """The typical size and the noise dimensions. Both follow from how much a few terms dominate the text."""
    if counts.sum() < _USABLE_TOKENS:
        counts = 10**6 // np.arange(1, _FREQUENT_TERMS + 1)
    shares = _shares(counts[:_FREQUENT_TERMS])
    seeds = hashed_seeds([str(rank) for rank in range(len(shares))], dim)[:, None]
    single_use = (len(slots) - 1) * dim
    size = single_use * (0.005 + 2 * float(shares @ shares))
    return float(f"{size:.3g}"), _noise_dimensions(seeds, shares, np.minimum(slots, 0), _HASHED_NARROWING)


def _shares(counts: NDArray[np.int64]) -> NDArray[np.float32]:
    shares: NDArray[np.float32] = (counts / max(counts.sum(), 1)).astype(np.float32)
    return shares


def _noise_dimensions(
    seeds: NDArray[np.int8], shares: NDArray[np.float32], slots: NDArray[np.int8], narrowing: float
) -> float:
    """Over how many dimensions a use's noise is in effect spread. With few, chance gives larger drifts."""
    centred = seeds - np.tensordot(shares, seeds, 1)
    scale = np.sqrt(
        shares[:, None] * np.bincount(slots[slots >= 0], minlength=seeds.shape[1]), dtype=np.float32
    )
    spread = (centred * scale[:, :, None]).reshape(-1, seeds.shape[2])
    covariance = (spread.T @ spread).astype(np.float64)
    concentration = (covariance**2).sum() / np.trace(covariance) ** 2 if covariance.any() else 1
    return round(1 / float(concentration + narrowing), 1)
