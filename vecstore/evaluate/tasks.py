"""From a gold file to the task that it sets."""

import os
from pathlib import Path
from typing import Any

from vecstore.api.calls import run
from vecstore.api.corpus import Corpus
from vecstore.api.rows import Rows
from vecstore.errors import ArgumentError
from vecstore.evaluate.analogies import score_analogies
from vecstore.evaluate.cells import read_rows
from vecstore.evaluate.correlations import score_change, score_similarity
from vecstore.evaluate.gold import SHAPES, Gold

_OPTIONS = {"analogies": {"topn"}, "similarity": {"period"}, "change": {"before", "after"}}


def evaluate(
    corpus: Corpus,
    gold: str | os.PathLike[str],
    *,
    task: str | None = None,
    min_count: int | None = None,
    topn: int | None = None,
    period: str | None = None,
    before: str | None = None,
    after: str | None = None,
    encoding: str | None = None,
) -> Rows[Any]:
    """Score `corpus` on the task that the shape of the file `gold` shows.

    Each keyword is the flag of `vecstore evaluate` of the same name.
    """
    if task not in (None, *SHAPES):
        raise ArgumentError(f"task cannot be {task!r}", f"Choose {', '.join(SHAPES)}.")
    [(name, kind, epochs)] = run(
        corpus.database,
        "SELECT name, kind, ARRAY(SELECT epoch FROM vecstore.epochs WHERE corpus = name ORDER BY sort_key)"
        " FROM vecstore.corpora WHERE name = (SELECT vecstore.corpus_name(%s))",
        [corpus.name],
    )
    corpus = Corpus(corpus.database, name)
    questions = Gold(os.fspath(gold), read_rows(Path(gold), encoding), epochs)
    task = task or questions.task()
    for option, value in {"topn": topn, "period": period, "before": before, "after": after}.items():
        if value is not None and option not in _OPTIONS[task]:
            raise ArgumentError(f"--{option} has no meaning for {gold}, whose task is {task}", "See --task.")
    if min_count is None:
        min_count = 5 if task == "analogies" else 1

    if task == "analogies":
        return score_analogies(corpus, questions.analogies(), 10 if topn is None else topn, min_count)
    words, scores = questions.scored(task)
    if task == "similarity":
        # A word2vec corpus has no total space.
        whole = epochs if kind == "word2vec" else ["all"]
        return score_similarity(corpus, words, scores, whole if period is None else [str(period)], min_count)
    if before is None and after is None and len(epochs) == 2:
        before, after = epochs
    if before is None or after is None:
        raise ArgumentError(
            "change is scored between two periods",
            "Pass --before and --after. Only a corpus of two epochs needs neither.",
        )
    return score_change(corpus, [word for (word,) in words], scores, str(before), str(after), min_count)
