"""Two periods or groups compared: the terms that differ most, and what sets one term's uses apart."""

from collections.abc import Sequence
from typing import Any

import altair as alt

from vecstore.api.corpus import Corpus
from vecstore.api.results import Drift, GroupDifference
from vecstore.charts.about import about
from vecstore.charts.captions import listed, scope, spoken
from vecstore.charts.style import (
    BLUE,
    GREY,
    LABEL_LIMIT,
    ROW_HEIGHT,
    SIGNIFICANT,
    VERMILION,
    WIDTH,
    Chart,
    colours,
    finish,
    label_width,
    nothing,
    plot,
)

_USUAL_TERMS = 20
_MOST_TERMS = 100
_CHANCE = "could be chance"


def drift(
    corpus: Corpus, before: str, after: str, *, topn: int | None = None, width: int = WIDTH, **arguments: Any
) -> Chart:
    """The terms that changed most surely, with 95% intervals: 20, unless `topn` or `words` is given."""
    if topn is None:
        topn = _MOST_TERMS if arguments.get("words") else _USUAL_TERMS
    found, facts = corpus.drift(before, after, topn=min(topn, _MOST_TERMS), **arguments), about(corpus)
    title = f"What changed: {spoken(before)} against {spoken(after)}"
    doubt = "may be no more than the typical word's drift" if arguments.get("background", True) else _CHANCE
    notes = [scope(facts.name), f"The surest change comes first. {_key(doubt)}" if facts.additive else ""]
    measure = "Drift, corrected for noise" if facts.additive else "Drift (1 − cosine)"
    return _differences(found, title, notes, measure, width)


def compare(
    corpus: Corpus,
    words: Sequence[str],
    field: str,
    group_a: Sequence[str],
    group_b: Sequence[str],
    *,
    width: int = WIDTH,
    **arguments: Any,
) -> Chart:
    """How differently two groups use each word, with 95% intervals."""
    found = corpus.compare(words, field, group_a, group_b, **arguments)
    control = arguments.get("control") or "epoch"
    notes = [
        scope(corpus.corpus_name(), arguments.get("period", "all")),
        "" if control.lower() == "none" else f"Only documents of the same {control} are compared.",
        _key(_CHANCE),
        f"The first {_MOST_TERMS} words of {len(found)}." if len(found) > _MOST_TERMS else "",
    ]
    title = f"Differences in use: {listed(group_a)} against {listed(group_b)}"
    return _differences(found[:_MOST_TERMS], title, notes, "Difference (0 is none)", width)


def _key(doubt: str) -> str:
    return f"Lines are 95% intervals. A hollow dot {doubt} (q≥{SIGNIFICANT})."


def _differences(
    found: Sequence[Drift | GroupDifference], title: str, notes: list[str], measure: str, width: int
) -> Chart:
    rows = [row for row in found if row.drift is not None]
    if not rows:
        return nothing(title, "no term is used often enough, in about eight documents, on both sides", width)

    base = plot(
        row._asdict() | {"place": place, "sure": row.q_value is None or row.q_value < SIGNIFICANT}
        for place, row in enumerate(rows)
    ).encode(alt.Y("place:O", axis=None))
    figures = [alt.Tooltip(f"{name}:Q", format=".3~g") for name in ("drift", "low", "high", "q_value")]
    counts = [f"{name}:Q" for name in rows[0]._fields if name.startswith("count")]
    layers = [
        base.mark_text(align="right", dx=-8, limit=LABEL_LIMIT).encode(x=alt.value(0), text="term:N"),
        base.mark_point(stroke=BLUE, size=45, strokeWidth=1.5, opacity=1).encode(
            alt.X("drift:Q", title=measure, axis=alt.Axis(tickCount=width // 110)),
            fill=alt.condition("datum.sure", alt.value(BLUE), alt.value("white")),
            tooltip=["term:N", *figures, *counts],
        ),
    ]
    if any(row.low is not None for row in rows):
        layers.insert(0, base.mark_rule(color=BLUE, strokeWidth=1.5).encode(x="low:Q", x2="high"))
    rare = f"Too rare to judge: {len(found) - len(rows)} more." if len(rows) < len(found) else ""
    inner = width - 30 - label_width(row.term for row in rows)
    body = alt.LayerChart(layer=layers, width=inner, height=len(rows) * ROW_HEIGHT)
    return finish(body, title, [*notes, rare], width)


def drivers(
    corpus: Corpus, word: str, before: str, after: str, *, width: int = WIDTH, **arguments: Any
) -> Chart:
    """The context words that set two periods apart, with how often each stood near the word in both."""
    rows = corpus.drivers(word, before, after, **arguments)
    title = f"Words near “{word}”: {spoken(before)} against {spoken(after)}"
    if not rows:
        return nothing(title, "no word stands near it surely more often on one side", width)

    # Periods differ in size, so plain counts would mislead.
    early, late = (
        sum(step.count or 0 for step in corpus.frequency(word, within=period)) for period in (before, after)
    )
    placed = [
        row._asdict()
        | {"place": place + 0.6 * (row.side == "after")}
        | {"before": 100 * row.count_before / early, "after": 100 * row.count_after / late}
        for place, row in enumerate(rows)
    ]
    names = [f"{spoken(before)}: {early:,} uses", f"{spoken(after)}: {late:,} uses"]
    depth = placed[-1]["place"] + 0.6
    y = alt.Y(
        "place:Q",
        axis=None,
        scale=alt.Scale(domain=[depth, placed[0]["place"] - 0.6], nice=False, zero=False),
    )
    x = alt.X(
        "rate:Q",
        title="Times near it, per 100 uses",
        scale=alt.Scale(type="sqrt"),
        axis=alt.Axis(tickCount=4),
    )
    dots = plot(
        {
            "term": row["term"],
            "place": row["place"],
            "rate": row[side],
            "times": row[f"count_{side}"],
            "side": name,
        }
        for row in placed
        for side, name in zip(("before", "after"), names, strict=True)
    )
    ink = alt.condition("datum.side == 'before'", alt.value(VERMILION), alt.value(BLUE))
    layers = [
        plot(placed)
        .mark_text(align="right", dx=-10, limit=LABEL_LIMIT)
        .encode(y, x=alt.value(0), text="term:N", fill=ink),
        dots.mark_line(color="#c4c4c4", strokeWidth=2).encode(x, y, detail="place:N"),
        dots.mark_circle(size=70, opacity=1).encode(
            x,
            y,
            colours("side", names, width, [VERMILION, BLUE]),
            tooltip=[
                "term:N",
                "side:N",
                "times:Q",
                alt.Tooltip("rate:Q", title="per 100 uses", format=".3~r"),
            ],
        ),
    ]
    inner = width - 34 - label_width(row.term for row in rows)
    body = alt.LayerChart(layer=layers, width=inner, height=round(depth * ROW_HEIGHT))
    notes = [
        scope(corpus.corpus_name()),
        "Each side's most telling words come first, on a square-root scale.",
    ]
    return finish(body, title, notes, width)


def explain_drift(
    corpus: Corpus, word: str, before: str, after: str, *, width: int = WIDTH, **arguments: Any
) -> Chart:
    """A term's neighbours in two periods, by rank. Lines join those that it kept."""
    rows = corpus.explain_drift(word, before, after, **arguments)
    title = f"Neighbours of “{word}”: lost, kept and gained"
    if not rows:
        return nothing(title, "the word is absent, or has no neighbour used often enough", width)

    inner = min(width, 520) - 60
    left, right = 0.38 * inner, 0.62 * inner
    sides = [
        (before, left, "right", -10, [(row, row.rank_before) for row in rows if row.status != "gained"]),
        (after, right, "left", 10, [(row, row.rank_after) for row in rows if row.status != "lost"]),
    ]
    ranks = list(range(1, max(rank or 0 for *_, side in sides for _, rank in side) + 1))
    y = alt.Y("rank:O", title="Rank", scale=alt.Scale(domain=ranks), axis=alt.Axis(domain=False, ticks=False))
    statuses = ["lost", "kept", "gained"]
    colour = alt.Color(
        "status:N", title=None, scale=alt.Scale(domain=statuses, range=[VERMILION, GREY, BLUE])
    )
    shapes = alt.Scale(domain=statuses, range=["triangle-down", "circle", "triangle-up"])

    kept = plot({"rank": row.rank_before, "to": row.rank_after} for row in rows if row.status == "kept")
    layers = [kept.mark_rule(color=GREY).encode(y, y2="to", x=alt.value(left), x2=alt.value(right))]
    for period, at, align, offset, side in sides:
        base = plot({"term": row.term, "status": row.status, "rank": rank} for row, rank in side)
        heading = plot([{"period": spoken(period)}])
        placing: dict[str, Any] = {"align": align, "dx": offset, "limit": left - 10}
        layers += [
            base.mark_point(filled=True, size=70, opacity=1).encode(
                y, colour, alt.Shape("status:N", title=None, scale=shapes), x=alt.value(at)
            ),
            base.mark_text(**placing).encode(y, x=alt.value(at), text="term:N"),
            heading.mark_text(fontWeight="bold", **placing).encode(
                x=alt.value(at), y=alt.value(-10), text="period:N"
            ),
        ]
    body = alt.LayerChart(layer=layers, width=inner, height=len(ranks) * (ROW_HEIGHT + 2))
    return finish(body, title, [scope(about(corpus).name), "Closest first."], inner + 60)
