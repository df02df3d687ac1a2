"""Terms by steps: a term's trajectory, and its equivalents."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from statistics import median
from typing import Any

import altair as alt
import numpy as np

from vecstore.api.corpus import Corpus
from vecstore.api.results import StepCounterpart, StepNeighbour
from vecstore.api.store import Store
from vecstore.charts.about import about
from vecstore.charts.captions import scope, spoken
from vecstore.charts.style import (
    FEW_USES,
    INK,
    LABEL_LIMIT,
    WIDTH,
    Chart,
    finish,
    label_width,
    nothing,
    plot,
)
from vecstore.charts.time_axis import TimeAxis

_MOST_TERMS = 30
_MOST_BANDS = 5
_MOST_DOTS = 80
_ROW_HEIGHT = 15
_BAND_GAP = 0.7
_SHADES = ["#d3e3f3", "#6baed6", "#2171b5", "#08234f"]
_DOUBTFUL = 0.2

_Cell = StepNeighbour | StepCounterpart


def trajectory(
    corpus: Corpus, word: str, topn: int | None = 5, *, width: int = WIDTH, **arguments: Any
) -> Chart:
    """A term's neighbours in each step. Neighbours that are alike form a band, earliest band first."""
    rows, facts = corpus.trajectory(word, topn, **arguments), about(corpus)
    title, within = f"Neighbours of “{word}” over time", arguments.get("within", "all")
    cells = _by_term(rows)
    if not cells:
        return nothing(
            title, "no step has the word and a neighbour used often enough; try a longer step", width
        )

    axis = TimeAxis((row.period for row in rows), facts.epoch)
    terms = _leading(cells)
    when = {term: median(axis.middle(cell.period) for cell in cells[term]) for term in terms}
    alike = _bands(corpus, terms, within) if facts.additive else [terms]
    bands = [sorted(band, key=when.__getitem__) for band in alike]
    bands.sort(key=lambda band: median(when[term] for term in band))
    steps = corpus.frequency(word, arguments.get("step"), within)
    thin = {step.period for step in steps if step.count and step.count < FEW_USES}
    pooled = arguments.get("pool") or (arguments.get("method") or "").lower() == "delpech"
    notes = [
        scope(facts.name, within),
        "The word's neighbours in the whole period, shaded where they are closest to its overall use."
        if pooled
        else "Shaded where a term is among the word's closest in that step.",
        "Terms that are used alike share a band." if len(bands) > 1 else "",
        f"Narrow marks rest on under {FEW_USES} uses of the word." if thin else "",
        _left_out(terms, cells),
    ]
    return finish(_heat_map(axis, bands, cells, width, thin=thin), title, notes, width)


def equivalents(corpus: Corpus, word: str, source: str, *, width: int = WIDTH, **arguments: Any) -> Chart:
    """The terms that fill a term's role in each step, in the order in which they fill it."""
    rows, facts = corpus.equivalents(word, source, **arguments), about(corpus)
    title = f"Equivalents of “{word}” ({spoken(source)})"
    cells = _by_term(rows)
    if not cells:
        return nothing(title, "the word is absent, or no step has a term used often enough", width)

    axis = TimeAxis((row.period for row in rows), facts.epoch)
    dotted = len(axis.spans) <= _MOST_DOTS
    if not dotted:
        cells = _by_term([row for row in rows if row.rank == 1])
    leads = {term: [cell for cell in own if cell.rank == 1] for term, own in cells.items()}
    closeness = {term: sum(cell.similarity or 0 for cell in own) for term, own in cells.items()}
    terms = sorted(cells, key=lambda term: (-len(leads[term]), -closeness[term]))[:_MOST_TERMS]
    terms.sort(key=lambda term: median(axis.middle(cell.period) for cell in leads[term] or cells[term]))
    thin = {row.period for row in rows if row.rank == 1 and (row.confidence or 0) < _DOUBTFUL}
    notes = [
        scope(facts.name, arguments.get("within", "all")),
        "Shaded where a term is among the best matches of its step; a dot marks the best."
        if dotted
        else "Shaded where a term is the best match of its step.",
        "Where marks are narrow, there may be no true equivalent." if thin else "",
        _left_out(terms, cells),
    ]
    return finish(_heat_map(axis, [terms], cells, width, mark_first=dotted, thin=thin), title, notes, width)


def _by_term(rows: Sequence[_Cell]) -> dict[str, list[_Cell]]:
    cells = defaultdict(list)
    for row in rows:
        if row.term is not None:
            cells[row.term].append(row)
    return cells


def _leading(cells: dict[str, list[_Cell]]) -> list[str]:
    """The terms that rank high most often. A step counts for less once it is shown, so each gets its turn."""
    shown: Counter[str] = Counter()
    waiting, terms = dict(cells), list[str]()

    def gain(term: str) -> float:
        return sum((cell.rank or 1) ** -0.5 / (1 + shown[cell.period]) ** 2 for cell in cells[term])

    while waiting and len(terms) < _MOST_TERMS:
        terms.append(max(waiting, key=gain))
        shown.update(cell.period for cell in waiting.pop(terms[-1]))
    return terms


def _left_out(terms: Sequence[str], cells: dict[str, list[_Cell]]) -> str:
    return f"The {len(terms)} leading terms of {len(cells)}." if len(terms) < len(cells) else ""


def _bands(corpus: Corpus, terms: list[str], within: str) -> list[list[str]]:
    """Clusters the terms by what is left of their vectors once the direction that they share is taken out."""
    from scipy.cluster.hierarchy import fcluster, linkage

    count = min(_MOST_BANDS, len(terms) // 3)
    if count < 2:
        return [terms]
    statement = "SELECT vecstore.embed(ARRAY[term], %s, %s) FROM unnest(%s::text[]) AS term"
    rows = Store(corpus.database).sql(statement, [str(within), corpus.corpus_name(), terms])
    vectors = np.array([vector for (vector,) in rows])
    shared = vectors.sum(axis=0) / (np.linalg.norm(vectors.sum(axis=0)) + 1e-9)
    rest = vectors - np.outer(vectors @ shared, shared)
    tree = linkage(rest / (np.linalg.norm(rest, axis=1, keepdims=True) + 1e-9), "ward")
    # A split counts only if it parts the terms nearly as well as the best one does.
    groups = fcluster(tree, max(tree[-count, 2], 0.6 * tree[-1, 2]), "distance")
    return [[term for term, at in zip(terms, groups, strict=True) if at == group] for group in set(groups)]


def _heat_map(
    axis: TimeAxis,
    bands: list[list[str]],
    cells: dict[str, list[_Cell]],
    width: int,
    mark_first: bool = False,
    thin: Collection[str] = (),
) -> alt.LayerChart:
    placed = [(term, number) for number, band in enumerate(bands) for term in band]
    tops = {term: row + number * _BAND_GAP for row, (term, number) in enumerate(placed)}
    depth = max(tops.values()) + 1
    inner = width - 30 - label_width(tops)
    # With thousands of steps, a cell is still a pixel wide.
    least = (axis.last - axis.first) / inner
    scale = alt.Scale(domain=[depth + 0.2, 0], nice=False)
    top, middle = (alt.Y(field, type="quantitative", scale=scale, axis=None) for field in ("top", "middle"))

    ground = plot({"top": tops[band[0]], "bottom": tops[band[-1]] + 1} for band in bands)
    labels = plot({"term": term, "middle": at + 0.5} for term, at in tops.items())
    shaded = plot(
        cell._asdict()
        | {"start": start, "end": max(end, start + least), "at": axis.middle(cell.period)}
        | {"top": at + inset, "middle": at + 0.5, "bottom": at + 1 - inset}
        for term, at in tops.items()
        for cell in cells[term]
        for start, end in [axis.spans[cell.period]]
        for inset in [0.32 if cell.period in thin else 0.04]
    )
    tooltip = ["term:N", "period:N", "rank:Q", alt.Tooltip("similarity:Q", format=".3f"), "count:Q"]
    shade = alt.Color(
        "similarity:Q",
        scale=alt.Scale(range=_SHADES, interpolate="lab"),
        # A gradient would be tied to the address that the page had when it was drawn.
        legend=alt.Legend(title="Similarity", type="symbol", symbolType="square", tickCount=4),
    )
    layers = [
        ground.mark_rect(fill="#fafafa", stroke="#d0d0d0", strokeWidth=0.6).encode(
            x=alt.value(0), x2=alt.value(inner), y=top, y2="bottom"
        ),
        labels.mark_text(align="right", dx=-6, fontSize=11, limit=LABEL_LIMIT).encode(
            x=alt.value(0), y=middle, text="term:N"
        ),
        shaded.mark_rect().encode(axis.x("start", inner), top, shade, x2="end", y2="bottom", tooltip=tooltip),
    ]
    if mark_first:
        dots = shaded.mark_circle(color="white", stroke=INK, strokeWidth=0.8, size=24, opacity=1)
        layers.append(
            dots.encode(axis.x("at", inner), middle, tooltip=tooltip).transform_filter("datum.rank == 1")
        )
    return alt.LayerChart(layer=layers, width=inner, height=round(depth * _ROW_HEIGHT))
