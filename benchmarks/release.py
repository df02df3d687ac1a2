"""This checkout against an earlier release, in turns: ingests, tokenizing, a first use and an upgrade.

git worktree add ../earlier COMMIT
python -m benchmarks.release ../earlier CORPUS.jsonl [ingest flags]
"""

import argparse
import os
import statistics
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.common import seconds, uncompressed

_CHECKOUT = Path(__file__).parent.parent


@contextmanager
def installation(folder: Path, cache: Path) -> Iterator[Any]:
    """Runs the command of any checkout on one new embedded server, and returns its time.

    `cache` takes the compiled code and, on Linux for any user but root, the server's download.
    """
    with TemporaryDirectory(dir=folder) as home:
        environment = os.environ | {"VECSTORE_HOME": home}
        environment |= dict.fromkeys(["NUMBA_CACHE_DIR", "XDG_CACHE_HOME"], str(cache))
        environment.pop("VECSTORE_URL", None)

        def run(checkout: Path, *arguments: object) -> float:
            command = [sys.executable, "-P", "-m", "vecstore", *map(str, arguments)]
            own = environment | {"PYTHONPATH": str(checkout.resolve())}
            return seconds(partial(subprocess.run, command, env=own, check=True, capture_output=True))

        try:
            yield run
        finally:
            run(_CHECKOUT, "db", "stop")


def tokenizing_seconds(checkout: Path, corpus: Path) -> float:
    command = [sys.executable, "-P", str(Path(__file__).with_name("tokenizing.py")), str(corpus)]
    return float(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(checkout.resolve())}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("earlier", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--runs", type=int, default=3, help="the median counts")
    parser.add_argument(
        "--upgrade", action="store_true", help="also upgrade and verify the earlier release's store"
    )
    arguments, flags = parser.parse_known_args()
    checkouts = {"earlier": arguments.earlier, "this": _CHECKOUT}
    with TemporaryDirectory(prefix="vecstore-benchmark-") as name:
        folder = Path(name)
        corpus, small = uncompressed(arguments.corpus, folder), folder / "small.csv"
        small.write_text("date,text\n" + "".join(f"2000,one two w{number} three\n" for number in range(50)))
        times: dict[str, list[float]] = {name: [] for name in checkouts}
        tokenizing: dict[str, list[float]] = {name: [] for name in checkouts}
        first: dict[str, float] = {}
        for turn in range(arguments.runs):
            for name, checkout in checkouts.items():
                tokenizing[name].append(tokenizing_seconds(checkout, corpus))
                with installation(folder, folder / name) as run:
                    # Only the first turn finds the cache empty.
                    first.setdefault(name, run(checkout, "ingest", "small", small))
                    times[name].append(run(checkout, "ingest", "corpus", corpus, *flags))
                    if arguments.upgrade and name == "earlier" and turn == arguments.runs - 1:
                        print(f"upgrade: {run(_CHECKOUT, 'db', 'upgrade'):.1f} s")
                        print(f"verify after it: {run(_CHECKOUT, 'verify', 'corpus'):.1f} s, no difference")
        for measure, (earlier, this) in (
            ("first small ingest", first.values()),
            ("ingest", map(statistics.median, times.values())),
            ("tokenizing", map(statistics.median, tokenizing.values())),
        ):
            print(f"{measure}: earlier {earlier:.2f} s, this {this:.2f} s: {earlier / this:.2f}x as fast")


if __name__ == "__main__":
    main()
