"""The ingest ratio: gensim's training time over the whole of `vecstore ingest`; and a second run of the job.

python -m benchmarks.ingest CORPUS.jsonl
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import vecstore
from benchmarks.common import scratch_store, seconds, uncompressed


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def ingest_command(name: str, path: Path, *flags: str) -> Cost:
    """The wall time and the peak memory of the command, start-up included."""
    # A child inherits its parent's peak, so a small launcher stands between.
    launcher = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-m", "vecstore", "ingest", name, str(path), *flags]
    started = time.perf_counter()
    done = subprocess.run([sys.executable, "-S", "-c", launcher, *command], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return Cost(time.perf_counter() - started, int(done.stdout) / 1024)


def warm_up(folder: Path) -> None:
    """Fills the cache of compiled code."""
    path = folder / "warm-up.csv"
    path.write_text("date,text\n" + "".join(f"2000,one two w{number} three\n" for number in range(50)))
    ingest_command("warm-up", path)


def stored_bytes(store: vecstore.Store) -> int:
    tables = "pg_total_relation_size('vecstore._vectors') + pg_total_relation_size('vecstore._documents')"
    return int(store.sql(f"SELECT {tables}")[0][0])


def gensim_seconds(path: Path, folder: Path) -> float:
    """CBOW for each year: 128 dimensions, five passes, every core, from pre-tokenized files."""
    from gensim.models import Word2Vec

    from benchmarks.peers import tokenized_years

    years = tokenized_years(path, folder)
    options = {"vector_size": 128, "epochs": 5, "workers": os.cpu_count()}
    return seconds(lambda: [Word2Vec(corpus_file=str(text.path), **options) for text in years.values()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--runs", type=int, default=3, help="each into a new server; the median counts")
    parser.add_argument("--no-gensim", action="store_true")
    arguments = parser.parse_args()
    firsts = []
    for run in range(arguments.runs):
        with scratch_store() as (store, folder):
            path = uncompressed(arguments.corpus, folder)
            warm_up(folder)
            first, again = ingest_command("corpus", path), ingest_command("corpus", path)
            [(tokens,)] = store.sql("SELECT tokens FROM vecstore.corpora WHERE name = 'corpus'")
            firsts.append(first.seconds)
            print(
                f"vecstore: {first.seconds:.1f} s, {tokens / first.seconds / 1e6:.2f}M tokens/s, "
                f"{first.megabytes:,.0f} MB of memory, "
                f"{stored_bytes(store) / tokens:.1f} bytes a token on disk; "
                f"again: {again.seconds:.1f} s, {again.seconds / first.seconds:.2f} of the first run"
            )
            if run == arguments.runs - 1 and not arguments.no_gensim:
                store.sql("VACUUM ANALYZE")
                store.sql("CHECKPOINT")
                peer = gensim_seconds(path, folder)
                print(f"gensim: {peer:.1f} s; ingest ratio {peer / statistics.median(firsts):.1f}")


if __name__ == "__main__":
    main()
