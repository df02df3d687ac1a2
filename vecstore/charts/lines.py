"""Figures that run through time: a term's timeline, and its leaning between two groups."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import altair as alt

from vecstore.api.corpus import Corpus
from vecstore.charts.about import about
from vecstore.charts.style import (
    BLUE,
    GREY,
    SIGNIFICANT,
    VERMILION,
    WIDTH,
    Chart,
    finish,
    nothing,
    plot,
    printable,
    scope,
    spoken,
)
from vecstore.charts.time_axis import TimeAxis

_MARGIN = 80
_MOST_DOTS = 60
_MOST_PANELS = 12
_MEASURES = {
    "per_million": "Uses per million tokens",
    "norm": "Norm (squared length)",
    "drift": "Drift from last step",
}


def timeline(
    corpus: Corpus, word: str, step: str | None = None, *, width: int = WIDTH, **arguments: Any
) -> Chart:
    """A term's frequency, norm and drift in each step, with its change point if that is significant."""
    rows, facts = corpus.timeline(word, step, **arguments), about(corpus)
    title = f"“{word}” over time"
    series = {name: {row.period: getattr(row, name) for row in rows} for name in _MEASURES}
    drawn = [name for name, values in series.items() if any(value is not None for value in values.values())]
    if not drawn:
        return nothing(title, "the word has no vector in any step", width)

    axis, inner = TimeAxis((row.period for row in rows), facts.epoch), width - _MARGIN
    notes = [scope(facts.name, arguments.get("within", "all"))]
    points = corpus.change_points([word], step, **arguments) if facts.additive else []
    changes = []
    for point in points:
        if point.period in axis.spans and point.q_value is not None and point.q_value < SIGNIFICANT:
            changes.append({"at": axis.spans[point.period][0]})
            certainty = "q < 0.001" if point.q_value < 0.001 else f"q = {point.q_value:.3f}"
            certainty = certainty.replace(" ", "\N{NO-BREAK SPACE}")
            notes.append(f"Dashed line: a new use starts in {spoken(point.period)} ({certainty}).")
    if "drift" not in drawn and len(rows) > 1:
        notes.append("Too few documents per step to measure drift.")

    panels = []
    for name in drawn:
        x = axis.x("at", inner, labelled=name == drawn[-1])
        ticks = alt.Axis(tickCount=4, minExtent=40, format=".3~s" if name == "norm" else ",.4~r")
        panel = _line(axis, series[name], x, _MEASURES[name], ticks)
        if changes:
            panel += plot(changes).mark_rule(color=VERMILION, strokeDash=[5, 3], strokeWidth=1.5).encode(x)
        panels.append(panel.properties(width=inner, height=120))
    return finish(alt.vconcat(*panels, spacing=14), title, notes, width)


def association(
    corpus: Corpus,
    words: Sequence[str],
    group_a: Sequence[str],
    group_b: Sequence[str],
    *,
    width: int = WIDTH,
    **arguments: Any,
) -> Chart:
    """Each word's leaning towards one group or the other, a panel for each word."""
    rows, facts = corpus.association(words, group_a, group_b, **arguments), about(corpus)
    title = "Association over time"
    series: dict[str, dict[str, float]] = {}
    for row in rows:
        if row.leaning is not None:
            series.setdefault(row.term, {})[row.period] = row.leaning
    if not series:
        return nothing(title, "no step has a word together with members of both groups", width)

    means = {term: fmean(values.values()) for term, values in series.items()}
    strongest = sorted(means, key=lambda term: -abs(means[term]))[:_MOST_PANELS]
    terms = sorted(strongest, key=lambda term: -means[term])
    columns = 2 if len(terms) > 3 and width >= 500 else 1
    axis, inner = TimeAxis((row.period for row in rows), facts.epoch), width // columns - _MARGIN
    reach = max(abs(value) for term in terms for value in series[term].values()) or 1
    zero = plot([{"value": 0}]).mark_rule(color=GREY).encode(y="value:Q")
    panels = []
    for place, term in enumerate(terms):
        x = axis.x("at", inner, labelled=place >= len(terms) - columns)
        scale = alt.Scale(domain=[-reach, reach], nice=True)
        line = _line(axis, series[term], x, "Leaning", alt.Axis(tickCount=4, minExtent=34), scale)
        heading = alt.Title(printable(term), fontSize=12, offset=4, frame="group", limit=inner)
        panels.append(
            alt.layer(line, zero, title=heading, width=inner, height=160 if len(terms) == 1 else 90)
        )
    notes = [
        scope(facts.name, arguments.get("period", "all")),
        f"Leaning is a difference of cosines: above zero is closer to {_listed(group_a)};",
        f"below zero, to {_listed(group_b)}.",
        f"The {len(terms)} of {len(series)} words that lean most." if len(terms) < len(series) else "",
    ]
    return finish(alt.concat(*panels, columns=columns, spacing=14), title, notes, width)


def _line(
    axis: TimeAxis,
    values: Mapping[str, float | None],
    x: alt.X,
    measure: str,
    ticks: alt.Axis,
    scale: Any = alt.Undefined,
) -> alt.LayerChart:
    """A line that breaks at gaps. A step between two gaps is a dot."""
    runs = axis.runs(period for period, value in values.items() if value is not None)
    few = len(axis.spans) <= _MOST_DOTS
    base = plot(
        {
            "period": name,
            "at": axis.middle(name),
            "value": values[name],
            "run": number,
            "dot": few or len(run) == 1,
        }
        for number, run in enumerate(runs)
        for name in run
    ).encode(x, alt.Y("value:Q", title=measure, axis=ticks, scale=scale))
    line = base.mark_line(color=BLUE, strokeWidth=1.6 if few else 1, strokeJoin="round").encode(
        detail="run:N"
    )
    # Hidden dots still give tooltips.
    dots = base.mark_circle(color=BLUE, size=26 if few else 9).encode(
        opacity=alt.condition("datum.dot", alt.value(1), alt.value(0)),
        tooltip=["period:N", alt.Tooltip("value:Q", title=measure, format=",.3~r")],
    )
    return alt.LayerChart(layer=[line, dots])


def _listed(group: Sequence[str]) -> str:
    members = [group] if isinstance(group, str) else list(group)
    return ", ".join(members[:4]) + (f" and {len(members) - 4} more" if len(members) > 4 else "")
