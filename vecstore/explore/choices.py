"""What the page offers and preselects: words, steps, groups and the stretch of time to show."""

from statistics import median
from typing import Any

from vecstore.api.corpus import Corpus
from vecstore.api.store import Store
from vecstore.charts.about import about
from vecstore.charts.captions import spoken
from vecstore.charts.style import FEW_USES, PALETTE, SIGNIFICANT
from vecstore.charts.time_axis import TimeAxis
from vecstore.explore.notation import ends, joined, quoted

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
_FEWEST_STEPS = 6
_ENOUGH_DOCUMENTS = 8
_MOST_BARS = 260
_MOST_VALUES = 1000
_DAY = 86_400_000


def outline(corpus: Corpus) -> dict[str, Any]:
    """A corpus's size over time, and what can be picked in it."""
    store, facts = Store(corpus.database), about(corpus)
    statement = """
        SELECT timezone, documents, tokens,
            kind <> 'word2vec' AND has_column_privilege('vecstore.documents', 'text', 'SELECT') AS readable,
            EXISTS (SELECT FROM vecstore.epochs WHERE corpus = corpora.name) AS filled,
            ARRAY(SELECT name FROM vecstore.saved_periods WHERE corpus = corpora.name ORDER BY 1) AS saved
        FROM vecstore.corpora WHERE name = %s
    """
    found = facts._asdict() | store.sql(statement, [facts.name]).to_dicts()[0]
    if not found["filled"]:
        return found
    epochs = _epochs(corpus)
    facets = values(corpus, "facet")
    return found | {
        "extent": spoken(joined(epochs[0], epochs[-1], facts.epoch)),
        "steps": list(_step_counts(corpus, epochs)),
        "step": usual_step(corpus),
        "coarse": _coarse_step(_step_counts(corpus, epochs)) or usual_step(corpus),
        "bars": _bars(corpus),
        "facets": [{"name": name, "written": quoted(name)} for name in facets],
        "fields": ["facet"] * bool(facets)
        + ([row.field for row in corpus.fields()] if found["readable"] else []),
        "style": {"palette": PALETTE, "few": FEW_USES, "significant": SIGNIFICANT},
    }


def span_of(corpus: Corpus, word: str, chosen_step: str | None) -> dict[str, Any]:
    """A word's uses, the period that holds them and, unless one is chosen, steps that suit them."""
    facts, epochs = about(corpus), _epochs(corpus)
    used = uses(corpus, word, usual_step(corpus))
    first, last = used_ends(corpus, word, list(used))
    counts = _step_counts(corpus, [first, last])
    step = chosen_step or _filled_step(corpus, word, counts)
    coarser = {each: count for each, count in counts.items() if count <= counts.get(step or "", 0)}
    extent = joined(first, last, facts.epoch)
    return {
        "uses": sum(used.values()),
        "extent": spoken(extent),
        "within": extent if facts.additive and [first, last] != [epochs[0], epochs[-1]] else "all",
        "step": step,
        "coarse": chosen_step or _coarse_step(coarser) or step,
        "steps": [
            {"period": name, "name": spoken(joined(name, name, facts.epoch))}
            for name in uses(corpus, word, step)
        ],
    }


def used_ends(corpus: Corpus, word: str, steps: list[str]) -> list[str]:
    """The first and the last epoch that have a word, given the steps that have it."""
    epoch = about(corpus).epoch
    first, last = (
        list(uses(corpus, word, None, joined(step, step, epoch))) for step in (steps[0], steps[-1])
    )
    return [first[0], last[-1]]


def uses(corpus: Corpus, word: str, step: str | None, within: str = "all") -> dict[str, int]:
    """The steps that have a word, with its count. Imported vectors may have no counts."""
    return {row.period: row.count or 0 for row in corpus.frequency(word, step, within) if row.count != 0}


def usual_step(corpus: Corpus) -> str | None:
    counts = _step_counts(corpus, _epochs(corpus))
    return next(iter(_readable_steps(corpus, counts)), None)


def bar_step(corpus: Corpus) -> str | None:
    """The step of the time axis on which periods are dragged, or None for the epoch itself."""
    counts = _step_counts(corpus, _epochs(corpus))
    fitting = [step for step, count in counts.items() if count <= _MOST_BARS]
    return fitting[0] if 0 < len(fitting) < len(counts) else None


def completions(corpus: Corpus, start: str) -> list[str]:
    """The most used terms that begin so."""
    statement = """
        SELECT term FROM vecstore.terms
        WHERE corpus = %(name)s AND starts_with(term, (SELECT vecstore.to_term(%(start)s, %(name)s)))
        ORDER BY count DESC, term LIMIT 10
    """
    rows = Store(corpus.database).sql(statement, {"name": corpus.corpus_name(), "start": start})
    return [term for (term,) in rows]


def values(corpus: Corpus, field: str) -> list[str]:
    """The saved groups of a field's values, and then the commonest values."""
    store, asked = (
        Store(corpus.database),
        {"name": corpus.corpus_name(), "field": field, "most": _MOST_VALUES},
    )
    statement = (
        "SELECT facet FROM vecstore.facets WHERE corpus = %(name)s AND facet <> '' ORDER BY tokens DESC, 1"
        if field == "facet"
        else """SELECT value FROM vecstore.documents, jsonb_extract_path_text(fields, %(field)s) AS value
                WHERE corpus = %(name)s AND value <> '' GROUP BY 1 ORDER BY count(*) DESC, 1"""
    )
    found = sorted((value for (value,) in store.sql(f"{statement} LIMIT %(most)s", asked)), key=str.casefold)
    known = {value.casefold() for value in found}
    groups = store.sql("SELECT name, facets FROM vecstore.groups WHERE corpus = %(name)s ORDER BY 1", asked)
    return [name for name, members in groups if known & set(map(str.casefold, members))] + found


def _epochs(corpus: Corpus) -> list[str]:
    return [size.period for size in corpus.sizes()]


def _documents(corpus: Corpus) -> int:
    return sum(size.documents or 0 for size in corpus.sizes())


def _bars(corpus: Corpus) -> list[dict[str, Any]]:
    """Each step's size, and where it starts and ends on an axis from 0 to 1."""
    sizes, epoch = corpus.sizes(bar_step(corpus)), about(corpus).epoch
    axis = TimeAxis((size.period for size in sizes), epoch)
    return [
        size._asdict()
        | {
            "ends": ends(size.period, epoch),
            "span": [(edge - axis.first) / (axis.last - axis.first) for edge in axis.spans[size.period]],
        }
        for size in sizes
    ]


def _step_counts(corpus: Corpus, periods: list[str]) -> dict[str, float]:
    """The steps that would split some periods, finest first, and into how many parts."""
    facts = about(corpus)
    if facts.epoch == "label" or not facts.additive:
        return {}
    axis = TimeAxis([periods[0], periods[-1]], facts.epoch)
    counts = {step: (axis.last - axis.first) / _DAY / days for step, days in _STEPS[facts.epoch].items()}
    return {step: count for step, count in counts.items() if step == facts.epoch or count >= 1.5}


def _coarse_step(counts: dict[str, float]) -> str | None:
    """Neighbours need more text than shares do, and whole years or decades are stored ready summed."""
    whole = (step for step in counts if " " not in step)
    return next((step for step in whole if _FEWEST_STEPS <= counts[step] <= _FEW_STEPS), None)


def _readable_steps(corpus: Corpus, counts: dict[str, float]) -> list[str]:
    """Those that give few steps, or no more than the documents can fill; and at worst the longest."""
    most = max(_FEW_STEPS, min(_MOST_STEPS, _documents(corpus) / _ENOUGH_DOCUMENTS))
    return [step for step, count in counts.items() if count <= most] or list(counts)[-1:]


def _filled_step(corpus: Corpus, word: str, counts: dict[str, float]) -> str | None:
    """The finest readable step in which a word mostly has uses enough, short of leaving too few steps."""
    chosen = None
    for step in _readable_steps(corpus, counts):
        if chosen and (
            counts[step] < _FEWEST_STEPS or median(uses(corpus, word, chosen).values()) >= FEW_USES
        ):
            break
        chosen = step
    return chosen
