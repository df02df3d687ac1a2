"""Writes a period's space to a file."""

import bz2
import gzip
import lzma
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa

from vecstore.api.corpus import Corpus
from vecstore.errors import ArgumentError, PeriodError

_COMPRESSORS: dict[str, Callable[[Path, str], Any]] = {
    ".gz": gzip.open,
    ".xz": lzma.open,
    ".bz2": bz2.open,
    ".zst": lambda path, _: pa.output_stream(path, "zstd"),
}


def export(corpus: Corpus, file: str | os.PathLike[str], period: str = "all", *, min_count: int = 5) -> int:
    """Write `.parquet`, binary word2vec (`.bin`) or else word2vec text. Returns the number of terms."""
    path = Path(file)
    # Renaming over a device or a pipe would replace it.
    if path.exists() and not path.is_file():
        raise ArgumentError(f"cannot write {path}: it is not a regular file")
    rows = sorted(corpus.space(period, min_count), key=lambda row: (-(row.count or 0), row.term))
    if not rows:
        raise PeriodError(f'no term is used {min_count} times in period "{period}"', "Lower --min-count.")
    target = path.resolve()
    try:
        with TemporaryDirectory(prefix=".vecstore-", dir=target.parent) as folder:
            draft = Path(folder, path.name)
            (_write_parquet if path.suffix.lower() == ".parquet" else _write_word2vec)(draft, rows)
            draft.replace(target)
    except OSError as error:
        raise ArgumentError(f"cannot write {path}: {error.strerror or error}") from error
    return len(rows)


def _write_word2vec(path: Path, rows: Sequence[Any]) -> None:
    compressor = _COMPRESSORS.get(path.suffix.lower())
    binary = Path(path.stem if compressor else path).suffix.lower() == ".bin"
    dim = len(rows[0].vector)
    # Nine digits restore a float32 exactly.
    numbers = b" ".join([b"%.9g"] * dim)
    with (compressor or open)(path, "wb") as file:
        file.write(b"%d %d\n" % (len(rows), dim))
        for term, _, vector in rows:
            written = vector.astype("<f4").tobytes() if binary else numbers % tuple(vector.tolist())
            file.write(b"%b %b\n" % (term.encode(), written))


def _write_parquet(path: Path, rows: Sequence[Any]) -> None:
    import pyarrow.parquet

    terms, counts, vectors = zip(*rows, strict=True)
    columns = {
        "term": pa.array(terms, pa.string()),
        "count": pa.array(counts, pa.int64()),
        "vector": pa.FixedSizeListArray.from_arrays(np.concatenate(vectors), len(vectors[0])),
    }
    pyarrow.parquet.write_table(pa.table(columns), path)
