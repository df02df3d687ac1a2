"""The two periods that a page compares: those that the reader typed, or ones that suit the question."""

from bisect import bisect_left
from contextlib import suppress
from itertools import accumulate
from typing import Any

from vecstore.api.corpus import Corpus
from vecstore.charts.about import about
from vecstore.charts.captions import in_sentence, spoken
from vecstore.charts.lines import BREAKS
from vecstore.charts.style import SIGNIFICANT
from vecstore.errors import PeriodError, TermError
from vecstore.explore.choices import bar_step, used_ends, uses, values
from vecstore.explore.notation import joined, quoted, readings


def sides(
    corpus: Corpus, before: str | None, after: str | None, word: str | None = None, step: str | None = None
) -> list[dict[str, Any]]:
    """Both periods, with what they hold. There is only one if the corpus or the word cannot be split."""
    early, late = (_understood(corpus, text) if text else None for text in (before, after))
    if early and late:
        chosen = [early, late]
        # If they overlap, every comparison refuses them. One of no words gives that message once.
        corpus.drift(early, late, [], background=False)
    else:
        chosen = _word_periods(corpus, word, step) if word else _corpus_periods(corpus)
        if early:
            chosen = [early, _apart(corpus, early, chosen[-1], later=True)]
        elif late:
            chosen = [_apart(corpus, late, chosen[0], later=False), late]
    return [_side(corpus, period, word) for period in chosen if period]


def turns(corpus: Corpus, word: str, step: str | None) -> dict[str, Any]:
    """A word's sure change points in order, each with the periods that run from it to the next ones."""
    epoch, used = about(corpus).epoch, list(uses(corpus, word, step))
    steps = [size.period for size in corpus.sizes(step)]
    points = [
        point for point in corpus.change_points([word], step, breaks=BREAKS) if point.q_value is not None
    ]
    sure = {steps.index(point.period or ""): point for point in points if (point.q_value or 0) < SIGNIFICANT}
    cuts = [steps.index(used[0]), *sorted(sure), steps.index(used[-1]) + 1]

    def between(start: int, end: int) -> str:
        return _used_part(corpus, word, [name for name in steps[start:end] if name in used])

    found = [
        {
            "when": in_sentence(joined(steps[cut], steps[cut], epoch)),
            "range": in_sentence(
                joined(sure[cut].earliest or steps[cut], sure[cut].latest or steps[cut], epoch)
            ),
            "drift": sure[cut].drift,
            "before": between(start, cut),
            "after": between(cut, end),
        }
        for start, cut, end in zip(cuts, cuts[1:], cuts[2:], strict=False)
    ]
    return {"judged": bool(points), "turns": found}


def _understood(corpus: Corpus, text: str) -> str:
    for period in readings(text.strip()):
        with suppress(PeriodError):
            corpus.sizes(within=period)
            return period
    # What is wrong with the text as typed is the error to show.
    corpus.sizes(within=text)
    return text


def _side(corpus: Corpus, period: str, word: str | None) -> dict[str, Any]:
    sizes = corpus.sizes(bar_step(corpus), period)
    used: dict[str, int] = {}
    if word:
        with suppress(TermError):
            used = uses(corpus, word, bar_step(corpus), period)
    return {
        "period": period,
        "name": spoken(period),
        "bars": [size.period for size in sizes],
        "documents": sum(size.documents or 0 for size in sizes),
        "used": bool(used),
        "uses": sum(used.values()),
    }


def _corpus_periods(corpus: Corpus) -> list[str]:
    sizes = corpus.sizes()
    if len(sizes) == 1 and len(facets := values(corpus, "facet")) > 1:
        return [f"all@{quoted(facet)}" for facet in facets[-2:]]
    thirds = _thirds(corpus, {size.period: size.tokens or 0 for size in sizes})
    return [joined(epochs[0], epochs[-1], about(corpus).epoch) for epochs in thirds]


def _word_periods(corpus: Corpus, word: str, step: str | None) -> list[str]:
    """Either side of the word's greatest change or, if it has no sure one, its first and last uses."""
    if about(corpus).additive and (found := turns(corpus, word, step)["turns"]):
        greatest = max(found, key=lambda turn: turn["drift"])
        return [greatest["before"], greatest["after"]]
    used = uses(corpus, word, step)
    thirds = _thirds(corpus, used if len(used) > 1 else uses(corpus, word, None))
    return [_used_part(corpus, word, steps) for steps in thirds]


def _used_part(corpus: Corpus, word: str, steps: list[str]) -> str:
    first, last = used_ends(corpus, word, steps)
    return joined(first, last, about(corpus).epoch)


def _thirds(corpus: Corpus, weights: dict[str, int]) -> list[list[str]]:
    """The first and the last third of some steps, by weight."""
    names = list(weights)
    if len(names) == 1:
        return [names]
    early, late = 0, len(names) - 1
    if about(corpus).additive:
        totals = list(accumulate(weights.values()))
        early = min(bisect_left(totals, totals[-1] / 3), len(names) - 2)
        late = max(bisect_left(totals, totals[-1] * 2 / 3), early + 1)
    return [names[: early + 1], names[late:]]


def _apart(corpus: Corpus, typed: str, usual: str, later: bool) -> str:
    """The usual period or, if it overlaps the typed one, what lies beyond that in time or in facets."""
    facts = about(corpus)
    epochs, taken, wanted = (
        [size.period for size in corpus.sizes(within=each)] for each in ("all", typed, usual)
    )
    if set(taken).isdisjoint(wanted):
        return usual
    preceding, following = epochs[: epochs.index(taken[0])], epochs[epochs.index(taken[-1]) + 1 :]
    time, _, facets = typed.rpartition("@")
    if time and len(taken) == len(epochs):
        return f"{time}@{facets[1:]}" if facets.startswith("!") else f"{time}@!{facets.replace(',', ',!')}"
    rest = (following or preceding) if later else (preceding or following)
    return joined(rest[0], rest[-1] if facts.additive else rest[0], facts.epoch) if rest else ""
