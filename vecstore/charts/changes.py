"""Two periods compared: the terms that drifted most, and one term's neighbours in each."""

from typing import Any

import altair as alt

from vecstore.api.corpus import Corpus
from vecstore.charts.about import about
from vecstore.charts.style import (
    BLUE,
    GREY,
    LABEL_LIMIT,
    SIGNIFICANT,
    VERMILION,
    WIDTH,
    Chart,
    finish,
    label_width,
    nothing,
    plot,
    scope,
    spoken,
)

_USUAL_TERMS = 20
_MOST_TERMS = 100
_ROW_HEIGHT = 18


def drift(
    corpus: Corpus, before: str, after: str, *, topn: int | None = None, width: int = WIDTH, **arguments: Any
) -> Chart:
    """The terms that changed most surely, with 95% intervals: 20, unless `topn` or `words` is given."""
    if topn is None:
        topn = _MOST_TERMS if arguments.get("words") else _USUAL_TERMS
    found, facts = corpus.drift(before, after, topn=min(topn, _MOST_TERMS), **arguments), about(corpus)
    title = f"What changed: {spoken(before)} against {spoken(after)}"
    rows = [row for row in found if row.drift is not None]
    if not rows:
        return nothing(
            title, "no term is used often enough, in about eight documents, in both periods", width
        )

    base = plot(
        row._asdict() | {"place": place, "sure": row.q_value is None or row.q_value < SIGNIFICANT}
        for place, row in enumerate(rows)
    ).encode(alt.Y("place:O", axis=None))
    measure = "Drift, corrected for noise" if facts.additive else "Drift (1 − cosine)"
    figures = [alt.Tooltip(f"{name}:Q", format=".3~g") for name in ("drift", "low", "high", "q_value")]
    layers = [
        base.mark_text(align="right", dx=-8, limit=LABEL_LIMIT).encode(x=alt.value(0), text="term:N"),
        base.mark_point(stroke=BLUE, size=45, strokeWidth=1.5, opacity=1).encode(
            alt.X("drift:Q", title=measure, axis=alt.Axis(tickCount=width // 90)),
            fill=alt.condition("datum.sure", alt.value(BLUE), alt.value("white")),
            tooltip=["term:N", *figures, "count_before:Q", "count_after:Q"],
        ),
    ]
    notes = [scope(facts.name)]
    if facts.additive:
        layers.insert(0, base.mark_rule(color=BLUE, strokeWidth=1.5).encode(x="low:Q", x2="high"))
        notes.append(
            f"Lines are 95% intervals, ordered by their lower end. A filled dot has q < {SIGNIFICANT}."
        )
    if len(rows) < len(found):
        notes.append(f"Too rare to judge: {len(found) - len(rows)} more.")
    inner = width - 30 - label_width(row.term for row in rows)
    return finish(
        alt.LayerChart(layer=layers, width=inner, height=len(rows) * _ROW_HEIGHT), title, notes, width
    )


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
    body = alt.LayerChart(layer=layers, width=inner, height=len(ranks) * (_ROW_HEIGHT + 2))
    return finish(body, title, [scope(about(corpus).name), "Closest first."], inner + 60)
