"""On a new installation, compiles in other processes while the server downloads and the input is read.

numba compiles one function at a time in a process. Each process here runs its share of an ingest on a tiny
input, which leaves the machine code in the cache. If one fails, the ingest compiles what it lacks.
"""

import subprocess
import sys
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from threading import Thread

from vecstore import code_cache


@cache
def start() -> "Future[None]":
    """The result is set when there is nothing more to wait for."""
    done: Future[None] = Future()

    def run() -> None:
        with suppress(OSError):
            if code_cache.IS_WRITABLE and not code_cache.WARM_MARK.exists():
                code_cache.WARM_MARK.touch()
                for process in [_launch(stage) for stage in _STAGES]:
                    process.wait()
        done.set_result(None)

    Thread(target=run, daemon=True).start()
    return done


def _launch(stage: str) -> "subprocess.Popen[bytes]":
    nothing = subprocess.DEVNULL
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, stage], stdin=nothing, stdout=nothing, stderr=nothing
    )


def _learning() -> None:
    from vecstore.read.documents import read_documents
    from vecstore.read.options import ReadOptions
    from vecstore.read.rejects import stop
    from vecstore.seeds.make import make_seeds
    from vecstore.seeds.sample import Sample
    from vecstore.settings import Settings

    sample, record = Sample(), {"date": "2000", "text": "One word, and then one more Word."}
    for table in read_documents(record, ReadOptions(), epoch="year", timezone="UTC", reject=stop):
        sample.add(table)
    make_seeds(Settings(), sample, None, None, keep_dim=False)


def _summing() -> None:
    import numpy as np

    from vecstore.seeds.seed_set import SeedSet
    from vecstore.settings import Settings
    from vecstore.storage import binary_copy, token_arrays
    from vecstore.storage.vector_formats import narrow_vectors
    from vecstore.sums.accumulate import accumulate
    from vecstore.sums.sections import plain_window
    from vecstore.text.tokens import Tokens

    one, bounds = np.ones((1, 1, 2), np.int8), np.arange(2)
    seeds = SeedSet([], [], ["a"], plain_window(5), one, 1, 1, one[0], 5, np.zeros(0, np.int64), [])
    tokens = Tokens(np.zeros(1, np.int32), bounds, ["a"])
    places = seeds.places(tokens.terms)
    token_arrays.encode(tokens, places)
    for rows in accumulate(tokens, bounds, seeds.sections(tokens.terms, places, Settings()), None):
        rows.add_to_totals(np.zeros((1, 2), np.int64))
        binary_copy.encode([narrow_vectors(rows.vectors)[0]])


_STAGES = {"learning": _learning, "summing": _summing}

if __name__ == "__main__":
    _STAGES[sys.argv[1]]()
