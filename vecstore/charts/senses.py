"""A word's senses: bands over time, or a bar for each group."""

from collections.abc import Iterator, Sequence
from typing import Any

import altair as alt

from vecstore.api.corpus import Corpus
from vecstore.api.results import Sense, SenseShare
from vecstore.charts.about import about
from vecstore.charts.captions import scope
from vecstore.charts.style import (
    CHARACTER_WIDTH,
    FEW_USES,
    INK,
    LABEL_LIMIT,
    PALETTE,
    WIDTH,
    Chart,
    colours,
    finish,
    label_width,
    nothing,
    plot,
)
from vecstore.charts.time_axis import TimeAxis

_HEIGHT = 260
_BAR_HEIGHT = 28
_MOST_GROUPS = 30
_TOOLTIP = [
    alt.Tooltip("name:N", title="sense"),
    alt.Tooltip("period:N"),
    *(alt.Tooltip(f"{name}:Q", format=".0%") for name in ("share", "low", "high")),
    alt.Tooltip("count:Q", title="uses", format=","),
]

# For each step or group, its rows of `sense_shares`, each with where it lies in the stack.
_Stacks = dict[str, list[dict[str, Any]]]


def sense_shares(
    corpus: Corpus, word: str, step: str | None = None, *, width: int = WIDTH, **arguments: Any
) -> Chart:
    """Each sense's share of a word's uses, stacked: over time or, with `by` or `groups`, in each group."""
    rows, facts = corpus.sense_shares(word, step, **arguments), about(corpus)
    within, grouped = arguments.get("within", "all"), arguments.get("by") or arguments.get("groups")
    title = f"Senses of “{word}” {'by group' if grouped else 'over time'}"
    if all(row.share is None for row in rows):
        return nothing(title, "the word is not used there", width)

    senses = corpus.senses(word, within, arguments.get("k"))
    names = {sense.sense: f"{sense.sense}. {', '.join(sense.words)}" for sense in senses}
    stacks, colour = _stacks(rows, names), colours("name", list(names.values()), width)
    notes = [scope(facts.name, within), "A sense is named by the words that stand near it."]
    body: Chart
    if grouped:
        largest = set(sorted(stacks, key=lambda name: -stacks[name][0]["total"])[:_MOST_GROUPS])
        notes.append("Each line is the 95% interval of the share that ends there.")
        if len(largest) < len(stacks):
            notes.append(f"The {len(largest)} of {len(stacks)} groups that use the word most.")
        stacks = {name: stack for name, stack in stacks.items() if name in largest}
        body = _bars(stacks, colour, width)
    else:
        steps, used = [row.period for row in rows], list(stacks)
        body = _bands(
            TimeAxis(steps[steps.index(used[0]) : steps.index(used[-1]) + 1], facts.epoch),
            stacks,
            senses,
            colour,
            width,
        )
    if any(stack[0]["total"] < FEW_USES for stack in stacks.values()):
        notes.append(f"Pale parts rest on under {FEW_USES} uses.")
    return finish(body, title, notes, width)


def _stacks(rows: Sequence[SenseShare], names: dict[int, str]) -> _Stacks:
    stacks: _Stacks = {}
    for row in rows:
        if row.share is not None:
            stack = stacks.setdefault(row.period, [])
            bottom = stack[-1]["top"] if stack else 0
            stack.append(
                row._asdict() | {"name": names.get(row.sense), "bottom": bottom, "top": bottom + row.share}
            )
    for stack in stacks.values():
        total = sum(part["count"] for part in stack)
        for part in stack:
            part["total"] = total
    return stacks


def _bands(axis: TimeAxis, stacks: _Stacks, senses: Sequence[Sense], colour: alt.Color, width: int) -> Chart:
    inner = width - 80
    share = alt.Y(
        "bottom:Q",
        title="Share of uses",
        scale=alt.Scale(domain=[0, 1]),
        axis=alt.Axis(format="%", tickCount=4, minExtent=38, grid=False),
    )
    # A band passes through the middle of each step, and runs level to the edge of a gap.
    outline = plot(
        {"at": at, "run": number} | {key: part[key] for key in ("name", "bottom", "top")}
        for number, run in enumerate(axis.runs(stacks))
        for name, at in [
            (run[0], axis.spans[run[0]][0]),
            *((name, axis.middle(name)) for name in run),
            (run[-1], axis.spans[run[-1]][1]),
        ]
        for part in stacks[name]
    )
    cells = plot(
        part | {"start": axis.spans[name][0], "end": axis.spans[name][1]}
        for name, stack in stacks.items()
        for part in stack
    )
    at, start = axis.x("at", inner), axis.x("start", inner)
    veil = alt.condition(f"datum.total < {FEW_USES}", alt.value(0.55), alt.value(0))
    layers = [
        outline.mark_area(interpolate="monotone", opacity=1).encode(
            at, share, colour, y2="top", detail="run:N"
        ),
        cells.mark_rect(fill="white").encode(
            start, share, x2="end", y2="top", fillOpacity=veil, tooltip=_TOOLTIP
        ),
        plot(_labels(axis, stacks, senses, inner))
        .mark_text(fontWeight="bold", fontSize=13)
        .encode(at, share, text="words:N", fill=alt.Fill("ink:N", scale=None)),
    ]
    uses = cells.transform_filter("datum.sense == 1").mark_rect(
        fill="#a9b0b8", stroke="white", strokeWidth=0.4
    )
    totals = uses.encode(
        axis.x("start", inner, labelled=False),
        alt.Y("total:Q", title="Uses", axis=alt.Axis(tickCount=2, minExtent=38, format=",d", tickMinStep=1)),
        x2="end",
        y2=alt.datum(0),
        tooltip=["period:N", alt.Tooltip("total:Q", title="uses", format=",")],
    )
    bands = alt.LayerChart(layer=layers, width=inner, height=_HEIGHT)
    return alt.vconcat(totals.properties(width=inner, height=40), bands, spacing=6)


def _labels(axis: TimeAxis, stacks: _Stacks, senses: Sequence[Sense], inner: int) -> Iterator[dict[str, Any]]:
    """Each sense's first words, where its band has most room for them, if it has any."""
    for place, sense in enumerate(senses):
        words = ", ".join(sense.words[:2])
        reach = 0.6 * CHARACTER_WIDTH * len(words) * (axis.last - axis.first) / inner
        spots = []
        for run in axis.runs(stack for stack in stacks if stacks[stack][0]["total"] >= FEW_USES):
            left, right = axis.spans[run[0]][0] + reach, axis.spans[run[-1]][1] - reach
            for at in (left + (right - left) * part / 20 for part in range(21) if left <= right):
                under = [
                    stacks[name][place]
                    for name in run
                    if axis.spans[name][0] <= at + 1.3 * reach and axis.spans[name][1] >= at - 1.3 * reach
                ] or [stacks[run[0]][place]]
                bottom, top = max(part["bottom"] for part in under), min(part["top"] for part in under)
                spots.append((round(top - bottom, 1), -abs(2 * at - left - right), at, (top + bottom) / 2))
        room, _, at, middle = max(spots, default=(0, 0, 0, 0))
        if room * _HEIGHT >= 16:
            ink = "white" if place % len(PALETTE) == 0 else INK
            yield {"words": words, "sense": sense.sense, "at": at, "bottom": middle, "ink": ink}


def _bars(stacks: _Stacks, colour: alt.Color, width: int) -> Chart:
    labels = {name: f"{name} ({stack[0]['total']:,})" for name, stack in stacks.items()}
    parts = plot(
        part
        | {"label": labels[name], "from": part["bottom"] + part["low"], "to": part["bottom"] + part["high"]}
        | {"upper": row + 0.1, "lower": row + 0.9, "middle": row + 0.5}
        | {"line": row + 0.1 + 0.8 * part["sense"] / len(stack), "last": part is stack[-1]}
        for row, (name, stack) in enumerate(stacks.items())
        for part in stack
    )
    rows = alt.Scale(domain=[len(stacks), 0], nice=False)
    upper, middle, line = (alt.Y(f"{name}:Q", scale=rows, axis=None) for name in ("upper", "middle", "line"))
    start, low = (
        alt.X(
            f"{name}:Q",
            title="Share of uses (their number in brackets)",
            scale=alt.Scale(domain=[0, 1], clamp=True),
            axis=alt.Axis(format="%", tickCount=4),
        )
        for name in ("bottom", "from")
    )
    pale = alt.condition(f"datum.total < {FEW_USES}", alt.value(0.45), alt.value(1))
    layers = [
        parts.mark_rect().encode(start, upper, colour, x2="top", y2="lower", opacity=pale, tooltip=_TOOLTIP),
        parts.mark_rule(color=INK).encode(low, line, x2="to").transform_filter("!datum.last"),
        parts.mark_text(align="right", dx=-8, limit=LABEL_LIMIT)
        .encode(middle, x=alt.value(0), text="label:N")
        .transform_filter("datum.last"),
    ]
    inner = width - 30 - label_width(labels.values())
    return alt.LayerChart(layer=layers, width=inner, height=len(stacks) * _BAR_HEIGHT)
