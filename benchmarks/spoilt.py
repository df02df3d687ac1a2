"""Does drift ignore spelling, copies, boilerplate and the length of documents?

    python -m benchmarks.spoilt CORPUS.jsonl [1975..1984 2005..2019] [--join] [--only CASE]...

The corpus, or the given years of it, is cut into passages, which are dealt into two periods at random.
Changes are planted in the second, which is then spoilt in one way.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from string import ascii_lowercase

import numpy as np
from numpy.typing import NDArray

from benchmarks.common import scratch_store, uncompressed
from benchmarks.planting import (
    average_precision,
    choose_pairs,
    ingest_tokens,
    judged_terms,
    plant,
    read_tokens,
)
from vecstore.text.tokens import Tokens

PASSAGE, PLANTED, FOOTER = 200, 100, 20
# Some documents, and which of them are in the second period.
Dealt = tuple[Tokens, NDArray[np.bool_]]


def passage_starts(tokens: Tokens, join: bool) -> NDArray[np.int64]:
    """A short document is a passage of its own, unless documents are joined."""
    if join:
        return np.unique(
            tokens.offsets[np.searchsorted(tokens.offsets, np.arange(0, len(tokens.ids), PASSAGE))]
        )
    long = np.flatnonzero(tokens.lengths > PASSAGE)
    inner = [np.arange(*tokens.offsets[document : document + 2], PASSAGE) for document in long]
    return np.unique(np.concatenate([tokens.offsets, *inner]))


def deal_passages(tokens: Tokens, join: bool, chance: np.random.Generator) -> Dealt:
    offsets = np.union1d(passage_starts(tokens, join), tokens.offsets[-1:])
    return Tokens(tokens.ids, offsets, tokens.terms), chance.random(len(offsets) - 1) < 0.5


def deal_documents(tokens: Tokens, join: bool, chance: np.random.Generator) -> Dealt:
    """Only the second period has passages, and the first has the documents as they were."""
    passages = passage_starts(tokens, join)
    shared = np.union1d(np.intersect1d(passages, tokens.offsets), tokens.offsets[-1:])
    late = chance.random(len(shared)) < 0.5

    def is_late(starts: NDArray[np.int64]) -> NDArray[np.bool_]:
        return late[np.searchsorted(shared, starts, "right") - 1]

    kept = [shared, passages[is_late(passages)], tokens.offsets[~is_late(tokens.offsets)]]
    offsets = np.unique(np.concatenate(kept))
    return Tokens(tokens.ids, offsets, tokens.terms), is_late(offsets[:-1])


def respell(
    wrong: str, tokens: Tokens, late: NDArray[np.bool_], planted: set[str], chance: np.random.Generator
) -> Dealt:
    """A tenth of the terms and the three commonest get a new spelling, and 3% of tokens a `wrong` letter."""
    respelt = (chance.random(len(tokens.terms)) < 0.1) & ~np.isin(tokens.terms, list(planted))
    respelt[np.argsort(tokens.counts())[-3:]] = True
    spoilt = np.repeat(late, tokens.lengths)
    ids = np.where(spoilt & respelt[tokens.ids], tokens.ids + len(tokens.terms), tokens.ids)
    terms = tokens.terms + [f"{term}qz" for term in tokens.terms]
    for position in np.flatnonzero(spoilt & (chance.random(len(ids)) < 0.03)):
        letters = list(terms[ids[position]])
        letters[chance.integers(len(letters))] = wrong[position % len(wrong)]
        ids[position] = len(terms)
        terms.append("".join(letters))
    return Tokens(ids, tokens.offsets, terms), late


def repeat(tokens: Tokens, late: NDArray[np.bool_], planted: set[str], chance: np.random.Generator) -> Dealt:
    """1% of the passages are there 20 more times, and one 50."""
    chosen = chance.choice(np.flatnonzero(late), late.sum() // 100 + 1, replace=False)
    copies = np.repeat(chosen, [50] + [20] * (len(chosen) - 1))
    ids = np.concatenate(
        [tokens.ids, *(tokens.ids[slice(*tokens.offsets[copy : copy + 2])] for copy in copies)]
    )
    offsets = np.append(tokens.offsets, tokens.offsets[-1] + tokens.lengths[copies].cumsum())
    return Tokens(ids, offsets, tokens.terms), np.append(late, late[copies])


def add_footer(
    tokens: Tokens, late: NDArray[np.bool_], planted: set[str], chance: np.random.Generator
) -> Dealt:
    start = chance.integers(len(tokens.ids) - FOOTER)
    footers = np.tile(tokens.ids[start : start + FOOTER], late.sum())
    ids = np.insert(tokens.ids, np.repeat(tokens.offsets[1:][late], FOOTER), footers)
    return Tokens(ids, np.append(0, (tokens.lengths + FOOTER * late).cumsum()), tokens.terms), late


CASES: dict[str, tuple[Callable[..., Dealt], Callable[..., Dealt] | None]] = {
    "clean": (deal_passages, None),
    "spelling": (deal_passages, partial(respell, "ŧ")),
    # Here "not" can become "hot", which is a term of its own.
    "typos": (deal_passages, partial(respell, ascii_lowercase)),
    "copies": (deal_passages, repeat),
    "footer": (deal_passages, add_footer),
    "length": (deal_documents, None),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("periods", nargs="*", help="ranges of years to keep, such as 1975..1984")
    parser.add_argument("--join", action="store_true", help="join short documents into passages")
    parser.add_argument("--only", action="append", choices=CASES)
    parser.add_argument("--shuffle", type=int, default=0, help="the seed of the random choices")
    arguments = parser.parse_args()
    with scratch_store() as (store, folder):
        whole, _ = read_tokens(uncompressed(arguments.corpus, folder), arguments.periods)
        clean = None
        for case in arguments.only or CASES:
            deal, spoil = CASES[case]
            # Every case starts from the same draw, and so has the same changes to find.
            chance = np.random.default_rng(arguments.shuffle)
            tokens, late = deal(whole, arguments.join, chance)
            judged = judged_terms(tokens, late)
            pairs = choose_pairs(judged, PLANTED, chance)
            tokens = plant(tokens, pairs, [late] * len(pairs), chance)
            if spoil:
                tokens, late = spoil(tokens, late, set(pairs), chance)
            corpus = store.corpus(case)
            ingest_tokens(corpus, tokens, 2001 + late)
            ranked = corpus.drift("2001", "2002")
            corpus.drop()

            unchanged = [
                row.q_value < 0.05 for row in ranked if row.drift is not None and row.term not in pairs
            ]
            precision = average_precision(ranked, judged, pairs)
            clean = precision if case == "clean" else clean
            print(
                f"{case}: {np.mean(unchanged):.2%} of {len(unchanged):,} unchanged terms flagged,",
                f"average precision {precision:.3f}",
                f"({precision / clean:.2f} of clean)" if clean and spoil else "",
                flush=True,
            )


if __name__ == "__main__":
    main()
