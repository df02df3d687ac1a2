"""What a first ingest will take on disk, told before it writes: mostly a row for each cell and term."""

import logging
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vecstore.db.database import Connection
from vecstore.db.disk import require_room
from vecstore.seeds.hashed import ORDER_DIMENSIONS
from vecstore.seeds.sample import Sample
from vecstore.settings import Settings
from vecstore.text.tokenizer import tokenize
from vecstore.text.tokens import Tokens

log = logging.getLogger("vecstore")
# A row takes two bytes for each component, and these for its sums, its term and its place in the indexes.
_ROW_BYTES = 210
_DOCUMENT_BYTES = 220
_SMALL_BYTES, _MEASURED_BYTES = 50_000, 2_000_000
# Worth telling: this many times the disk of yearly epochs without facets, and this much more.
_NOTABLE_FACTOR, _NOTABLE_BYTES = 2.5, 10_000_000


def announce_disk(
    connection: Connection, sample: Sample, settings: Settings, facet_column: str | None
) -> None:
    """Raises if the disk is too small."""
    if sample.offered_bytes < _SMALL_BYTES:
        return
    texts, order = sample.texts()
    part = order[: 1 + len(order) * _MEASURED_BYTES // int(sample.offered_bytes * sample.fraction)]
    tokens = tokenize(texts, settings.tokenizer, settings.tokenizer_version, part)
    if len(tokens.ids) < 100:
        return
    distinct_terms = _vocabulary_growth(tokens)
    per_byte = len(tokens.ids) / (sample.offered_bytes * sample.fraction * len(part) / len(order))
    times, facets = map(np.array, zip(*sample.cell_bytes, strict=True))
    cell_tokens = np.array(list(sample.cell_bytes.values())) * per_byte

    def rows(*keys: NDArray[np.generic]) -> float:
        """If the cells that agree in these keys were one."""
        groups = np.unique(np.rec.fromarrays([np.zeros(len(times)), *keys]), return_inverse=True)[1]
        return float(distinct_terms(np.bincount(groups, cell_tokens)).sum())

    def unit(size: str) -> NDArray[np.int64]:
        dates = times.astype("datetime64[us]").astype(f"datetime64[{size}]")
        return times if settings.epoch == "label" else dates.astype(np.int64)

    # Each level of rollups has rows too, unless it would hardly be smaller than the one below.
    year, decade = rows(unit("Y")), rows(unit("Y") // 10)
    plain = rows() + year + decade * (decade < 0.6 * year)
    chosen = plain + sum({rows(times, facets), rows(times), rows(unit("M"))} - {year})
    width = _ROW_BYTES + 2 * (settings.dim + ORDER_DIMENSIONS * settings.order)
    text = sample.offered_bytes + _DOCUMENT_BYTES * sample.offered_documents
    needed, usual = text + chosen * width, text + plain * width
    if needed > max(_NOTABLE_FACTOR * usual, usual + _NOTABLE_BYTES):
        remedies = {
            f"--field {facet_column or 'COLUMN'} in place of the facet": facets.astype(bool).any(),
            "a longer --epoch": rows(times) > year,
        }
        log.warning(
            "This corpus will take about %s of disk: each of its %s cells (an epoch and a facet) has a row "
            "for every term. By year and without facets it would take %s. For less, use %s.",
            _spelled(needed),
            f"{len(times):,}",
            _spelled(usual),
            " or ".join(remedy for remedy, helps in remedies.items() if helps),
        )
    require_room(connection, int(needed))


def _vocabulary_growth(tokens: Tokens) -> Callable[[NDArray[Any]], NDArray[np.float64]]:
    """The distinct terms in texts of any lengths. Past the measured text, they grow as at its end."""
    sizes = np.unique(np.geomspace(1, len(tokens.ids), 8).astype(np.int64))
    starts = np.linspace(0, 1, 5)
    terms = [
        np.mean(
            [
                np.count_nonzero(np.bincount(tokens.ids[int(at) :][:size]))
                for at in starts * (sizes[-1] - size)
            ]
        )
        for size in sizes
    ]
    power = np.log(terms[-1] / terms[-2]) / np.log(sizes[-1] / sizes[-2])
    return lambda lengths: (
        np.exp(np.interp(np.log(lengths.clip(1)), np.log(sizes), np.log(terms)))
        * (lengths / sizes[-1]).clip(1) ** power
    )


def _spelled(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
