"""Times every analysis through SQL, Python and the command line, and every job, on one corpus.

python -m benchmarks.sweep CORPUS.jsonl|demo|generated WORD OTHER_WORD BEFORE AFTER [ingest flags]
"""

import argparse
import subprocess
import sys
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import vecstore
from benchmarks.common import scratch_store, seconds, uncompressed
from benchmarks.generated import write_corpus
from benchmarks.ingest import ingest_command, stored_bytes, warm_up
from vecstore.api.analyses import FUNCTIONS
from vecstore.api.signatures import to_sql


def calls(word: str, other: str, before: str, after: str) -> list[tuple[str, list[str], dict[str, Any]]]:
    """Each function, its required arguments and some others."""
    return [
        ("get_vector", [word], {}),
        ("similarity", [word, other], {"period": after}),
        ("embed", [word], {"period": after}),
        ("most_similar", [word], {}),
        ("most_similar", [word], {"period": after}),
        ("analogy", [word, before, after], {}),
        ("equivalents", [word, after], {}),
        ("equivalents", [word, after], {"step": "decade"}),
        ("trajectory", [word], {}),
        ("trajectory", [word], {"step": "5 years"}),
        ("timeline", [word], {}),
        ("explain_drift", [word, before, after], {}),
        ("drift", [before, after], {"words": word}),
        ("change_points", [word], {}),
        ("association", [word, other, other], {}),
        ("positional", [word], {}),
        ("similarities", [word, other], {}),
        ("examples", [word], {}),
        ("uses", [word], {"sample": 1000}),
        ("senses", [word], {}),
        ("sense_shares", [word], {}),
        ("drivers", [word, before, after], {}),
        ("most_similar", [f"{word}|{other}"], {}),
        ("neighbours", [word], {"period": after}),
        ("drift", [before, after], {}),
        ("emerging", [before, after], {}),
        ("space", [], {"period": after}),
    ]


def command(*arguments: str) -> None:
    subprocess.run([sys.executable, "-m", "vecstore", *arguments], check=True, capture_output=True)


def sweep_analyses(store: vecstore.Store, name: str, *subjects: str) -> None:
    corpus = store.corpus(name)
    [(ordered,)] = store.sql('SELECT "order" FROM vecstore.corpora WHERE name = %s', [name])
    print(f"{'milliseconds':<50}{'SQL':>9}{'Python':>9}{'CLI':>9}")
    for function, required, options in calls(*subjects):
        if function == "positional" and not ordered:
            continue
        method = getattr(corpus, function)
        declared = FUNCTIONS[function]
        given = dict(zip(declared.argument_types, required, strict=False)) | options | {"corpus": name}
        named = ", ".join(f'"{each}" => %s::{declared.argument_types[each]}' for each in given)
        statement = f"SELECT count(*) FROM vecstore.{function}({named})"
        flags = [part for option, value in options.items() for part in (f"--{option}", str(value))]
        works = [
            partial(
                store.sql,
                statement,
                [to_sql(value, declared.argument_types[each]) for each, value in given.items()],
            ),
            partial(method, *required, **options),
            partial(command, function.replace("_", "-"), *required, *flags, "--corpus", name),
        ]
        # Once to fill the caches.
        works[0]()
        times = "".join(f"{1000 * seconds(work):9.0f}" for work in works)
        print(f"{' '.join([function, *required, *flags]):<50}{times}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("subjects", nargs=4, help="two words and two periods")
    parser.add_argument("--tokens", type=int, default=91_000_000, help="the size of a generated corpus")
    parser.add_argument("--no-jobs", action="store_true", help="leave out what goes through the whole corpus")
    arguments, flags = parser.parse_known_args()
    warnings.simplefilter("ignore", vecstore.VecstoreWarning)
    with scratch_store() as (store, folder):
        warm_up(folder)
        name, path = "sotu" if arguments.corpus == "demo" else "corpus", folder / "generated.jsonl"
        if arguments.corpus == "generated":
            write_corpus(path, arguments.tokens, range(1990, 2017), 600)
        elif arguments.corpus != "demo":
            path = uncompressed(Path(arguments.corpus), folder)
        taken = (
            seconds(lambda: command("demo")) if name == "sotu" else ingest_command(name, path, *flags).seconds
        )
        [(tokens, terms)] = store.sql(
            "SELECT tokens, (SELECT count(*) FROM vecstore.terms WHERE corpus = name)"
            " FROM vecstore.corpora WHERE name = %s",
            [name],
        )
        print(
            f"{tokens:,} tokens, {terms:,} terms: {taken:.1f} s, "
            f"{stored_bytes(store) / tokens:.1f} bytes a token"
        )
        store.sql("VACUUM ANALYZE")
        store.sql("CHECKPOINT")
        sweep_analyses(store, name, *arguments.subjects)
        if arguments.no_jobs:
            return
        before = arguments.subjects[2]
        for job in (
            ["info", name],
            ["change-points", "--corpus", name],
            ["save-period", "saved", before, "--corpus", name],
            ["export", str(folder / "space.parquet"), "--corpus", name],
            ["verify", name],
            ["retract", name, "--period", before],
            ["rebuild", name],
            ["drop", name, "--yes"],
        ):
            print(f"{job[0]:<68}{1000 * seconds(partial(command, *job)):9.0f}", flush=True)


if __name__ == "__main__":
    main()
