"""What the benchmarks share: a server of their own, input files, and timing."""

import lzma
import os
import shutil
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import vecstore
from vecstore.embedded.home import Home
from vecstore.embedded.server import Server


@contextmanager
def scratch_store() -> Iterator[tuple[vecstore.Store, Path]]:
    """An empty embedded store with its default settings, fsync included, and a folder for files.

    Commands started meanwhile use the same store.
    """
    with TemporaryDirectory(prefix="vecstore-benchmark-") as folder:
        home = Path(folder, "home")
        os.environ.pop("VECSTORE_URL", None)
        os.environ["VECSTORE_HOME"] = str(home)
        try:
            with vecstore.connect() as store:
                yield store, Path(folder)
        finally:
            Server(Home(home)).stop(checkpoint=False)


def uncompressed(path: Path, folder: Path) -> Path:
    if path.suffix != ".xz":
        return path
    with lzma.open(path) as packed, (folder / path.stem).open("wb") as plain:
        shutil.copyfileobj(packed, plain)
    return folder / path.stem


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def median_seconds(*works: Callable[[], object], repeats: int = 9) -> list[float]:
    """Each work's median time after a warm-up. They take turns, so that a busy spell slows all alike."""
    rounds = [[seconds(work) for work in works] for _ in range(repeats + 1)]
    return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]
