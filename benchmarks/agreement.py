"""Does drift agree with people's judgements of which words changed?

    python -m benchmarks.agreement FOLDER [--no-peer]

For each set, FOLDER holds NAME.jsonl or NAME.jsonl.xz, with documents dated 2001 and 2002;
NAME.graded.tsv, with how much each target changed; and NAME.binary.tsv, with 1 where it gained or lost
a sense. The peer is skip-gram for each period, aligned by Procrustes.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.linalg import orthogonal_procrustes
from scipy.stats import spearmanr

import vecstore
from benchmarks import peers
from benchmarks.common import scratch_store, uncompressed

PERIODS = ("2001", "2002")
PEER = {"vector_size": 128, "window": 10, "negative": 5, "sg": 1, "min_count": 3}


def read_judgements(path: Path) -> dict[str, float]:
    return {word: float(value) for word, value in map(str.split, path.read_text("utf-8").splitlines())}


def correlation(scores: dict[str, float], graded: dict[str, float]) -> float:
    """A target with no score counts as typical, so that every method is judged on the same words."""
    typical = np.median([scores[word] for word in graded if word in scores])
    return float(spearmanr([scores.get(word, typical) for word in graded], list(graded.values()))[0])


def skip_gram_distances(corpus: Path, folder: Path) -> dict[str, float]:
    folder.mkdir()
    years = peers.tokenized_years(corpus, folder)
    models = [peers.trained(years[period], PEER).wv for period in PERIODS]
    terms = [term for term in models[0].index_to_key if term in models[1]]
    early, late = (
        _unit(vectors - vectors.mean(axis=0)) for vectors in (_unit(each[terms]) for each in models)
    )
    cosines = (early @ orthogonal_procrustes(early, late)[0] * late).sum(axis=1)
    return dict(zip(terms, 1 - cosines, strict=True))


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--no-peer", action="store_true")
    arguments = parser.parse_args()
    rows = []
    with scratch_store() as (store, scratch):
        for path in sorted(arguments.folder.glob("*.graded.tsv")):
            name = path.name.removesuffix(".graded.tsv")
            text = uncompressed(min(arguments.folder.glob(f"{name}.jsonl*")), scratch)
            graded, binary = read_judgements(path), read_judgements(path.with_name(f"{name}.binary.tsv"))
            store.corpus(name).ingest(text)
            measured = [row for row in store.corpus(name).drift(*PERIODS) if row.drift is not None]
            flagged = {row.term for row in measured if row.q_value < 0.05}
            peer = (
                np.nan
                if arguments.no_peer
                else correlation(skip_gram_distances(text, scratch / name), graded)
            )
            rows.append((
                name,
                correlation({row.term: row.drift for row in measured}, graded),
                peer,
                *(np.mean([word in flagged for word in binary if binary[word] == mark]) for mark in (0, 1)),
                len(flagged) / len(measured),
            ))  # fmt: skip
    rows.append(("mean", *np.mean([row[1:] for row in rows], axis=0)))
    columns = ("set", "drift", "skip-gram", "stable, flagged", "changed, flagged", "all terms, flagged")
    print(vecstore.Rows(columns, rows).to_text())


if __name__ == "__main__":
    main()
