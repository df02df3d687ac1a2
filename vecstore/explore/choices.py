"""What the page offers and preselects: corpora, words, steps and periods."""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import timedelta
from itertools import accumulate
from typing import Any

from vecstore.api.corpus import Corpus
from vecstore.api.store import Store
from vecstore.charts.about import about

_YEARS = {"year": 365, "2 years": 730, "5 years": 1826, "decade": 3652, "25 years": 9131, "100 years": 36524}
_MONTHS = {"month": 30, "quarter": 91}
_DAYS = {"day": 1, "week": 7}
_HOURS = {"hour": 1 / 24, "6 hours": 1 / 4}
# For each size of epoch: the steps that do not cut it, finest first, with their length in days.
_STEPS: dict[str, dict[str, float]] = {
    "decade": {"decade": 3652, "50 years": 18262, "100 years": 36524},
    "year": {**_YEARS},
    "quarter": {"quarter": 91, **_YEARS},
    "month": {**_MONTHS, **_YEARS},
    "week": {"week": 7, "4 weeks": 28, "13 weeks": 91, **_YEARS},
    "day": {**_DAYS, **_MONTHS, **_YEARS},
    "hour": {**_HOURS, **_DAYS, **_MONTHS, **_YEARS},
    "minute": {"minute": 1 / 1440, "10 minutes": 1 / 144, **_HOURS, **_DAYS, **_MONTHS, **_YEARS},
}
_MOST_STEPS = 60
_FEW_STEPS = 25
_ENOUGH_DOCUMENTS = 8


def outline(corpus: Corpus) -> dict[str, Any]:
    """A corpus's extent, with a step and two periods to start from."""
    store, facts = Store(corpus.database), about(corpus)
    name = [facts.name]
    epochs = store.sql(
        "SELECT epoch, starts, documents, tokens FROM vecstore.epochs WHERE corpus = %s ORDER BY sort_key",
        name,
    )
    facets = store.sql(
        "SELECT facet FROM vecstore.facets WHERE corpus = %s ORDER BY tokens DESC, facet", name
    )
    saved = store.sql("SELECT name FROM vecstore.saved_periods WHERE corpus = %s ORDER BY name", name)
    documents = sum(row[2] or 0 for row in epochs)
    by_facet = [f"all@{facet}" for (facet,) in facets]
    steps, step = [facts.epoch], facts.epoch
    if epochs and facts.additive and facts.epoch != "label":
        steps, step = _steps(facts.epoch, epochs[-1][1] - epochs[0][1], documents)
    periods = _ends([(row[0], row[3]) for row in epochs], facts.additive, facts.epoch) if epochs else []
    if len(epochs) == 1 and len(by_facet) > 1:
        periods = by_facet[:2]
    return facts._asdict() | {
        "timezone": store.sql("SELECT timezone FROM vecstore.corpora WHERE name = %s", name)[0][0],
        "documents": documents,
        "epochs": len(epochs),
        "extent": [epochs[0][0], epochs[-1][0]] if epochs else [],
        "steps": steps,
        "step": step,
        "periods": periods,
        "suggestions": [*(row[0] for row in saved), *by_facet, *(row[0] for row in epochs[:500])],
    }


def periods_of(corpus: Corpus, word: str, step: str | None) -> list[str]:
    """An early and a late period that both use the word, or none if only one step does."""
    facts = about(corpus)
    used = [(row.period, row.count) for row in corpus.timeline(word, step) if row.norm is not None]
    return _ends(used, facts.additive, facts.epoch) if len(used) > 1 else []


def completions(corpus: Corpus, start: str) -> list[str]:
    """The most used terms that begin so."""
    statement = """
        SELECT term FROM vecstore.terms
        WHERE corpus = %(name)s AND starts_with(term, (SELECT vecstore.to_term(%(start)s, %(name)s)))
        ORDER BY count DESC, term LIMIT 10
    """
    rows = Store(corpus.database).sql(statement, {"name": corpus.corpus_name(), "start": start})
    return [term for (term,) in rows]


def _steps(epoch: str, span: timedelta, documents: int) -> tuple[list[str], str]:
    """The steps on offer, and the finest with a readable chart and documents enough to measure drift."""
    counts = {step: span / timedelta(days) for step, days in _STEPS[epoch].items()}
    offered = [step for step, count in counts.items() if step == epoch or count >= 2]
    fitting = (
        step
        for step in offered
        if counts[step] <= _FEW_STEPS or counts[step] <= min(_MOST_STEPS, documents / _ENOUGH_DOCUMENTS)
    )
    return offered, next(fitting, offered[-1])


def _ends(steps: Sequence[tuple[str, int | None]], additive: bool, epoch: str) -> list[str]:
    """The first and the last third, by weight. They overlap only if there is a single step."""
    names = [name for name, _ in steps]
    if not additive or len(names) < 3:
        return [names[0], names[-1]]
    totals = list(accumulate(weight or 0 for _, weight in steps))
    early = min(bisect_left(totals, totals[-1] / 3), len(names) - 2)
    late = max(bisect_left(totals, totals[-1] * 2 / 3), early + 1)

    def join(first: str, last: str) -> str:
        if first == last:
            return first
        return f"{first}..{last}" if epoch == "label" else f"{first.split('..')[0]}..{last.split('..')[-1]}"

    return [join(names[0], names[early]), join(names[late], names[-1])]
