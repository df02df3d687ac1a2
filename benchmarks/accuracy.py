"""Accuracy and time of vecstore's seeds beside the word2vec methods.

    python -m benchmarks.accuracy CORPUS ANALOGIES MEN [--only METHOD]...

Every score comes from `evaluate`. MEN is over the pairs whose words both occur 50 times or more.
Models per year have no total space, so their MEN is by the mean cosine over the years; the static model,
which the compass starts from, is word2vec's score on all the text at once.
vecstore's time is the whole ingest. A peer's is training alone, from pre-tokenized text.
"""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

import vecstore
from benchmarks import peers
from benchmarks.common import scratch_store, seconds, uncompressed
from vecstore.evaluate import evaluate
from vecstore.word2vec import import_vectors

SEEDS = {"hashed": "hashed seeds", "learned": "learned seeds (default)"}
# The name, the training and the alignment.
PEERS: dict[str, tuple[str, Callable[[dict[str, peers.Text], Path], None], str | None]] = {
    "regression": ("CBOW, regression", partial(peers.train_apart, parameters=peers.PAPER), "regression"),
    "procrustes": (
        "skip-gram, Procrustes",
        partial(peers.train_apart, parameters=peers.SKIP_GRAM),
        "procrustes",
    ),
    "compass": ("CBOW, compass", peers.train_compass, None),
}
MEN_MIN_COUNT = 50
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def frequent_pairs(men: Path, years: dict[str, peers.Text], folder: Path) -> Path:
    """Imported vectors have no counts, so the pairs are chosen here, once for all methods."""
    counts = sum((text.counts for text in years.values()), Counter[str]())
    lines = men.read_text(encoding="utf-8").splitlines(keepends=True)
    kept = [line for line in lines if all(counts[word] >= MEN_MIN_COUNT for word in line.split()[:2])]
    (folder / "men.txt").write_text("".join(kept), encoding="utf-8")
    return folder / "men.txt"


@click.command(help=__doc__)
@click.argument("corpus", type=_FILE)
@click.argument("analogies", type=_FILE)
@click.argument("men", type=_FILE)
@click.option("--only", type=click.Choice([*SEEDS, *PEERS]), multiple=True, help="Run just these methods.")
def main(corpus: Path, analogies: Path, men: Path, only: tuple[str, ...]) -> None:
    rows: list[tuple[Any, ...]] = []
    with scratch_store() as (store, folder):
        corpus = uncompressed(corpus, folder)
        years = peers.tokenized_years(corpus, folder)
        men = frequent_pairs(men, years, folder)
        # Loads the compiled code, so that no method is timed with it.
        store.corpus("warm-up").ingest([{"date": "2000", "text": "one two three one two"}])

        for method in dict.fromkeys(only or [*SEEDS, *PEERS]):
            click.echo(f"Running {method}.", err=True)
            made, models = store.corpus(method), folder / method
            if method in SEEDS:
                name, took = SEEDS[method], seconds(partial(made.ingest, corpus, seeds=method))
            else:
                name, train, align = PEERS[method]
                models.mkdir()
                took = seconds(partial(train, years, models))
                largest = max(years, key=lambda year: years[year].counts.total())
                import_vectors(made, sorted(models.glob("*.bin")), align=align, root=align and largest)
            scores = {score.group: score for score in evaluate(made, analogies)}
            [similarity] = evaluate(made, men)
            rows.append(
                (name, scores["all"].accuracy, scores["answer differs"].accuracy, similarity.spearman, took)
            )
            if method == "compass":
                import_vectors(store.corpus("static"), models / "static.vec")
                static = evaluate(store.corpus("static"), men)[0].spearman
                rows.append(("CBOW, static", None, None, static, None))

    rows.insert(0, ("same word", scores["all"].baseline, 0.0, None, None))
    default = next((row[-1] for row in rows if row[0] == SEEDS["learned"]), None)
    columns = ("method", "all pairs", "answer differs", "MEN", "seconds", "times the default")
    click.echo(
        vecstore.Rows(columns, [(*row, row[-1] and default and row[-1] / default) for row in rows]).to_text()
    )
    click.echo(f"{scores['all'].pairs:,} analogies; {similarity.items:,} MEN pairs.")


if __name__ == "__main__":
    main()
