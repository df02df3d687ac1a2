"""How evenly a term is used over time.

A context that belongs to its day, such as a name in the news, makes a role look different from year to
year. Steady contexts are what let one epoch's vectors be compared with another's.
"""

import numpy as np
from numpy.typing import NDArray

from vecstore.compiled import compiled
from vecstore.text.tokens import Tokens

_STRETCHES = 12
_FREQUENT_TERMS = 1_000


def variation(tokens: Tokens, times: NDArray[np.int64]) -> NDArray[np.float32]:
    """Each term's coefficient of variation over stretches of time, beyond chance. Each document has a time.

    The terms are in order of frequency. It is 0 for a term with a steady rate, and 1 for one that is
    used in half of the text only.
    """
    ordered = np.sort(times)
    edges = np.unique(ordered[np.arange(_STRETCHES) * len(times) // _STRETCHES] if len(times) else ordered)
    stretch_of = np.searchsorted(edges, times, "right") - 1
    counts = _count_by_stretch(tokens.ids, tokens.offsets, stretch_of, len(edges), len(tokens.terms))
    counts = counts[counts.any(axis=1)]
    uses = counts.sum(axis=0)
    # A stretch's size is the median share that it has of a frequent term, which no boilerplate inflates.
    frequent = slice(max(min(_FREQUENT_TERMS, int((uses >= 5 * len(counts)).sum())), 1))
    sizes = np.median((counts[:, frequent] + 0.5) / (uses[frequent] + 1), axis=1) if len(uses) else uses
    expected = np.outer(sizes / max(sizes.sum(), 1e-9), uses)
    excess = ((counts - expected) ** 2 / expected).sum(axis=0) - (len(counts) - 1)
    coefficients: NDArray[np.float32] = np.sqrt(np.maximum(excess, 0) / uses).astype(np.float32)
    return coefficients


@compiled
def _count_by_stretch(
    ids: NDArray[np.int32],
    offsets: NDArray[np.int64],
    stretch_of: NDArray[np.int64],
    stretches: int,
    terms: int,
) -> NDArray[np.int32]:
    counts = np.zeros((stretches, terms), np.int32)
    for document in range(len(stretch_of)):
        for position in range(offsets[document], offsets[document + 1]):
            counts[stretch_of[document], ids[position]] += 1
    return counts
