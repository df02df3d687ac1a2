"""Topic seeds: what a term says about the subject of the text around it, wherever it stands."""

import numpy as np
from numpy.typing import NDArray

from vecstore.seeds.pairs import Floats
from vecstore.settings import Settings

# The terms that are also in the role's window count twice.
TOPIC_WINDOW = 16
_MOST_DIMENSIONS = 64
# A shorter vector has no room for two sections.
_SHORTEST_VECTOR = 20
# A term of this relative frequency counts half (the weights of Arora et al. 2017).
_HALF_WEIGHT_FREQUENCY = 0.001
# A term with this many uses counts half, as its direction is mostly noise.
_HALF_WEIGHT_USES = 2
# A context that belongs to one period still counts where a use has no other.
_LEAST_STEADINESS = 0.05
# The root mean square of a seed's length. A window's sum then fits in 16 bits, and rounding costs little.
_SEED_LENGTH = 22


def topic_dimensions(settings: Settings) -> int:
    return min(2 * settings.dim // 5, _MOST_DIMENSIONS) if settings.dim >= _SHORTEST_VECTOR else 0


def topic_seeds(directions: Floats, uses: NDArray[np.int64], variation: Floats) -> Floats:
    """From each term's unit vector. Function words count little, and so do those whose rate has a high
    `variation` over time: a new spelling, a footer or the news of the day would move every word near it.
    """
    frequency = uses / max(uses.sum(), 1)
    steadiness = np.maximum(np.maximum(1 - variation, 0) ** 2, _LEAST_STEADINESS)
    weights = steadiness * _HALF_WEIGHT_FREQUENCY / (_HALF_WEIGHT_FREQUENCY + frequency)
    weights *= uses / (uses + _HALF_WEIGHT_USES)
    say = (weights * frequency / (weights @ frequency)).astype(np.float32)
    seeds: Floats = (directions - say @ directions) * weights[:, None].astype(np.float32)
    length = np.sqrt(np.einsum("ij,ij->i", seeds, seeds) @ frequency)
    return seeds * np.float32(_SEED_LENGTH / max(length, 1e-12))
