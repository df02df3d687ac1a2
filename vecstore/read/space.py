"""One epoch's vectors, in memory."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Space:
    """Row i of `vectors` belongs to `terms[i]`. Files carry no `counts`."""

    terms: list[str]
    vectors: NDArray[np.float32]
    counts: NDArray[np.int64] | None = None

    @property
    def dim(self) -> int:
        return int(self.vectors.shape[1])

    def renamed(self, names: Sequence[str | None]) -> "Space":
        """A file's words under their normal `names`, each name once. Words without a name go.

        Of `Apple` and `apple` the first stays, as files list frequent words first.
        `apple's` and `#apple` stay only if there is no plain spelling.
        """
        rows: dict[str, int] = {}
        for plain_only in (True, False):
            for row, (word, name) in enumerate(zip(self.terms, names, strict=True)):
                if name and (not plain_only or name.lower() == word.lower()):
                    rows.setdefault(name, row)
        terms = sorted(rows, key=rows.__getitem__)
        return Space(terms, self.vectors[[rows[term] for term in terms]])
