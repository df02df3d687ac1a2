"""Figures that run through time: a term's timeline, its similarity to others, and its leaning."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import altair as alt

from vecstore.api.corpus import Corpus
from vecstore.api.rows import Rows
from vecstore.charts.about import about
from vecstore.charts.captions import in_sentence, listed, scope
from vecstore.charts.style import (
    BLUE,
    FEW_USES,
    GREY,
    PALETTE,
    SIGNIFICANT,
    VERMILION,
    WIDTH,
    Chart,
    colours,
    finish,
    nothing,
    plot,
    printable,
)
from vecstore.charts.time_axis import TimeAxis

_MARGIN = 80
_MOST_DOTS = 60
_MOST_PANELS = 12
BREAKS = 3
_MEASURES = {
    "per_million": "Uses per million words",
    "norm": "Norm (squared length)",
    "drift": "Drift from last step",
}


class _Point(NamedTuple):
    value: float
    low: float | None = None
    high: float | None = None
    uses: int | None = None


# For each line's name, its point in each step that has one.
_Lines = dict[str, dict[str, _Point]]


def frequency(
    corpus: Corpus, word: str, step: str | None = None, *, width: int = WIDTH, **arguments: Any
) -> Chart:
    """A term's frequency in each step, with its significant change points."""
    return _over_time(corpus, word, step, corpus.frequency(word, step, **arguments), width, arguments)


def timeline(
    corpus: Corpus, word: str, step: str | None = None, *, width: int = WIDTH, **arguments: Any
) -> Chart:
    """A term's frequency, norm and drift in each step, with its significant change points."""
    return _over_time(corpus, word, step, corpus.timeline(word, step, **arguments), width, arguments)


def _over_time(
    corpus: Corpus, word: str, step: str | None, rows: Rows[Any], width: int, arguments: dict[str, Any]
) -> Chart:
    title, facts = f"“{word}” over time", about(corpus)
    series = {
        name: points
        for name in _MEASURES
        if name in rows.columns
        and (
            points := {
                row.period: _Point(value, uses=row.count)
                for row in rows
                if (value := getattr(row, name)) is not None
            }
        )
    }
    if not series:
        return nothing(title, "no step has a figure for the word", width)

    axis, inner = TimeAxis((row.period for row in rows), facts.epoch), width - _MARGIN
    dates = corpus.change_points([word], step, breaks=BREAKS, **arguments) if facts.additive else []
    sure = {date.period for date in dates if date.q_value is not None and date.q_value < SIGNIFICANT}
    changes = [name for name in axis.spans if name in sure]
    notes = [
        scope(facts.name, arguments.get("within", "all")),
        f"Dashed: a new use starts in {' and in '.join(map(in_sentence, changes))}." if changes else "",
        "Too few documents per step to measure drift."
        if "drift" in rows.columns and "drift" not in series and len(rows) > 1
        else "",
        _few_uses(axis, series),
    ]
    panels = []
    for place, name in enumerate(series, 1):
        x = axis.x("at", inner, labelled=place == len(series))
        ticks = alt.Axis(tickCount=4, minExtent=40, format=".3~s" if name == "norm" else ",.4~r")
        panel = _lines(axis, {word: series[name]}, x, _MEASURES[name], ticks)
        if changes:
            starts = plot({"at": axis.spans[change][0]} for change in changes)
            panel += starts.mark_rule(color=VERMILION, strokeDash=[5, 3], strokeWidth=1.5).encode(x)
        panels.append(panel.properties(width=inner, height=140))
    return finish(alt.vconcat(*panels, spacing=14), title, notes, width)


def similarities(
    corpus: Corpus, word: str, others: Sequence[str], *, width: int = WIDTH, **arguments: Any
) -> Chart:
    """A word's similarity to each of some others, a line for each. With `groups`, a panel for each word."""
    rows, facts = corpus.similarities(word, others, **arguments), about(corpus)
    title = f"Similarity to “{word}” over time"
    panels: dict[str, _Lines] = {}
    for row in rows:
        if row.similarity is not None:
            uses = row.count_word and row.count_term and min(row.count_word, row.count_term)
            panel, line = (row.term, row.group_name) if row.group_name else ("", row.term)
            panels.setdefault(panel, {}).setdefault(line, {})[row.period] = _Point(
                row.similarity, row.low, row.high, uses
            )
    if not panels:
        return nothing(title, "no step has the word together with one of the others", width)

    axis = _axis(corpus, facts.epoch, arguments.get("step"), arguments.get("within", "all"))
    notes = [
        scope(facts.name, arguments.get("within", "all")),
        "At 1, two words are used alike.",
        "Shading is a 95% interval, which reaches up since few uses lower the figure."
        if facts.additive
        else "",
        _few_uses(axis, *panels.values()),
        f"The first {_MOST_PANELS} words of {len(panels)}." if len(panels) > _MOST_PANELS else "",
    ]
    return _panels(axis, dict(list(panels.items())[:_MOST_PANELS]), "Cosine similarity", title, notes, width)


def association(
    corpus: Corpus,
    words: Sequence[str],
    group_a: Sequence[str],
    group_b: Sequence[str],
    *,
    width: int = WIDTH,
    **arguments: Any,
) -> Chart:
    """Each word's leaning towards one list or the other: a panel for each word, a line for each group."""
    rows, facts = corpus.association(words, group_a, group_b, **arguments), about(corpus)
    title = "Association over time"
    panels: dict[str, _Lines] = {}
    for row in rows:
        if row.leaning is not None:
            line = panels.setdefault(row.term, {}).setdefault(row.group_name or "", {})
            line[row.period] = _Point(row.leaning, row.low, row.high)
    if not panels:
        return nothing(title, "no step has a word together with members of both lists", width)

    means = {
        term: fmean(point.value for line in lines.values() for point in line.values())
        for term, lines in panels.items()
    }
    strongest = sorted(means, key=lambda term: -abs(means[term]))[:_MOST_PANELS]
    terms = sorted(strongest, key=lambda term: -means[term])
    notes = [
        scope(facts.name, arguments.get("period", "all")),
        f"Leaning is a difference of cosines: above zero is closer to {listed(group_a)};",
        f"below zero, to {listed(group_b)}.",
        "Shading is a 95% interval: where it holds zero, the leaning may be noise." if facts.additive else "",
        f"The {len(terms)} of {len(panels)} words that lean most." if len(terms) < len(panels) else "",
    ]
    axis = _axis(corpus, facts.epoch, arguments.get("step"), arguments.get("period", "all"))
    return _panels(axis, {term: panels[term] for term in terms}, "Leaning", title, notes, width)


def _axis(corpus: Corpus, epoch: str, step: str | None, within: str) -> TimeAxis:
    """All the period's steps, since each group may lack some."""
    return TimeAxis((size.period for size in corpus.sizes(step, within)), epoch)


def _panels(
    axis: TimeAxis, panels: Mapping[str, _Lines], measure: str, title: str, notes: list[str], width: int
) -> Chart:
    """Panels on one scale, in which lines of one name have one colour."""
    every = list(dict.fromkeys(name for lines in panels.values() for name in lines))
    names = every[: len(PALETTE)]
    colour = colours("line", names, width) if any(names) else None
    columns = 2 if len(panels) > 3 and width >= 500 else 1
    inner, height = width // columns - _MARGIN, {1: 240, 2: 150}.get(len(panels), 100)
    zero = plot([{"value": 0}]).mark_rule(color=GREY).encode(y="value:Q")
    # One wide interval must not flatten every line, so intervals are cut off where they reach far.
    points = [point for lines in panels.values() for line in lines.values() for point in line.values()]
    values = [0, *(point.value for point in points)]
    room = 0.4 * (max(values) - min(values))
    ends = [end for point in points for end in (point.value, point.low, point.high) if end is not None]
    domain = [max(min(0, *ends), min(values) - room), min(max(0, *ends), max(values) + room)]
    scale = alt.Scale(domain=domain, nice=True)
    drawn = []
    for place, (heading, lines) in enumerate(panels.items()):
        x = axis.x("at", inner, labelled=place >= len(panels) - columns)
        kept = {name: lines[name] for name in names if name in lines}
        body = _lines(axis, kept, x, measure, alt.Axis(tickCount=4, minExtent=34), scale, colour)
        above = alt.Title(printable(heading), fontSize=12, offset=4, frame="group", limit=inner)
        drawn.append(alt.layer(zero, body, title=above, width=inner, height=height))
    left_out = f"The first {len(names)} lines of {len(every)}." if names != every else ""
    together = alt.concat(*drawn, columns=columns, spacing=14)
    return finish(together, title, [*notes, left_out], width)


def _lines(
    axis: TimeAxis,
    lines: _Lines,
    x: alt.X,
    measure: str,
    ticks: alt.Axis,
    scale: Any = alt.Undefined,
    colour: alt.Color | None = None,
) -> alt.LayerChart:
    """Lines that break at gaps, over their intervals. A step between two gaps is a dot."""
    few = len(axis.spans) <= _MOST_DOTS
    runs = [(name, run) for name, points in lines.items() for run in axis.runs(points)]
    base = plot(
        point._asdict()
        | {"line": name, "period": period, "at": axis.middle(period), "run": number}
        | {"alone": len(run) == 1, "thin": _is_thin(point)}
        for number, (name, run) in enumerate(runs)
        for period in run
        for point in [lines[name][period]]
    ).encode(x, color=colour or alt.value(BLUE))
    y = alt.Y("value:Q", title=measure, axis=ticks, scale=scale)
    tooltip = [alt.Tooltip("period:N"), alt.Tooltip("value:Q", title=measure, format=",.3~r")]
    layers = []
    points = [point for line in lines.values() for point in line.values()]
    if any(point.low is not None for point in points):
        interval = base.encode(alt.Y("low:Q", title=measure, axis=ticks, scale=scale), y2="high")
        layers += [
            interval.mark_area(opacity=0.16, clip=True).encode(detail="run:N"),
            interval.mark_rule(opacity=0.25, strokeWidth=5, clip=True).transform_filter("datum.alone"),
        ]
        tooltip += [alt.Tooltip(f"{end}:Q", format=".3~r") for end in ("low", "high")]
    if any(point.uses for point in points):
        tooltip.append(alt.Tooltip("uses:Q", format=","))
    # Hidden dots still give tooltips.
    dots = base.mark_circle(size=34 if few else 9).encode(
        y,
        opacity=alt.condition("true" if few else "datum.alone", alt.value(1), alt.value(0)),
        tooltip=tooltip,
    )
    layers += [
        base.mark_line(strokeWidth=1.8 if few else 1, strokeJoin="round").encode(y, detail="run:N"),
        dots,
    ]
    if few and any(map(_is_thin, points)):
        holes = base.mark_circle(size=12, opacity=1).encode(y, color=alt.value("white"), tooltip=tooltip)
        layers.append(holes.transform_filter("datum.thin"))
    return alt.LayerChart(layer=layers)


def _is_thin(point: _Point) -> bool:
    return 0 < (point.uses or 0) < FEW_USES


def _few_uses(axis: TimeAxis, *panels: _Lines) -> str:
    if not any(_is_thin(point) for lines in panels for line in lines.values() for point in line.values()):
        return ""
    return (
        f"{'Hollow dots' if len(axis.spans) <= _MOST_DOTS else 'Some steps'} rest on under {FEW_USES} uses."
    )
